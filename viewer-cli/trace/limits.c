#include "trace/limits.h"

bool chunk_check_limits(const VgtChunkHeader *header, GError **error)
{
    if (MAX(header->stored_bytes, header->raw_bytes) > VGT_MAX_CHUNK_BYTES)
        return set_limit_error(error, "a chunk is larger than %d MiB", VGT_MAX_CHUNK_BYTES >> 20);
    return header->raw_bytes <= (uint64_t)header->stored_bytes * TRACE_MAX_GROWTH ||
           set_limit_error(error, "a chunk of %u bytes would decompress to more than %d times that",
                           header->stored_bytes, TRACE_MAX_GROWTH);
}

/* A row's parent is the index of an earlier row, or 0. Rows without one have depth 0. */
static bool is_shallow(const Definitions *table, size_t parent_offset)
{
    if (table->ids.count <= TRACE_MAX_DEPTH)
        return true;
    size_t row_bytes = g_array_get_element_size(table->rows);
    g_autofree uint16_t *depths = g_new(uint16_t, (size_t)table->ids.count + 1);
    for (uint32_t index = 1; index <= table->ids.count; index++) {
        uint32_t parent =
            G_STRUCT_MEMBER(uint32_t, table->rows->data + index * row_bytes, parent_offset);
        depths[index] = parent ? depths[parent] + 1 : 0;
        if (depths[index] > TRACE_MAX_DEPTH)
            return false;
    }
    return true;
}

bool stream_check_limits(const TraceStream *stream, GError **error)
{
    if (!is_shallow(&stream->paths, offsetof(TracePath, parent)))
        return set_limit_error(error, "a call path is more than %d deep", TRACE_MAX_DEPTH);
    if (!is_shallow(&stream->regions, offsetof(TraceRegion, parent)))
        return set_limit_error(error, "regions nest more than %d deep", TRACE_MAX_DEPTH);
    for (uint32_t index = 1; index <= stream->objects.ids.count; index++)
        if (STREAM_OBJECT(stream, index)->file.size > TRACE_MAX_FILE_NAME_BYTES)
            return set_limit_error(error, "a file name is longer than %d bytes",
                                   TRACE_MAX_FILE_NAME_BYTES);
    for (uint32_t index = 1; index <= stream->threads.ids.count; index++)
        if (STREAM_THREAD(stream, index)->id > TRACE_MAX_THREADS)
            return set_limit_error(error, "a process has more than %d threads", TRACE_MAX_THREADS);
    return true;
}
