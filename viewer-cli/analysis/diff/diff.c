#include "analysis/diff/diff.h"

#include "analysis/diff/breakdowns.h"
#include "analysis/diff/change_tables.h"
#include "analysis/diff/conditions.h"
#include "analysis/diff/sequence_changes.h"
#include "model/names.h"
#include "output/numbers.h"

enum {
    CONDITIONS_IN_HEADLINE = 3
};

/* ---- The analysis ---- */

/* Each broken limit learns its cause. The first also decides what the whole diff explains. */
static void explain(Diff *diff)
{
    const DiffQuery *query = &diff->query;
    guint most = query->rows ? query->rows : G_MAXUINT;
    for (guint i = 0; i < diff->judgements->len; i++) {
        Judgement *judgement = &g_array_index(diff->judgements, Judgement, i);
        if (judgement->outcome != OUTCOME_BROKEN)
            continue;
        g_autoptr(Explanation) explanation =
            explanation_new(judgement->scope, judgement->limit->focus.selection.metric, most);
        judgement->reason = explanation_headline(explanation);
        if (!diff->explanation && !query->has_metric)
            diff->explanation = g_steal_pointer(&explanation);
    }
    if (!diff->explanation)
        diff->explanation = explanation_new(
            diff->scope,
            query->has_metric ? query->focus.selection.metric : telling_metric(diff->scope), most);
}

Diff *diff_new(const Model *old, const Model *new, const DiffQuery *query, bool *is_absent,
               GError **error)
{
    Diff *diff = g_new(Diff, 1);
    *diff = (Diff){.query = *query,
                   .comparison = comparison_new(old, new),
                   .inputs = {unpinned_inputs(old), unpinned_inputs(new)}};
    diff->conditions = differing_conditions(diff->comparison, diff->inputs);
    diff->scope = scope_new(diff->comparison, &query->focus, is_absent, error);
    if (!diff->scope || !check_recorded(diff->comparison, query->focus.selection.metric, error)) {
        diff_free(diff);
        return NULL;
    }
    diff->judgements = judge_limits(diff->comparison, query->limits);
    explain(diff);
    return diff;
}

void diff_free(Diff *diff)
{
    if (!diff)
        return;
    explanation_free(diff->explanation);
    g_clear_pointer(&diff->judgements, g_array_unref);
    scope_free(diff->scope);
    g_array_unref(diff->conditions);
    comparison_free(diff->comparison);
    g_free(diff);
}

uint64_t diff_unrecorded(const Diff *diff)
{
    return diff->comparison->models[OLD]->wholly_unseen |
           diff->comparison->models[NEW]->wholly_unseen;
}

char *diff_headline(const Diff *diff)
{
    const GArray *conditions = diff->conditions;
    GString *text = g_string_new(conditions->len ? "Set-up differs (" : NULL);
    for (guint i = 0; i < MIN(conditions->len, CONDITIONS_IN_HEADLINE); i++)
        g_string_append_printf(text, "%s%s", i ? ", " : "",
                               g_array_index(conditions, Condition, i).name);
    if (conditions->len)
        g_string_append(text, conditions->len > CONDITIONS_IN_HEADLINE ? ", ...). " : "). ");
    g_autofree char *cause = explanation_headline(diff->explanation);
    return g_string_free(g_string_append(text, cause), FALSE);
}

/* ---- The document ---- */

static void notice_environment(Document *document, const Diff *diff)
{
    const Model *const *models = diff->comparison->models;
    uint64_t loader[SIDE_COUNT] = {models[OLD]->phases[VGT_PHASE_LOADER].of[VGT_INSTRUCTIONS],
                                   models[NEW]->phases[VGT_PHASE_LOADER].of[VGT_INSTRUCTIONS]};
    g_autofree char *effect =
        change_of(loader)
            ? g_strdup_printf(
                  " The loader phase, which reads every variable, changed by %s instructions.",
                  spell_change(change_of(loader)).text)
            : g_strdup("");
    document_remark(document, REMARK_NOTICE,
                    "The environments differ.%s Record with --env=clean to make them the same.",
                    effect);
}

static void add_conditions(Document *document, const Diff *diff)
{
    Table *table = document_add_table(document, "setup_differences");
    table->shown_rows = diff->query.rows;
    table_add_column(table, "name", "set-up", COLUMN_WORDS | COLUMN_ELASTIC);
    for (Side side = OLD; side < SIDE_COUNT; side++)
        table_add_column(table, side_names[side], side_names[side], COLUMN_WORDS | COLUMN_ELASTIC);
    for (guint i = 0; i < diff->conditions->len; i++) {
        const Condition *condition = &g_array_index(diff->conditions, Condition, i);
        table_add(table, text_value(condition->name));
        table_add(table, text_value(condition->values[OLD]));
        table_add(table, text_value(condition->values[NEW]));
        if (g_str_equal(condition->name, ENVIRONMENT_CONDITION))
            notice_environment(document, diff);
    }
}

