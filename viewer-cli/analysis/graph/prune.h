/* Chooses what to draw of a call graph. It goes by growth, which for one run is the cost itself. */
#ifndef VGT_ANALYSIS_GRAPH_PRUNE_H
#define VGT_ANALYSIS_GRAPH_PRUNE_H

#include "analysis/graph/weights.h"

/* A flag for each vertex, with at most `most` of them set besides the root and the focus; 0 stands
 * for all that cost anything. `is_own` flags the user's own code. The caller frees the result. */
bool *choose_vertices(const Weights *weights, const bool *is_own, guint most);

/* Sorts the arcs, heaviest first, and drops the light ones, unless `keeps_all`. Each vertex can
 * still be reached from the root. */
void prune_arcs(Weights *weights, bool keeps_all);

#endif
