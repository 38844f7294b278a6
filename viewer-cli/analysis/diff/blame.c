/* Each node's change in self cost is split in two: what its old cost per call would give with the
 * new number of calls, and the rest. The first part climbs towards the root for as long as the
 * callers' own number of calls explains it, and so ends at the call that started it. No part is
 * ever larger than the change that it comes from, or of the other sign, so calls of unequal cost
 * cannot give rise to a gain and a loss that cancel. */
#include "analysis/diff/blame.h"

#include <math.h>

#include "output/numbers.h"

enum {
    /* A gain and a loss are one piece of work that moved, if no more than this is left of them. */
    OFFSET_PERCENT = 30
};

/* A real call, with the functions that are inlined in it. */
typedef struct {
    uint32_t real;
    int64_t gain, loss;
    uint32_t gainer, loser; /* of the most */
} Frame;

static double call_ratio_of(const PairedNode *node, double parents)
{
    if (node->ran != BOTH_SIDES)
        return node->ran == 1 << NEW ? INFINITY : 0;
    bool is_counted =
        node->calls[OLD] && node->calls[NEW] && (!node->inlined || node->inlined == BOTH_SIDES);
    if (is_counted)
        return (double)node->calls[NEW] / (double)node->calls[OLD];
    return isinf(parents) ? 1 : parents;
}

static void look_down(const PairedNode *nodes, Blame *blames, uint32_t count)
{
    blames[0].call_ratio = 1;
    for (uint32_t index = 1; index < count; index++) {
        const PairedNode *node = &nodes[index], *parent = &nodes[node->parent];
        const Blame *above = &blames[node->parent];
        blames[index] = (Blame){.call_ratio = call_ratio_of(node, above->call_ratio),
                                .caller = node_is_opaque(parent) ? above->caller : node->parent,
                                .is_inside = node_is_opaque(parent) && node_is_opaque(node) &&
                                             node->owner == parent->owner};
    }
}

static int64_t part_of(int64_t whole, double fraction)
{
    if (fraction >= 1 || fraction <= 0)
        return fraction >= 1 ? whole : 0;
    return (int64_t)((double)whole * fraction + (whole < 0 ? -0.5 : 0.5));
}

static void split_changes(const PairedNode *nodes, Blame *blames, uint32_t count)
{
    for (uint32_t index = count; index-- > 1;) {
        const PairedNode *node = &nodes[index];
        Blame *blame = &blames[index], *above = &blames[node->parent];
        int64_t change = change_of(node->self), by_calls = change;
        if (change && node->ran == BOTH_SIDES)
            by_calls =
                part_of(change, (double)node->self[OLD] * (blame->call_ratio - 1) / (double)change);
        blame->per_call = change - by_calls;
        blame->more_calls += by_calls;
        bool has_moved_here = node->ran == BOTH_SIDES && nodes[node->parent].ran != BOTH_SIDES;
        if (!blame->more_calls || above->call_ratio == 1 || has_moved_here)
            continue;
        double explained = above->call_ratio == blame->call_ratio
                               ? 1
                               : (above->call_ratio - 1) / (blame->call_ratio - 1);
        int64_t passed = part_of(blame->more_calls, explained);
        blame->more_calls -= passed;
        above->more_calls += passed;
    }
}

static bool offset_each_other(int64_t one, int64_t other)
{
    return (double)magnitude(one + other) * 100 <
           (double)MAX(magnitude(one), magnitude(other)) * OFFSET_PERCENT;
}

/* A function that is now inlined at some of its call sites is called less, and its caller does
 * more. */
static void offset_partial_inlining(const PairedNode *nodes, Blame *blames, uint32_t count)
{
    for (uint32_t index = 1; index < count; index++) {
        const PairedNode *node = &nodes[index];
        Blame *blame = &blames[index], *above = &blames[node->parent];
        if (blame->more_calls && node->match->module->rebuilt && node->ran == BOTH_SIDES &&
            node->match->module == nodes[node->parent].match->module &&
            offset_each_other(blame->more_calls, above->per_call)) {
            above->per_call += blame->more_calls;
            above->is_inlining = true;
            blame->more_calls = 0;
        }
    }
}

static void fold_opaque_calls(const PairedNode *nodes, Blame *blames, uint32_t count)
{
    for (uint32_t index = count; index-- > 1;)
        if (blames[index].is_inside)
            blames[nodes[index].parent].per_call +=
                blames[index].more_calls + blames[index].per_call;
}

static int64_t frame_share(const PairedNode *node, const Blame *blame)
{
    return blame->per_call + (node->inlined ? blame->more_calls : 0);
}

static void add_to_frame(Frame *frame, const PairedNode *nodes, const Blame *blames, uint32_t index)
{
    int64_t share = frame_share(&nodes[index], &blames[index]);
    uint32_t *leader = share > 0 ? &frame->gainer : &frame->loser;
    *(share > 0 ? &frame->gain : &frame->loss) += share;
    if (magnitude(share) > magnitude(frame_share(&nodes[*leader], &blames[*leader])))
        *leader = index;
}

/* Which inlined function an optimised instruction belongs to shifts from build to build. Where the
 * shifts within a real call nearly cancel, only what is left of them counts. */
static void offset_within_frames(const PairedNode *nodes, Blame *blames, uint32_t count)
{
    Frame *frames = g_new0(Frame, count);
    for (uint32_t index = 1; index < count; index++) {
        frames[index].real = nodes[index].inlined ? frames[nodes[index].parent].real : index;
        if (!blames[index].is_inside)
            add_to_frame(&frames[frames[index].real], nodes, blames, index);
    }
    for (uint32_t index = 1; index < count; index++) {
        const Frame *frame = &frames[frames[index].real];
        if (blames[index].is_inside || !offset_each_other(frame->gain, frame->loss))
            continue;
        int64_t net = frame->gain + frame->loss;
        blames[index].per_call = index == (net > 0 ? frame->gainer : frame->loser) ? net : 0;
        if (nodes[index].inlined)
            blames[index].more_calls = 0;
    }
    g_free(frames);
}

static bool has_inlined_frames(const PairedNode *nodes, uint32_t count)
{
    for (uint32_t index = 1; index < count; index++)
        if (nodes[index].inlined)
            return true;
    return false;
}

Blame *assign_blame(const PairedTree *tree)
{
    const PairedNode *nodes = PAIRED_NODE(tree, 0);
    uint32_t count = tree->nodes->len;
    Blame *blames = g_new0(Blame, count);
    look_down(nodes, blames, count);
    split_changes(nodes, blames, count);
    offset_partial_inlining(nodes, blames, count);
    fold_opaque_calls(nodes, blames, count);
    if (has_inlined_frames(nodes, count))
        offset_within_frames(nodes, blames, count);
    return blames;
}
