#include "model/data.h"

#include <inttypes.h>
#include <stdio.h>

#include "model/data_objects.h"
#include "model/printable.h"
#include "trace/costs.h"
#include "trace/cursor.h"
#include "trace/variables.h"

typedef struct {
    DataProfile *profile;
    const Model *model;
    GHashTable *known;
    uint64_t sum; /* of all counts so far, which bounds every sum that a view makes */
    /* Of one image. */
    const Image *image;
    GHashTable *objects, *types; /* by id */
    GHashTable *fields;          /* by ordinal */
    uint64_t ordinal;
    guint first_home, first_line;
    bool is_whole;
} Loader;

static void *look_up(GHashTable *table, uint64_t key)
{
    return g_hash_table_lookup(table, GSIZE_TO_POINTER(key));
}

static void add_name(void *data, const VgtRecord *record)
{
    Loader *loader = data;
    bool is_type = record->kind == VGT_RECORD_DATA_TYPE;
    if (!is_type && record->kind != VGT_RECORD_DATA_FIELD)
        return;
    VgtBytes bytes = is_type ? record->data_type.name : record->data_field.name;
    g_autofree char *name = printable(bytes.data, bytes.size);
    g_hash_table_insert(
        is_type ? loader->types : loader->fields,
        GSIZE_TO_POINTER(is_type ? record->data_type.object : record->data_field.ordinal),
        g_string_chunk_insert_const(loader->profile->text, name));
}

static bool load_names(Loader *loader, GError **error)
{
    const TraceFile *file = loader->model->file;
    if (!trace_file_is_sealed(file)) {
        g_autoptr(ObjectFiles) files = object_files_new(file);
        trace_write_variables(file, loader->image->stream, files, (RecordSink){add_name, loader});
        return true;
    }
    g_autoptr(RecordCursor) cursor =
        record_cursor_new(file, loader->image->stream->name, VGT_SECTION_VARIABLES);
    for (VgtRecord record; record_cursor_next(cursor, &record);)
        add_name(loader, &record);
    return record_cursor_check(cursor, error);
}

/* Without a name from DWARF, a known offset into part of an object is the next best. */
static const char *field_of(const Loader *loader, const DataObject *object, bool is_fixed,
                            uint64_t offset, uint64_t bytes)
{
    const char *field = look_up(loader->fields, loader->ordinal);
    bool has_offsets = object->kind == VGT_DATA_VARIABLE || object->kind == VGT_DATA_HEAP;
    if (!field && is_fixed && has_offsets && bytes < object->bytes) {
        char text[sizeof "+18446744073709551615"];
        snprintf(text, sizeof text, "+%" PRIu64, offset);
        return g_string_chunk_insert_const(loader->profile->text, text);
    }
    return field ?: g_string_chunk_insert_const(loader->profile->text, "");
}

/* NULL if the image has no such function. */
static const Function *instruction_of(const Loader *loader, uint64_t id, uint64_t start,
                                      uint64_t *address)
{
    const TraceStream *stream = loader->image->stream;
    uint32_t index = id_map_find(&stream->functions.ids, id);
    *address = STREAM_FUNCTION(stream, index)->offset + start;
    return index ? loader->image->functions[index] : NULL;
}

/* Each of these is false if the record makes no sense. */

static bool add_object(Loader *loader, const VgtRecord *record)
{
    uint64_t id = record->data_object.id;
    const DataObject *object = data_objects_add(loader->profile, loader->known, loader->model,
                                                loader->image, record, look_up(loader->types, id));
    return object && g_hash_table_insert(loader->objects, GSIZE_TO_POINTER(id), (gpointer)object);
}

static bool add_access(Loader *loader, const VgtRecord *record)
{
    const typeof(record->data_access) *from = &record->data_access;
    bool writes = from->kind == VGT_ACCESS_WRITE;
    DataAccess access = {.object = look_up(loader->objects, from->object),
                         .costs = {writes ? 0 : from->count,
                                   writes ? from->count : 0,
                                   {from->d1_cold, from->d1_capacity, from->d1_conflict},
                                   {from->ll_cold, from->ll_capacity, from->ll_conflict}},
                         .has_stride =
                             from->stride_count > 1 && from->stride_count >= from->count / 2,
                         .stride = from->stride};
    access.function = instruction_of(loader, from->function, from->start, &access.address);
    if (!access.object || !access.function || !add_checked(&loader->sum, from->count))
        return false;
    for (int kind = 0; kind < MISS_KINDS; kind++)
        if (access.costs.d1_misses[kind] > from->count ||
            access.costs.ll_misses[kind] > from->count)
            return false;
    access.field = field_of(loader, access.object, !from->span, from->lowest, from->bytes);
    g_array_append_val(loader->profile->accesses, access);
    return true;
}

static bool add_home(Loader *loader, const VgtRecord *record)
{
    DataHome home = {look_up(loader->objects, record->data_home.object), record->data_home.thread,
                     record->data_home.home, 0, record->data_home.misses};
    g_array_append_val(loader->profile->homes, home);
    return home.object && home.thread && home.home && add_checked(&loader->sum, home.misses);
}

static bool add_line(Loader *loader, uint64_t object, SharedLine line)
{
    line.process = loader->image->process;
    line.object = look_up(loader->objects, object);
    line.first_use = loader->profile->uses->len;
    g_array_append_val(loader->profile->lines, line);
    return line.object && line.true_bounces <= line.bounces &&
           add_checked(&loader->sum, line.bounces) && add_checked(&loader->sum, line.spells);
}

