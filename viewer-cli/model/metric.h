/* The metrics that views show. Each is a weighted sum of the stored ones, so each adds up. */
#ifndef VGT_MODEL_METRIC_H
#define VGT_MODEL_METRIC_H

#include "format/metrics.h"
#include "trace/error.h"

typedef struct {
    const char *name;
    const char *noun; /* for sentences, in the plural */
    VgtCosts weights;
    const char *option; /* that the recorder needs for it; NULL if it is recorded by default */
} Metric;

/* Ended by a row without a name. The first is the default. */
extern const Metric metrics[];

/* Real time in syscalls and waits. It comes from events, so it stands outside that table and has no
 * weights. */
extern const Metric wall_metric;
#define WALL_TIME_OPTION "--wall-time=yes"

const Metric *metric_find(const char *name, GError **error);

static inline uint64_t metric_value(const Metric *metric, const VgtCosts *costs)
{
    uint64_t value = 0;
    for (int stored = 0; stored < VGT_STORED_METRIC_COUNT; stored++)
        value += metric->weights.of[stored] * costs->of[stored];
    return value;
}

/* Whether it depends on a stored metric that has its bit in `stored_metrics`. */
static inline bool metric_uses(const Metric *metric, uint64_t stored_metrics)
{
    for (int stored = 0; stored < VGT_STORED_METRIC_COUNT; stored++)
        if (metric->weights.of[stored] && stored_metrics >> stored & 1)
            return true;
    return false;
}

/* Why a trace may lack the metric, as a clause. */
const char *unseen_reason(const Metric *metric);

/* For sorting costs. */
static inline int largest_first(uint64_t left, uint64_t right)
{
    return (left < right) - (left > right);
}

const char *phase_name(VgtPhase phase);
bool phase_find(const char *name, VgtPhase *phase, GError **error);

#endif
