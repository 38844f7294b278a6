/* Every function's costs, and those of the calls between any two, in all metrics and from one walk.
 * As in model/tally.h, a path counts once towards an inclusive cost however often it recurs. */
#include "model/path_walk.h"
#include "page/sections.h"
#include "trace/costs.h"

typedef struct {
    VgtCosts inclusive;
    uint64_t calls;
    guint times_on_path;
} Counter;

typedef struct {
    Counter counter;
    VgtCosts self;
} FunctionCosts;

typedef struct {
    guint caller, callee;
    Counter counter;
} Edge;

typedef struct {
    GArray *functions;
    GHashTable *edge_set;
    GPtrArray *edges, *open_edges;
    VgtCosts walked; /* an inclusive cost is what this gains between entering and leaving */
} Profile;

static FunctionCosts *costs_of(Profile *profile, guint function)
{
    if (function >= profile->functions->len)
        g_array_set_size(profile->functions, function + 1);
    return &g_array_index(profile->functions, FunctionCosts, function);
}

static Edge *edge_of(Profile *profile, guint caller, guint callee)
{
    gpointer key = pair_key(caller, callee);
    Edge *edge = g_hash_table_lookup(profile->edge_set, key);
    if (!edge) {
        edge = g_new(Edge, 1);
        *edge = (Edge){.caller = caller, .callee = callee};
        g_hash_table_insert(profile->edge_set, key, edge);
        g_ptr_array_add(profile->edges, edge);
    }
    return edge;
}

static void open_counter(Counter *counter, const Profile *profile, const PathStep *step)
{
    counter->calls += step->calls;
    if (counter->times_on_path++ == 0)
        for (int metric = 0; metric < VGT_STORED_METRIC_COUNT; metric++)
            counter->inclusive.of[metric] -= profile->walked.of[metric];
}

static void close_counter(Counter *counter, const Profile *profile)
{
    if (--counter->times_on_path == 0)
        costs_add(&counter->inclusive, &profile->walked);
}

static void enter(const PathStep *step, void *data)
{
    Profile *profile = data;
    FunctionCosts *function = costs_of(profile, step->function->index);
    Edge *edge = edge_of(profile, step->caller->index, step->function->index);
    g_ptr_array_add(profile->open_edges, edge);
    open_counter(&function->counter, profile, step);
    open_counter(&edge->counter, profile, step);
    costs_add(&function->self, &step->costs);
    costs_add(&profile->walked, &step->costs);
}

static void leave(const PathStep *step, void *data)
{
    Profile *profile = data;
    Edge *edge = g_ptr_array_steal_index_fast(profile->open_edges, profile->open_edges->len - 1);
    close_counter(&costs_of(profile, step->function->index)->counter, profile);
    close_counter(&edge->counter, profile);
}

static json_t *edges_to_json(const GPtrArray *edges, PagePart *part)
{
    Series caller = {0}, callee = {0}, calls = {0};
    CostSeries inclusive = {0};
    for (guint i = 0; i < edges->len; i++) {
        const Edge *edge = edges->pdata[i];
        series_add(&caller, edge->caller);
        series_add(&callee, edge->callee);
        series_add(&calls, edge->counter.calls);
        cost_series_add(&inclusive, &edge->counter.inclusive);
    }
    json_t *json =
        PART_TAKE_SERIES(part, {"caller", &caller}, {"callee", &callee}, {"calls", &calls});
    json_object_set_new(json, "inclusive", part_take_costs(part, &inclusive));
    return json;
}

static json_t *functions_to_json(const GArray *functions, PagePart *part)
{
    Series calls = {0};
    CostSeries self = {0}, inclusive = {0};
    for (guint i = 0; i < functions->len; i++) {
        const FunctionCosts *function = &g_array_index(functions, FunctionCosts, i);
        series_add(&calls, function->counter.calls);
        cost_series_add(&self, &function->self);
        cost_series_add(&inclusive, &function->counter.inclusive);
    }
    json_t *json = PART_TAKE_SERIES(part, {"calls", &calls});
    json_object_set_new(json, "inclusive", part_take_costs(part, &inclusive));
    json_object_set_new(json, "self", part_take_costs(part, &self));
    return json;
}

bool write_functions(const PageRequest *request, FILE *out, GError **error G_GNUC_UNUSED)
{
    const Model *model = request->run.model;
    g_autoptr(GArray) functions = g_array_new(FALSE, TRUE, sizeof(FunctionCosts));
    g_autoptr(GHashTable) edge_set = g_hash_table_new(hash_packed_pair, NULL);
    g_autoptr(GPtrArray) edges = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) open_edges = g_ptr_array_new();
    Profile profile = {functions, edge_set, edges, open_edges, {{0}}};
    Selection everything = selection_of_everything();
    path_walk_all_metrics(model, &everything, enter, leave, &profile);
    g_array_set_size(functions, model->symbols->functions->len);

    PagePart part = {0};
    json_t *json = functions_to_json(functions, &part);
    json_object_set_new(json, "edges", edges_to_json(edges, &part));
    part_write(&part, "functions", json, out);
    return true;
}
