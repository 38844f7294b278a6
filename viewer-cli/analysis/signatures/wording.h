/* Violations in sentences. The caller frees each result. */
#ifndef VGT_ANALYSIS_SIGNATURES_WORDING_H
#define VGT_ANALYSIS_SIGNATURES_WORDING_H

#include "analysis/signatures/judge.h"

/* "A must be low but is high, because it calls B at file.c:12, which made 100 allocations." */
char *describe_violation(const CostGraph *graph, const Violation *violation);

/* "low, no locks" */
char *describe_demands(const Rule *rule);

#endif
