#include "analysis/signatures/judge.h"

#include "analysis/signatures/signature.h"
#include "model/system_code.h"

#define APPLICATION(judgement, index) \
    (&g_array_index((judgement)->applications, Application, index))
#define MATCH(application, index) g_array_index((application)->functions, guint, index)

/* ---- Which functions a rule is about ---- */

/* What a run did in the system's libraries is not the user's to mend, so built-in rules leave their
 * functions alone. The user's own that call them still answer for it. */
static bool is_exempt(const CostGraph *graph, const Rule *rule, const GraphFunction *function)
{
    return rule->is_builtin && !graph->is_static &&
           is_system_library(function->function->object->file);
}

static bool selects(const Rule *rule, const GraphFunction *function)
{
    return rule->pattern ? pattern_matches(rule->pattern, function->function, function->plain_names)
                         : function->roles >> rule->role & 1;
}

static GArray *select_functions(const CostGraph *graph, const Rule *rule)
{
    GArray *functions = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < graph->functions->len; i++) {
        const GraphFunction *function = GRAPH_FUNCTION(graph, i);
        if (function->is_subject && selects(rule, function) && !is_exempt(graph, rule, function))
            g_array_append_val(functions, i);
    }
    return functions;
}

static bool constrains(const Rule *rule, Dimension dimension)
{
    if (rule->highest < CLASS_HIGH)
        return true;
    if (dimension != DIMENSION_UNKNOWN)
        return rule->denies[dimension];
    return memchr(rule->denies, true, sizeof rule->denies) != NULL;
}

static const Metric *unseen_metric(const Rule *rule, const GraphFunction *function)
{
    for (Dimension dimension = 0; function->unseen && dimension < CLASSED_DIMENSIONS; dimension++)
        if (constrains(rule, dimension) && !(function->declared >> dimension & 1) &&
            metric_uses(dimension_metric(dimension), function->unseen) &&
            !metric_value(dimension_metric(dimension), &function->costs))
            return dimension_metric(dimension);
    for (guint i = 0; i < rule->budgets->len; i++)
        if (metric_uses(g_array_index(rule->budgets, Budget, i).metric, function->unseen))
            return g_array_index(rule->budgets, Budget, i).metric;
    return NULL;
}

static char *find_doubt(const CostGraph *graph, const Application *application)
{
    const Rule *rule = application->rule;
    if (rule->budgets->len && graph->is_static)
        return g_strdup_printf("only a run can count %s; check a trace",
                               g_array_index(rule->budgets, Budget, 0).metric->noun);
    bool has_calls = false;
    for (guint i = 0; i < application->functions->len; i++) {
        const GraphFunction *function = GRAPH_FUNCTION(graph, MATCH(application, i));
        const Metric *unseen = unseen_metric(rule, function);
        if (unseen)
            return g_strdup_printf("%s could not be counted: %s", unseen->noun,
                                   unseen_reason(unseen));
        has_calls |= function->calls > 0;
    }
    return rule->budgets->len && !has_calls
               ? g_strdup_printf("'%s' is always inlined, so it has no calls to hold to a budget",
                                 rule->name)
               : NULL;
}

static Application apply(const CostGraph *graph, const Rule *rule)
{
    g_autoptr(GError) error = NULL;
    Application application = {.rule = rule,
                               .functions = rule->pattern && !rule->is_builtin
                                                ? cost_graph_find(graph, rule->pattern, &error)
                                                : select_functions(graph, rule)};
    if (error)
        return (Application){rule, g_array_new(FALSE, FALSE, sizeof(guint)),
                             g_strdup(error->message)};
    application.doubt = application.functions->len || rule->is_builtin
                            ? find_doubt(graph, &application)
                            : g_strdup_printf("no function is used as %s", role_name(rule->role));
    return application;
}

/* ---- Classes and denials ---- */

/* The rules that set the same work aside are judged together, one dimension at a time. */
typedef struct {
    Judgement *judgement;
    const CostGraph *graph;
    ClosureQuery query;
    guint *positions; /* by function: of its violation in this dimension, from 1 */
} Round;

static bool takes_part(const Round *round, const Rule *rule)
{
    return round->query.set_aside ==
           (round->graph->set_aside & ~(rule->counts_once ? EDGE_ONCE : 0));
}

