#include "analysis/diff/tree_builder.h"

enum {
    /* Nearly every node has few children, and a scan of those beats a hash table's cache misses. */
    SCANNED_CHILDREN = 12
};

/* A node whose contents are on their way to another. */
typedef struct {
    uint32_t from, to;
} Move;

uint32_t builder_find_child(const TreeBuilder *builder, uint32_t parent, const Match *match)
{
    const PairedNode *nodes = PAIRED_NODE(builder->tree, 0);
    uint32_t child = nodes[parent].first_child;
    for (int scanned = 0; child && scanned < SCANNED_CHILDREN; scanned++) {
        if (nodes[child].match == match)
            return child;
        child = nodes[child].next_sibling;
    }
    if (!child)
        return 0;
    return GPOINTER_TO_UINT(
        g_hash_table_lookup(builder->later_children, pair_key(parent, match->index)));
}

static void link_child(TreeBuilder *builder, uint32_t parent, uint32_t child)
{
    PairedNode *nodes = PAIRED_NODE(builder->tree, 0);
    uint32_t *link = &nodes[parent].first_child;
    int scanned = 0;
    for (; *link && scanned < SCANNED_CHILDREN; scanned++)
        link = &nodes[*link].next_sibling;
    if (scanned == SCANNED_CHILDREN)
        g_hash_table_insert(builder->later_children, pair_key(parent, nodes[child].match->index),
                            GUINT_TO_POINTER(child));
    nodes[child].parent = parent;
    nodes[child].next_sibling = *link;
    *link = child;
}

uint32_t builder_add_child(TreeBuilder *builder, uint32_t parent, const Match *match)
{
    uint32_t child = builder->tree->nodes->len;
    g_array_append_vals(builder->tree->nodes, &(PairedNode){.match = match}, 1);
    link_child(builder, parent, child);
    return child;
}

static void add_calls(PairedNode *to, const PairedNode *from)
{
    for (Side side = OLD; side < SIDE_COUNT; side++)
        to->calls[side] += from->calls[side];
    to->ran |= from->ran;
    to->inlined |= from->inlined;
}

static void move_contents(TreeBuilder *builder, Move move, GArray *pending)
{
    PairedNode *nodes = PAIRED_NODE(builder->tree, 0), *from = &nodes[move.from],
               *to = &nodes[move.to];
    for (Side side = OLD; side < SIDE_COUNT; side++) {
        to->self[side] += from->self[side];
        to->instructions[side] += from->instructions[side];
    }
    from->ran = 0;
    for (uint32_t child = from->first_child, next; child; child = next) {
        const PairedNode *node = &nodes[child];
        next = node->next_sibling;
        g_hash_table_remove(builder->later_children, pair_key(move.from, node->match->index));
        uint32_t twin =
            node->match == to->match ? move.to : builder_find_child(builder, move.to, node->match);
        if (!twin) {
            link_child(builder, move.to, child);
            continue;
        }
        add_calls(&nodes[twin], node);
        g_array_append_vals(pending, &(Move){child, twin}, 1);
    }
}

static void empty_into(TreeBuilder *builder, uint32_t index, uint32_t heir)
{
    /* A copy moves, because the node itself may be wanted for a call further in. */
    PairedNode *node = PAIRED_NODE(builder->tree, index), copy = *node;
    for (uint32_t child = node->first_child; child;
         child = PAIRED_NODE(builder->tree, child)->next_sibling)
        g_hash_table_remove(builder->later_children,
                            pair_key(index, PAIRED_NODE(builder->tree, child)->match->index));
    *node = (PairedNode){.match = copy.match,
                         .parent = copy.parent,
                         .next_sibling = copy.next_sibling,
                         .owner = copy.owner};
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(Move));
    g_array_append_vals(pending, &(Move){builder->tree->nodes->len, heir}, 1);
    g_array_append_val(builder->tree->nodes, copy);
    for (guint i = 0; i < pending->len; i++)
        move_contents(builder, g_array_index(pending, Move, i), pending);
    g_array_set_size(builder->tree->nodes, builder->tree->nodes->len - 1);
    builder->is_rearranged = true;
}

void builder_dissolve(TreeBuilder *builder, uint32_t node)
{
    empty_into(builder, node, PAIRED_NODE(builder->tree, node)->parent);
}

void builder_merge(TreeBuilder *builder, uint32_t node, uint32_t twin)
{
    add_calls(PAIRED_NODE(builder->tree, twin), PAIRED_NODE(builder->tree, node));
    empty_into(builder, node, twin);
}

void builder_note_inlining(TreeBuilder *builder, const PairedNode *callee, Side side)
{
    PairedNode *caller = PAIRED_NODE(builder->tree, callee->parent);
    caller->inlines_more |= 1 << side;
    Inlining inlining = {callee->match, caller->match, side};
    if (g_hash_table_add(builder->known_inlinings,
                         pair_key(callee->match->index, caller->match->index)))
        g_array_append_val(builder->tree->inlinings, inlining);
}
