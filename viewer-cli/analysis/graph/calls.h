/* The call graph of a run, or of what changed between two. */
#ifndef VGT_ANALYSIS_GRAPH_CALLS_H
#define VGT_ANALYSIS_GRAPH_CALLS_H

#include "analysis/graph/diagram.h"
#include "model/selection.h"

typedef enum {
    COLOUR_BY_COST, /* for two runs, by its change */
    COLOUR_BY_OBJECT,
    COLOUR_BY_SIGNATURE
} Colouring;

typedef struct {
    const Model *model;
    Selection selection;
    const Model *old_model; /* may be NULL */
    Selection old_selection;
    const char *focus; /* a function's name; may be NULL */
    guint most_nodes;  /* 0 for all */
    Colouring colouring;
    bool full_names;
} CallGraphQuery;

/* Two models need TRACE_DETAIL_INSTRUCTION_COSTS. Fails if the focus matches nothing. */
Diagram *analyse_call_graph(const CallGraphQuery *query, GError **error);

#endif
