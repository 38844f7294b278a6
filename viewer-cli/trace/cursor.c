#include "trace/cursor.h"

#include <zstd.h>

#include "base/huge_pages.h"

struct RecordCursor {
    const GArray *chunks;
    guint next_chunk;
    VgtSection section;
    const uint8_t *at, *end;
    VgtCodec codec;
    GByteArray *decompressed;
    const char *damage;
};

RecordCursor *record_cursor_new(const TraceFile *file, uint64_t stream, VgtSection section)
{
    RecordCursor *cursor = g_new0(RecordCursor, 1);
    cursor->chunks = trace_file_chunks(file, stream, section);
    cursor->section = section;
    cursor->decompressed = g_byte_array_new();
    return cursor;
}

void record_cursor_free(RecordCursor *cursor)
{
    if (!cursor)
        return;
    g_byte_array_unref(cursor->decompressed);
    g_free(cursor);
}

static bool stop_at(RecordCursor *cursor, const char *damage)
{
    cursor->damage = damage;
    cursor->at = cursor->end = NULL;
    cursor->next_chunk = cursor->chunks->len;
    return false;
}

static bool enter_next_chunk(RecordCursor *cursor)
{
    if (cursor->next_chunk == cursor->chunks->len)
        return false;
    const TraceChunk *chunk = &g_array_index(cursor->chunks, TraceChunk, cursor->next_chunk++);
    size_t size = chunk->header.raw_bytes;
    cursor->at = chunk->payload;
    if (chunk->header.encoding == VGT_ENCODING_ZSTD && size > 0) {
        uint8_t *raw = prefer_huge_pages(g_byte_array_set_size(cursor->decompressed, size)->data);
        if (ZSTD_decompress(raw, size, chunk->payload, chunk->header.stored_bytes) != size)
            return stop_at(cursor, "a chunk does not decompress");
        cursor->at = raw;
    }
    cursor->end = cursor->at + size;
    cursor->codec = (VgtCodec){0};
    return true;
}

bool record_cursor_next(RecordCursor *cursor, VgtRecord *record)
{
    while (cursor->at == cursor->end)
        if (!enter_next_chunk(cursor))
            return false;
    cursor->at = vgt_record_decode(&cursor->codec, cursor->at, cursor->end, record);
    if (!cursor->at)
        return stop_at(cursor, "a record is malformed or of an unknown kind");
    if (vgt_record_section(record->kind) != cursor->section)
        return stop_at(cursor, "a record is in the wrong section");
    return true;
}

void record_cursor_skip_to_last_chunk(RecordCursor *cursor)
{
    if (cursor->next_chunk == cursor->chunks->len)
        return;
    cursor->next_chunk = cursor->chunks->len - 1;
    cursor->at = cursor->end;
}

bool record_cursor_check(const RecordCursor *cursor, GError **error)
{
    return !cursor->damage || set_corrupt_error(error, "%s", cursor->damage);
}

const char *record_kind_name(VgtRecordKind kind)
{
    static const char *const names[] = {
#define X(identifier, member, section) #member,
        VGT_RECORD_KINDS(X)
#undef X
    };
    return names[kind];
}

bool set_bad_record_error(GError **error, const VgtRecord *record)
{
    return set_corrupt_error(error, "a record of kind '%s' has a bad id or value",
                             record_kind_name(record->kind));
}
