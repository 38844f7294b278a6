#include "trace/cost_table.h"

#include <string.h>

#include "base/huge_pages.h"

enum {
    ROWS_PER_STEP = 256
};

CostTable *cost_table_new(void)
{
    CostTable *table = g_new0(CostTable, 1);
    table->rows = g_array_new(FALSE, TRUE, sizeof(CostRow));
    table->wide_rows = g_array_new(FALSE, TRUE, sizeof(WideCostRow));
    return table;
}

void cost_table_free(CostTable *table)
{
    g_array_unref(table->rows);
    g_array_unref(table->wide_rows);
    g_free(table);
}

void cost_table_grow(CostTable *table, uint32_t row)
{
    large_array_set_size(table->rows, row + 1 + MIN(row, ROWS_PER_STEP));
}

static uint64_t *wide_values(const CostTable *table, const CostRow *row)
{
    return g_array_index(table->wide_rows, WideCostRow, row->wide_index).values;
}

static void widen(CostTable *table, CostRow *row)
{
    CostRow narrow = *row;
    row->is_wide = true;
    row->wide_index = table->wide_rows->len;
    large_array_set_size(table->wide_rows, table->wide_rows->len + 1);
    for (int column = 0; column < COMMON_COLUMNS; column++)
        wide_values(table, row)[column] = narrow.values[column];
}

void cost_table_add_wide(CostTable *table, CostRow *row, unsigned column, uint64_t value)
{
    if (!row->is_wide)
        widen(table, row);
    uint64_t *sum = &wide_values(table, row)[column];
    table->has_overflowed |= __builtin_add_overflow(*sum, value, sum) && column != CALLS_COLUMN;
}

void cost_table_add(CostTable *table, uint32_t row, const VgtCosts *costs, uint64_t calls)
{
    CostRow *stored = cost_table_row_to_change(table, row);
    cost_table_add_value(table, stored, CALLS_COLUMN, calls);
#pragma GCC unroll 32
    for (unsigned column = FIRST_METRIC_COLUMN; column < COST_COLUMNS; column++)
        cost_table_add_value(table, stored, column, costs->of[column - FIRST_METRIC_COLUMN]);
}

uint64_t cost_table_get(const CostTable *table, uint32_t row, VgtCosts *costs)
{
    const CostRow *stored = cost_table_row(table, row);
    if (stored->is_wide) {
        memcpy(costs->of, wide_values(table, stored) + FIRST_METRIC_COLUMN, sizeof costs->of);
        return wide_values(table, stored)[CALLS_COLUMN];
    }
    for (int column = FIRST_METRIC_COLUMN; column < COST_COLUMNS; column++)
        costs->of[column - FIRST_METRIC_COLUMN] =
            column < COMMON_COLUMNS ? stored->values[column] : 0;
    return stored->values[CALLS_COLUMN];
}
