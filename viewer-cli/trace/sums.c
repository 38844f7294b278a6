#include "trace/sums.h"

#include <inttypes.h>

#include "trace/costs.h"
#include "trace/cursor.h"

static bool check_sum(const char *what, const VgtCosts *sum, const VgtCosts *totals, GError **error)
{
    for (int metric = 0; metric < VGT_STORED_METRIC_COUNT; metric++)
        if (sum->of[metric] != totals->of[metric])
            return set_corrupt_error(
                error, "its %s add up to %" PRIu64 " %s, but its total is %" PRIu64, what,
                sum->of[metric], stored_metric_name(metric), totals->of[metric]);
    return true;
}

static bool sum_roots(TraceStream *stream, VgtCosts *sum)
{
    /* Narrow rows are too few and too small to overflow a sum. */
    bool fits = !stream->path_costs->has_overflowed;
    for (uint32_t index = 1; index <= stream->paths.ids.count;) {
        uint32_t root = STREAM_PATH(stream, index)->root;
        uint64_t narrow[COMMON_COLUMNS] = {0};
        VgtCosts wide, *placed = &STREAM_ROOT(stream, root)->placed;
        for (; index <= stream->paths.ids.count && STREAM_PATH(stream, index)->root == root;
             index++) {
            const CostRow *row = cost_table_row(stream->path_costs, index);
            if (G_UNLIKELY(row->is_wide)) {
                cost_table_get(stream->path_costs, index, &wide);
                fits &= costs_add_checked(placed, &wide);
                continue;
            }
            for (int column = FIRST_METRIC_COLUMN; column < COMMON_COLUMNS; column++)
                narrow[column] += row->values[column];
        }
        for (int column = FIRST_METRIC_COLUMN; column < COMMON_COLUMNS; column++)
            placed->of[column - FIRST_METRIC_COLUMN] += narrow[column];
    }
    for (guint index = 0; index < stream->roots->len; index++) {
        VgtCosts own;
        cost_table_get(stream->path_costs, STREAM_ROOT(stream, index)->path, &own);
        fits &= costs_are_zero(&own) && costs_add_checked(sum, &STREAM_ROOT(stream, index)->placed);
    }
    return fits;
}

bool stream_sum_path_costs(TraceStream *stream, GError **error)
{
    VgtCosts sum = {0};
    if (!sum_roots(stream, &sum))
        return set_bad_record_error(error, &(VgtRecord){.kind = VGT_RECORD_PATH_COST});
    return check_sum("call paths", &sum, &stream->checkpoint, error);
}

bool stream_check_instruction_costs(const TraceStream *stream, VgtCosts sum, GError **error)
{
    for (uint32_t index = 1; index <= stream->runs.ids.count; index++) {
        const TraceRun *run = STREAM_RUN(stream, index);
        if (!costs_add_run(&sum, run->instructions, run->count))
            return set_corrupt_error(error, "a run's count is too large");
    }
    return check_sum("costs by instruction", &sum, &stream->checkpoint, error);
}
