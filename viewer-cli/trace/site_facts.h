/* A stream's VGT_SECTION_SITES. See format/site_records.h. Facts are by the stream's call index. */
#ifndef VGT_TRACE_SITE_FACTS_H
#define VGT_TRACE_SITE_FACTS_H

#include "trace/record_sink.h"
#include "trace/site_finder.h"

void trace_write_site_facts(const TraceStream *stream, const uint8_t *facts, RecordSink sink);

/* An unsealed trace gets them from `finder`. The caller frees the result. */
uint8_t *trace_load_site_facts(const TraceFile *file, const TraceStream *stream, SiteFinder *finder,
                               GError **error);

#endif
