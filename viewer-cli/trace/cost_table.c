#include "trace/cost_table.h"

#include <glib.h>
#include <string.h>

typedef struct {
    uint64_t values[COST_COLUMNS];
} WideRow;

typedef union {
    struct {
        uint16_t values[COMMON_COLUMNS];
        bool is_wide;
    };
    uint32_t wide_index;
} Row;

enum {
    ROWS_PER_STEP = 256
};

struct CostTable {
    GArray *rows, *wide_rows;
};

CostTable *cost_table_new(void)
{
    CostTable *table = g_new(CostTable, 1);
    table->rows = g_array_new(FALSE, TRUE, sizeof(Row));
    table->wide_rows = g_array_new(FALSE, FALSE, sizeof(WideRow));
    return table;
}

void cost_table_free(CostTable *table)
{
    g_array_unref(table->rows);
    g_array_unref(table->wide_rows);
    g_free(table);
}

static uint64_t *wide_values(const CostTable *table, const Row *row)
{
    return g_array_index(table->wide_rows, WideRow, row->wide_index).values;
}

static G_GNUC_NO_INLINE void widen(CostTable *table, Row *row)
{
    WideRow wide = {0};
    for (int column = 0; column < COMMON_COLUMNS; column++)
        wide.values[column] = row->values[column];
    row->is_wide = true;
    row->wide_index = table->wide_rows->len;
    g_array_append_val(table->wide_rows, wide);
}

static inline Row *row_to_change(CostTable *table, uint32_t row)
{
    if (G_UNLIKELY(row >= table->rows->len))
        g_array_set_size(table->rows, row + 1 + MIN(row, ROWS_PER_STEP));
    return &g_array_index(table->rows, Row, row);
}

static inline void add_value(CostTable *table, Row *row, unsigned column, uint64_t value)
{
    if (G_LIKELY(!row->is_wide && column < COMMON_COLUMNS &&
                 value <= (uint64_t)UINT16_MAX - row->values[column])) {
        row->values[column] += value;
        return;
    }
    if (!row->is_wide)
        widen(table, row);
    wide_values(table, row)[column] += value;
}

void cost_table_add_value(CostTable *table, uint32_t row, unsigned column, uint64_t value)
{
    add_value(table, row_to_change(table, row), column, value);
}

void cost_table_add(CostTable *table, uint32_t row, const VgtCosts *costs, uint64_t calls)
{
    Row *stored = row_to_change(table, row);
    add_value(table, stored, CALLS_COLUMN, calls);
    for (unsigned column = FIRST_METRIC_COLUMN; column < COST_COLUMNS; column++)
        if (column < COMMON_COLUMNS || costs->of[column - FIRST_METRIC_COLUMN])
            add_value(table, stored, column, costs->of[column - FIRST_METRIC_COLUMN]);
}

static const Row *row_at(const CostTable *table, uint32_t row)
{
    static const Row empty;
    return row < table->rows->len ? &g_array_index(table->rows, Row, row) : &empty;
}

uint64_t cost_table_get(const CostTable *table, uint32_t row, VgtCosts *costs)
{
    const Row *stored = row_at(table, row);
    if (stored->is_wide) {
        memcpy(costs->of, wide_values(table, stored) + FIRST_METRIC_COLUMN, sizeof costs->of);
        return wide_values(table, stored)[CALLS_COLUMN];
    }
    for (int column = FIRST_METRIC_COLUMN; column < COST_COLUMNS; column++)
        costs->of[column - FIRST_METRIC_COLUMN] =
            column < COMMON_COLUMNS ? stored->values[column] : 0;
    return stored->values[CALLS_COLUMN];
}

uint64_t cost_table_value(const CostTable *table, uint32_t row, unsigned column)
{
    const Row *stored = row_at(table, row);
    if (stored->is_wide)
        return wide_values(table, stored)[column];
    return column < COMMON_COLUMNS ? stored->values[column] : 0;
}

bool cost_table_is_wide(const CostTable *table, uint32_t row)
{
    return row_at(table, row)->is_wide;
}
