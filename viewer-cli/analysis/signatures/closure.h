/* Sums one dimension of a graph over all that each function calls. This is the only place where
 * counts and sites are worked out, whether the graph comes from traces or from ELF files. */
#ifndef VGT_ANALYSIS_SIGNATURES_CLOSURE_H
#define VGT_ANALYSIS_SIGNATURES_CLOSURE_H

#include "analysis/signatures/cost_graph.h"

enum {
    /* The ways through a file's call graph multiply, so their count stops here. */
    MAX_STATIC_COUNT = 1000000000
};

typedef struct {
    Dimension dimension;
    unsigned set_aside; /* EdgeFacts */
    guint most_sites;   /* more are not told apart; at least 1 */
    bool shares_cycles; /* in traces; in a file's graph the members of a cycle reach the same */
    const bool *cut;    /* by function: its callers do not inherit from it. May be NULL. */
} ClosureQuery;

typedef struct {
    const CostGraph *graph;
    ClosureQuery query;
    uint64_t *counts; /* by node */
    Amount *amounts;  /* by function */
} Closure;

Closure *closure_new(const CostGraph *graph, ClosureQuery query);
void closure_free(Closure *closure);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Closure, closure_free)

/* Whether the work behind one of the node's edges counts towards it. */
bool closure_follows(const Closure *closure, const Node *node, const Edge *edge);

#endif
