#include "trace/load_source.h"

#include "debug/places.h"
#include "trace/cursor.h"

enum {
    BYTES_PER_BLOCK = 64 << 10
};

static void free_lines(gpointer data)
{
    TraceLines *lines = data;
    g_array_unref(lines->files);
    g_array_unref(lines->functions);
    g_array_unref(lines->places);
    g_array_unref(lines->addresses);
    g_array_unref(lines->place_indexes);
    g_free(lines);
}

static GArray *rows_new(guint row_bytes)
{
    return g_array_set_size(g_array_new(FALSE, TRUE, row_bytes), 1);
}

static const char *keep(TraceSource *source, VgtBytes bytes)
{
    return g_string_chunk_insert_len(source->bytes, (const char *)bytes.data, (gssize)bytes.size);
}

/* Each of these returns false if its record makes no sense. */

static bool add_object(TraceSource *source, const VgtRecord *record)
{
    VgtBytes file = record->source_object.file, build_id = record->source_object.build_id;
    TraceLines lines = {.file = {(const uint8_t *)keep(source, file), file.size},
                        .build_id = {(const uint8_t *)keep(source, build_id), build_id.size},
                        .fingerprint = record->source_object.fingerprint,
                        .files = rows_new(sizeof(TraceSourceFile)),
                        .functions = rows_new(sizeof(TraceSourceFunction)),
                        .places = rows_new(sizeof(TracePlace)),
                        .addresses = g_array_new(FALSE, FALSE, sizeof(uint64_t)),
                        .place_indexes = g_array_new(FALSE, FALSE, sizeof(uint32_t))};
    g_ptr_array_add(source->objects, g_memdup2(&lines, sizeof lines));
    return true;
}

static bool add_file(TraceSource *source, TraceLines *lines, const VgtRecord *record)
{
    TraceSourceFile file = {keep(source, record->source_file.path), record->source_file.fingerprint,
                            record->source_file.newer};
    g_array_append_val(lines->files, file);
    return true;
}

static bool add_function(TraceSource *source, TraceLines *lines, const VgtRecord *record)
{
    TraceSourceFunction function = {keep(source, record->source_function.name),
                                    record->source_function.file, record->source_function.line,
                                    false};
    g_array_append_val(lines->functions, function);
    return record->source_function.file < lines->files->len;
}

static bool add_place(TraceSource *source, TraceLines *lines, const VgtRecord *record)
{
    uint64_t distance = record->source_place.inlined_distance;
    if (record->source_place.function >= lines->functions->len || !record->source_place.file ||
        record->source_place.file >= lines->files->len || distance >= lines->places->len ||
        (distance && !record->source_place.function))
        return false;
    TracePlace place = {.function = record->source_place.function,
                        .file = record->source_place.file,
                        .line = record->source_place.line,
                        .column = record->source_place.column};
    if (distance) {
        place.inlined_at = lines->places->len - distance;
        place.depth = LINES_PLACE(lines, place.inlined_at)->depth + 1;
        LINES_FUNCTION(lines, place.function)->is_inlined = true;
        source->has_inlining = lines->has_inlining = true;
    }
    g_array_append_val(lines->places, place);
    return place.depth <= DEBUG_MAX_INLINE_DEPTH;
}

static bool add_address(TraceLines *lines, const VgtRecord *record)
{
    GArray *addresses = lines->addresses;
    if (addresses->len &&
        record->source_address.address <= g_array_index(addresses, uint64_t, addresses->len - 1))
        return false;
    uint32_t place = record->source_address.place;
    g_array_append_vals(addresses, &record->source_address.address, 1);
    g_array_append_val(lines->place_indexes, place);
    return record->source_address.place < lines->places->len;
}

static bool add_record(TraceSource *source, const VgtRecord *record)
{
    if (record->kind == VGT_RECORD_SOURCE_OBJECT)
        return add_object(source, record);
    if (!source->objects->len)
        return false;
    TraceLines *lines = source->objects->pdata[source->objects->len - 1];
    switch (record->kind) {
    case VGT_RECORD_SOURCE_FILE:
        return add_file(source, lines, record);
    case VGT_RECORD_SOURCE_FUNCTION:
        return add_function(source, lines, record);
    case VGT_RECORD_SOURCE_PLACE:
        return add_place(source, lines, record);
    case VGT_RECORD_SOURCE_ADDRESS:
        return add_address(lines, record);
    default:
        return false;
    }
}

static void take_record(void *target, const VgtRecord *record)
{
    TraceSource *source = target;
    source->is_damaged = source->is_damaged || !add_record(source, record);
}

RecordSink trace_source_sink(TraceSource *source)
{
    return (RecordSink){take_record, source};
}

TraceSource *trace_load_source(const TraceFile *file, GError **error)
{
    TraceSource *source = g_new(TraceSource, 1);
    *source = (TraceSource){.objects = g_ptr_array_new_with_free_func(free_lines),
                            .bytes = g_string_chunk_new(BYTES_PER_BLOCK)};
    g_autoptr(RecordCursor) cursor = record_cursor_new(file, TRACE_WHOLE_RUN, VGT_SECTION_SOURCE);
    for (VgtRecord record; !source->is_damaged && record_cursor_next(cursor, &record);)
        take_record(source, &record);
    if (source->is_damaged)
        set_corrupt_error(error, "a record of source lines has a bad id or value");
    if (source->is_damaged || !record_cursor_check(cursor, error))
        g_clear_pointer(&source, trace_source_free);
    return source;
}

void trace_source_free(TraceSource *source)
{
    g_ptr_array_unref(source->objects);
    g_string_chunk_free(source->bytes);
    g_free(source);
}

uint32_t trace_lines_at(const TraceLines *lines, uint64_t address)
{
    guint low = 0;
    for (guint high = lines->addresses->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(lines->addresses, uint64_t, middle) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? g_array_index(lines->place_indexes, uint32_t, low - 1) : 0;
}
