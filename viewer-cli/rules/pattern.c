#include "rules/pattern.h"

#include <string.h>

#include "model/demangle.h"
#include "model/printable.h"
#include "output/fit.h"

struct Pattern {
    char *typed, *text;
    GPatternSpec *whole, *after_scope;
    bool has_angles, has_parameters;
};

/* Turns `<Key as Hash>::hash` and `<Key>::new` into `Key::hash` and `Key::new`. */
static void unwrap_rust_type(GString *name)
{
    if (name->str[0] != '<')
        return;
    size_t type_end = 0;
    int depth = 0;
    for (size_t at = 0; at < name->len; at++) {
        if (depth == 1 && !type_end && g_str_has_prefix(name->str + at, " as "))
            type_end = at;
        depth += name->str[at] == '<';
        if (name->str[at] == '>' && name->str[at - 1] != '-' && --depth == 0) {
            type_end = type_end ? type_end : at;
            g_string_erase(g_string_erase(name, type_end, at + 1 - type_end), 0, 1);
            return;
        }
    }
}

static char *plain_name(const char *name)
{
    g_autoptr(GString) text = g_string_new(name);
    unwrap_rust_type(text);
    if (strchr(text->str, '<')) {
        g_autofree char *shortened = drop_templates(text->str, 0);
        g_string_assign(text, shortened);
        g_string_replace(text, "::<...>", "", 0);
        g_string_replace(text, " <...>", "", 0);
        g_string_replace(text, "<...>", "", 0);
    }
    return g_string_free(g_steal_pointer(&text), FALSE);
}

char **plain_names(const Function *function)
{
    GPtrArray *names = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    g_ptr_array_add(names, plain_name(function_name(function)));
    for (char **alias = function->aliases; alias && *alias; alias++) {
        g_autofree char *name = demangle_name(*alias);
        g_ptr_array_add(names, plain_name(name));
    }
    return (char **)g_ptr_array_free(names, FALSE);
}

Pattern *pattern_new(const char *text)
{
    /* A name may be pasted as a table shows it. */
    g_autoptr(GString) glob = g_string_new(text);
    g_string_replace(glob, "<...>", "", 0);
    g_autofree char *scoped = g_strconcat("*::", glob->str, NULL);
    Pattern *pattern = g_new(Pattern, 1);
    *pattern = (Pattern){.typed = g_strdup(text),
                         .text = printable_string(text),
                         .whole = g_pattern_spec_new(glob->str),
                         .after_scope = g_pattern_spec_new(scoped)};
    static const char *const not_brackets[] = {"operator()", "operator<", "operator>"};
    for (size_t i = 0; i < G_N_ELEMENTS(not_brackets); i++)
        g_string_replace(glob, not_brackets[i], "", 0);
    pattern->has_angles = strpbrk(glob->str, "<>") != NULL;
    pattern->has_parameters = strchr(glob->str, '(') != NULL;
    return pattern;
}

Pattern *pattern_for_members(const Pattern *pattern)
{
    g_autofree char *text = g_strconcat(pattern->typed, "::*", NULL);
    return pattern_new(text);
}

void pattern_free(Pattern *pattern)
{
    if (!pattern)
        return;
    g_free(pattern->typed);
    g_free(pattern->text);
    g_pattern_spec_free(pattern->whole);
    g_pattern_spec_free(pattern->after_scope);
    g_free(pattern);
}

const char *pattern_text(const Pattern *pattern)
{
    return pattern->text;
}

static bool fits(const Pattern *pattern, const char *name)
{
    return g_pattern_spec_match_string(pattern->whole, name) ||
           g_pattern_spec_match_string(pattern->after_scope, name);
}

static bool fits_signature(const Pattern *pattern, const char *signature)
{
    g_autofree char *plain = plain_name(signature);
    return fits(pattern, plain) || (pattern->has_angles && fits(pattern, signature));
}

/* Template arguments count only if the pattern has some. Otherwise `*KeyHash*` would match every
 * method of a table that hashes with KeyHash. */
bool pattern_matches(const Pattern *pattern, const Function *function, char *const *plain)
{
    for (; *plain; plain++)
        if (fits(pattern, *plain))
            return true;
    return g_strcmp0(function->symbol, pattern->typed) == 0 ||
           (function->aliases &&
            g_strv_contains((const char *const *)function->aliases, pattern->typed)) ||
           (pattern->has_angles && fits(pattern, function_name(function))) ||
           (pattern->has_parameters && fits_signature(pattern, function_signature(function)));
}
