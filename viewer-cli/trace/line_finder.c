#include "trace/line_finder.h"

#include <string.h>

#include "base/job.h"
#include "debug/batch.h"
#include "debug/regular_file.h"

enum {
    ADDRESSES_PER_WORD = 64
};

/* An object that has DWARF, or needs a fingerprint for lack of a build id. */
typedef struct {
    GBytes *name, *build_id;
    DebugFile *file;
    GHashTable
        *words; /* a set of addresses, with a bit for each, by address / ADDRESSES_PER_WORD */
    /* What the search gives; NULL without DWARF. */
    DebugPlaces *found;
    GArray *sorted;
    guint *places; /* the id for each of `sorted` */
} UsedObject;

struct LineFinder {
    const ObjectFiles *files;
    GPtrArray *objects;
    GHashTable *by_key; /* NULL for any other object */
    Job search;
};

static void free_object(gpointer data)
{
    UsedObject *object = data;
    g_bytes_unref(object->name);
    g_bytes_unref(object->build_id);
    debug_file_free(object->file);
    g_hash_table_unref(object->words);
    g_clear_pointer(&object->found, debug_places_free);
    g_clear_pointer(&object->sorted, g_array_unref);
    g_free(object->places);
    g_free(object);
}

LineFinder *line_finder_new(const ObjectFiles *files)
{
    LineFinder *finder = g_new(LineFinder, 1);
    *finder = (LineFinder){files,
                           g_ptr_array_new_with_free_func(free_object),
                           g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
                           {0}};
    return finder;
}

void line_finder_free(LineFinder *finder)
{
    job_finish(&finder->search);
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
    if (file && (debug_file_has_dwarf(file) || !source->build_id.size)) {
        object = g_new(UsedObject, 1);
        *object =
            (UsedObject){.name = g_bytes_new(source->file.data, source->file.size),
                         .build_id = g_bytes_new(source->build_id.data, source->build_id.size),
                         .file = g_steal_pointer(&file),
                         .words = g_hash_table_new(NULL, NULL)};
        g_ptr_array_add(finder->objects, object);
    }
    g_hash_table_insert(finder->by_key, g_steal_pointer(&key), object);
    return object;
}

static uint64_t word_at(const UsedObject *object, uint64_t key)
{
    return GPOINTER_TO_SIZE(g_hash_table_lookup(object->words, GSIZE_TO_POINTER(key)));
}

static void add_word(UsedObject *object, uint64_t key, uint64_t bits)
{
    uint64_t word = word_at(object, key);
    if (bits & ~word)
        g_hash_table_insert(object->words, GSIZE_TO_POINTER(key), GSIZE_TO_POINTER(word | bits));
}

static void note(UsedObject *const *objects, const TraceStream *stream, uint32_t function_index,
                 uint64_t start)
{
    const TraceFunction *function = STREAM_FUNCTION(stream, function_index);
    uint64_t address = function->offset + start;
    if (objects[function->object])
        add_word(objects[function->object], address / ADDRESSES_PER_WORD,
                 UINT64_C(1) << address % ADDRESSES_PER_WORD);
}

static void note_run(UsedObject *object, uint64_t address, VgtBytes instructions)
{
    for (size_t at = 0; at < instructions.size;) {
        uint64_t key = address / ADDRESSES_PER_WORD, bits = 0;
        for (; at < instructions.size && address / ADDRESSES_PER_WORD == key;
             at += VGT_RUN_ENTRY_BYTES) {
            bits |= UINT64_C(1) << address % ADDRESSES_PER_WORD;
            address += instructions.data[at] & VGT_RUN_LENGTH_MASK;
        }
        add_word(object, key, bits);
    }
}

static GArray *sorted_addresses(const UsedObject *object)
{
    GArray *addresses = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    g_autoptr(GArray) keys = sorted_integer_keys(object->words);
    for (guint i = 0; i < keys->len; i++) {
        uint64_t key = g_array_index(keys, uint64_t, i);
        for (uint64_t rest = word_at(object, key); rest; rest &= rest - 1) {
            uint64_t address = key * ADDRESSES_PER_WORD + __builtin_ctzll(rest);
            g_array_append_val(addresses, address);
        }
    }
    return addresses;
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
        const TraceFunction *function = STREAM_FUNCTION(stream, run->function);
        if (objects[function->object])
            note_run(objects[function->object], function->offset + run->start, run->instructions);
    }
    g_free(objects);
}

static void search(void *data)
{
    const LineFinder *finder = data;
    for (guint i = 0; i < finder->objects->len; i++) {
        UsedObject *object = finder->objects->pdata[i];
        if (object->found || !debug_file_has_dwarf(object->file))
            continue;
        object->sorted = sorted_addresses(object);
        object->places = g_new(guint, object->sorted->len);
        object->found = debug_batch_locate(object->file, (const uint64_t *)object->sorted->data,
                                           object->sorted->len, object->places);
    }
}

void line_finder_start(LineFinder *finder)
{
    job_start_if(finder->objects->len > 0, &finder->search, search, finder);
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
    job_finish(&finder->search);
    search(finder);
    for (guint i = 0; i < finder->objects->len; i++)
        write_object(finder->objects->pdata[i], sink);
}
