/* Rows of costs, each with a count of calls. A compiler's run has millions of paths and nearly all
 * are cheap, so a row takes 16 bits a number until one of its numbers outgrows that. */
#ifndef VGT_TRACE_COST_TABLE_H
#define VGT_TRACE_COST_TABLE_H

#include "format/metrics.h"

typedef struct CostTable CostTable;

CostTable *cost_table_new(void);
void cost_table_free(CostTable *table);

/* The table grows to hold `row`. */
void cost_table_add(CostTable *table, uint32_t row, const VgtCosts *costs, uint64_t calls);

/* Returns the calls. A row that was never added to is all zero. */
uint64_t cost_table_get(const CostTable *table, uint32_t row, VgtCosts *costs);

#endif
