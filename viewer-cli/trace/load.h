/* Turns a stream's records into a TraceStream, and refuses any that break the format's rules. */
#ifndef VGT_TRACE_LOAD_H
#define VGT_TRACE_LOAD_H

#include "trace/stream.h"

/* The file must hold the stream. */
TraceStream *trace_load_profile(const TraceFile *file, uint64_t name, TraceDetail detail,
                                GError **error);

/* Checks every event, and adds the timeline's outline to a loaded profile. */
bool trace_load_timeline(const TraceFile *file, TraceStream *stream, GError **error);

#endif
