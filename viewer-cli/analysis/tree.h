/* The call tree, pruned to what matters. What is pruned stays in a remainder row. */
#ifndef VGT_ANALYSIS_TREE_H
#define VGT_ANALYSIS_TREE_H

#include "analysis/common.h"

typedef struct {
    const Selection *selection;
    bool bottom_up;   /* start from the functions that did the work, and branch to their callers */
    double threshold; /* the share of the total below which a row is pruned; negative to fit a
                         screen */
    guint max_depth;  /* 0 for any */
} TreeQuery;

/* Needs TRACE_DETAIL_PATH_COSTS. */
Document *analyse_tree(const Model *model, const TreeQuery *query);

#endif
