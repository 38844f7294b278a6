#include "analysis/diff/limits.h"

#include <string.h>

#include "model/printable.h"
#include "rules/xml_file.h"

#define PERCENT_UNITS UINT64_C(1000000000)

typedef bool Selector(Limit *limit, const char *text, GError **error);

static void clear_limit(gpointer data)
{
    Limit *limit = data;
    g_free(limit->name);
    g_free(limit->function);
    g_free(limit->region);
}

GArray *limits_new(void)
{
    GArray *limits = g_array_new(FALSE, TRUE, sizeof(Limit));
    g_array_set_clear_func(limits, clear_limit);
    return limits;
}

uint64_t limit_allowance(const Limit *limit, uint64_t old)
{
    if (!limit->is_relative)
        return limit->most;
    unsigned __int128 allowance = (unsigned __int128)old * limit->most / (100 * PERCENT_UNITS);
    return MIN(allowance, UINT64_MAX);
}

/* ---- The parts of a limit ---- */

static bool set_phase(Limit *limit, const char *text, GError **error)
{
    g_autofree char *name = g_ascii_strdown(text, -1);
    return phase_find(name, &limit->focus.selection.phase, error);
}

static bool set_function(Limit *limit, const char *text, GError **error)
{
    if (limit->function)
        return set_error(error, "a limit takes one function");
    limit->focus.selection.within = limit->function = g_strdup(text);
    limit->focus.is_within_function = true;
    return true;
}

static bool set_region(Limit *limit, const char *text, GError **error)
{
    if (limit->region)
        return set_error(error, "a limit takes one region");
    limit->focus.selection.region = limit->region = g_strdup(text);
    return true;
}

static bool set_ordinal(guint *ordinal, const char *text, GError **error)
{
    guint64 number;
    if (!g_ascii_string_to_unsigned(text, 10, 1, G_MAXUINT, &number, NULL))
        return set_error(error, "threads and processes are numbered from 1");
    *ordinal = number;
    return true;
}

static bool set_thread(Limit *limit, const char *text, GError **error)
{
    return set_ordinal(&limit->focus.selection.thread, text, error);
}

static bool set_process(Limit *limit, const char *text, GError **error)
{
    return set_ordinal(&limit->focus.selection.process, text, error);
}

static bool set_excluded(Limit *limit, const char *text, GError **error)
{
    limit->focus.excluded = 0;
    return parse_excluded(text, &limit->focus.excluded, error);
}

static const struct {
    const char *name;
    Selector *set;
} selectors[] = {{"phase", set_phase},   {"function", set_function}, {"region", set_region},
                 {"thread", set_thread}, {"process", set_process},   {"exclude", set_excluded}};

/* Percentages are kept as decimals, so that a rise of exactly 0.1% keeps to a limit of 0.1%. Commas
 * must stand between thousands, or a decimal comma would make a limit of 0,5% ten times as wide. */
static bool set_most(Limit *limit, const char *text, GError **error)
{
    g_autoptr(GRegex) form = g_regex_new(
        "^\\+?(?=\\.?\\d)([1-9]\\d{0,2}(?:,\\d{3})+|\\d*)(?:(?:\\.(\\d{1,9}))? *(%))?\\z",
        G_REGEX_RAW, 0, NULL);
    g_auto(GStrv) parts = g_regex_split(form, text, 0);
    bool good = g_regex_match(form, text, 0, NULL);
    g_autoptr(GString) digits = g_string_new(good ? parts[1] : NULL);
    g_string_replace(digits, ",", "", 0);
    limit->is_relative = good && g_str_has_suffix(text, "%");
    if (limit->is_relative)
        g_string_append_printf(digits, "%s%.*s", parts[2], (int)(9 - strlen(parts[2])),
                               "000000000");
    if (g_ascii_string_to_unsigned(digits->str, 10, 0, INT64_MAX, &limit->most, NULL))
        return true;
    g_autofree char *shown = printable_string(text);
    return set_error(
        error, "a limit is a whole number such as 0 or a share such as 0.5%%, not '%s'", shown);
}

/* The array owns the limit even if this fails. */
static Limit *add_limit(GArray *limits, const Focus *defaults, const char *metric, const char *most,
                        GError **error)
{
    g_array_set_size(limits, limits->len + 1);
    Limit *limit = &g_array_index(limits, Limit, limits->len - 1);
    g_autofree char *name = g_ascii_strdown(metric, -1);
    limit->focus = *defaults;
    limit->focus.selection.metric = metric_find(name, error);
    if (!limit->focus.selection.metric || !set_most(limit, most, error))
        return NULL;
    limit->name = g_strconcat(name, "=", most, NULL);
    return limit;
}

static void finish_name(Limit *limit)
{
    g_autofree char *start = limit->name;
    g_autofree char *where = focus_describe(&limit->focus);
    limit->name = g_strconcat(start, where, NULL);
}

/* ---- Where limits come from ---- */

static bool set_selector(Limit *limit, const char *name, const char *text, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(selectors); i++)
        if (g_str_equal(selectors[i].name, name))
            return selectors[i].set(limit, text, error);
    return set_error(
        error,
        "a limit is narrowed by phase, function, region, thread, process or exclude, not by '%s'",
        name);
}

static bool parse_option(GArray *limits, const char *text, const Focus *defaults, GError **error)
{
    /* Names and numbers may have commas of their own. */
    g_autoptr(GRegex) key = g_regex_new("(?:^|,) *([A-Za-z0-9_]+) *=", G_REGEX_RAW, 0, NULL);
    g_auto(GStrv) parts = g_regex_split(key, text, 0);
    if (g_strv_length(parts) < 3 || *parts[0])
        return set_error(error, "write METRIC=N or METRIC=N%%, as in instructions=1%%");
    Limit *limit = add_limit(limits, defaults, parts[1], g_strstrip(parts[2]), error);
    if (!limit)
        return false;
    for (char **part = parts + 3; part[0]; part += 2) {
        if (!part[1] || !*g_strstrip(part[1]))
            return set_error(error, "%s has no value", part[0]);
        if (!set_selector(limit, part[0], part[1], error))
            return false;
    }
    finish_name(limit);
    return true;
}

bool limits_add_option(GArray *limits, const char *text, const Focus *defaults, GError **error)
{
    if (parse_option(limits, text, defaults, error))
        return true;
    g_autofree char *shown = printable_string(text);
    g_prefix_error(error, "--limit=%s: ", shown);
    return false;
}

static bool parse_element(GArray *limits, const XmlElement *element, const Focus *defaults,
                          GError **error)
{
    Limit *limit = add_limit(limits, defaults, xml_attribute(element, "metric"),
                             xml_attribute(element, "max"), error);
    if (!limit)
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(selectors); i++) {
        const char *text = xml_attribute(element, selectors[i].name);
        if (text && !selectors[i].set(limit, text, error))
            return false;
    }
    finish_name(limit);
    return true;
}

bool limits_add_file(GArray *limits, const char *path, const Focus *defaults, GError **error)
{
    g_autoptr(XmlFile) file = xml_file_read(path, SCHEMA_RULES, error);
    if (!file)
        return false;
    guint before = limits->len;
    for (guint i = 0; i < file->elements->len; i++) {
        const XmlElement *element = XML_ELEMENT(file, i);
        if (g_str_equal(element->name, "limit") && !parse_element(limits, element, defaults, error))
            return blame_element(error, element);
    }
    if (limits->len > before)
        return true;
    set_error(error, "there is no <limit>, so nothing would be gated");
    return blame_element(error, &file->root);
}
