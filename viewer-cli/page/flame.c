#include "page/flame.h"

#include "model/call_tree.h"
#include "page/sections.h"

enum {
    MOST_NODES = 30000,
    WIDTH_BITS = 64
};

uint64_t flame_least_width(const uint64_t *first, guint count, size_t stride)
{
    guint by_magnitude[WIDTH_BITS] = {0};
    for (guint node = 0; node < count; node++) {
        uint64_t width = G_STRUCT_MEMBER(uint64_t, first, node * stride);
        if (width)
            by_magnitude[g_bit_storage(width) - 1]++;
    }
    guint magnitude = WIDTH_BITS - 1;
    for (guint kept = 0; magnitude > 0 && kept + by_magnitude[magnitude - 1] <= MOST_NODES;)
        kept += by_magnitude[--magnitude];
    return UINT64_C(1) << magnitude;
}

static json_t *flame_to_json(const GArray *nodes, PagePart *part)
{
    uint64_t least = flame_least_width(&g_array_index(nodes, CallNode, 0).inclusive, nodes->len,
                                       sizeof(CallNode));
    guint *kept_as = g_new0(guint, nodes->len);
    Series parent = {0}, function = {0}, calls = {0}, self = {0}, inclusive = {0};
    for (guint i = 0; i < nodes->len; i++) {
        const CallNode *node = &g_array_index(nodes, CallNode, i);
        if (i && node->inclusive < least)
            continue;
        kept_as[i] = parent.count;
        series_add(&parent, kept_as[node->parent]);
        series_add(&function, node->function);
        series_add(&calls, node->calls);
        series_add(&self, node->self);
        series_add(&inclusive, node->inclusive);
    }
    g_free(kept_as);
    json_t *json = PART_TAKE_SERIES(part, {"parent", &parent}, {"function", &function},
                                    {"calls", &calls}, {"self", &self}, {"inclusive", &inclusive});
    json_object_set_new(json, "least", json_integer((json_int_t)least));
    return json;
}

static void count_metric(GArray *nodes, const CostTable *costs, const Metric *metric)
{
    CallNode *node = (CallNode *)nodes->data;
    for (guint i = 0; i < nodes->len; i++) {
        VgtCosts self;
        cost_table_get(costs, i, &self);
        node[i].inclusive = node[i].self = metric_value(metric, &self);
    }
    for (guint i = nodes->len - 1; i > 0; i--)
        node[node[i].parent].inclusive += node[i].inclusive;
}

bool write_flame_graphs(const PageRequest *request, FILE *out, GError **error G_GNUC_UNUSED)
{
    const Model *model = request->run.model;
    Selection selection = selection_of_everything();
    CostTable *costs = cost_table_new();
    g_autoptr(GArray) nodes = call_tree_build_with_costs(model, &selection, costs);
    g_autoptr(GPtrArray) shown = page_metrics(model);
    for (guint i = 0; i < shown->len; i++) {
        selection.metric = shown->pdata[i];
        g_autoptr(GArray) timed =
            selection.metric == &wall_metric ? call_tree_build(model, &selection) : NULL;
        if (!timed)
            count_metric(nodes, costs, selection.metric);
        g_autofree char *name = g_strconcat("flame-", selection.metric->name, NULL);
        PagePart part = {0};
        part_write(&part, name, flame_to_json(timed ? timed : nodes, &part), out);
    }
    cost_table_free(costs);
    return true;
}
