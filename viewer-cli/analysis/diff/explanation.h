/* Why one metric changed in one scope. */
#ifndef VGT_ANALYSIS_DIFF_EXPLANATION_H
#define VGT_ANALYSIS_DIFF_EXPLANATION_H

#include "analysis/diff/causes.h"
#include "analysis/diff/lines.h"

typedef struct {
    const Scope *scope;
    const Metric *metric;
    PairedTree *tree;
    GArray *causes, *lines;
} Explanation;

/* The scope must outlive it. */
Explanation *explanation_new(const Scope *scope, const Metric *metric, guint most_causes);
void explanation_free(Explanation *explanation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Explanation, explanation_free)

/* Instructions, unless another metric shows a change that they do not. */
const Metric *telling_metric(const Scope *scope);

/* The total in each run. */
const uint64_t *explanation_totals(const Explanation *explanation);

/* The call that changed, or the line of a function that changed most. May be NULL. */
const Location *cause_location(const Explanation *explanation, const Cause *cause);

/* "new call", "fewer calls" and so on. */
const char *cause_label(const Explanation *explanation, const Cause *cause);

/* The caller frees both results. */

/* "main > audit > label" */
char *cause_path_text(const Explanation *explanation, const Cause *cause);

/* A sentence that names the first cause, and says how much of the whole change it is. */
char *explanation_headline(const Explanation *explanation);

#endif
