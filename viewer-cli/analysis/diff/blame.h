/* Divides each path's change in cost between calls that are made more often, or less, and code that
 * costs more per call. Private to causes.c. */
#ifndef VGT_ANALYSIS_DIFF_BLAME_H
#define VGT_ANALYSIS_DIFF_BLAME_H

#include "analysis/diff/paired_tree.h"

/* Over the nodes that are not `is_inside`, the two amounts add up to the tree's change. */
typedef struct {
    int64_t more_calls; /* due to how often the parent makes this call, with all that follows */
    int64_t per_call;
    double call_ratio; /* new calls to old */
    uint32_t caller;   /* the nearest node above that is not opaque, or the root */
    bool is_inside;    /* an opaque call, whose first node has this one's amounts too */
    bool is_inlining;  /* work moved between the node and a callee */
} Blame;

/* A Blame for each node. The caller frees them. */
Blame *assign_blame(const PairedTree *tree);

#endif
