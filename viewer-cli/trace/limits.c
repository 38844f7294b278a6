#include "trace/limits.h"

bool chunk_check_limits(const VgtChunkHeader *header, GError **error)
{
    if (MAX(header->stored_bytes, header->raw_bytes) > VGT_MAX_CHUNK_BYTES)
        return set_limit_error(error, "a chunk is larger than %d MiB", VGT_MAX_CHUNK_BYTES >> 20);
    return header->raw_bytes <= (uint64_t)header->stored_bytes * TRACE_MAX_GROWTH ||
           set_limit_error(error, "a chunk of %u bytes would decompress to more than %d times that",
                           header->stored_bytes, TRACE_MAX_GROWTH);
}

bool record_check_limits(const VgtRecord *record, GError **error)
{
    if (record->kind == VGT_RECORD_OBJECT && record->object.file.size > TRACE_MAX_FILE_NAME_BYTES)
        return set_limit_error(error, "a file name is longer than %d bytes",
                               TRACE_MAX_FILE_NAME_BYTES);
    if ((record->kind == VGT_RECORD_ROOT && record->root.thread > TRACE_MAX_THREADS) ||
        (record->kind == VGT_RECORD_THREAD_START &&
         record->thread_start.thread > TRACE_MAX_THREADS))
        return set_limit_error(error, "a process has more than %d threads", TRACE_MAX_THREADS);
    return true;
}
