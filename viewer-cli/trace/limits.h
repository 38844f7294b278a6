/* What a trace may hold, so that a small file cannot take much time or memory. format/chunk.h has
 * the limits that the recorder needs too, and docs/format.md lists all. */
#ifndef VGT_TRACE_LIMITS_H
#define VGT_TRACE_LIMITS_H

#include "format/codec.h"
#include "trace/error.h"

enum {
    /* Of a chunk, by decompression. Sealing pads a chunk that would compress better. */
    TRACE_MAX_GROWTH = 100,
    /* Of call paths, regions and steps. The recorder stops well before. */
    TRACE_MAX_DEPTH = 20000,
    /* Of an object, whose name is part of that of each function without a symbol. */
    TRACE_MAX_FILE_NAME_BYTES = 8192,
    TRACE_MAX_THREADS = 1 << 22 /* that one image ever starts */
};

#define set_limit_error(error, ...) set_error(error, "the trace is past a limit: " __VA_ARGS__)

bool chunk_check_limits(const VgtChunkHeader *header, GError **error);

/* Those that one record can show. Depths are checked as each level is defined. */
bool record_check_limits(const VgtRecord *record, GError **error);

#endif
