/* The classes of a run's functions, for views that only colour or label by them. */
#ifndef VGT_ANALYSIS_SIGNATURES_CLASSES_H
#define VGT_ANALYSIS_SIGNATURES_CLASSES_H

#include "model/selection.h"

/* By function index: "low", "medium", "high" or "unknown", as `vgt signatures` gives it by default;
 * NULL for what is no function of the selection. Fails if the trace is corrupt. The caller frees
 * the array, but not the names. */
const char **model_class_names(const Model *model, const Selection *selection, GError **error);

#endif
