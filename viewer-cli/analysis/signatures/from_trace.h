/* Adds what happened in a run to a graph. */
#ifndef VGT_ANALYSIS_SIGNATURES_FROM_TRACE_H
#define VGT_ANALYSIS_SIGNATURES_FROM_TRACE_H

#include "analysis/signatures/cost_graph.h"
#include "model/selection.h"

/* The model must outlive the graph. */
bool cost_graph_add_trace(CostGraph *graph, const Model *model, const Selection *selection,
                          GError **error);

#endif
