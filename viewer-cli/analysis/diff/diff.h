/* What changed between two runs, why, and whether that keeps to the limits. */
#ifndef VGT_ANALYSIS_DIFF_DIFF_H
#define VGT_ANALYSIS_DIFF_DIFF_H

#include "analysis/diff/explanation.h"
#include "analysis/diff/gate.h"

typedef struct {
    Focus focus;
    bool has_metric;      /* if not, a broken limit's is taken, or the most telling */
    guint rows;           /* how many causes, and rows of other tables for people; 0 for all */
    unsigned breakdowns;  /* a bit for each Breakdown that people see */
    const GArray *limits; /* may be NULL */
} DiffQuery;

typedef struct {
    DiffQuery query;
    Comparison *comparison;
    Scope *scope;
    GArray *judgements;
    Explanation *explanation;
    unsigned inputs[SIDE_COUNT];
    GArray *conditions; /* that differ */
} Diff;

/* The models need TRACE_DETAIL_INSTRUCTION_COSTS, and must outlive it. `is_absent` is as for
 * scope_new. */
Diff *diff_new(const Model *old, const Model *new, const DiffQuery *query, bool *is_absent,
               GError **error);
void diff_free(Diff *diff);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Diff, diff_free)

/* A bit for each stored metric that a run lacks altogether. */
uint64_t diff_unrecorded(const Diff *diff);

/* The first cause, after the differences in set-up if there are any. The caller frees it. */
char *diff_headline(const Diff *diff);

Document *diff_document(const Diff *diff, GError **error);

#endif
