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

static WideRow *widen(CostTable *table, Row *row)
{
    if (!row->is_wide) {
        WideRow wide = {.calls = row->calls};
        for (int metric = 0; metric < VGT_STORED_METRIC_COUNT; metric++)
            wide.costs.of[metric] = row->costs[metric];
        row->is_wide = true;
        row->wide_index = table->wide_rows->len;
        g_array_append_val(table->wide_rows, wide);
    }
    return &g_array_index(table->wide_rows, WideRow, row->wide_index);
}

void cost_table_add(CostTable *table, uint32_t row, const VgtCosts *costs, uint64_t calls)
{
    if (row >= table->rows->len)
        g_array_set_size(table->rows, row + ROWS_PER_STEP);
    Row *stored = &g_array_index(table->rows, Row, row);
    uint64_t bits = stored->calls + calls;
    for (int metric = 0; metric < VGT_STORED_METRIC_COUNT; metric++)
        bits |= stored->costs[metric] + costs->of[metric];
    if (stored->is_wide || bits > UINT16_MAX) {
        WideRow *wide = widen(table, stored);
        costs_add(&wide->costs, costs);
        wide->calls += calls;
        return;
    }
    for (int metric = 0; metric < VGT_STORED_METRIC_COUNT; metric++)
        stored->costs[metric] += costs->of[metric];
    stored->calls += calls;
}

uint64_t cost_table_get(const CostTable *table, uint32_t row, VgtCosts *costs)
{
    static const Row empty;
    const Row *stored = row < table->rows->len ? &g_array_index(table->rows, Row, row) : &empty;
    if (stored->is_wide) {
        const WideRow *wide = &g_array_index(table->wide_rows, WideRow, stored->wide_index);
        *costs = wide->costs;
        return wide->calls;
    }
    for (int metric = 0; metric < VGT_STORED_METRIC_COUNT; metric++)
        costs->of[metric] = stored->costs[metric];
    return stored->calls;
}
