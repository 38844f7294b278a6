/* Names the data that a stream's VGT_SECTION_DATA speaks of, while its objects are still there. */
#ifndef VGT_TRACE_VARIABLES_H
#define VGT_TRACE_VARIABLES_H

#include "trace/object_files.h"
#include "trace/record_sink.h"

/* Makes the stream's VGT_SECTION_VARIABLES, which is no part of its digest. */
void trace_write_variables(const TraceFile *file, const TraceStream *stream,
                           const ObjectFiles *objects, RecordSink sink);

#endif
