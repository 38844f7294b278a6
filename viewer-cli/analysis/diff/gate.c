#include "analysis/diff/gate.h"

#include "analysis/diff/change_tables.h"
#include "analysis/diff/conditions.h"
#include "output/numbers.h"

const char *outcome_name(Outcome outcome)
{
    static const char *const names[] = {[OUTCOME_PASSED] = "passed",
                                        [OUTCOME_BROKEN] = "broken",
                                        [OUTCOME_UNDECIDED] = "undecided"};
    return names[outcome];
}

static void clear_judgement(gpointer data)
{
    Judgement *judgement = data;
    scope_free(judgement->scope);
    g_free(judgement->reason);
}

/* Whether a rebuilt function of the scope could be inlined with nothing to say so. */
static bool may_be_inlined_unseen(const Scope *scope, const Match *match)
{
    const Module *module = match->module;
    return module->rebuilt && !(module->has_lines[OLD] && module->has_lines[NEW]) &&
           match->functions[NEW] &&
           scope->selections[NEW].within_functions[match->functions[NEW]->index];
}

/* A function's figure is whole only if all the paths that have the function show it. */
static bool check_function_is_seen(const Scope *scope, GError **error)
{
    const Comparison *comparison = scope->comparison;
    if (!has_all_paths(comparison))
        return set_error(error,
                         "a run outgrew --max-paths, so a function's cost is only a lower bound");
    bool is_in_doubt = false;
    for (guint i = 0; i < comparison->matches->len; i++)
        is_in_doubt |= may_be_inlined_unseen(scope, comparison->matches->pdata[i]);
    if (!is_in_doubt)
        return true;
    g_autoptr(Scope) everything =
        scope_new(comparison, &(Focus){.selection = selection_of_everything()}, NULL, NULL);
    g_autoptr(PairedTree) tree = paired_tree_new(everything, metrics);
    for (guint i = 0; i < tree->inlinings->len; i++) {
        const Inlining *inlining = &g_array_index(tree->inlinings, Inlining, i);
        if (may_be_inlined_unseen(scope, inlining->callee))
            return set_error(
                error, "only the %s build seems to inline %s into %s; build both with -g",
                side_names[inlining->side], inlining->callee->name, inlining->caller->name);
    }
    return true;
}

static Scope *measurable_scope(const Comparison *comparison, const Limit *limit, bool *is_absent,
                               GError **error)
{
    if (!check_endings(comparison, error))
        return NULL;
    g_autoptr(Scope) scope = scope_new(comparison, &limit->focus, is_absent, error);
    if (!scope || !check_comparable(comparison, limit->focus.selection.metric, error))
        return NULL;
    if (scope->selections[NEW].within_functions && !check_function_is_seen(scope, error))
        return NULL;
    return g_steal_pointer(&scope);
}

static Judgement judge(const Comparison *comparison, const Limit *limit)
{
    Judgement judgement = {.limit = limit, .outcome = OUTCOME_UNDECIDED};
    g_autoptr(GError) error = NULL;
    judgement.scope = measurable_scope(comparison, limit, &judgement.is_absent, &error);
    if (!judgement.scope) {
        judgement.reason = g_strdup(error->message);
        return judgement;
    }
    for (Side side = OLD; side < SIDE_COUNT; side++)
        judgement.totals[side] =
            metric_value(limit->focus.selection.metric, &judgement.scope->totals[side]);
    int64_t change = change_of(judgement.totals);
    bool is_broken = change > 0 && (uint64_t)change > limit_allowance(limit, judgement.totals[OLD]);
    judgement.outcome = is_broken ? OUTCOME_BROKEN : OUTCOME_PASSED;
    return judgement;
}

GArray *judge_limits(const Comparison *comparison, const GArray *limits)
{
    GArray *judgements = g_array_new(FALSE, FALSE, sizeof(Judgement));
    g_array_set_clear_func(judgements, clear_judgement);
    for (guint i = 0; limits && i < limits->len; i++) {
        Judgement judgement = judge(comparison, &g_array_index(limits, Limit, i));
        g_array_append_val(judgements, judgement);
    }
    return judgements;
}

