/* Visits every selected call path, depth first. All views of paths are built on this. */
#ifndef VGT_MODEL_PATH_WALK_H
#define VGT_MODEL_PATH_WALK_H

#include "model/selection.h"

/* The last call of a path. Costs are in the selection's metric. */
typedef struct {
    const Function *function;
    const Function *caller; /* the true one, which need not be the step before */
    uint64_t calls, self;
    uint64_t inclusive; /* valid on leaving */
} PathStep;

typedef void PathVisitor(const PathStep *step, void *data);

void path_walk(const Model *model, const Selection *selection, PathVisitor *enter,
               PathVisitor *leave, void *data);

#endif
