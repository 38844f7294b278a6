#include "rules/rules.h"

#include "model/printable.h"
#include "rules/library_file.h"
#include "rules/xml_file.h"

enum {
    DEFAULT_THRESHOLD = 5
};

static const char builtin_xml[] = {
#include "viewer-cli/rules/builtin.xml.inc"
};

static const char *const class_names[CLASS_COUNT] = {"low", "medium", "high"};
static const char *const role_names[AS_COUNT] = {"hash", "equality", "comparator",
                                                 "signal-handler"};

/* `count` if `name` is NULL or none of them. */
static int position_of(const char *name, const char *const *names, int count)
{
    int position = 0;
    while (position < count && g_strcmp0(name, names[position]) != 0)
        position++;
    return position;
}

const char *class_name(Class class)
{
    return class_names[class];
}

bool class_find(const char *name, Class *class, GError **error)
{
    *class = position_of(name, class_names, CLASS_COUNT);
    g_autofree char *shown = printable_string(name);
    return *class != CLASS_COUNT ||
           set_error(error, "there is no class '%s'; choose from low, medium, high", shown);
}

const char *role_name(FunctionRole role)
{
    return role_names[role];
}

const Metric *dimension_metric(Dimension dimension)
{
    return metric_find(dimension_name(dimension), NULL);
}

static void free_rule(gpointer data)
{
    Rule *rule = data;
    g_free(rule->name);
    pattern_free(rule->pattern);
    g_array_unref(rule->budgets);
    g_free(rule);
}

static void free_override(gpointer data)
{
    pattern_free(((Override *)data)->pattern);
    g_free(data);
}

static void free_suppression(gpointer data)
{
    Suppression *suppression = data;
    pattern_free(suppression->pattern);
    g_free(suppression->rule);
    g_free(suppression->reason);
    g_free(suppression);
}

Rules *rules_new(void)
{
    Rules *rules = g_new(Rules, 1);
    *rules = (Rules){g_ptr_array_new_with_free_func(free_rule),
                     g_ptr_array_new_with_free_func(free_override),
                     g_ptr_array_new_with_free_func(free_suppression),
                     g_ptr_array_new_with_free_func((GDestroyNotify)described_library_free),
                     {DEFAULT_THRESHOLD, DEFAULT_THRESHOLD, DEFAULT_THRESHOLD},
                     true};
    return rules;
}

void rules_free(Rules *rules)
{
    if (!rules)
        return;
    g_ptr_array_unref(rules->rules);
    g_ptr_array_unref(rules->overrides);
    g_ptr_array_unref(rules->suppressions);
    g_ptr_array_unref(rules->libraries);
    g_free(rules);
}

Rule *rules_add(Rules *rules, const char *pattern)
{
    Rule *rule = g_new(Rule, 1);
    *rule = (Rule){.name = pattern ? printable_string(pattern) : NULL,
                   .pattern = pattern ? pattern_new(pattern) : NULL,
                   .role = AS_COUNT,
                   .highest = CLASS_COUNT,
                   .budgets = g_array_new(FALSE, FALSE, sizeof(Budget))};
    g_ptr_array_add(rules->rules, rule);
    return rule;
}

static const Metric *find_counted_metric(const char *name, GError **error)
{
    g_autofree char *lower = g_ascii_strdown(name, -1);
    const Metric *metric = metric_find(lower, error);
    if (metric != &wall_metric)
        return metric;
    set_error(error, "real time differs from run to run, so no rule can be about it");
    return NULL;
}

static void add_budget(Rule *rule, Budget budget)
{
    for (Dimension dimension = 0; dimension < CLASSED_DIMENSIONS; dimension++)
        if (budget.most == 0 && budget.metric == dimension_metric(dimension)) {
            rule->denies[dimension] = true;
            return;
        }
    g_array_append_val(rule->budgets, budget);
}

bool rule_deny(Rule *rule, const char *names, GError **error)
{
    g_auto(GStrv) words = g_strsplit_set(names, ",; \t\r\n", 0);
    bool any = false;
    for (char **word = words; *word; word++) {
        if (!**word)
            continue;
        const Metric *metric = find_counted_metric(*word, error);
        if (!metric)
            return false;
        add_budget(rule, (Budget){metric, 0});
        any = true;
    }
    return any || set_error(error, "name the metrics to deny, such as allocs,locks,syscalls");
}

bool rule_add_budget(Rule *rule, const char *metric, const char *most, GError **error)
{
    Budget budget = {.metric = find_counted_metric(metric, error)};
    if (!budget.metric)
        return false;
    /* Commas only as vgt prints them, so that 1,5 is not taken for 15. */
    if (!g_regex_match_simple("^([0-9]+|[1-9][0-9]{0,2}(,[0-9]{3})+)(\\.[0-9]+)?$", most,
                              G_REGEX_RAW, 0)) {
        g_autofree char *shown = printable_string(most);
        return set_error(error, "a budget is a number per call, such as 2000 or 0.5, not '%s'",
                         shown);
    }
    g_autoptr(GString) digits = g_string_new(most);
    g_string_replace(digits, ",", "", 0);
    budget.most = g_ascii_strtod(digits->str, NULL);
    add_budget(rule, budget);
    return true;
}

bool rules_add_library(Rules *rules, const char *path, GError **error)
{
    DescribedLibrary *library = library_file_read(path, error);
    if (library)
        g_ptr_array_add(rules->libraries, library);
    return library != NULL;
}

