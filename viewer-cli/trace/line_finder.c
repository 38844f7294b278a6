#include "trace/line_finder.h"

#include <string.h>

#include "debug/batch.h"
#include "debug/regular_file.h"

/* An object that has DWARF, or needs a fingerprint for lack of a build id. */
typedef struct {
    GBytes *name, *build_id;
    DebugFile *file;
    GHashTable *addresses; /* a set */
    /* What the search gives; NULL without DWARF. */
    DebugPlaces *found;
    GArray *sorted;
    guint *places; /* the id for each of `sorted` */
} UsedObject;

struct LineFinder {
    const ObjectFiles *files;
    GPtrArray *objects;
    GHashTable *by_key; /* NULL for any other object */
    GThread *search;
};

static void free_object(gpointer data)
{
    UsedObject *object = data;
    g_bytes_unref(object->name);
    g_bytes_unref(object->build_id);
    debug_file_free(object->file);
    g_hash_table_unref(object->addresses);
    g_clear_pointer(&object->found, debug_places_free);
    g_clear_pointer(&object->sorted, g_array_unref);
    g_free(object->places);
    g_free(object);
}

LineFinder *line_finder_new(const ObjectFiles *files)
{
    LineFinder *finder = g_new(LineFinder, 1);
    *finder = (LineFinder){files, g_ptr_array_new_with_free_func(free_object),
                           g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL), NULL};
    return finder;
}

void line_finder_free(LineFinder *finder)
{
    if (finder->search)
        g_thread_join(finder->search);
    g_hash_table_unref(finder->by_key);
    g_ptr_array_unref(finder->objects);
    g_free(finder);
}

static UsedObject *intern_object(LineFinder *finder, const TraceObject *source)
{
    g_autofree char *key = object_key(source->file, source->build_id);
    UsedObject *object = NULL;
    if (g_hash_table_lookup_extended(finder->by_key, key, NULL, (gpointer *)&object))
        return object;
    g_autoptr(DebugFile) file = object_files_open(finder->files, source);
    if (file && (debug_file_dwarf(file) || !source->build_id.size)) {
        object = g_new(UsedObject, 1);
        *object =
            (UsedObject){.name = g_bytes_new(source->file.data, source->file.size),
                         .build_id = g_bytes_new(source->build_id.data, source->build_id.size),
                         .file = g_steal_pointer(&file),
                         .addresses = g_hash_table_new(NULL, NULL)};
        g_ptr_array_add(finder->objects, object);
    }
    g_hash_table_insert(finder->by_key, g_steal_pointer(&key), object);
    return object;
}

/* False if the function's object is not among those used. */
static bool note(UsedObject *const *objects, const TraceStream *stream, uint32_t function_index,
                 uint64_t start)
{
    const TraceFunction *function = STREAM_FUNCTION(stream, function_index);
    UsedObject *object = objects[function->object];
    if (object)
        g_hash_table_add(object->addresses, GSIZE_TO_POINTER(function->offset + start));
    return object != NULL;
}

void line_finder_add_stream(LineFinder *finder, const TraceStream *stream)
{
    UsedObject **objects = g_new0(UsedObject *, stream->objects.ids.count + 1);
    g_autofree uint32_t *order = id_map_sorted(&stream->objects.ids);
    for (const uint32_t *index = order; *index; index++)
        objects[*index] = intern_object(finder, STREAM_OBJECT(stream, *index));
    for (uint32_t function = 1; function <= stream->functions.ids.count; function++)
        note(objects, stream, function, 0);
    for (uint32_t call = 1; call <= stream->calls.ids.count; call++)
        note(objects, stream, STREAM_CALL(stream, call)->caller, STREAM_CALL(stream, call)->site);
    if (stream->has_end && stream->end.kind == VGT_RECORD_EXIT) {
        const TracePath *path =
            STREAM_PATH(stream, id_map_find(&stream->paths.ids, stream->end.exit.path));
        note(objects, stream, STREAM_CALL(stream, path->call)->callee, stream->end.exit.start);
    }
    for (uint32_t index = 1; index <= stream->runs.ids.count; index++) {
        const TraceRun *run = STREAM_RUN(stream, index);
        uint64_t start = run->start;
        for (size_t at = 0;
             at < run->instructions.size && note(objects, stream, run->function, start);
             at += VGT_RUN_ENTRY_BYTES)
            start += run->instructions.data[at] & VGT_RUN_LENGTH_MASK;
    }
    g_free(objects);
}

