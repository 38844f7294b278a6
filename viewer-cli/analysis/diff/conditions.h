/* Whether two runs were made under the same conditions, and so what their difference can prove. */
#ifndef VGT_ANALYSIS_DIFF_CONDITIONS_H
#define VGT_ANALYSIS_DIFF_CONDITIONS_H

#include "analysis/diff/comparison.h"
#include "model/metric.h"

#define ENVIRONMENT_CONDITION "environment"

typedef struct {
    char *name, *values[SIDE_COUNT];
} Condition;

/* The Conditions that differ. The program's own file and folder are not among them. */
GArray *differing_conditions(const Comparison *comparison, const unsigned inputs[SIDE_COUNT]);

/* A bit for each VgtInputKind that the run took. */
unsigned unpinned_inputs(const Model *model);

/* "entropy, date" or "none". The caller frees it. */
char *spell_inputs(unsigned inputs);

/* Whether both runs kept within --max-paths. */
bool has_all_paths(const Comparison *comparison);

/* Each fails with the reason. */

/* Both runs went to their end, and ended alike. */
bool check_endings(const Comparison *comparison, GError **error);

/* Both runs have figures for the metric, if perhaps not for all of their programs. */
bool check_recorded(const Comparison *comparison, const Metric *metric, GError **error);

/* The metric is whole, and means the same, in both runs. */
bool check_comparable(const Comparison *comparison, const Metric *metric, GError **error);

#endif
