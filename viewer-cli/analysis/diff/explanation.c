#include "analysis/diff/explanation.h"

#include "analysis/common.h"
#include "analysis/diff/conditions.h"
#include "output/fit.h"
#include "output/numbers.h"

enum {
    HEADLINE_PATH_WIDTH = 72,
    /* Another metric must outweigh a rise in instructions this many times, as any work has misses.
     */
    DOMINANCE = 4
};

/* Rough costs in cycles. Moving code or data shifts a few misses, so a change must exceed a floor
 * and a part of the old total to mean anything. */
static const struct {
    const char *name;
    double weight, floor, least_part;
} rivals[] = {{"d1_misses", 10, 300, 0.03},
              {"ll_misses", 25, 300, 0.03},
              {"rep_iterations", 0.25, 1000, 0},
              {"syscalls", 200, 0, 0}};

/* Those that no layout shifts, for runs of equal instructions. */
static const char *const exact_metrics[] = {"allocs",  "alloc_bytes", "locks", "syscalls",
                                            "signals", "reads",       "writes"};

Explanation *explanation_new(const Scope *scope, const Metric *metric, guint most_causes)
{
    Explanation *explanation = g_new(Explanation, 1);
    PairedTree *tree = paired_tree_new(scope, metric);
    *explanation = (Explanation){scope, metric, tree, find_causes(tree, most_causes),
                                 changed_lines(scope, metric)};
    return explanation;
}

void explanation_free(Explanation *explanation)
{
    if (!explanation)
        return;
    paired_tree_free(explanation->tree);
    g_array_unref(explanation->causes);
    g_array_unref(explanation->lines);
    g_free(explanation);
}

const uint64_t *explanation_totals(const Explanation *explanation)
{
    return PAIRED_NODE(explanation->tree, 0)->inclusive;
}

static double comparable_change(const Scope *scope, const Metric *metric)
{
    return check_comparable(scope->comparison, metric, NULL) ? (double)scope_change(scope, metric)
                                                             : 0;
}

const Metric *telling_metric(const Scope *scope)
{
    const Metric *best = metrics;
    double work = comparable_change(scope, best);
    double to_beat = work > 0 ? DOMINANCE * work : 0, fall_to_beat = DOMINANCE * ABS(work);
    for (size_t i = 0; i < G_N_ELEMENTS(rivals); i++) {
        const Metric *metric = metric_find(rivals[i].name, NULL);
        double change = comparable_change(scope, metric), weighed = ABS(change) * rivals[i].weight;
        double noise = MAX(rivals[i].floor, rivals[i].least_part *
                                                (double)metric_value(metric, &scope->totals[OLD]));
        if (ABS(change) > noise &&
            weighed > (change > 0 ? MAX(to_beat, ABS(work)) : fall_to_beat)) {
            best = metric;
            to_beat = fall_to_beat = DOMINANCE * weighed;
        }
    }
    for (size_t i = 0; best == metrics && work == 0 && i < G_N_ELEMENTS(exact_metrics); i++)
        if (comparable_change(scope, metric_find(exact_metrics[i], NULL)) != 0)
            best = metric_find(exact_metrics[i], NULL);
    return best;
}

/* ---- A cause in words ---- */

static const PairedNode *node_of(const Explanation *explanation, const Cause *cause)
{
    return PAIRED_NODE(explanation->tree, cause->node);
}

const Location *cause_location(const Explanation *explanation, const Cause *cause)
{
    const PairedNode *node = node_of(explanation, cause);
    if (node_is_opaque(node)) {
        while (node_is_opaque(PAIRED_NODE(explanation->tree, node->parent)))
            node = PAIRED_NODE(explanation->tree, node->parent);
        return node->site;
    }
    if (cause->kind != CAUSE_PER_CALL && cause->kind != CAUSE_INLINING)
        return node->site;
    for (guint i = 0; i < explanation->lines->len; i++) {
        const PairedLine *line = &g_array_index(explanation->lines, PairedLine, i);
        if (line->match == node->match && (change_of(line->costs) > 0) == (cause->change > 0))
            return line_location(line);
    }
    return NULL;
}

typedef struct {
    const char *label, *predicate;
} Wording;

