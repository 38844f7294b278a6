/* Packs records into the compressed chunks of a sealed file, and hashes them for its digests. */
#ifndef VGT_TRACE_WRITER_H
#define VGT_TRACE_WRITER_H

#include <stdio.h>

#include "trace/file.h"
#include "trace/record_sink.h"

typedef struct TraceWriter TraceWriter;

/* With `out` NULL, it only works out digests. The caller checks `out` for write errors. */
TraceWriter *trace_writer_new(FILE *out);

void trace_writer_start_stream(TraceWriter *writer, uint64_t name);
void trace_writer_add(TraceWriter *writer, const VgtRecord *record);

RecordSink trace_writer_sink(TraceWriter *writer);

/* The hash of the stream's records so far. */
TraceDigest trace_writer_end_stream(TraceWriter *writer);

/* Writes the END chunk of a stream, or of TRACE_WHOLE_RUN. */
void trace_writer_add_digest(TraceWriter *writer, uint64_t stream, const TraceDigest *digest);

void trace_writer_free(TraceWriter *writer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TraceWriter, trace_writer_free)

#endif
