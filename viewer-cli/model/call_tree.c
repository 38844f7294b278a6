#include "model/call_tree.h"

#include "model/path_walk.h"

enum {
    /* Nearly every node has few children, and a scan of those beats a hash table's cache misses. */
    SCANNED_CHILDREN = 12
};

typedef struct {
    GArray *nodes;
    GHashTable *later_children; /* (parent, function) to child, for those that no scan reaches */
    GArray *repeats;            /* for each depth, how many steps have collapsed into its node */
    CostTable *costs;           /* may be NULL */
    uint32_t current, depth;
} Builder;

static uint32_t child_of_current(Builder *builder, uint32_t function)
{
    CallNode *nodes = (CallNode *)builder->nodes->data;
    uint32_t *link = &nodes[builder->current].first_child;
    int scanned = 0;
    for (; *link && scanned < SCANNED_CHILDREN; link = &nodes[*link].next_sibling, scanned++)
        if (nodes[*link].function == function)
            return *link;

    uint32_t child = builder->nodes->len;
    if (scanned == SCANNED_CHILDREN) {
        gpointer pair = pair_key(builder->current, function);
        gpointer known = g_hash_table_lookup(builder->later_children, pair);
        if (known)
            return GPOINTER_TO_UINT(known);
        g_hash_table_insert(builder->later_children, pair, GUINT_TO_POINTER(child));
    }
    CallNode node = {.function = function, .parent = builder->current, .next_sibling = *link};
    *link = child;
    g_array_append_val(builder->nodes, node);
    return child;
}

static void enter(const PathStep *step, void *data)
{
    Builder *builder = data;
    uint32_t function = step->function->index;
    if (builder->current &&
        g_array_index(builder->nodes, CallNode, builder->current).function == function) {
        g_array_index(builder->repeats, uint32_t, builder->depth)++;
    } else {
        builder->current = child_of_current(builder, function);
        if (++builder->depth >= builder->repeats->len)
            g_array_set_size(builder->repeats, 2 * builder->depth);
    }
    CallNode *node = &g_array_index(builder->nodes, CallNode, builder->current);
    node->self += step->self;
    node->calls += step->calls;
    if (builder->costs)
        cost_table_add(builder->costs, builder->current, &step->costs, 0);
}

static void leave(const PathStep *step, void *data)
{
    Builder *builder = data;
    uint32_t *repeats = &g_array_index(builder->repeats, uint32_t, builder->depth);
    if (*repeats) {
        --*repeats;
        return;
    }
    CallNode *node = &g_array_index(builder->nodes, CallNode, builder->current);
    node->inclusive += step->inclusive;
    builder->current = node->parent;
    if (--builder->depth == 0)
        g_array_index(builder->nodes, CallNode, 0).inclusive += step->inclusive;
}

GArray *call_tree_build_with_costs(const Model *model, const Selection *selection, CostTable *costs)
{
    Builder builder = {.nodes = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(CallNode)), 1),
                       .later_children = g_hash_table_new(hash_packed_pair, NULL),
                       .repeats = g_array_new(FALSE, TRUE, sizeof(uint32_t)),
                       .costs = costs};
    (costs ? path_walk_all_metrics : path_walk)(model, selection, enter, leave, &builder);
    g_hash_table_unref(builder.later_children);
    g_array_unref(builder.repeats);
    return builder.nodes;
}

GArray *call_tree_build(const Model *model, const Selection *selection)
{
    return call_tree_build_with_costs(model, selection, NULL);
}
