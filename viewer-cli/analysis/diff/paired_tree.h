/* The call paths of two runs as one tree, in one metric. Calls are merged as in model/call_tree.h,
 * and PLT stubs count as their callers. A function that one build inlined without debug information
 * to say so is taken as a part of its caller in both. Work that moved to another path stands on
 * its new path in both. */
#ifndef VGT_ANALYSIS_DIFF_PAIRED_TREE_H
#define VGT_ANALYSIS_DIFF_PAIRED_TREE_H

#include "analysis/diff/scope.h"

/* Nodes name each other by index. Node 0 is the root; as a link, 0 is none. */
typedef struct {
    const Match *match;
    const Location *site; /* the line that calls it, in the new run if possible; may be NULL */
    uint32_t parent, first_child, next_sibling;
    uint8_t owner;
    /* Each has a bit for each Side. */
    uint8_t ran;
    uint8_t inlined;      /* at any of its call sites */
    uint8_t inlines_more; /* than the other side does */
    uint64_t calls[SIDE_COUNT], self[SIDE_COUNT], inclusive[SIDE_COUNT];
    uint64_t instructions[SIDE_COUNT]; /* its own, whatever the metric and the exclusions */
} PairedNode;

typedef struct {
    const Match *callee, *caller;
    Side side; /* which has the callee's work inside the caller */
} Inlining;

typedef struct {
    const Match *callee, *callers[SIDE_COUNT];
} MovedCall;

typedef struct {
    const Comparison *comparison;
    const Metric *metric;
    GArray *nodes;     /* a parent comes before its children */
    GArray *inlinings; /* those that only one side has, each once */
    GArray *moved_calls;
    uint64_t phases[VGT_PHASE_COUNT][SIDE_COUNT];
    uint64_t *regions[SIDE_COUNT]; /* self costs, by the index of a region in that side's model */
} PairedTree;

PairedTree *paired_tree_new(const Scope *scope, const Metric *metric);
void paired_tree_free(PairedTree *tree);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PairedTree, paired_tree_free)

static inline bool node_is_opaque(const PairedNode *node)
{
    return node->match->is_opaque || node->owner == OWNER_ALLOCATOR;
}

#define PAIRED_NODE(tree, index) (&g_array_index((tree)->nodes, PairedNode, index))

enum {
    BOTH_SIDES = 1 << OLD | 1 << NEW
};

#endif
