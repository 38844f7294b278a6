/* A trace file as a set of streams of chunks whose checksums hold. See format/chunk.h. */
#ifndef VGT_TRACE_FILE_H
#define VGT_TRACE_FILE_H

#include "format/chunk.h"
#include "trace/digest.h"
#include "trace/error.h"

enum {
    /* The stream of a sealed file's source lines, and of the END chunk that closes the file. Each
     * of the others closes a stream. Every file has it, though trace_file_streams leaves it out. */
    TRACE_WHOLE_RUN = 0
};

typedef struct {
    VgtChunkHeader header;
    const uint8_t *payload;
} TraceChunk;

typedef struct TraceFile TraceFile;

TraceFile *trace_file_open(const char *path, GError **error);
TraceFile *trace_file_open_descriptor(int descriptor, GError **error);
TraceFile *trace_file_new(GBytes *content, GError **error);
void trace_file_free(TraceFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TraceFile, trace_file_free)

/* What the file's header says, whether or not the rest is there. */
bool trace_file_is_sealed(const TraceFile *file);

/* NULL unless the file is sealed and whole. */
TraceDigests *trace_file_stored_digests(const TraceFile *file);

/* Whether the file lost its end, or holds torn chunks. */
bool trace_file_is_torn(const TraceFile *file);

/* The names of the streams, as uint64_t in rising order. */
const GArray *trace_file_streams(const TraceFile *file);

/* A stream's TraceChunks of one section in order, or NULL if the file lacks the stream. */
const GArray *trace_file_chunks(const TraceFile *file, uint64_t stream, VgtSection section);

#endif
