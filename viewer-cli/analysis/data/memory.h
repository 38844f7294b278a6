/* Accesses and misses by data object, by field and by line of code. */
#ifndef VGT_ANALYSIS_DATA_MEMORY_H
#define VGT_ANALYSIS_DATA_MEMORY_H

#include "analysis/data/numa.h"

typedef enum {
    MEMORY_D1_MISSES,
    MEMORY_LL_MISSES,
    MEMORY_ACCESSES
} MemoryMetric;

/* A query that is zero but for its selection shows everything by D1 misses. */
typedef struct {
    const Selection *selection; /* only the process counts */
    MemoryMetric metric;
    const char *object; /* NULL for all */
    guint shown_rows;   /* 0 for all */
    Placement placement;
} MemoryQuery;

Document *analyse_memory(const Model *model, const MemoryQuery *query, GError **error);

#endif
