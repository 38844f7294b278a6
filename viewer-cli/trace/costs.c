#include "trace/costs.h"

static const VgtMetric run_metrics[] = {VGT_INSTRUCTIONS, VGT_REP_ITERATIONS, VGT_READS,
                                        VGT_WRITES};

static inline uint64_t entry_amount(const uint8_t *entry, VgtMetric metric)
{
    return metric == VGT_INSTRUCTIONS     ? !(entry[0] & VGT_RUN_UNFINISHED)
           : metric == VGT_REP_ITERATIONS ? !!(entry[0] & VGT_RUN_ITERATES)
                                          : entry[metric == VGT_READS ? 1 : 2];
}

void costs_set_run_entry(VgtCosts *costs, const uint8_t *entry, uint64_t count)
{
    for (size_t i = 0; i < sizeof run_metrics / sizeof *run_metrics; i++)
        costs->of[run_metrics[i]] = entry_amount(entry, run_metrics[i]) * count;
}

bool costs_add_run(VgtCosts *sum, VgtBytes instructions, uint64_t count)
{
    uint64_t once[sizeof run_metrics / sizeof *run_metrics] = {0};
    for (size_t at = 0; at < instructions.size; at += VGT_RUN_ENTRY_BYTES)
        for (size_t i = 0; i < sizeof once / sizeof *once; i++)
            once[i] += entry_amount(instructions.data + at, run_metrics[i]);
    for (size_t i = 0; i < sizeof once / sizeof *once; i++)
        if (__builtin_mul_overflow(once[i], count, &once[i]) ||
            !add_checked(&sum->of[run_metrics[i]], once[i]))
            return false;
    return true;
}

const char *stored_metric_name(VgtMetric metric)
{
    static const char *const names[] = {
#define X(identifier, name) name,
        VGT_STORED_METRICS(X)
#undef X
    };
    return names[metric];
}
