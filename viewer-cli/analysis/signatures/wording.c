#include "analysis/signatures/wording.h"

#include "analysis/common.h"
#include "analysis/signatures/signature.h"
#include "output/numbers.h"

static const struct {
    const char *noun, *act, *past;
} words[DIMENSION_COUNT] = {
    [DIMENSION_ALLOCS] = {"allocation", "allocate", "made"},
    [DIMENSION_LOCKS] = {"lock", "take a lock", "took"},
    [DIMENSION_SYSCALLS] = {"syscall", "make a syscall", "made"},
    [DIMENSION_UNKNOWN] = {"unknown call", "make a call that cannot be followed", "made"},
};

/* With a fraction only if it has one. */
static NumberText spell_mean(double mean)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_ascii_formatd(digits, sizeof digits, mean < 1 ? "%.6f" : "%.2f", mean);
    NumberText text = spell_count(g_ascii_strtoull(digits, NULL, 10));
    char *fraction = strchrnul(digits, '.');
    for (char *end = strchr(fraction, '\0'); end-- > fraction && strchr("0.", *end);)
        *end = '\0';
    g_strlcat(text.text, fraction, sizeof text.text);
    return text;
}

static void append_deed(GString *text, const CostGraph *graph, Dimension dimension, uint64_t count)
{
    if (!graph->is_static)
        g_string_append_printf(text, "%s %s %s%s", words[dimension].past, spell_count(count).text,
                               words[dimension].noun, plural(count));
    else if (count == 1)
        g_string_append_printf(text, "can %s", words[dimension].act);
    else
        g_string_append_printf(text, "can %s in %s%s ways", words[dimension].act,
                               spell_count(count).text,
                               count == MAX_STATIC_COUNT ? " or more" : "");
}

static void append_site(GString *text, const Location *site)
{
    g_autofree char *place = site ? location_text(site) : NULL;
    if (place)
        g_string_append_printf(text, " at %s", place);
}

static bool is_instruction(const GraphFunction *function)
{
    return !function->function->object->build_id && function->function->symbol;
}

static void append_cause(GString *text, const CostGraph *graph, const Violation *violation)
{
    const GArray *hops = violation->cause.hops;
    const Hop *hop = hops->len ? &g_array_index(hops, Hop, 0) : NULL;
    if (!hop && violation->function->declared >> violation->dimension & 1) {
        g_string_append(text, "an override or a library's file says so");
    } else if (!hop || is_instruction(hop->callee)) {
        g_string_append(text, "it ");
        append_deed(text, graph, violation->dimension, hop ? 1 : violation->amount.count);
        g_string_append(text, " itself");
        append_site(text, hop ? hop->site : NULL);
    } else {
        g_autofree char *callee = function_in_prose(hop->callee->function);
        g_string_append_printf(text, "it calls %s", callee);
        append_site(text, hop->site);
        g_string_append(text, ", which ");
        append_deed(text, graph, violation->dimension, violation->cause.count);
        if (!graph->is_static && violation->cause.count < violation->amount.count)
            g_string_append_printf(text, " (of %s in all)",
                                   spell_count(violation->amount.count).text);
    }
}

static void append_overrun(GString *text, const Violation *violation)
{
    uint64_t count = violation->amount.count, calls = violation->function->calls;
    g_string_append_printf(text, " may have %s %s per call but has %s: %s in %s call%s",
                           spell_mean(violation->budget->most).text, violation->metric->noun,
                           spell_mean(ratio_of(count, calls)).text, spell_count(count).text,
                           spell_count(calls).text, plural(calls));
}

char *describe_violation(const CostGraph *graph, const Violation *violation)
{
    const Rule *rule = violation->rule;
    Dimension dimension = violation->dimension;
    g_autofree char *name = function_in_prose(violation->function->function);
    GString *text = g_string_new(name);
    if (violation->budget)
        append_overrun(text, violation);
    else if (dimension == DIMENSION_UNKNOWN)
        g_string_append(text, " cannot be cleared, because ");
    else if (rule->denies[dimension])
        g_string_append_printf(text, " must not %s but %s, because ", words[dimension].act,
                               graph->is_static ? "can" : "does");
    else
        g_string_append_printf(
            text, " must be %s%s but is %s, because ", rule->highest == CLASS_LOW ? "" : "at most ",
            class_name(rule->highest), class_name(classify(graph, dimension, violation->amount)));
    if (!violation->budget)
        append_cause(text, graph, violation);
    return g_string_free(g_string_append_c(text, '.'), FALSE);
}

char *describe_demands(const Rule *rule)
{
    g_autoptr(GPtrArray) demands = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    if (rule->highest != CLASS_COUNT)
        g_ptr_array_add(demands, g_strdup(class_name(rule->highest)));
    for (Dimension dimension = 0; dimension < CLASSED_DIMENSIONS; dimension++)
        if (rule->denies[dimension])
            g_ptr_array_add(demands, g_strconcat("no ", dimension_name(dimension), NULL));
    for (guint i = 0; i < rule->budgets->len; i++) {
        const Budget *budget = &g_array_index(rule->budgets, Budget, i);
        g_ptr_array_add(demands, g_strdup_printf("%s %s per call", spell_mean(budget->most).text,
                                                 budget->metric->name));
    }
    return g_strjoinv(", ", (char **)demands->pdata);
}