static bool is_broken(const CostGraph *graph, const Rule *rule, Dimension dimension, Amount amount)
{
    if (dimension == DIMENSION_UNKNOWN)
        return amount.count && constrains(rule, dimension);
    return (amount.count && rule->denies[dimension]) ||
           classify(graph, dimension, amount) > rule->highest;
}

/* Returns how many functions break a rule. */
static guint find_breakers(const Round *round, const Closure *closure, bool *breaks)
{
    const Judgement *judgement = round->judgement;
    guint count = 0;
    for (guint i = 0; i < judgement->applications->len; i++) {
        const Application *application = APPLICATION(judgement, i);
        if (!takes_part(round, application->rule))
            continue;
        for (guint m = 0; m < application->functions->len; m++) {
            guint function = MATCH(application, m);
            if (!breaks[function] &&
                is_broken(closure->graph, application->rule, closure->query.dimension,
                          closure->amounts[function])) {
                breaks[function] = true;
                count++;
            }
        }
    }
    return count;
}

/* A function that breaks its rule answers for that alone: its callers do not inherit from it. Those
 * that then keep their own rule pass their work on again. `cut` starts with all that break one. */
static Closure *assign_blame(const Round *round, bool *cut)
{
    const CostGraph *graph = round->graph;
    ClosureQuery query = round->query;
    query.cut = cut;
    for (guint i = 0; i < graph->functions->len; i++)
        cut[i] |= round->positions[i] != 0;
    for (;;) {
        g_autoptr(Closure) closure = closure_new(graph, query);
        g_autofree bool *breaks = g_new0(bool, graph->functions->len);
        find_breakers(round, closure, breaks);
        bool changed = false;
        for (guint i = 0; i < graph->functions->len; i++)
            if (cut[i] && !breaks[i] && !round->positions[i]) {
                cut[i] = false;
                changed = true;
            }
        if (!changed)
            return g_steal_pointer(&closure);
    }
}

static const Suppression *find_suppression(const Judgement *judgement, const CostGraph *graph,
                                           const Violation *violation)
{
    for (guint i = 0; i < graph->rules->suppressions->len; i++) {
        const Suppression *suppression = graph->rules->suppressions->pdata[i];
        if ((!suppression->rule || g_str_equal(suppression->rule, violation->rule->name)) &&
            (!suppression->metric || suppression->metric == violation->metric) &&
            pattern_matches(suppression->pattern, violation->function->function,
                            violation->function->plain_names)) {
            judgement->used_suppressions[i] = true;
            return suppression;
        }
    }
    return NULL;
}

/* A function has one violation in a dimension: of its first rule that is not suppressed. */
static void add_violations(const Round *round, const Closure *closure)
{
    Judgement *judgement = round->judgement;
    const CostGraph *graph = closure->graph;
    Dimension dimension = closure->query.dimension;
    g_autoptr(Explainer) explainer = explainer_new(graph);
    guint *position = round->positions;
    for (guint i = 0; i < judgement->applications->len; i++) {
        const Application *application = APPLICATION(judgement, i);
        if (!takes_part(round, application->rule))
            continue;
        for (guint m = 0; m < application->functions->len; m++) {
            guint function = MATCH(application, m);
            if (!is_broken(graph, application->rule, dimension, closure->amounts[function]))
                continue;
            Violation violation = {application->rule, GRAPH_FUNCTION(graph, function), dimension,
                                   dimension == DIMENSION_UNKNOWN ? NULL
                                                                  : dimension_metric(dimension),
                                   .amount = closure->amounts[function]};
            violation.suppression = find_suppression(judgement, graph, &violation);
            if (!position[function]) {
                violation.cause = explain(explainer, closure, function);
                position[function] = g_array_append_val(judgement->violations, violation)->len;
            }
            Violation *kept =
                &g_array_index(judgement->violations, Violation, position[function] - 1);
            if (kept->suppression && !violation.suppression) {
                kept->rule = violation.rule;
                kept->suppression = NULL;
            }
        }
    }
}

static void add_set_aside(const Round *round, const Closure *counted)
{
    const CostGraph *graph = counted->graph;
    ClosureQuery query = counted->query;
    query.set_aside = 0;
    g_autoptr(Closure) whole = closure_new(graph, query);
    g_autofree bool *breaks = g_new0(bool, graph->functions->len);
    find_breakers(round, whole, breaks);
    for (guint i = 0; i < graph->functions->len; i++) {
        SetAside work = {GRAPH_FUNCTION(graph, i), query.dimension,
                         whole->amounts[i].count - counted->amounts[i].count};
        if (breaks[i] && whole->amounts[i].count > counted->amounts[i].count)
            g_array_append_val(round->judgement->set_aside, work);
    }
}

