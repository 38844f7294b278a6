#include "analysis/diff/suite.h"

#include "analysis/common.h"
#include "analysis/diff/change_tables.h"
#include "analysis/diff/conditions.h"
#include "trace/costs.h"

/* How much a pair deserves the first line. */
typedef struct {
    bool is_broken, rises;
    double growth; /* either way */
} Weight;

struct Suite {
    const DiffQuery *query;
    Document *document;
    Table *traces, *limits, *causes;
    VgtCosts totals[SIDE_COUNT];
    uint64_t unrecorded;
    guint compared, changed, single[SIDE_COUNT];
    bool complete;
    bool *limit_applies; /* to any pair */
    char *leader, *headline;
    Weight weight;
};

static guint limit_count(const Suite *suite)
{
    return suite->query->limits ? suite->query->limits->len : 0;
}

Suite *suite_new(const DiffQuery *query)
{
    Suite *suite = g_new(Suite, 1);
    Document *document = document_new("diff");
    *suite = (Suite){.query = query, .document = document, .complete = true};
    suite->limit_applies = g_new0(bool, limit_count(suite));
    suite->limits = add_limit_table(document, true);
    suite->causes = add_cause_table(document);
    Table *traces = suite->traces = document_add_table(document, "traces");
    table_add_column(traces, "name", "trace", COLUMN_WORDS | COLUMN_ELASTIC);
    table_add_column(traces, "status", "status", COLUMN_WORDS);
    table_add_column(traces, "metric", "metric", COLUMN_WORDS);
    add_change_columns(traces, 0);
    table_add_column(traces, NULL, "first cause",
                     COLUMN_WORDS | COLUMN_ELASTIC | COLUMN_CALL_PATH | COLUMN_OPTIONAL);
    table_add_column(traces, "finding", NULL, COLUMN_WORDS);
    return suite;
}

void suite_free(Suite *suite)
{
    document_free(suite->document);
    g_free(suite->limit_applies);
    g_free(suite->leader);
    g_free(suite->headline);
    g_free(suite);
}

/* `explanation` and `finding` may be NULL. */
static void add_trace(Suite *suite, const char *name, const char *status,
                      const Explanation *explanation, const char *finding)
{
    bool has_cause = explanation && explanation->causes->len;
    g_autofree char *path =
        has_cause ? cause_path_text(explanation, &g_array_index(explanation->causes, Cause, 0))
                  : NULL;
    table_add(suite->traces, text_value(name));
    table_add(suite->traces, text_value(status));
    table_add(suite->traces, text_value(explanation ? explanation->metric->name : NULL));
    add_change(suite->traces, explanation ? explanation_totals(explanation) : NULL);
    table_add(suite->traces, text_value(path));
    table_add(suite->traces, text_value(finding));
}

static void give_up_on(Suite *suite, const char *name, const char *reason)
{
    document_add_verdict(suite->document, (Verdict){.outcome = OUTCOME_UNDECIDED,
                                                    .rule = "comparison",
                                                    .subject = name,
                                                    .message = reason});
}

void suite_add_single(Suite *suite, const char *name, Side side)
{
    suite->single[side]++;
    add_trace(suite, name, side == OLD ? "missing" : "added", NULL, NULL);
    if (side == OLD && limit_count(suite))
        give_up_on(suite, name, "the new folder lacks it");
}

void suite_add_unreadable(Suite *suite, const char *name, const char *reason)
{
    add_trace(suite, name, "undecided", NULL, reason);
    give_up_on(suite, name, reason);
}

/* A limit on one program's function says nothing about the others. Returns the worst outcome. */
static Outcome add_judgements(Suite *suite, const char *name, const Diff *diff)
{
    Outcome worst = OUTCOME_PASSED;
    for (guint i = 0; i < diff->judgements->len; i++) {
        const Judgement *judgement = &g_array_index(diff->judgements, Judgement, i);
        if (judgement->is_absent)
            continue;
        suite->limit_applies[i] = true;
        add_judgement(suite->document, suite->limits, judgement, name);
        worst = MAX(worst, judgement->outcome);
    }
    return worst;
}

static bool outweighs(Weight one, Weight other)
{
    if (one.is_broken != other.is_broken)
        return one.is_broken;
    return one.rises != other.rises ? one.rises : one.growth > other.growth;
}

