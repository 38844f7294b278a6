/* What a region's slowest instance did that the others did not. */
#ifndef VGT_ANALYSIS_REGIONS_OUTLIER_H
#define VGT_ANALYSIS_REGIONS_OUTLIER_H

#include "model/regions.h"

typedef struct {
    uint64_t path; /* its id in the instance's image */
    bool is_self;  /* the figures leave out what the path's function calls */
    /* In the slowest instance, and on average in the others. */
    uint64_t cost, calls;
    double typical_cost, typical_calls;
} Excess;

/* The call paths that explain most of it, largest first. `others` counts the region's other
 * instances in the selection, and is not 0. Empty if the trace has no paths for this instance. */
GArray *outlier_explain(const Model *model, const Selection *selection,
                        const RegionInstance *slowest, uint64_t others, GError **error);

#endif