static bool has_rules(const Round *round)
{
    for (guint i = 0; i < round->judgement->applications->len; i++) {
        const Application *application = APPLICATION(round->judgement, i);
        if (application->functions->len && takes_part(round, application->rule) &&
            constrains(application->rule, round->query.dimension))
            return true;
    }
    return false;
}

static void judge_round(const Round *round)
{
    if (!has_rules(round))
        return;
    g_autoptr(Closure) closure = closure_new(round->graph, round->query);
    if (round->query.dimension < CLASSED_DIMENSIONS)
        add_set_aside(round, closure);
    g_autofree bool *cut = g_new0(bool, round->graph->functions->len);
    if (find_breakers(round, closure, cut)) {
        g_autoptr(Closure) blamed = assign_blame(round, cut);
        add_violations(round, blamed);
    }
}

static void judge_dimension(Judgement *judgement, const CostGraph *graph, Dimension dimension)
{
    guint most_sites = dimension < CLASSED_DIMENSIONS ? graph->rules->thresholds[dimension] : 1;
    g_autofree guint *positions = g_new0(guint, graph->functions->len);
    Round round = {
        judgement, graph, {dimension, graph->set_aside, most_sites, false, NULL}, positions};
    judge_round(&round);
    if (graph->set_aside & EDGE_ONCE) {
        round.query.set_aside &= ~EDGE_ONCE;
        judge_round(&round);
    }
}

/* ---- Budgets ---- */

static void judge_budget(Judgement *judgement, const CostGraph *graph,
                         const Application *application, const Budget *budget)
{
    for (guint m = 0; m < application->functions->len; m++) {
        const GraphFunction *function = GRAPH_FUNCTION(graph, MATCH(application, m));
        uint64_t count = metric_value(budget->metric, &function->costs);
        if (!function->calls || (double)count / (double)function->calls <= budget->most)
            continue;
        Violation violation = {application->rule,
                               function,
                               DIMENSION_COUNT,
                               budget->metric,
                               {.count = count},
                               budget,
                               {g_array_new(FALSE, FALSE, sizeof(Hop)), 0},
                               NULL};
        violation.suppression = find_suppression(judgement, graph, &violation);
        g_array_append_val(judgement->violations, violation);
    }
}

static void clear_application(gpointer data)
{
    g_array_unref(((Application *)data)->functions);
    g_free(((Application *)data)->doubt);
}

static void clear_violation(gpointer data)
{
    g_array_unref(((Violation *)data)->cause.hops);
}

static int by_count(gconstpointer left, gconstpointer right)
{
    const Violation *a = left, *b = right;
    return a->dimension != b->dimension ? (int)a->dimension - (int)b->dimension
                                        : largest_first(a->amount.count, b->amount.count);
}

Judgement *judge(const CostGraph *graph)
{
    const Rules *rules = graph->rules;
    Judgement *judgement = g_new(Judgement, 1);
    *judgement = (Judgement){g_array_new(FALSE, FALSE, sizeof(Application)),
                             g_array_new(FALSE, FALSE, sizeof(Violation)),
                             g_array_new(FALSE, FALSE, sizeof(SetAside)),
                             g_new0(bool, rules->suppressions->len)};
    g_array_set_clear_func(judgement->applications, clear_application);
    g_array_set_clear_func(judgement->violations, clear_violation);
    for (guint i = 0; i < rules->rules->len; i++) {
        const Rule *rule = rules->rules->pdata[i];
        Application application = apply(graph, rule);
        g_array_append_val(judgement->applications, application);
        for (guint b = 0; b < rule->budgets->len; b++)
            judge_budget(judgement, graph, &application, &g_array_index(rule->budgets, Budget, b));
    }
    for (Dimension dimension = 0; dimension < DIMENSION_COUNT; dimension++)
        if (graph->is_static || dimension != DIMENSION_UNKNOWN)
            judge_dimension(judgement, graph, dimension);
    g_array_sort(judgement->violations, by_count);
    return judgement;
}

void judgement_free(Judgement *judgement)
{
    g_array_unref(judgement->applications);
    g_array_unref(judgement->violations);
    g_array_unref(judgement->set_aside);
    g_free(judgement->used_suppressions);
    g_free(judgement);
}
