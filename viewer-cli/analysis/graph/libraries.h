/* Which library needs which, and what each one costs before main. */
#ifndef VGT_ANALYSIS_GRAPH_LIBRARIES_H
#define VGT_ANALYSIS_GRAPH_LIBRARIES_H

#include "analysis/graph/diagram.h"
#include "model/selection.h"

/* For the last program that the selected process ran; without a selection, the first process. */
Diagram *analyse_library_graph(const Model *model, const Selection *selection, GError **error);

#endif