/* The causes of the pair that leads come first. */
static void add_causes_of(Suite *suite, const char *name, const Explanation *explanation,
                          bool leads)
{
    GArray *cells = suite->causes->cells;
    guint earlier = cells->len;
    for (guint i = 0; i < explanation->causes->len; i++)
        add_cause(suite->causes, explanation, &g_array_index(explanation->causes, Cause, i), name);
    if (leads && earlier) {
        g_autofree Value *moved = g_memdup2(cells->data, earlier * sizeof(Value));
        g_array_append_vals(g_array_remove_range(cells, 0, earlier), moved, earlier);
    }
}

static void add_changed(Suite *suite, const char *name, const Diff *diff, Outcome outcome,
                        const char *headline)
{
    const uint64_t *totals = explanation_totals(diff->explanation);
    Weight weight = {outcome == OUTCOME_BROKEN, change_of(totals) > 0,
                     totals[OLD] ? ABS(growth_of(totals)) : G_MAXDOUBLE};
    bool leads = !suite->changed++ || outweighs(weight, suite->weight);
    add_causes_of(suite, name, diff->explanation, leads);
    if (leads) {
        g_free(suite->leader);
        g_free(suite->headline);
        suite->leader = g_strdup(name);
        suite->headline = g_strdup(headline);
        suite->weight = weight;
    }
}

static void notice_conditions(Suite *suite, const char *name, const Diff *diff)
{
    for (guint i = 0; i < diff->conditions->len; i++) {
        const Condition *condition = &g_array_index(diff->conditions, Condition, i);
        g_autofree char *text =
            g_strdup_printf("Set-up differs in %s: %s against %s", condition->name,
                            condition->values[OLD], condition->values[NEW]);
        const GPtrArray *notices = suite->document->remarks[REMARK_NOTICE];
        guint known = 0;
        while (known < notices->len && !g_str_has_prefix(notices->pdata[known], text))
            known++;
        if (known == notices->len)
            document_remark(suite->document, REMARK_NOTICE, "%s (first in %s).", text, name);
    }
}

void suite_compare(Suite *suite, const char *name, const Model *old, const Model *new)
{
    bool is_absent;
    g_autoptr(GError) error = NULL;
    g_autoptr(Diff) diff = diff_new(old, new, suite->query, &is_absent, &error);
    if (!diff && is_absent)
        add_trace(suite, name, "skipped", NULL, error->message);
    else if (!diff)
        suite_add_unreadable(suite, name, error->message);
    if (!diff)
        return;
    suite->compared++;
    suite->complete &= old->complete && new->complete;
    suite->unrecorded |= diff_unrecorded(diff);
    for (Side side = OLD; side < SIDE_COUNT; side++)
        costs_add(&suite->totals[side], &diff->scope->totals[side]);
    notice_conditions(suite, name, diff);
    if (!limit_count(suite) && !check_endings(diff->comparison, &error))
        document_remark(suite->document, REMARK_NOTICE, "%s: %s.", name, error->message);
    Outcome outcome = add_judgements(suite, name, diff);
    bool is_changed = diff->explanation->causes->len;
    g_autofree char *headline = diff_headline(diff);
    const char *status = outcome != OUTCOME_PASSED ? outcome_name(outcome)
                         : is_changed              ? "changed"
                                                   : "same";
    add_trace(suite, name, status, diff->explanation, headline);
    if (is_changed)
        add_changed(suite, name, diff, outcome, headline);
}

Document *suite_finish(Suite *suite, const char **leader)
{
    Document *document = suite->document;
    if (!suite->compared)
        give_up_on(suite, NULL, "no pair of traces with the same name could be compared");
    for (guint i = 0; suite->compared && i < limit_count(suite); i++) {
        const Limit *limit = &g_array_index(suite->query->limits, Limit, i);
        g_autofree char *reason = g_strdup_printf("%s matches nothing in any trace", limit->name);
        if (!suite->limit_applies[i])
            add_judgement(
                document, suite->limits,
                &(Judgement){.limit = limit, .outcome = OUTCOME_UNDECIDED, .reason = reason}, NULL);
    }
    if (suite->leader)
        document_remark(document, REMARK_FINDING, "%s: %s", suite->leader, suite->headline);
    document_remark(document, REMARK_FINDING, "%u of %u trace%s changed; %u added, %u missing.",
                    suite->changed, suite->compared, plural(suite->compared), suite->single[NEW],
                    suite->single[OLD]);
    document_set(document, "complete", FLAG_VALUE(suite->complete));
    add_gate_summary(document);
    add_changed_totals(document, suite->totals, suite->unrecorded);
    *leader = suite->leader;
    return g_steal_pointer(&suite->document);
}
