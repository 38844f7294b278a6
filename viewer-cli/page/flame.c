#include "page/flame.h"

#include "page/sections.h"

enum {
    MOST_NODES = 30000,
    WIDTH_BITS = 64
};

uint64_t flame_least_width(guint node_count, NodeWidth *width, const void *tree)
{
    guint by_magnitude[WIDTH_BITS] = {0};
    for (guint node = 0; node < node_count; node++)
        if (width(node, tree))
            by_magnitude[g_bit_storage(width(node, tree)) - 1]++;
    guint magnitude = WIDTH_BITS - 1;
    for (guint kept = 0; magnitude > 0 && kept + by_magnitude[magnitude - 1] <= MOST_NODES;)
        kept += by_magnitude[--magnitude];
    return UINT64_C(1) << magnitude;
}

static uint64_t inclusive_cost(guint node, const void *nodes)
{
    return ((const CallNode *)nodes)[node].inclusive;
}

json_t *flame_to_json(const GArray *nodes, Part *part)
{
    uint64_t least = flame_least_width(nodes->len, inclusive_cost, nodes->data);
    g_autofree guint *kept_as = g_new0(guint, nodes->len);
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
    json_t *json = json_pack("{s:I}", "least", (json_int_t)least);
    json_object_set_new(json, "parent", part_take_series(part, &parent));
    json_object_set_new(json, "function", part_take_series(part, &function));
    json_object_set_new(json, "calls", part_take_series(part, &calls));
    json_object_set_new(json, "self", part_take_series(part, &self));
    json_object_set_new(json, "inclusive", part_take_series(part, &inclusive));
    return json;
}

bool write_flame_graphs(const PageRequest *request, FILE *out, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GPtrArray) shown = page_metrics(request->run.model);
    for (guint i = 0; i < shown->len; i++) {
        Selection selection = selection_of_everything();
        selection.metric = shown->pdata[i];
        g_autoptr(GArray) nodes = call_tree_build(request->run.model, &selection);
        g_autofree char *name = g_strconcat("flame-", selection.metric->name, NULL);
        Part part = {0};
        part_write(&part, name, flame_to_json(nodes, &part), out);
    }
    return true;
}
