/* Packs records into the compressed chunks of a sealed file, and hashes them for its digest. */
#ifndef VGT_TRACE_WRITER_H
#define VGT_TRACE_WRITER_H

#include <stdio.h>

#include "format/codec.h"
#include "trace/file.h"

typedef struct TraceWriter TraceWriter;

/* With `out` NULL, it only works out the digest. The caller checks `out` for write errors. */
TraceWriter *trace_writer_new(FILE *out);

void trace_writer_start_stream(TraceWriter *writer, uint64_t name);
void trace_writer_add(TraceWriter *writer, const VgtRecord *record);

/* Writes the END chunk and frees the writer. */
TraceDigest trace_writer_finish(TraceWriter *writer);

#endif