static bool add_use(Loader *loader, const VgtRecord *record)
{
    const typeof(record->shared_use) *from = &record->shared_use;
    GArray *lines = loader->profile->lines;
    SharedUse use = {.object = look_up(loader->objects, from->object),
                     .offset = from->offset,
                     .mask = from->mask,
                     .thread = from->thread,
                     .count = from->count,
                     .kind = from->kind};
    use.function = instruction_of(loader, from->function, from->start, &use.address);
    if (lines->len == loader->first_line || !use.object || !use.mask || use.thread >= VGT_MAX_ID ||
        from->kind >= VGT_ACCESS_KIND_COUNT || (from->function && !use.function) ||
        !add_checked(&loader->sum, use.count))
        return false;
    use.field = field_of(loader, use.object, true, (uint64_t)use.offset + __builtin_ctzll(use.mask),
                         __builtin_popcountll(use.mask));
    g_array_append_val(loader->profile->uses, use);
    g_array_index(lines, SharedLine, lines->len - 1).use_count++;
    return true;
}

static bool add_end(Loader *loader, uint64_t threads)
{
    GArray *homes = loader->profile->homes;
    loader->is_whole = true;
    loader->profile->most_threads = MAX(loader->profile->most_threads, threads);
    for (guint i = loader->first_home; i < homes->len; i++) {
        DataHome *home = &g_array_index(homes, DataHome, i);
        home->thread_count = threads;
        if (MAX(home->thread, home->home) > threads)
            return false;
    }
    return threads < VGT_MAX_ID;
}

static bool add_record(Loader *loader, const VgtRecord *record)
{
    switch (record->kind) {
    case VGT_RECORD_DATA_OBJECT:
        return add_object(loader, record);
    case VGT_RECORD_DATA_ACCESS:
        return add_access(loader, record);
    case VGT_RECORD_DATA_HOME:
        return add_home(loader, record);
    case VGT_RECORD_SHARED_LINE:
        return add_line(loader, record->shared_line.object,
                        (SharedLine){.is_true = record->shared_line.is_true,
                                     .offset = record->shared_line.offset,
                                     .address = record->shared_line.address,
                                     .bounces = record->shared_line.bounces,
                                     .true_bounces = record->shared_line.true_bounces,
                                     .spells = record->shared_line.spells});
    case VGT_RECORD_SHARED_USE:
        return add_use(loader, record);
    case VGT_RECORD_SHARED_REST:
        return add_line(loader, record->shared_rest.object,
                        (SharedLine){.is_true = record->shared_rest.is_true,
                                     .bounces = record->shared_rest.bounces,
                                     .spells = record->shared_rest.spells});
    case VGT_RECORD_DATA_END:
        return add_end(loader, record->data_end.threads);
    default:
        return false;
    }
}

/* `loader` has only what outlasts an image. */
static bool load_image(Loader *loader, const Image *image, GError **error)
{
    DataProfile *profile = loader->profile;
    g_autoptr(GHashTable) objects G_GNUC_UNUSED = loader->objects = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) types G_GNUC_UNUSED = loader->types = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) fields G_GNUC_UNUSED = loader->fields = g_hash_table_new(NULL, NULL);
    loader->image = image;
    loader->first_home = profile->homes->len;
    loader->first_line = profile->lines->len;
    loader->is_whole = false;
    if (!load_names(loader, error))
        return false;
    g_autoptr(RecordCursor) cursor =
        record_cursor_new(loader->model->file, image->stream->name, VGT_SECTION_DATA);
    VgtRecord record;
    for (loader->ordinal = 0; record_cursor_next(cursor, &record); loader->ordinal++)
        if (loader->is_whole || !add_record(loader, &record))
            return set_bad_record_error(error, &record);
    if (!loader->is_whole) {
        profile->lost_images++;
        g_array_set_size(profile->homes, loader->first_home);
    }
    return record_cursor_check(cursor, error);
}

static DataProfile *data_profile_new(void)
{
    DataProfile *profile = g_new(DataProfile, 1);
    *profile = (DataProfile){.objects = g_ptr_array_new_with_free_func(g_free),
                             .accesses = g_array_new(FALSE, FALSE, sizeof(DataAccess)),
                             .homes = g_array_new(FALSE, FALSE, sizeof(DataHome)),
                             .lines = g_array_new(FALSE, FALSE, sizeof(SharedLine)),
                             .uses = g_array_new(FALSE, FALSE, sizeof(SharedUse)),
                             .text = g_string_chunk_new(0x1000)};
    return profile;
}

static bool load_images(DataProfile *profile, const Model *model, const Selection *selection,
                        GError **error)
{
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Loader loader = {.profile = profile, .model = model, .known = known};
    guint images = 0;
    for (guint i = 0; i < model->images->len; i++) {
        const Image *image = model->images->pdata[i];
        if (!image->stream->image.image.data)
            return set_error(
                error, "this trace has no data addresses; record it with `vgt record " DATA_OPTION
                       "`, or give this view the program after `--`");
        if (!selection_has_process(selection, image->process))
            continue;
        images++;
        if (!load_image(&loader, image, error))
            return false;
    }
    return profile->lost_images < images ||
           set_error(error, "data addresses are written when a program ends, and this one was "
                            "killed or is still running");
}

DataProfile *data_profile_load(const Model *model, const Selection *selection, GError **error)
{
    DataProfile *profile = data_profile_new();
    if (load_images(profile, model, selection, error))
        return profile;
    data_profile_free(profile);
    return NULL;
}

void data_profile_free(DataProfile *profile)
{
    if (!profile)
        return;
    g_ptr_array_unref(profile->objects);
    g_array_unref(profile->accesses);
    g_array_unref(profile->homes);
    g_array_unref(profile->lines);
    g_array_unref(profile->uses);
    g_string_chunk_free(profile->text);
    g_free(profile);
}