static Wording wording_of(const Explanation *explanation, const Cause *cause)
{
    /* For a fall, and for a rise. */
    static const Wording wordings[][2] = {
        [CAUSE_NEW_CALL] = {{"new call", "is a new call"}, {"new call", "is a new call"}},
        [CAUSE_VANISHED_CALL] = {{"vanished call", "is no longer called"},
                                 {"vanished call", "is no longer called"}},
        [CAUSE_MOVED_CALL] = {{"moved call", "has a new caller and costs less"},
                              {"moved call", "has a new caller and costs more"}},
        [CAUSE_CALL_COUNT] = {{"fewer calls", "is called less often"},
                              {"more calls", "is called more often"}},
        [CAUSE_PER_CALL] = {{"cheaper calls", "costs less per call"},
                            {"dearer calls", "costs more per call"}},
        [CAUSE_INLINING] = {{"inlining", "costs less, with more inlined"},
                            {"inlining", "costs more, with less inlined"}},
    };
    /* Inlined code has no calls to count, so it may as well have run more often. */
    static const Wording uncounted[] = {{"less work", "does less work"},
                                        {"more work", "does more work"}};
    static const Wording loader[] = {{"no loader", "(the dynamic loader) no longer runs"},
                                     {"new loader", "(the dynamic loader) now runs"}};
    const PairedNode *node = node_of(explanation, cause);
    bool rises = cause->change > 0;
    if (cause->kind == CAUSE_PER_CALL && node->inlined == BOTH_SIDES)
        return uncounted[rises];
    if (!node->parent && node->owner == OWNER_LOADER && node->ran != BOTH_SIDES)
        return loader[rises];
    return wordings[cause->kind][rises];
}

const char *cause_label(const Explanation *explanation, const Cause *cause)
{
    return wording_of(explanation, cause).label;
}

char *cause_path_text(const Explanation *explanation, const Cause *cause)
{
    g_autoptr(GPtrArray) names = node_path(explanation->tree, cause->node);
    guint opaque = 0;
    for (const PairedNode *node = node_of(explanation, cause);
         opaque < names->len && node_is_opaque(node);
         node = PAIRED_NODE(explanation->tree, node->parent))
        opaque++;
    /* A library's inner calls are one step, so that they do not crowd out the program's own. */
    g_autofree char *inside = NULL;
    if (opaque > 1 && opaque < names->len) {
        guint first = names->len - opaque;
        inside = g_strjoin(" ... ", names->pdata[first], names->pdata[names->len - 1], NULL);
        names->pdata[first] = inside;
        g_ptr_array_set_size(names, first + 1);
    }
    return g_strjoinv(" > ", (char **)names->pdata);
}

static void append_particulars(GString *text, const Explanation *explanation, const Cause *cause)
{
    static const char *const places[OWNER_COUNT] = {[OWNER_ALLOCATOR] = "in the allocator",
                                                    [OWNER_LOADER] = "in the loader",
                                                    [OWNER_SYSTEM] = "in a system library"};
    g_autoptr(GPtrArray) parts = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    const Location *location = cause_location(explanation, cause);
    Owner owner = charged_owner(node_of(explanation, cause)->owner, explanation->metric);
    if (location)
        g_ptr_array_add(parts, location_text(location));
    if (cause->kind == CAUSE_CALL_COUNT && cause->calls[OLD] != cause->calls[NEW])
        g_ptr_array_add(parts,
                        g_strdup_printf("from %s to %s calls", spell_count(cause->calls[OLD]).text,
                                        spell_count(cause->calls[NEW]).text));
    if (cause->kind == CAUSE_NEW_CALL && cause->calls[NEW] > 1)
        g_ptr_array_add(parts, g_strdup_printf("%s times", spell_count(cause->calls[NEW]).text));
    if (cause->paths > 1)
        g_ptr_array_add(parts, g_strdup_printf("on %s paths", spell_count(cause->paths).text));
    if (owner != OWNER_PROGRAM && cause->kind == CAUSE_PER_CALL)
        g_ptr_array_add(parts, g_strdup(places[owner]));
    g_autofree char *joined = g_strjoinv(", ", (char **)parts->pdata);
    if (*joined)
        g_string_append_printf(text, " (%s)", joined);
}

char *explanation_headline(const Explanation *explanation)
{
    const uint64_t *totals = explanation_totals(explanation);
    const char *noun = explanation->metric->noun;
    g_autofree char *where = focus_describe(&explanation->scope->focus);
    if (!explanation->causes->len)
        return g_strdup_printf("No change in %s%s: %s in both runs.", noun, where,
                               spell_count(totals[NEW]).text);
    const Cause *cause = &g_array_index(explanation->causes, Cause, 0);
    g_autofree char *path = cause_path_text(explanation, cause);
    g_autofree char *fitted = fit_call_path(path, HEADLINE_PATH_WIDTH);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s %s", fitted, wording_of(explanation, cause).predicate);
    append_particulars(text, explanation, cause);
    g_string_append_printf(text, ": %s %s", spell_change(cause->change).text, noun);
    if (cause->change == change_of(totals))
        g_string_append_printf(text, ", which is the whole change%s", where);
    else
        g_string_append_printf(text, ". The whole change%s is %s", where,
                               spell_change(change_of(totals)).text);
    if (totals[OLD] && change_of(totals))
        g_string_append_printf(text, " (%s)", spell_growth(growth_of(totals)).text);
    return g_string_free(g_string_append_c(text, '.'), FALSE);
}
