#include "data/data_objects.h"

#include "format/entry_points.h"
#include "format/runtime_libraries.h"
#include "tool/system.h"

static Pool objects;

DataObject *data_object_add(DataObject model)
{
    DataObject *object = pool_add(&objects, sizeof *object);
    *object = model;
    object->id = objects.last_id;
    if (model.name.size)
        object->name.data =
            VG_(memcpy)(host_alloc(model.name.size), model.name.data, model.name.size);
    return object;
}

DataObject *data_object_by_id(uint32_t id)
{
    return pool_at(&objects, id, sizeof(DataObject));
}

static DataObject *find_or_add(Table *table, uint64_t key, DataObject model)
{
    DataObject *object = table_find(table, key);
    if (!object)
        table_add(table, key, object = data_object_add(model));
    return object;
}

DataObject *data_object_of_kind(VgtDataKind kind)
{
    static DataObject *of_kind[VGT_DATA_KIND_COUNT];
    if (!of_kind[kind])
        of_kind[kind] = data_object_add((DataObject){.kind = kind});
    return of_kind[kind];
}

DataObject *data_object_of_file(VgtBytes name)
{
    static Table by_name;
    uint64_t hash = 0;
    for (size_t i = 0; i < name.size; i++)
        hash = (hash ^ name.data[i]) * UINT64_C(0x100000001b3);
    return find_or_add(&by_name, hash, (DataObject){.kind = VGT_DATA_FILE, .name = name});
}

DataObject *data_object_of_frame(Function *function, uint64_t bytes)
{
    static Table frames;
    return find_or_add(&frames, pair_key(function->id, (uint32_t)bytes),
                       (DataObject){.kind = VGT_DATA_FRAME, .function = function, .bytes = bytes});
}

/* Whether it only gets memory for its caller: a wrapper, or part of a standard library. */
static bool allocates_for_others(const Function *function)
{
    static const char *const prefixes[] = {"_Znw",    "_Zna",     "_ZSt",   "_ZNSt",
                                           "_ZNKSt",  "_ZNSs",    "_ZNSa",  "_ZN9__gnu_cxx",
                                           "_ZN3std", "_ZN4core", "__rdl_", "__rust_"};
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
        if (bytes_start_with(function->name, prefixes[i]))
            return true;
    return vgt_bytes_hold(function->name, "alloc") || function->kind == VGT_FUNCTION_PLT ||
           (function->object && vgt_is_runtime_library(function->object->file));
}

/* The part of the path that ends in the last call that the program's own code made. */
static Path *site_of(Path *path)
{
    for (const Path *site = path; site->parent; site = paths_parent(site)) {
        const Function *caller = code_call_by_id(site->call)->site->function;
        if (caller && !allocates_for_others(caller))
            return (Path *)site;
    }
    return path;
}

static DataObject *object_of_path(VgtDataKind kind, Path *path)
{
    static Table by_path, by_calls[VGT_DATA_KIND_COUNT];
    DataObject *object = table_find(&by_path, pair_key(kind, path->id));
    if (object)
        return object;
    /* The last call keeps apart the types that one call into a container allocates. */
    Path *site = site_of(path);
    object = find_or_add(&by_calls[kind], pair_key(site->call, path->call),
                         (DataObject){.kind = kind, .path = path, .site_path = site});
    table_add(&by_path, pair_key(kind, path->id), object);
    return object;
}

DataObject *data_object_allocated(VgtDataKind kind, Path *path, uint64_t bytes)
{
    DataObject *object = object_of_path(kind, path);
    object->count++;
    object->bytes = VG_MAX(object->bytes, bytes);
    if (bytes != object->unit_bytes)
        object->unit_bytes = greatest_common_divisor(bytes, object->unit_bytes);
    return object;
}

uint32_t data_object_define(DataObject *object)
{
    if (!writer_claim(&object->written))
        return object->id;
    writer_put(&(VgtRecord){
        .kind = VGT_RECORD_DATA_OBJECT,
        .data_object = {.id = object->id,
                        .kind = object->kind,
                        .name = object->name,
                        .object = object->file ? code_define_object(object->file) : 0,
                        .function = object->function ? code_define_function(object->function) : 0,
                        .offset = object->offset,
                        .bytes = object->bytes,
                        .unit_bytes = object->unit_bytes,
                        .count = object->count,
                        .path = object->path ? paths_define(object->path) : 0,
                        .site_path = object->path ? paths_define(object->site_path) : 0}});
    return object->id;
}
