#include "analysis/diff/paired_tree.h"

#include "analysis/diff/tree_builder.h"

typedef struct {
    TreeBuilder *builder;
    Side side;
    uint32_t *open; /* the node of each step on the path, after the root */
    size_t depth, capacity;
} Walk;

/* Inlined frames that only one build can show would all look like new or vanished calls. */
static bool is_part_of_caller(const PathStep *step, const Match *match)
{
    return step->function->kind == VGT_FUNCTION_PLT ||
           (step->inlined && !(match->module->has_lines[OLD] && match->module->has_lines[NEW]));
}

static uint32_t enter_node(const Walk *walk, const PathStep *step, Owner owner)
{
    PairedTree *tree = walk->builder->tree;
    const Match *match = match_of(tree->comparison, walk->side, step->function);
    uint32_t outer = walk->open[walk->depth];
    if (outer && is_part_of_caller(step, match))
        return outer;
    if (outer && PAIRED_NODE(tree, outer)->match == match) {
        /* Recursion counts as calls; a jump into the function's own cold or split part does not. */
        if (step->function == step->caller && match->kind != MATCHED_BY_OBJECT)
            PAIRED_NODE(tree, outer)->calls[walk->side] += step->calls;
        return outer;
    }
    uint32_t index = builder_find_child(walk->builder, outer, match);
    index = index ? index : builder_add_child(walk->builder, outer, match);
    PairedNode *node = PAIRED_NODE(tree, index);
    if (step->site && (!node->site || step->calls >= node->calls[walk->side]))
        node->site = step->site;
    node->owner = owner;
    node->ran |= 1 << walk->side;
    node->inlined |= step->inlined << walk->side;
    node->calls[walk->side] += step->calls;
    return index;
}

static void enter(const PathStep *step, Owner owner, const VgtCosts *costs, void *data)
{
    Walk *walk = data;
    PairedTree *tree = walk->builder->tree;
    uint32_t index = enter_node(walk, step, owner);
    if (++walk->depth == walk->capacity)
        walk->open = g_renew(uint32_t, walk->open, walk->capacity *= 2);
    walk->open[walk->depth] = index;

    uint64_t cost = metric_value(tree->metric, costs);
    PAIRED_NODE(tree, index)->self[walk->side] += cost;
    PAIRED_NODE(tree, index)->instructions[walk->side] += step->costs.of[VGT_INSTRUCTIONS];
    tree->phases[step->root->phase][walk->side] += cost;
    if (step->root->region)
        tree->regions[walk->side][step->image->regions[step->root->region]->index] += cost;
}

static void leave(const PathStep *step G_GNUC_UNUSED, void *data)
{
    ((Walk *)data)->depth--;
}

/* Copies the nodes that ran, breadth first. */
static GArray *reordered(const GArray *nodes)
{
    const PairedNode *from = (const PairedNode *)nodes->data;
    GArray *copies = g_array_sized_new(FALSE, FALSE, sizeof(PairedNode), nodes->len);
    PairedNode *to = (PairedNode *)g_array_append_vals(copies, from, 1)->data;
    for (uint32_t parent = 0; parent < copies->len; parent++) {
        uint32_t *link = &to[parent].first_child;
        for (uint32_t child = *link; child; child = from[child].next_sibling) {
            if (!from[child].ran)
                continue;
            *link = copies->len;
            g_array_append_val(copies, from[child]);
            to[*link].parent = parent;
            link = &to[*link].next_sibling;
        }
        *link = 0;
    }
    return copies;
}

static void finish_nodes(TreeBuilder *builder)
{
    PairedNode *nodes = PAIRED_NODE(builder->tree, 0);
    for (uint32_t index = builder->tree->nodes->len; index-- > 1;) {
        PairedNode *node = &nodes[index];
        for (Side side = OLD; side < SIDE_COUNT; side++) {
            node->inclusive[side] += node->self[side];
            nodes[node->parent].inclusive[side] += node->inclusive[side];
            if (node->ran == BOTH_SIDES && node->inlined == 1 << side)
                builder_note_inlining(builder, node, side);
        }
    }
}

static bool has_rebuilt_module(const Comparison *comparison)
{
    for (guint i = 0; i < comparison->modules->len; i++)
        if (((const Module *)comparison->modules->pdata[i])->rebuilt)
            return true;
    return false;
}

PairedTree *paired_tree_new(const Scope *scope, const Metric *metric)
{
    const Comparison *comparison = scope->comparison;
    PairedTree *tree = g_new(PairedTree, 1);
    *tree = (PairedTree){.comparison = comparison,
                         .metric = metric,
                         .nodes = g_array_new(FALSE, FALSE, sizeof(PairedNode)),
                         .inlinings = g_array_new(FALSE, FALSE, sizeof(Inlining)),
                         .moved_calls = g_array_new(FALSE, FALSE, sizeof(MovedCall))};
    PairedNode root = {.match = match_of(comparison, NEW, comparison->models[NEW]->symbols->entry),
                       .ran = BOTH_SIDES};
    g_array_append_val(tree->nodes, root);
    g_autoptr(GHashTable) later_children = g_hash_table_new(hash_packed_pair, NULL);
    g_autoptr(GHashTable) known_inlinings = g_hash_table_new(hash_packed_pair, NULL);
    TreeBuilder builder = {tree, later_children, known_inlinings, false};
    for (Side side = OLD; side < SIDE_COUNT; side++) {
        tree->regions[side] = g_new0(uint64_t, comparison->models[side]->regions->len);
        Walk walk = {.builder = &builder, .side = side, .open = g_new0(uint32_t, 1), .capacity = 1};
        scope_walk(scope, side, enter, leave, &walk);
        g_free(walk.open);
    }
    if (has_rebuilt_module(comparison)) {
        undo_inlining(&builder, 0);
        follow_moved_calls(&builder);
    }
    if (builder.is_rearranged) {
        g_autoptr(GArray) nodes = tree->nodes;
        tree->nodes = reordered(nodes);
    }
    finish_nodes(&builder);
    return tree;
}

void paired_tree_free(PairedTree *tree)
{
    if (!tree)
        return;
    g_array_unref(tree->nodes);
    g_array_unref(tree->inlinings);
    g_array_unref(tree->moved_calls);
    g_free(tree->regions[OLD]);
    g_free(tree->regions[NEW]);
    g_free(tree);
}
