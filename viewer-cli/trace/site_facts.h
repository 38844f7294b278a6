/* A stream's VGT_SECTION_SITES. See format/site_records.h. */
#ifndef VGT_TRACE_SITE_FACTS_H
#define VGT_TRACE_SITE_FACTS_H

#include "trace/object_files.h"
#include "trace/record_sink.h"

/* Reads the code of those few functions whose signatures could depend on it. */
void trace_write_site_facts(const TraceFile *file, const TraceStream *stream,
                            const ObjectFiles *objects, RecordSink sink);

/* The facts by the stream's call index. An unsealed trace gets them from the objects that are still
 * there. The caller frees the result. */
uint8_t *trace_load_site_facts(const TraceFile *file, const TraceStream *stream, GError **error);

#endif
