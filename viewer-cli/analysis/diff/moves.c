/* The same work can turn up under other callers: because it was moved, or because recursion folds
 * in another place once something is inlined. Left alone, it would be a large gain and an equal
 * loss, and would hide any change inside it. */
#include "analysis/diff/tree_builder.h"

#include <math.h>

enum {
    LEAST_PER_MILLE = 1 /* of all the work that only one run has on its path */
};

static const double near_calls = 0.1, near_work = 0.25;

/* A call that only one run has on its path, with the instructions of all that it calls. */
typedef struct {
    uint32_t node;
    guint above; /* 1 + the index of the Stray that calls it, or 0 */
    uint64_t work;
} Stray;

#define STRAY(strays, index) (&g_array_index(strays, Stray, index))

static Side side_of(const PairedNode *node)
{
    return node->ran == 1 << OLD ? OLD : NEW;
}

static int most_work_first(gconstpointer a, gconstpointer b)
{
    return largest_first(((const Stray *)a)->work, ((const Stray *)b)->work);
}

static GArray *all_strays(const PairedTree *tree)
{
    const PairedNode *nodes = PAIRED_NODE(tree, 0);
    GArray *strays = g_array_new(FALSE, FALSE, sizeof(Stray));
    for (uint32_t index = 1; index < tree->nodes->len; index++)
        if (nodes[index].ran && nodes[index].ran != BOTH_SIDES &&
            nodes[nodes[index].parent].ran == BOTH_SIDES)
            g_array_append_vals(strays, &(Stray){.node = index}, 1);
    for (guint i = 0; i < strays->len; i++)
        for (uint32_t child = nodes[STRAY(strays, i)->node].first_child; child;
             child = nodes[child].next_sibling)
            if (nodes[child].ran)
                g_array_append_vals(strays, &(Stray){.node = child, .above = i + 1}, 1);
    return strays;
}

/* Largest first, so that a caller comes before its callees. */
static GArray *large_strays(const PairedTree *tree)
{
    GArray *strays = all_strays(tree);
    uint64_t total = 0;
    for (guint i = strays->len; i-- > 0;) {
        Stray *stray = STRAY(strays, i);
        const PairedNode *node = PAIRED_NODE(tree, stray->node);
        stray->work += node->instructions[side_of(node)];
        *(stray->above ? &STRAY(strays, stray->above - 1)->work : &total) += stray->work;
    }
    guint kept = 0;
    for (guint i = 0; i < strays->len; i++)
        if (STRAY(strays, i)->work > total / 1000 * LEAST_PER_MILLE)
            *STRAY(strays, kept++) = *STRAY(strays, i);
    g_array_sort(g_array_set_size(strays, kept), most_work_first);
    return strays;
}

static double distance(uint64_t one, uint64_t other)
{
    return one == other ? 0 : fabs((double)one - (double)other) / (double)MAX(one, other);
}

/* Of the new run's strays of the same function, the one that is most like `old`; or 0. */
static uint32_t find_twin(const PairedTree *tree, const Stray *old, const GPtrArray *namesakes)
{
    uint64_t calls = PAIRED_NODE(tree, old->node)->calls[OLD];
    uint32_t twin = 0;
    double nearest = near_work;
    for (guint i = 0; namesakes && i < namesakes->len; i++) {
        const Stray *new = namesakes->pdata[i];
        const PairedNode *node = PAIRED_NODE(tree, new->node);
        if (node->ran == 1 << NEW && distance(old->work, new->work) < nearest &&
            distance(calls, node->calls[NEW]) <= near_calls) {
            nearest = distance(old->work, new->work);
            twin = new->node;
        }
    }
    return twin;
}

static GHashTable *new_strays_by_match(const PairedTree *tree, const GArray *strays)
{
    GHashTable *by_match =
        g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < strays->len; i++) {
        const PairedNode *node = PAIRED_NODE(tree, STRAY(strays, i)->node);
        if (side_of(node) == OLD)
            continue;
        if (!g_hash_table_contains(by_match, node->match))
            g_hash_table_insert(by_match, (gpointer)node->match, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(by_match, node->match), STRAY(strays, i));
    }
    return by_match;
}

void follow_moved_calls(TreeBuilder *builder)
{
    PairedTree *tree = builder->tree;
    g_autoptr(GArray) strays = large_strays(tree);
    g_autoptr(GHashTable) by_match = new_strays_by_match(tree, strays);
    for (guint i = 0; i < strays->len; i++) {
        const Stray *stray = STRAY(strays, i);
        const PairedNode *node = PAIRED_NODE(tree, stray->node);
        uint32_t twin = node->ran == 1 << OLD
                            ? find_twin(tree, stray, g_hash_table_lookup(by_match, node->match))
                            : 0;
        if (!twin)
            continue;
        MovedCall moved = {node->match,
                           {PAIRED_NODE(tree, node->parent)->match,
                            PAIRED_NODE(tree, PAIRED_NODE(tree, twin)->parent)->match}};
        if (!node_is_opaque(node) && moved.callers[OLD] != moved.callers[NEW])
            g_array_append_val(tree->moved_calls, moved);
        builder_merge(builder, stray->node, twin);
        undo_inlining(builder, twin);
    }
}
