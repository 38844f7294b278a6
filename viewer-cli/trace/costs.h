/* Arithmetic on a set of stored metrics. */
#ifndef VGT_TRACE_COSTS_H
#define VGT_TRACE_COSTS_H

#include <stdbool.h>

#include "format/codec.h"

static inline void costs_add(VgtCosts *sum, const VgtCosts *more)
{
    for (int metric = 0; metric < VGT_STORED_METRIC_COUNT; metric++)
        sum->of[metric] += more->of[metric];
}

enum {
    /* Leaves room for the weights of derived metrics, so that no sum in a view can overflow. */
    MAX_COST_BITS = 56
};

/* For an amount from a file. False if it, or the sum, is too large to be true. */
static inline bool add_checked(uint64_t *sum, uint64_t more)
{
    *sum += more;
    return (*sum | more) >> MAX_COST_BITS == 0;
}

/* For costs from a file. False if they, or the sum, are too large to be true. */
static inline bool costs_add_checked(VgtCosts *sum, const VgtCosts *more)
{
    uint64_t bits = 0;
    for (int metric = 0; metric < VGT_STORED_METRIC_COUNT; metric++) {
        sum->of[metric] += more->of[metric];
        bits |= sum->of[metric] | more->of[metric];
    }
    return bits >> MAX_COST_BITS == 0;
}

static inline bool costs_are_zero(const VgtCosts *costs)
{
    uint64_t any = 0;
    for (int metric = 0; metric < VGT_STORED_METRIC_COUNT; metric++)
        any |= costs->of[metric];
    return any == 0;
}

/* `value * part / whole`, to the nearest. `whole` is not 0, and the result must fit. */
static inline uint64_t scaled(uint64_t value, uint64_t part, uint64_t whole)
{
    unsigned __int128 product = (unsigned __int128)value * part + whole / 2;
    return product >> 64 ? (uint64_t)(product / whole) : (uint64_t)product / whole;
}

/* What one of a run's instructions costs when the run executes `count` times. Metrics that runs do
 * not have are left as they are. */
void costs_set_run_entry(VgtCosts *costs, const uint8_t *entry, uint64_t count);

/* Adds the same for all of them. False if that, or the sum, is too large to be true. */
bool costs_add_run(VgtCosts *sum, VgtBytes instructions, uint64_t count);

const char *stored_metric_name(VgtMetric metric);

#endif
