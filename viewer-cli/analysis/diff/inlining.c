/* Without debug information, an inlined call leaves two signs: the caller does about as much more
 * work as the callee did, and it makes the callee's calls itself. Moving code into a function of
 * its own, or back, leaves the same signs and is treated alike. */
#include "analysis/diff/tree_builder.h"

#include <math.h>

enum {
    CALL_OVERHEAD = 4, /* instructions of a call that inlining saves, at the least */
    TINY_BODY = 12,    /* instructions that inlining may do away with altogether */
    MAX_BODY_NODES = 256,
    MAX_NESTING = 16
};

/* The part of a callee's instructions that must turn up in its caller, by the side that has the
 * call. Inlined code is often much cheaper, but a new call should rarely be explained away. */
static const double least_part[SIDE_COUNT] = {[OLD] = 1.0 / 4, [NEW] = 1.0 / 2};

/* A call that one side lacks, with the calls inside it that may have been inlined along with it. */
typedef struct {
    uint32_t node;
    Side side;
    double instructions, calls;
    uint64_t kept_calls, lost_calls; /* further calls that the caller does and does not now make */
    double misfit;
} Body;

static double scale_to_other_side(const PairedNode *caller, Side side)
{
    uint64_t ours = caller->calls[side], theirs = caller->calls[other_side(side)];
    return ours && theirs ? (double)theirs / (double)ours : 1;
}

/* How many more instructions the caller runs itself on the side that lacks the call. */
static double gain_of(const PairedNode *caller, Side side)
{
    return (double)caller->instructions[other_side(side)] -
           (double)caller->instructions[side] * scale_to_other_side(caller, side);
}

static bool is_called_instead(const TreeBuilder *builder, uint32_t caller, const Match *match,
                              Side side)
{
    uint32_t index = builder_find_child(builder, caller, match);
    const PairedNode *node = PAIRED_NODE(builder->tree, index);
    Side other = other_side(side);
    double scale = scale_to_other_side(PAIRED_NODE(builder->tree, caller), side);
    return index && (node->ran == 1 << other ||
                     (double)node->calls[other] > (double)node->calls[side] * scale);
}

static Body body_of(const TreeBuilder *builder, uint32_t index)
{
    const PairedNode *nodes = PAIRED_NODE(builder->tree, 0), *top = &nodes[index];
    const PairedNode *caller = &nodes[top->parent];
    Side side = top->ran == 1 << OLD ? OLD : NEW;
    Body body = {.node = index, .side = side};
    uint32_t members[MAX_BODY_NODES] = {index};
    for (guint count = 1, i = 0; i < count; i++) {
        const PairedNode *member = &nodes[members[i]];
        body.instructions += (double)member->instructions[side];
        body.calls += (double)member->calls[side];
        for (uint32_t child = member->first_child; child; child = nodes[child].next_sibling) {
            if (is_called_instead(builder, top->parent, nodes[child].match, side))
                body.kept_calls += MAX(nodes[child].calls[side], 1);
            else if (nodes[child].match->module == top->match->module && count < MAX_BODY_NODES)
                members[count++] = child;
            else if (nodes[child].owner != OWNER_LOADER)
                body.lost_calls += nodes[child].calls[side];
        }
    }
    body.misfit =
        fabs(body.instructions * scale_to_other_side(caller, side) - gain_of(caller, side));
    return body;
}

static bool was_inlined(const TreeBuilder *builder, const Body *body)
{
    const PairedNode *callee = PAIRED_NODE(builder->tree, body->node);
    const PairedNode *caller = PAIRED_NODE(builder->tree, callee->parent);
    if (body->kept_calls || body->lost_calls)
        return body->kept_calls >= body->lost_calls;
    double scale = scale_to_other_side(caller, body->side), gain = gain_of(caller, body->side);
    double overhead = CALL_OVERHEAD * body->calls * scale;
    if (gain > 0 && gain >= (body->instructions * scale - overhead) * least_part[body->side])
        return true;
    return body->side == OLD && !callee->match->functions[NEW] &&
           !callee->match->module->has_lines[NEW] && body->calls > 1 &&
           body->instructions <= TINY_BODY * body->calls && gain >= -overhead;
}

static int best_fit_first(gconstpointer a, gconstpointer b)
{
    double left = ((const Body *)a)->misfit, right = ((const Body *)b)->misfit;
    return (left > right) - (left < right);
}

static bool is_candidate(const PairedNode *caller, const PairedNode *node)
{
    return node->ran && node->ran != BOTH_SIDES && node->match->module == caller->match->module &&
           node->match->kind != MATCHED_BY_OBJECT && node->owner == caller->owner;
}

/* Returns whether any call was dissolved. Each uses up its part of the caller's gain. */
static bool dissolve_inlined_children(TreeBuilder *builder, uint32_t caller, GArray *bodies)
{
    const PairedTree *tree = builder->tree;
    g_array_set_size(bodies, 0);
    for (uint32_t child = PAIRED_NODE(tree, caller)->first_child; child;
         child = PAIRED_NODE(tree, child)->next_sibling) {
        if (is_candidate(PAIRED_NODE(tree, caller), PAIRED_NODE(tree, child))) {
            Body body = body_of(builder, child);
            g_array_append_val(bodies, body);
        }
    }
    g_array_sort(bodies, best_fit_first);
    bool any = false;
    for (guint i = 0; i < bodies->len; i++) {
        uint32_t child = g_array_index(bodies, Body, i).node;
        if (!is_candidate(PAIRED_NODE(tree, caller), PAIRED_NODE(tree, child)))
            continue;
        Body body = body_of(builder, child);
        if (was_inlined(builder, &body)) {
            /* An inlined frame comes and goes as the compiler attributes its instructions. */
            if (!PAIRED_NODE(tree, child)->inlined)
                builder_note_inlining(builder, PAIRED_NODE(tree, child), other_side(body.side));
            builder_dissolve(builder, child);
            any = true;
        }
    }
    return any;
}

void undo_inlining(TreeBuilder *builder, uint32_t top)
{
    const PairedTree *tree = builder->tree;
    g_autoptr(GArray) bodies = g_array_new(FALSE, FALSE, sizeof(Body));
    g_autoptr(GArray) pending =
        g_array_append_val(g_array_new(FALSE, FALSE, sizeof(uint32_t)), top);
    while (pending->len) {
        uint32_t caller = g_array_index(pending, uint32_t, pending->len - 1);
        g_array_remove_index(pending, pending->len - 1);
        bool may_differ = PAIRED_NODE(tree, caller)->match->module->rebuilt;
        for (int nesting = 0; may_differ && nesting < MAX_NESTING; nesting++)
            may_differ = dissolve_inlined_children(builder, caller, bodies);
        for (uint32_t child = PAIRED_NODE(tree, caller)->first_child; child;
             child = PAIRED_NODE(tree, child)->next_sibling)
            if (PAIRED_NODE(tree, child)->ran == BOTH_SIDES &&
                PAIRED_NODE(tree, child)->first_child)
                g_array_append_val(pending, child);
    }
}
