/* How the cost of each region is spread over its instances. */
#ifndef VGT_ANALYSIS_REGIONS_REGIONS_H
#define VGT_ANALYSIS_REGIONS_REGIONS_H

#include "analysis/common.h"

/* With `name`, only that region; else all, and the costliest few in detail. */
Document *analyse_regions(const Model *model, const Selection *selection, const char *name,
                          GError **error);

#endif
