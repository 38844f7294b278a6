/* Visits every selected call path, depth first. All views of paths are built on this. */
#ifndef VGT_MODEL_PATH_WALK_H
#define VGT_MODEL_PATH_WALK_H

#include "model/selection.h"

/* The last call of a path. Costs are in the selection's metric. An inlined function is a step like
 * any other, but has no calls, and one inlined call may be entered several times in a row. */
typedef struct {
    const Function *function;
    const Function *caller; /* the true one, which need not be the step before */
    uint64_t calls, self;
    uint64_t inclusive;   /* valid on leaving */
    const Location *site; /* the line of `caller` that makes the call; NULL if unknown */
    bool inlined;
    const InlinedCopy *copy; /* NULL unless inlined */
    const Image *image;
    const TraceRoot *root;
    uint32_t path;  /* the stream's index of the innermost real call; 0 for [cut short] */
    VgtCosts costs; /* self, in all metrics; only from path_walk_all_metrics */
} PathStep;

typedef void PathVisitor(const PathStep *step, void *data);

/* A real function's self cost is shared with what is inlined into it: see model/inline_shares.h.
 * `leave` may be NULL. Under `within_functions`, paths start at the outermost of those. */
void path_walk(const Model *model, const Selection *selection, PathVisitor *enter,
               PathVisitor *leave, void *data);
void path_walk_all_metrics(const Model *model, const Selection *selection, PathVisitor *enter,
                           PathVisitor *leave, void *data);

#endif
