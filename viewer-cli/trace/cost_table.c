#include "trace/cost_table.h"

#include <glib.h>

#include "trace/costs.h"

typedef struct {
    VgtCosts costs;
    uint64_t calls;
} WideRow;

typedef struct {
    union {
        uint16_t costs[VGT_STORED_METRIC_COUNT];
        uint32_t wide_index;
    };
    uint16_t calls;
    bool is_wide;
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

static inline WideRow widen(const CostTable *table, const Row *row)
{
    if (row->is_wide)
        return g_array_index(table->wide_rows, WideRow, row->wide_index);
    WideRow wide;
    for (int metric = 0; metric < VGT_STORED_METRIC_COUNT; metric++)
        wide.costs.of[metric] = row->costs[metric];
    wide.calls = row->calls;
    return wide;
}

void cost_table_add(CostTable *table, uint32_t row, const VgtCosts *costs, uint64_t calls)
{
    if (row >= table->rows->len)
        g_array_set_size(table->rows, row + ROWS_PER_STEP);
    Row *stored = &g_array_index(table->rows, Row, row);
    WideRow sum = widen(table, stored);
    costs_add(&sum.costs, costs);
    sum.calls += calls;

    uint64_t bits = sum.calls;
    for (int metric = 0; metric < VGT_STORED_METRIC_COUNT; metric++)
        bits |= sum.costs.of[metric];
    if (stored->is_wide) {
        g_array_index(table->wide_rows, WideRow, stored->wide_index) = sum;
    } else if (bits > UINT16_MAX) {
        stored->is_wide = true;
        stored->wide_index = table->wide_rows->len;
        g_array_append_val(table->wide_rows, sum);
    } else {
        for (int metric = 0; metric < VGT_STORED_METRIC_COUNT; metric++)
            stored->costs[metric] = (uint16_t)sum.costs.of[metric];
        stored->calls = (uint16_t)sum.calls;
    }
}

uint64_t cost_table_get(const CostTable *table, uint32_t row, VgtCosts *costs)
{
    static const Row empty;
    WideRow wide =
        widen(table, row < table->rows->len ? &g_array_index(table->rows, Row, row) : &empty);
    *costs = wide.costs;
    return wide.calls;
}
