#include "trace/costs.h"

#include "format/records.h"

VgtCosts costs_of_run_entry(const uint8_t *entry, uint64_t count)
{
    VgtCosts costs = {0};
    costs.of[VGT_INSTRUCTIONS] = entry[0] & VGT_RUN_UNFINISHED ? 0 : count;
    costs.of[VGT_REP_ITERATIONS] = entry[0] & VGT_RUN_ITERATES ? count : 0;
    costs.of[VGT_READS] = entry[1] * count;
    costs.of[VGT_WRITES] = entry[2] * count;
    return costs;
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