static void notice_inputs(Document *document, const Diff *diff)
{
    unsigned inputs = diff->inputs[OLD] | diff->inputs[NEW];
    if (!inputs || !diff->explanation->causes->len)
        return;
    bool can_be_pinned = false;
    for (VgtInputKind kind = 0; kind < VGT_INPUT_KIND_COUNT; kind++)
        can_be_pinned |= inputs >> kind & 1 && input_kinds[kind].option;
    g_autofree char *names = spell_inputs(inputs);
    document_remark(document, REMARK_NOTICE,
                    "The runs took unpinned inputs (%s), so they may differ by chance. %s", names,
                    can_be_pinned ? "Record with --seed=N to pin what can be."
                                  : "`vgt repeat` tells whether they do.");
}

static void notice_doubts(Document *document, const Diff *diff)
{
    const Comparison *comparison = diff->comparison;
    g_autoptr(GError) ending = NULL;
    g_autoptr(GError) metric = NULL;
    if (!diff->judgements->len && !check_endings(comparison, &ending))
        document_remark(document, REMARK_NOTICE, "The runs may not have done the same job: %s.",
                        ending->message);
    if (!check_comparable(comparison, diff->explanation->metric, &metric))
        document_remark(document, REMARK_NOTICE, "No limit could be set on this: %s.",
                        metric->message);
    if (!has_all_paths(comparison))
        document_remark(document, REMARK_NOTICE,
                        "A run outgrew --max-paths. Totals are exact, but causes under [path "
                        "limit] have lost their callers.");
    if (comparison->models[OLD]->is_baseline || comparison->models[NEW]->is_baseline)
        document_remark(document, REMARK_NOTE,
                        "A baseline has no timeline, so the order of syscalls is not compared.");
}

static void add_limits(Document *document, const Diff *diff)
{
    Table *table = add_limit_table(document, false);
    for (guint i = 0; i < diff->judgements->len; i++)
        add_judgement(document, table, &g_array_index(diff->judgements, Judgement, i), NULL);
    add_gate_summary(document);
    for (guint i = 0; i < diff->judgements->len; i++) {
        const Judgement *judgement = &g_array_index(diff->judgements, Judgement, i);
        if (judgement->outcome == OUTCOME_BROKEN && judgement->scope != diff->explanation->scope)
            document_remark(document, REMARK_FINDING, "%s: %s", judgement->limit->name,
                            judgement->reason);
    }
}

static void suggest_next(Document *document, const Diff *diff)
{
    const Explanation *explanation = diff->explanation;
    if (!explanation->causes->len || diff->query.breakdowns)
        return;
    Focus focus = explanation->scope->focus;
    focus.selection.metric = explanation->metric;
    g_autofree char *options = focus_options(&focus);
    document_suggest(document, "by function", "diff %s--by=function", options);
    if (explanation->lines->len && focus_has_lines(&focus))
        document_suggest(document, "by source line", "diff %s--by=line", options);
}

Document *diff_document(const Diff *diff, GError **error)
{
    const Explanation *explanation = diff->explanation;
    const Model *const *models = diff->comparison->models;
    g_autoptr(Document) document = document_new("diff");
    g_autofree char *headline = diff_headline(diff);
    document_remark(document, REMARK_FINDING, "%s", headline);
    document_set(document, "complete", FLAG_VALUE(models[OLD]->complete && models[NEW]->complete));
    document_set(document, "metric", text_value(explanation->metric->name));
    document_set(document, "change", CHANGE_VALUE(change_of(explanation_totals(explanation))));
    add_conditions(document, diff);
    notice_inputs(document, diff);
    notice_doubts(document, diff);
    add_limits(document, diff);
    add_causes(document, explanation);
    add_breakdowns(document, explanation, diff->query.breakdowns, diff->query.rows);
    add_changed_totals(document, diff->scope->totals, diff_unrecorded(diff));
    add_matches(document, explanation, diff->query.rows);
    if (!add_sequence_changes(document, diff->scope, diff->query.rows, error))
        return NULL;
    suggest_next(document, diff);
    return g_steal_pointer(&document);
}
