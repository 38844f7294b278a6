#include "trace/stream.h"

#include "base/huge_pages.h"

enum {
    ROWS_PER_STEP = 64,
    BYTES_PER_BLOCK = 1 << 10
};

static Definitions definitions_new(guint row_bytes)
{
    return (Definitions){.rows = g_array_set_size(g_array_new(FALSE, TRUE, row_bytes), 1),
                         .row_bytes = row_bytes};
}

static void definitions_clear(Definitions *definitions)
{
    id_map_clear(&definitions->ids);
    g_array_unref(definitions->rows);
}

void definitions_grow(Definitions *definitions)
{
    guint length = definitions->rows->len;
    large_array_set_size(definitions->rows, length + MIN(length, ROWS_PER_STEP));
}

TraceStream *trace_stream_new(uint64_t name)
{
    TraceStream *stream = g_new0(TraceStream, 1);
    stream->name = name;
    stream->objects = definitions_new(sizeof(TraceObject));
    stream->functions = definitions_new(sizeof(TraceFunction));
    stream->calls = definitions_new(sizeof(TraceCall));
    stream->regions = definitions_new(sizeof(TraceRegion));
    stream->paths = definitions_new(sizeof(TracePath));
    stream->runs = definitions_new(sizeof(TraceRun));
    stream->threads = definitions_new(sizeof(TraceThread));
    stream->roots = g_array_new(FALSE, TRUE, sizeof(TraceRoot));
    stream->path_costs = cost_table_new();
    stream->instruction_costs = cost_table_new();
    stream->forks = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    stream->bytes = g_string_chunk_new(BYTES_PER_BLOCK);
    return stream;
}

void trace_stream_free(TraceStream *stream)
{
    if (!stream)
        return;
    for (uint32_t index = 1; index <= stream->functions.ids.count; index++)
        g_clear_pointer(&STREAM_FUNCTION(stream, index)->instruction_rows, g_hash_table_unref);
    definitions_clear(&stream->objects);
    definitions_clear(&stream->functions);
    definitions_clear(&stream->calls);
    definitions_clear(&stream->regions);
    definitions_clear(&stream->paths);
    definitions_clear(&stream->runs);
    definitions_clear(&stream->threads);
    g_array_unref(stream->roots);
    cost_table_free(stream->path_costs);
    cost_table_free(stream->instruction_costs);
    g_free(stream->wall_nanoseconds);
    g_array_unref(stream->forks);
    g_string_chunk_free(stream->bytes);
    g_free(stream);
}

uint32_t trace_stream_mention_thread(TraceStream *stream, uint64_t id)
{
    TraceThread *thread = definitions_add(&stream->threads, id);
    if (thread)
        thread->id = (uint32_t)id;
    return id_map_find(&stream->threads.ids, id);
}

VgtBytes trace_stream_keep(TraceStream *stream, VgtBytes bytes)
{
    const char *copy =
        g_string_chunk_insert_len(stream->bytes, (const char *)bytes.data, (gssize)bytes.size);
    return (VgtBytes){(const uint8_t *)copy, bytes.size};
}
