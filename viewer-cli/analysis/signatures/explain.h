/* Finds the call that is most to blame for a function's count, and a way from there to the end. */
#ifndef VGT_ANALYSIS_SIGNATURES_EXPLAIN_H
#define VGT_ANALYSIS_SIGNATURES_EXPLAIN_H

#include "analysis/signatures/closure.h"

typedef struct {
    const GraphFunction *callee;
    const Location *site; /* of the call to it; may be NULL */
} Hop;

typedef struct {
    GArray *hops;   /* empty if the function does it all itself */
    uint64_t count; /* through the first hop */
} Cause;

typedef struct Explainer Explainer;

Explainer *explainer_new(const CostGraph *graph);
void explainer_free(Explainer *explainer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Explainer, explainer_free)

/* The caller frees the hops. */
Cause explain(const Explainer *explainer, const Closure *closure, guint function);

#endif
