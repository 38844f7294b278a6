#include "analysis/find_function.h"

#include <string.h>

#include "analysis/common.h"
#include "model/demangle.h"
#include "model/printable.h"
#include "output/fit.h"

enum {
    MAX_SUGGESTIONS = 5,
    MAX_TYPOS = 2
};

typedef struct {
    const Function *function;
    size_t distance;
} Candidate;

/* glibc runs `strlen` as one of several versions, such as `__strlen_avx2`, to suit the processor.
 */
static bool is_version_of(const char *symbol, const char *name)
{
    static const char *const suffixes[] = {"_sse", "_ssse3", "_avx",    "_evex",
                                           "_fma", "_erms",  "_generic"};
    if (!symbol || !g_str_has_prefix(symbol, "__") || !g_str_has_prefix(symbol + 2, name))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(suffixes); i++)
        if (g_str_has_prefix(symbol + 2 + strlen(name), suffixes[i]))
            return true;
    return false;
}

/* A table may show a name without its template arguments, and a clone answers for its original. */
static bool is_spelled(const char *spelling, const char *symbol, const char *name)
{
    if (spelling[0] != name[0])
        return false;
    const char *suffix = symbol ? symbol_clone_suffix(symbol) : "";
    size_t length = strlen(spelling) - (g_str_has_suffix(spelling, suffix) ? strlen(suffix) : 0);
    g_autofree char *original = g_strndup(spelling, length);
    g_autofree char *shortened = drop_templates(spelling, 0);
    g_autofree char *short_original = drop_templates(original, 0);
    return g_str_equal(spelling, name) || g_str_equal(original, name) ||
           g_str_equal(shortened, name) || g_str_equal(short_original, name);
}

static bool alias_has_name(const char *alias, const char *name)
{
    g_autofree char *plain = demangle_name(alias);
    g_autofree char *signature = demangle_signature(alias);
    return g_str_equal(alias, name) || g_str_equal(signature, name) || is_version_of(alias, name) ||
           is_spelled(plain, alias, name);
}

/* Whether `name` is the plain name, signature or symbol of the function or of one of its aliases.
 * A plain name may leave out template arguments, and the suffix of a clone such as `f.isra.0`.
 * `strlen` also names glibc's versions for each processor, such as `__strlen_avx2`. */
static bool function_has_name(const Function *function, const char *name)
{
    for (char **alias = function->aliases; alias && *alias; alias++)
        if (alias_has_name(*alias, name))
            return true;
    /* Only a signature has a parenthesis, and spelling one out takes time. */
    return g_strcmp0(function->symbol, name) == 0 || is_version_of(function->symbol, name) ||
           is_spelled(function_name(function), function->symbol, name) ||
           (strchr(name, '(') && g_str_equal(function_signature(function), name));
}

/* Whether up to `typos` insertions, deletions and replacements turn one into the other. */
static bool is_within(const char *left, const char *right, int typos)
{
    for (; *left && *left == *right; left++)
        right++;
    if (!*left || !*right)
        return strlen(left) + strlen(right) <= (size_t)typos;
    return typos > 0 &&
           (is_within(left + 1, right + 1, typos - 1) || is_within(left + 1, right, typos - 1) ||
            is_within(left, right + 1, typos - 1));
}

/* SIZE_MAX if the two have nothing in common. */
static size_t distance_between(const char *typed, const char *name)
{
    for (int typos = 1; typos <= MAX_TYPOS; typos++)
        if (is_within(typed, name, typos))
            return typos;
    return strcasestr(name, typed) ? strlen(name) - strlen(typed) : SIZE_MAX;
}

static int nearest_first(gconstpointer a, gconstpointer b)
{
    return largest_first(((const Candidate *)b)->distance, ((const Candidate *)a)->distance);
}

char *near_names(const GPtrArray *functions, const char *typed)
{
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
    for (guint i = 0; i < functions->len; i++) {
        const Function *function = functions->pdata[i];
        Candidate candidate = {function, distance_between(typed, function_name(function))};
        if (candidate.distance != SIZE_MAX)
            g_array_append_val(candidates, candidate);
    }
    g_array_sort(candidates, nearest_first);
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    for (guint i = 0; i < candidates->len && names->len < MAX_SUGGESTIONS; i++)
        add_distinct(names, function_in_prose(g_array_index(candidates, Candidate, i).function));
    return g_strjoinv(", ", (char **)names->pdata);
}

GArray *find_functions(const Model *model, const char *name, GError **error)
{
    const GPtrArray *functions = model->symbols->functions;
    g_autoptr(GArray) matches = g_array_new(FALSE, FALSE, sizeof(bool));
    bool any = false;
    for (guint i = 0; i < functions->len; i++) {
        bool match = function_has_name(functions->pdata[i], name);
        g_array_append_val(matches, match);
        any |= match;
    }
    if (any)
        return g_steal_pointer(&matches);
    g_autofree char *shown = printable_string(name);
    g_autofree char *near = near_names(functions, name);
    if (*near)
        set_error(error, "no function named '%s' ran; near names: %s", shown, near);
    else
        set_error(error,
                  "no function named '%s' ran; its file may be stripped, or it may be inlined and "
                  "built without -g",
                  shown);
    return NULL;
}

bool names_region(const Model *model, const char *name)
{
    for (guint i = 0; i < model->regions->len; i++)
        if (g_str_equal(((const Region *)model->regions->pdata[i])->name, name))
            return true;
    return false;
}

bool selection_resolve(Selection *selection, const Model *model, GError **error)
{
    selection->within_functions = NULL;
    if (!selection->within || names_region(model, selection->within))
        return true;
    GArray *matches = find_functions(model, selection->within, error);
    if (matches)
        selection->within_functions = (bool *)g_array_free(matches, FALSE);
    else if (model->regions->len)
        g_prefix_error(error, "there is no such region, and ");
    return matches != NULL;
}