/* ---- The elements of a file, whose form the schema has checked ---- */

typedef struct {
    Rules *rules;
    const char *path; /* NULL for the built-in rules */
} Reading;

static Origin origin_of(const XmlElement *element)
{
    return (Origin){g_intern_string(element->file), element->line};
}

static Class class_in(const XmlElement *element, const char *key)
{
    return position_of(xml_attribute(element, key), class_names, CLASS_COUNT);
}

static char *printable_attribute(const XmlElement *element, const char *key)
{
    const char *text = xml_attribute(element, key);
    return text ? printable_string(text) : NULL;
}

static bool read_rule(const Reading *reading, const XmlElement *element, GError **error)
{
    const char *function = xml_attribute(element, "function"),
               *role = xml_attribute(element, "role"), *deny = xml_attribute(element, "deny"),
               *metric = xml_attribute(element, "metric"), *most = xml_attribute(element, "max");
    Class highest = class_in(element, "class");
    if (!function == !role)
        return set_error(error, "a <rule> needs either function=\"PATTERN\" or a role");
    if (!metric != !most)
        return set_error(error, "a budget needs both metric and max");
    if (highest == CLASS_COUNT && !deny && !metric)
        return set_error(error,
                         "this <rule> asks for nothing; give class, deny, or metric and max");
    Rule *rule = rules_add(reading->rules, function);
    rule->origin = origin_of(element);
    rule->is_builtin = !reading->path;
    rule->role = position_of(role, role_names, AS_COUNT);
    rule->highest = highest;
    rule->counts_once = xml_attribute(element, "count") != NULL;
    const char *name = xml_attribute(element, "name");
    if (name || role) {
        g_free(rule->name);
        rule->name = printable_string(name ? name : role);
    }
    return (!deny || rule_deny(rule, deny, error)) &&
           (!metric || rule_add_budget(rule, metric, most, error));
}

static bool read_override(const Reading *reading, const XmlElement *element, GError **error)
{
    Override override = {.origin = origin_of(element),
                         .pattern = pattern_new(xml_attribute(element, "function"))};
    bool any = false;
    for (Dimension dimension = 0; dimension < CLASSED_DIMENSIONS; dimension++) {
        Class own = class_in(element, dimension_name(dimension));
        override.classes[dimension] = own != CLASS_COUNT ? own : class_in(element, "class");
        any |= override.classes[dimension] != CLASS_COUNT;
    }
    g_ptr_array_add(reading->rules->overrides, g_memdup2(&override, sizeof override));
    return any || set_error(error, "an <override> needs class, allocs, locks or syscalls");
}

static bool read_suppression(const Reading *reading, const XmlElement *element, GError **error)
{
    const char *metric = xml_attribute(element, "metric");
    Suppression suppression = {origin_of(element), pattern_new(xml_attribute(element, "function")),
                               printable_attribute(element, "rule"),
                               metric ? find_counted_metric(metric, error) : NULL,
                               printable_attribute(element, "reason")};
    g_ptr_array_add(reading->rules->suppressions, g_memdup2(&suppression, sizeof suppression));
    return !metric || suppression.metric;
}

static bool read_thresholds(const Reading *reading, const XmlElement *element,
                            GError **error G_GNUC_UNUSED)
{
    for (Dimension dimension = 0; dimension < CLASSED_DIMENSIONS; dimension++) {
        const char *sites = xml_attribute(element, dimension_name(dimension));
        if (sites)
            reading->rules->thresholds[dimension] = g_ascii_strtoull(sites, NULL, 10);
    }
    return true;
}

static bool read_library(const Reading *reading, const XmlElement *element, GError **error)
{
    const char *name = xml_attribute(element, "signatures");
    g_autofree char *folder = g_path_get_dirname(reading->path);
    g_autofree char *beside = g_build_filename(folder, name, NULL);
    return rules_add_library(reading->rules, g_path_is_absolute(name) ? name : beside, error);
}

static bool read_elements(const Reading *reading, const XmlFile *file, GError **error)
{
    /* <limit> is for `vgt diff`. */
    static const struct {
        const char *name;
        bool (*read)(const Reading *, const XmlElement *, GError **);
    } readers[] = {{"rule", read_rule},
                   {"override", read_override},
                   {"suppress", read_suppression},
                   {"thresholds", read_thresholds},
                   {"library", read_library}};
    for (guint i = 0; i < file->elements->len; i++) {
        const XmlElement *element = XML_ELEMENT(file, i);
        for (size_t kind = 0; kind < G_N_ELEMENTS(readers); kind++)
            if (g_str_equal(element->name, readers[kind].name) &&
                !readers[kind].read(reading, element, error))
                return blame_element(error, element);
    }
    if (g_strcmp0(xml_attribute(&file->root, "builtin"), "no") == 0)
        reading->rules->wants_builtin = false;
    return true;
}

bool rules_add_file(Rules *rules, const char *path, GError **error)
{
    g_autoptr(XmlFile) file = xml_file_read(path, SCHEMA_RULES, error);
    return file && read_elements(&(Reading){rules, path}, file, error);
}

void rules_add_builtin(Rules *rules)
{
    g_autoptr(XmlFile) file =
        xml_file_parse("builtin.xml", builtin_xml, sizeof builtin_xml, SCHEMA_RULES, NULL);
    if (!file || !read_elements(&(Reading){rules, NULL}, file, NULL))
        g_assert_not_reached();
}