static gpointer search(gpointer data)
{
    const LineFinder *finder = data;
    for (guint i = 0; i < finder->objects->len; i++) {
        UsedObject *object = finder->objects->pdata[i];
        if (object->found || !debug_file_dwarf(object->file))
            continue;
        object->sorted = sorted_integer_keys(object->addresses);
        object->places = g_new(guint, object->sorted->len);
        object->found = debug_batch_locate(object->file, (const uint64_t *)object->sorted->data,
                                           object->sorted->len, object->places);
    }
    return NULL;
}

void line_finder_start(LineFinder *finder)
{
    if (finder->objects->len)
        finder->search = g_thread_try_new("lines", search, finder, NULL);
}

static VgtBytes bytes_of(GBytes *bytes)
{
    return (VgtBytes){g_bytes_get_data(bytes, NULL) ?: "", g_bytes_get_size(bytes)};
}

static VgtRecord file_record(const DebugSource *source, uint64_t built)
{
    /* A relative path would make the trace depend on the folder in which it is sealed. */
    uint64_t modified = 0;
    g_autoptr(GString) text =
        g_path_is_absolute(source->path) ? regular_file_text(source->path, &modified) : NULL;
    return (VgtRecord){
        .kind = VGT_RECORD_SOURCE_FILE,
        .source_file = {.path = bytes_of_string(source->path),
                        .fingerprint = text ? fingerprint_of(text->str, text->len) : 0,
                        .newer = built && modified > built}};
}

static VgtRecord function_record(const DebugFunction *function)
{
    return (VgtRecord){.kind = VGT_RECORD_SOURCE_FUNCTION,
                       .source_function = {.name = bytes_of_string(function->name),
                                           .file = function->source ? function->source->id : 0,
                                           .line = function->line}};
}

static VgtRecord place_record(const DebugPlace *place)
{
    return (VgtRecord){.kind = VGT_RECORD_SOURCE_PLACE,
                       .source_place = {.function = place->function ? place->function->id : 0,
                                        .file = place->source->id,
                                        .line = place->line,
                                        .column = place->column,
                                        .inlined_distance = place->inlined_at
                                                                ? place->id - place->inlined_at->id
                                                                : 0}};
}

static void put(RecordSink sink, VgtRecord record)
{
    sink.add(sink.target, &record);
}

static void write_definitions(const DebugPlaces *found, uint64_t built, RecordSink sink)
{
    for (guint i = 0; i < found->sources.list->len; i++)
        put(sink, file_record(found->sources.list->pdata[i], built));
    for (guint i = 0; i < found->functions.list->len; i++)
        put(sink, function_record(found->functions.list->pdata[i]));
    for (guint i = 0; i < found->places.list->len; i++)
        put(sink, place_record(found->places.list->pdata[i]));
}

static void write_object(const UsedObject *object, RecordSink sink)
{
    uint64_t fingerprint =
        g_bytes_get_size(object->build_id) ? 0 : debug_file_fingerprint(object->file);
    put(sink, (VgtRecord){.kind = VGT_RECORD_SOURCE_OBJECT,
                          .source_object = {bytes_of(object->name), bytes_of(object->build_id),
                                            fingerprint}});
    if (!object->found)
        return;
    const GArray *addresses = object->sorted;
    const guint *places = object->places;
    write_definitions(object->found, debug_file_modified(object->file), sink);
    for (guint i = 0; i < addresses->len; i++)
        if (places[i] != (i ? places[i - 1] : 0))
            put(sink,
                (VgtRecord){.kind = VGT_RECORD_SOURCE_ADDRESS,
                            .source_address = {g_array_index(addresses, uint64_t, i), places[i]}});
}

void line_finder_write(LineFinder *finder, RecordSink sink)
{
    if (finder->search)
        g_thread_join(g_steal_pointer(&finder->search));
    search(finder);
    for (guint i = 0; i < finder->objects->len; i++)
        write_object(finder->objects->pdata[i], sink);
}
