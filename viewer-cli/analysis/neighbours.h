/* One function's callers and callees. */
#ifndef VGT_ANALYSIS_NEIGHBOURS_H
#define VGT_ANALYSIS_NEIGHBOURS_H

#include "analysis/top.h"

/* Functions that share the name count as one. Needs TRACE_DETAIL_PATH_COSTS. */
Document *analyse_neighbours(const Model *model, const TopQuery *query, const char *name,
                             GError **error);

#endif
