/* When an image's calls ran, and what it had spent by then. format/slice_records.h has the rules.
 * Times are the instructions since the image began. */
#ifndef VGT_MODEL_SLICES_H
#define VGT_MODEL_SLICES_H

#include "model/model.h"

typedef struct {
    uint64_t start, end;
    uint32_t path; /* its id, for model/stack.h */
    uint32_t depth;
} Slice;

typedef struct {
    uint64_t time, shortest;
} Resolution;

typedef struct {
    GArray *slices;      /* in order of their ends */
    GArray *resolutions; /* in order of time; empty if slices were not recorded */
    GArray *samples;     /* VgtCosts, the totals so far, in order */
} Slices;

Slices *slices_load(const Model *model, const Image *image, GError **error);
void slices_free(Slices *slices);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Slices, slices_free)

#endif
