/* Holds a graph's functions to its rules. */
#ifndef VGT_ANALYSIS_SIGNATURES_JUDGE_H
#define VGT_ANALYSIS_SIGNATURES_JUDGE_H

#include "analysis/signatures/explain.h"

typedef struct {
    const Rule *rule;
    const GraphFunction *function;
    Dimension dimension;  /* DIMENSION_COUNT for a budget */
    const Metric *metric; /* NULL for DIMENSION_UNKNOWN */
    Amount amount;
    const Budget *budget;
    Cause cause;
    const Suppression *suppression; /* that accepts it; may be NULL */
} Violation;

typedef struct {
    const Rule *rule;
    GArray *functions; /* their indexes */
    char *doubt;       /* why it cannot be judged; may be NULL */
} Application;

/* Work that would have broken a rule, had it counted. */
typedef struct {
    const GraphFunction *function;
    Dimension dimension;
    uint64_t count;
} SetAside;

typedef struct {
    GArray *applications; /* one for each rule */
    GArray *violations;   /* by dimension, and then largest first */
    GArray *set_aside;
    bool *used_suppressions;
} Judgement;

Judgement *judge(const CostGraph *graph);
void judgement_free(Judgement *judgement);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Judgement, judgement_free)

#endif
