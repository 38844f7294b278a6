#include "analysis/regions/outlier.h"

#include "model/path_walk.h"

/* A path is named if it has this share of the whole excess. */
#define LEAST_SHARE 0.05
/* A call that is made this much more often than usual is itself the explanation. */
#define UNUSUAL_CALLS 2.0

typedef struct {
    uint64_t self, inclusive, calls;
} Amounts;

/* Real calls, merged by function over all of the region's instances. */
typedef struct {
    uint32_t parent;
    uint64_t path; /* the id of one of its paths in the slowest instance, or 0 */
    Amounts all, slowest;
    bool is_explained;
} Node;

typedef struct {
    const Metric *metric;
    const Image *image;
    GHashTable *shares, *children;
    GArray *nodes;
    uint32_t current;
} Builder;

static Node *node_at(const Builder *builder, uint32_t index)
{
    return &g_array_index(builder->nodes, Node, index);
}

static void descend(Builder *builder, const Function *function)
{
    gpointer key = pair_key(builder->current, function->index);
    uint32_t child = GPOINTER_TO_UINT(g_hash_table_lookup(builder->children, key));
    if (!child) {
        child = builder->nodes->len;
        g_array_append_vals(builder->nodes, &(Node){.parent = builder->current}, 1);
        g_hash_table_insert(builder->children, key, GUINT_TO_POINTER(child));
    }
    builder->current = child;
}

static void enter(const PathStep *step, void *data)
{
    Builder *builder = data;
    if (!step->inlined)
        descend(builder, step->function);
    Node *node = node_at(builder, builder->current);
    node->all.self += step->self;
    node->all.calls += step->calls;
    if (step->inlined || step->image != builder->image)
        return;
    const PathShare *share = g_hash_table_lookup(builder->shares, GUINT_TO_POINTER(step->path));
    if (share) {
        node->slowest.self += metric_value(builder->metric, &share->costs);
        node->slowest.calls += share->calls;
        node->path = STREAM_PATH(step->image->stream, step->path)->id;
    }
}

static void leave(const PathStep *step, void *data)
{
    Builder *builder = data;
    if (!step->inlined)
        builder->current = node_at(builder, builder->current)->parent;
}

static void sum_inclusive(const Builder *builder)
{
    for (uint32_t index = builder->nodes->len; index-- > 1;) {
        Node *node = node_at(builder, index), *parent = node_at(builder, node->parent);
        parent->all.inclusive += node->all.inclusive += node->all.self;
        parent->slowest.inclusive += node->slowest.inclusive += node->slowest.self;
    }
}

static double typical(uint64_t all, uint64_t slowest, uint64_t others)
{
    return all > slowest ? (double)(all - slowest) / (double)others : 0;
}

static Excess excess_of(const Node *node, bool is_self, uint64_t others)
{
    uint64_t cost = is_self ? node->slowest.self : node->slowest.inclusive;
    return (Excess){node->path,
                    is_self,
                    cost,
                    node->slowest.calls,
                    typical(is_self ? node->all.self : node->all.inclusive, cost, others),
                    typical(node->all.calls, node->slowest.calls, others)};
}

static double size_of(const Excess *excess)
{
    return (double)excess->cost - excess->typical_cost;
}

static int largest_excess_first(gconstpointer a, gconstpointer b)
{
    return (size_of(a) < size_of(b)) - (size_of(a) > size_of(b));
}

static void find_excesses(const Builder *builder, uint64_t others, GArray *found)
{
    Excess whole = excess_of(node_at(builder, 0), false, others);
    for (uint32_t index = 1; index < builder->nodes->len; index++) {
        Node *node = node_at(builder, index);
        node->is_explained = node_at(builder, node->parent)->is_explained;
        if (node->is_explained || !node->path)
            continue;
        Excess excess = excess_of(node, false, others);
        node->is_explained =
            excess.calls && (double)excess.calls >= UNUSUAL_CALLS * excess.typical_calls;
        if (!node->is_explained)
            excess = excess_of(node, true, others);
        if (size_of(&excess) > 0 && size_of(&excess) >= LEAST_SHARE * size_of(&whole))
            g_array_append_val(found, excess);
    }
    g_array_sort(found, largest_excess_first);
}

GArray *outlier_explain(const Model *model, const Selection *selection,
                        const RegionInstance *slowest, uint64_t others, GError **error)
{
    g_autoptr(GHashTable) shares = region_instance_paths(model, slowest, error);
    if (!shares)
        return NULL;
    GArray *found = g_array_new(FALSE, FALSE, sizeof(Excess));
    if (!g_hash_table_size(shares))
        return found;
    g_autoptr(GHashTable) children = g_hash_table_new(hash_packed_pair, NULL);
    g_autoptr(GArray) nodes = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Node)), 1);
    Builder builder = {selection->metric, slowest->image, shares, children, nodes, 0};
    Selection region = *selection;
    region.within = slowest->name;
    region.within_functions = NULL;
    path_walk(model, &region, enter, leave, &builder);
    sum_inclusive(&builder);
    find_excesses(&builder, others, found);
    return found;
}
