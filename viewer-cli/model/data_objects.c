#include "model/data_objects.h"

#include <inttypes.h>
#include <string.h>

#include "model/demangle.h"
#include "model/printable.h"

const char *data_kind_name(VgtDataKind kind)
{
    static const char *const names[VGT_DATA_KIND_COUNT] = {
        [VGT_DATA_VARIABLE] = "global",    [VGT_DATA_SECTION] = "global",
        [VGT_DATA_HEAP] = "heap",          [VGT_DATA_FRAME] = "stack",
        [VGT_DATA_MAIN_STACK] = "stack",   [VGT_DATA_THREAD_STACKS] = "stack",
        [VGT_DATA_FILE] = "mapping",       [VGT_DATA_MAPPING] = "mapping",
        [VGT_DATA_ALLOCATOR] = "allocator"};
    return names[kind];
}

static CodePlace own_place(const Function *function, const Location *location)
{
    location = location_in_own_code(location);
    return (CodePlace){location && location->inlined_at ? location->function : function, location};
}

CodePlace code_place_at(const Model *model, const Function *function, uint64_t address)
{
    return own_place(function, function ? source_locate(model, function, address) : NULL);
}

char *code_place_text(CodePlace place)
{
    if (!place.location)
        return g_strdup(place.function ? function_name(place.function) : "[other code]");
    g_autofree char *line = location_text(place.location);
    return g_strdup_printf("%s (%s)", function_name(place.function), line);
}

static char *name_of_site(const Image *image, uint32_t path, const char *what, DataObject *object)
{
    uint32_t index = STREAM_PATH(image->stream, path)->call;
    const TraceCall *call = STREAM_CALL(image->stream, index);
    if (!call->caller)
        return g_strdup_printf("[%s]", what);
    object->site = own_place(image->functions[call->caller], source_of_call(image, index));
    object->file = image->functions[call->caller]->object;
    g_autofree char *site = code_place_text(object->site);
    if (object->site.location)
        return g_strdup_printf("%s from %s", what, site);
    const Function *caller = object->site.function;
    if (caller->kind == VGT_FUNCTION_UNNAMED)
        return g_strdup_printf("%s from %s+0x%" PRIx64, what, caller->object->name,
                               caller->offset + call->site);
    return g_strdup_printf("%s from %s+0x%" PRIx64, what, site, call->site);
}

static const Object *file_of(const Model *model, const TraceObject *loaded)
{
    g_autofree char *path = printable(loaded->file.data, loaded->file.size);
    for (guint i = 0; i < model->symbols->objects->len; i++) {
        const Object *object = model->symbols->objects->pdata[i];
        if (!g_strcmp0(object->file, path))
            return object;
    }
    return model->symbols->no_object;
}

/* GCC numbers the static variables of functions, as in `count.0`. */
static char *name_of_variable(const char *symbol)
{
    char *name = demangle_name(symbol), *dot = strrchr(name, '.');
    if (dot && dot > name && dot[1] && !dot[1 + strspn(dot + 1, "0123456789")])
        *dot = 0;
    return name;
}

/* Also fills in where it comes from. NULL if the record names something that is not there. */
static char *describe(const Model *model, const Image *image, const VgtRecord *record,
                      DataObject *object)
{
    const TraceStream *stream = image->stream;
    uint32_t file = id_map_find(&stream->objects.ids, record->data_object.object);
    uint32_t function = id_map_find(&stream->functions.ids, record->data_object.function);
    uint32_t path = id_map_find(&stream->paths.ids, record->data_object.site_path);
    g_autofree char *name = printable(record->data_object.name.data, record->data_object.name.size);
    switch (object->kind) {
    case VGT_DATA_VARIABLE:
    case VGT_DATA_SECTION:
        if (!file)
            return NULL;
        object->file = file_of(model, STREAM_OBJECT(stream, file));
        return object->kind == VGT_DATA_VARIABLE
                   ? name_of_variable(name)
                   : g_strdup_printf("[%s of %s]", name, object->file->name);
    case VGT_DATA_FRAME:
        if (!function)
            return NULL;
        object->site.function = image->functions[function];
        object->file = object->site.function->object;
        return g_strdup_printf("stack of %s", function_name(object->site.function));
    case VGT_DATA_HEAP:
        return name_of_site(image, path, "heap", object);
    case VGT_DATA_MAPPING:
        return name_of_site(image, path, "mapping", object);
    case VGT_DATA_FILE:
        return g_strdup_printf("[file %s]", name);
    case VGT_DATA_MAIN_STACK:
        return g_strdup("[main stack]");
    case VGT_DATA_THREAD_STACKS:
        return g_strdup("[thread stacks]");
    default:
        return g_strdup("[allocator]");
    }
}

const DataObject *data_objects_add(DataProfile *profile, GHashTable *known, const Model *model,
                                   const Image *image, const VgtRecord *record, const char *type)
{
    if (record->data_object.kind >= VGT_DATA_KIND_COUNT)
        return NULL;
    DataObject new = {
        .index = profile->objects->len, .kind = record->data_object.kind, .type = type};
    g_autofree char *name = describe(model, image, record, &new);
    if (!name)
        return NULL;
    g_autofree char *key =
        g_strdup_printf("%d %p %" PRIu64 " %s\n%s", new.kind, (const void *)new.file,
                        record->data_object.offset, name, type ?: "");
    DataObject *object = g_hash_table_lookup(known, key);
    if (!object) {
        new.name = g_string_chunk_insert(profile->text, name);
        object = g_memdup2(&new, sizeof new);
        g_ptr_array_add(profile->objects, object);
        g_hash_table_insert(known, g_steal_pointer(&key), object);
    }
    object->bytes = MAX(object->bytes, record->data_object.bytes);
    object->count += record->data_object.count;
    return object;
}
