/* Holds two runs against limits. */
#ifndef VGT_ANALYSIS_DIFF_GATE_H
#define VGT_ANALYSIS_DIFF_GATE_H

#include "analysis/diff/limits.h"
#include "output/document.h"

typedef struct {
    const Limit *limit;
    Outcome outcome;
    bool is_absent; /* its selector matches nothing in either run */
    Scope *scope;   /* NULL if it is undecided */
    uint64_t totals[SIDE_COUNT];
    char *reason; /* why it is undecided, or what broke it; else NULL */
} Judgement;

/* A Judgement for each limit, so far without the reasons why any is broken. */
GArray *judge_limits(const Comparison *comparison, const GArray *limits);

/* A table for rows of judgements. Those of a suite also say which trace they are about. */
Table *add_limit_table(Document *document, bool for_suite);

/* Adds a row and a verdict. `trace` is NULL outside a suite. */
void add_judgement(Document *document, Table *table, const Judgement *judgement, const char *trace);

/* Says what the document's verdicts come to, as a finding and for programs. Why there is no verdict
 * comes before all other findings. */
void add_gate_summary(Document *document);

const char *outcome_name(Outcome outcome);

#endif
