/* The changes to a program that explain its change in cost. */
#ifndef VGT_ANALYSIS_DIFF_CAUSES_H
#define VGT_ANALYSIS_DIFF_CAUSES_H

#include "analysis/diff/paired_tree.h"

typedef enum {
    CAUSE_NEW_CALL,
    CAUSE_VANISHED_CALL,
    CAUSE_MOVED_CALL, /* another function now makes it */
    CAUSE_CALL_COUNT,
    CAUSE_PER_CALL,
    CAUSE_INLINING
} CauseKind;

/* One change, with its effect on all the paths that have it. */
typedef struct {
    CauseKind kind;
    uint32_t node; /* of the path with the largest part */
    guint paths;
    int64_t change; /* the sum of the next two */
    int64_t more_calls, per_call;
    uint64_t calls[SIDE_COUNT]; /* on those paths */
} Cause;

/* The `most` largest Causes. Those that go the way of the whole change come first, largest first.
 */
GArray *find_causes(const PairedTree *tree, guint most);

/* The names on a node's path, outermost first and ended by NULL. It starts at main if that is on
 * it. */
GPtrArray *node_path(const PairedTree *tree, uint32_t node);

#endif
