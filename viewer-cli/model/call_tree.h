/* The selected call paths merged by function: across call sites, threads and processes, and with
 * a function that calls itself directly as one frame. */
#ifndef VGT_MODEL_CALL_TREE_H
#define VGT_MODEL_CALL_TREE_H

#include "model/selection.h"
#include "trace/cost_table.h"

/* Nodes name each other by index. Node 0 is the root, which has no function; as a link, 0 is none.
 */
typedef struct {
    uint32_t function, parent, first_child, next_sibling;
    uint64_t self, inclusive, calls;
} CallNode;

/* Returns the CallNodes. A parent comes before its children. */
GArray *call_tree_build(const Model *model, const Selection *selection);

/* Also adds each node's self costs, in all metrics, to the row of `costs` with its index. */
GArray *call_tree_build_with_costs(const Model *model, const Selection *selection,
                                   CostTable *costs);

#endif