Table *add_limit_table(Document *document, bool for_suite)
{
    Table *table = document_add_table(document, "limits");
    table_add_column(table, "outcome", "outcome", COLUMN_WORDS);
    table_add_column(table, "trace", for_suite ? "trace" : NULL, COLUMN_WORDS | COLUMN_ELASTIC);
    table_add_column(table, "limit", "limit", COLUMN_WORDS | COLUMN_ELASTIC);
    table_add_column(table, "metric", NULL, COLUMN_WORDS);
    add_change_columns(table, 0);
    table_add_column(table, "allowed", "allowed", COLUMN_MINOR);
    table_add_column(table, "reason", NULL, COLUMN_WORDS);
    return table;
}

static char *verdict_message(const Judgement *judgement, uint64_t allowance)
{
    const uint64_t *totals = judgement->totals;
    if (judgement->outcome == OUTCOME_UNDECIDED)
        return g_strdup(judgement->reason);
    return g_strdup_printf("%s went from %s to %s (%s), and may rise by %s.%s%s",
                           judgement->limit->focus.selection.metric->name,
                           spell_count(totals[OLD]).text, spell_count(totals[NEW]).text,
                           spell_change(change_of(totals)).text, spell_count(allowance).text,
                           judgement->reason ? " " : "",
                           judgement->reason ? judgement->reason : "");
}

void add_judgement(Document *document, Table *table, const Judgement *judgement, const char *trace)
{
    const Limit *limit = judgement->limit;
    bool is_decided = judgement->outcome != OUTCOME_UNDECIDED;
    uint64_t allowance = limit_allowance(limit, judgement->totals[OLD]);
    table_add(table, text_value(outcome_name(judgement->outcome)));
    table_add(table, text_value(trace));
    table_add(table, text_value(limit->name));
    table_add(table, text_value(limit->focus.selection.metric->name));
    add_change(table, is_decided ? judgement->totals : NULL);
    table_add(table, is_decided ? COUNT_VALUE(allowance) : NO_VALUE);
    table_add(table, text_value(judgement->reason));
    g_autofree char *message = verdict_message(judgement, allowance);
    document_add_verdict(document, (Verdict){.outcome = judgement->outcome,
                                             .rule = limit->name,
                                             .subject = trace,
                                             .message = message});
}

/* Each different reason is given once. */
static void explain_undecided(Document *document)
{
    g_autoptr(GHashTable) given = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < document->verdicts->len; i++) {
        const Verdict *verdict = &g_array_index(document->verdicts, Verdict, i);
        if (verdict->outcome != OUTCOME_UNDECIDED)
            continue;
        char *text = g_strdup_printf("Cannot judge%s%s: %s.", verdict->subject ? " " : "",
                                     verdict->subject ? verdict->subject : "", verdict->message);
        if (g_hash_table_add(given, text))
            g_ptr_array_insert(document->remarks[REMARK_FINDING], (int)g_hash_table_size(given) - 1,
                               g_strdup(text));
    }
}

void add_gate_summary(Document *document)
{
    if (!document->verdicts->len)
        return;
    guint counts[OUTCOME_UNDECIDED + 1] = {0};
    for (guint i = 0; i < document->verdicts->len; i++)
        counts[g_array_index(document->verdicts, Verdict, i).outcome]++;
    guint broken = counts[OUTCOME_BROKEN], count = broken + counts[OUTCOME_PASSED];
    document_set(document, "outcome", text_value(outcome_name(document_outcome(document))));
    explain_undecided(document);
    if (broken && count > 1)
        document_remark(document, REMARK_FINDING, "%u of %u limits %s broken.", broken, count,
                        broken == 1 ? "is" : "are");
    else if (broken)
        document_remark(document, REMARK_FINDING, "The limit is broken.");
    else if (document_outcome(document) == OUTCOME_PASSED)
        document_remark(document, REMARK_FINDING, "%s.",
                        count > 1 ? "All limits are kept" : "The limit is kept");
}
