/* Which last-level misses would go to another node, if each page lay on the node of the thread that
 * touched it first. */
#ifndef VGT_ANALYSIS_DATA_NUMA_H
#define VGT_ANALYSIS_DATA_NUMA_H

#include "analysis/data/data_views.h"

typedef struct {
    guint nodes; /* 0 for the default */
    /* Each node gets a stretch of consecutive threads, instead of one thread in turn. */
    bool is_packed;
} Placement;

/* `chosen` has a flag for each object. */
void add_numa_table(Document *document, const DataProfile *profile, const bool *chosen,
                    Placement placement, guint shown_rows);

#endif
