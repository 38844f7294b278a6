/* The part of a run that a view looks at, and the metric that it counts. */
#ifndef VGT_MODEL_SELECTION_H
#define VGT_MODEL_SELECTION_H

#include "model/metric.h"
#include "model/stack.h"

typedef struct {
    const Metric *metric;
    guint process, thread; /* 0 for all; without a process, that thread of each */
    VgtPhase phase;        /* VGT_PHASE_COUNT for all */
    /* Only what ran inside a region of this name or, if `within_functions` is not NULL, while one
     * of those functions was on the stack. NULL for all. See analysis/find_function.h. */
    const char *within;
    const bool *within_functions; /* by index */
    const char *region;           /* only what ran inside it, besides; NULL for all */
} Selection;

Selection selection_of_everything(void);

bool selection_has_process(const Selection *selection, const Process *process);
bool selection_has_root(const Selection *selection, const Image *image, const TraceRoot *root);

/* For an event or the like, which names its path by id. */
bool selection_has_path(const Selection *selection, const Image *image, uint64_t path_id);

/* Whether the selection takes only some of a process's paths. */
bool selection_splits_processes(const Selection *selection);

/* Fails if nothing in the run matches, or the metric was not recorded. */
bool selection_check(const Selection *selection, const Model *model, GError **error);

uint64_t selection_total(const Selection *selection, const Model *model);

/* " in process 2, phase main", or "". The caller frees both results. */
char *selection_describe(const Selection *selection);

/* "--metric=reads --process=2 --phase=main ", or "". */
char *selection_options(const Selection *selection);

#endif
