/* Rows of costs, each with a count of calls. A compiler's run has millions of paths and nearly all
 * are cheap, so a row takes 16 bytes until it outgrows those or has a rare metric. */
#ifndef VGT_TRACE_COST_TABLE_H
#define VGT_TRACE_COST_TABLE_H

#include <stdbool.h>

#include "format/metrics.h"

/* Columns are numbered as in a PACKED_COSTS record. */
enum {
    CALLS_COLUMN,
    FIRST_METRIC_COLUMN,
    COMMON_COLUMNS = FIRST_METRIC_COLUMN + VGT_LL_MISSES + 1,
    COST_COLUMNS = FIRST_METRIC_COLUMN + VGT_STORED_METRIC_COUNT
};

typedef struct CostTable CostTable;

CostTable *cost_table_new(void);
void cost_table_free(CostTable *table);

/* The table grows to hold `row`. */
void cost_table_add(CostTable *table, uint32_t row, const VgtCosts *costs, uint64_t calls);
void cost_table_add_value(CostTable *table, uint32_t row, unsigned column, uint64_t value);

/* Returns the calls. A row that was never added to is all zero. */
uint64_t cost_table_get(const CostTable *table, uint32_t row, VgtCosts *costs);
uint64_t cost_table_value(const CostTable *table, uint32_t row, unsigned column);

/* False only if all but its common columns are zero. */
bool cost_table_is_wide(const CostTable *table, uint32_t row);

#endif
