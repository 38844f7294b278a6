/* A profile's costs must add up to its last checkpoint, in two ways. */
#ifndef VGT_TRACE_SUMS_H
#define VGT_TRACE_SUMS_H

#include "trace/stream.h"

/* Also gives each root the sum of its paths. */
bool stream_sum_path_costs(TraceStream *stream, GError **error);

/* `sum` is that of the costs that no run implies. */
bool stream_check_instruction_costs(const TraceStream *stream, VgtCosts sum, GError **error);

#endif
