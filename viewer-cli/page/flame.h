/* Call trees for flame graphs, cut down to a size that a page can carry. */
#ifndef VGT_PAGE_FLAME_H
#define VGT_PAGE_FLAME_H

#include "model/call_tree.h"
#include "page/part.h"

/* The width of a node, which is never more than its parent's. */
typedef uint64_t NodeWidth(guint node, const void *tree);

/* The least width of the nodes to keep. It is at least 1. */
uint64_t flame_least_width(guint node_count, NodeWidth *width, const void *tree);

/* Needs only the CallNodes' functions, parents and costs. */
json_t *flame_to_json(const GArray *nodes, Part *part);

#endif
