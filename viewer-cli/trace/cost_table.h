/* Rows of costs, each with a count of calls. A compiler's run has millions of paths and nearly all
 * are cheap, so a row takes 16 bytes until it outgrows those or has a rare metric. */
#ifndef VGT_TRACE_COST_TABLE_H
#define VGT_TRACE_COST_TABLE_H

#include <glib.h>
#include <stdbool.h>

#include "format/metrics.h"

/* Columns are numbered as in a PACKED_COSTS record. */
enum {
    CALLS_COLUMN,
    FIRST_METRIC_COLUMN,
    COMMON_COLUMNS = FIRST_METRIC_COLUMN + VGT_LL_MISSES + 1,
    COST_COLUMNS = FIRST_METRIC_COLUMN + VGT_STORED_METRIC_COUNT
};

typedef union {
    struct {
        uint16_t values[COMMON_COLUMNS];
        bool is_wide; /* if not, all but its common columns are zero */
    };
    uint32_t wide_index;
} CostRow;

typedef struct {
    uint64_t values[COST_COLUMNS];
} WideCostRow;

typedef struct {
    GArray *rows, *wide_rows;
    bool has_overflowed; /* in a cost */
} CostTable;

CostTable *cost_table_new(void);
void cost_table_free(CostTable *table);

/* The table grows to hold `row`. */
void cost_table_add(CostTable *table, uint32_t row, const VgtCosts *costs, uint64_t calls);

/* Returns the calls. A row that was never added to is all zero. */
uint64_t cost_table_get(const CostTable *table, uint32_t row, VgtCosts *costs);

/* The rest is for loops over all paths. */

void cost_table_grow(CostTable *table, uint32_t row);
void cost_table_add_wide(CostTable *table, CostRow *row, unsigned column, uint64_t value);

/* Valid until the table grows. */
static inline CostRow *cost_table_row_to_change(CostTable *table, uint32_t row)
{
    if (G_UNLIKELY(row >= table->rows->len))
        cost_table_grow(table, row);
    return &g_array_index(table->rows, CostRow, row);
}

static inline void cost_table_add_value(CostTable *table, CostRow *row, unsigned column,
                                        uint64_t value)
{
    if (G_LIKELY(!row->is_wide && column < COMMON_COLUMNS &&
                 value <= (uint64_t)UINT16_MAX - row->values[column]))
        row->values[column] += value;
    else if (value)
        cost_table_add_wide(table, row, column, value);
}

static inline const CostRow *cost_table_row(const CostTable *table, uint32_t row)
{
    static const CostRow empty;
    return row < table->rows->len ? &g_array_index(table->rows, CostRow, row) : &empty;
}

static inline uint64_t cost_table_value(const CostTable *table, uint32_t row, unsigned column)
{
    const CostRow *stored = cost_table_row(table, row);
    if (G_UNLIKELY(stored->is_wide))
        return g_array_index(table->wide_rows, WideCostRow, stored->wide_index).values[column];
    return column < COMMON_COLUMNS ? stored->values[column] : 0;
}

/* The sum of a row's costs, each times its weight. */
static inline uint64_t cost_table_weigh(const CostTable *table, uint32_t row,
                                        const VgtCosts *weights)
{
    const CostRow *stored = cost_table_row(table, row);
    uint64_t sum = 0;
    if (G_UNLIKELY(stored->is_wide))
        for (unsigned column = FIRST_METRIC_COLUMN; column < COST_COLUMNS; column++)
            sum += weights->of[column - FIRST_METRIC_COLUMN] * cost_table_value(table, row, column);
    else
        for (unsigned column = FIRST_METRIC_COLUMN; column < COMMON_COLUMNS; column++)
            sum += weights->of[column - FIRST_METRIC_COLUMN] * stored->values[column];
    return sum;
}

#endif
