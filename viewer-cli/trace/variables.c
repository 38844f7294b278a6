#include "trace/variables.h"

#include <string.h>

#include "debug/data_types.h"
#include "debug/heap_types.h"
#include "trace/cursor.h"

typedef struct {
    DebugFile *file;
    Dwarf *dwarf; /* NULL if there is none, and then so is the rest */
    Scopes *scopes;
    DebugLines *lines;
    GHashTable *globals; /* made when first needed */
} Debug;

/* How to name the bytes of a data object. */
typedef struct {
    Dwarf_Die type;
    bool is_array;  /* of that type */
    GArray *locals; /* for a frame, instead */
} Layout;

typedef struct {
    const TraceStream *stream;
    const ObjectFiles *files;
    RecordSink sink;
    GHashTable *debugs;  /* by the index of an ELF object */
    GHashTable *layouts; /* by the id of a data object */
} Naming;

static void free_debug(void *data)
{
    Debug *debug = data;
    g_clear_pointer(&debug->globals, g_hash_table_unref);
    g_clear_pointer(&debug->lines, debug_lines_free);
    g_clear_pointer(&debug->scopes, scopes_free);
    dwarf_end(debug->dwarf);
    g_clear_pointer(&debug->file, debug_file_free);
    g_free(debug);
}

static void free_layout(void *layout)
{
    g_clear_pointer(&((Layout *)layout)->locals, g_array_unref);
    g_free(layout);
}

/* NULL if the object has no DWARF. */
static Debug *debug_of(const Naming *naming, uint32_t object)
{
    if (!object)
        return NULL;
    Debug *debug = g_hash_table_lookup(naming->debugs, GUINT_TO_POINTER(object));
    if (!debug) {
        debug = g_new0(Debug, 1);
        debug->file = object_files_open(naming->files, STREAM_OBJECT(naming->stream, object));
        debug->dwarf =
            debug->file ? debug_file_begin_dwarf(debug->file, DWARF_FOR_VARIABLES) : NULL;
        debug->scopes = debug->dwarf ? scopes_new(debug->dwarf) : NULL;
        debug->lines = debug->dwarf ? debug_lines_new(debug->file) : NULL;
        g_hash_table_insert(naming->debugs, GUINT_TO_POINTER(object), debug);
    }
    return debug->dwarf ? debug : NULL;
}

static bool lay_out_variable(const Naming *naming, const VgtRecord *record, Layout *layout)
{
    Debug *debug =
        debug_of(naming, id_map_find(&naming->stream->objects.ids, record->data_object.object));
    if (!debug)
        return false;
    if (!debug->globals)
        debug->globals = global_types(debug->dwarf);
    const Dwarf_Die *type =
        g_hash_table_lookup(debug->globals, GSIZE_TO_POINTER(record->data_object.offset));
    if (type)
        layout->type = *type;
    return type != NULL;
}

static bool lay_out_frame(const Naming *naming, const VgtRecord *record, Layout *layout)
{
    const TraceStream *stream = naming->stream;
    const TraceFunction *function =
        STREAM_FUNCTION(stream, id_map_find(&stream->functions.ids, record->data_object.function));
    Debug *debug = debug_of(naming, function->object);
    Scope *unit = debug ? scopes_unit_at(debug->scopes, function->offset) : NULL;
    Scope *scope = unit ? scopes_function_at(debug->scopes, unit, function->offset) : NULL;
    if (scope)
        layout->locals = frame_locals(&scope->die, record->data_object.bytes);
    return scope != NULL;
}

static bool lay_out_blocks(const Naming *naming, const VgtRecord *record, Layout *layout)
{
    const TraceStream *stream = naming->stream;
    HeapType heap = {.bytes = record->data_object.bytes,
                     .unit_bytes = record->data_object.unit_bytes};
    bool is_last = false;
    for (const TracePath *path =
             STREAM_PATH(stream, id_map_find(&stream->paths.ids, record->data_object.path));
         path->call && !is_last && !heap.is_found; path = STREAM_PATH(stream, path->parent)) {
        const TraceCall *call = STREAM_CALL(stream, path->call);
        const TraceFunction *caller = STREAM_FUNCTION(stream, call->caller);
        Debug *debug = debug_of(naming, caller->object);
        is_last = path->id == record->data_object.site_path;
        if (debug)
            heap_type_seek(&heap, debug->scopes, debug->lines, caller->offset + call->site,
                           is_last);
    }
    if (!heap.is_found)
        return false;
    *layout = (Layout){.type = heap.type, .is_array = heap.bytes > type_bytes(&heap.type)};
    /* Qualifiers and pointers have no name. */
    const char *name = dwarf_diename(&heap.type);
    if (!name && dwarf_peel_type(&heap.type, &heap.type) == 0)
        name = dwarf_diename(&heap.type);
    if (name)
        naming->sink.add(naming->sink.target, &(VgtRecord){.kind = VGT_RECORD_DATA_TYPE,
                                                           .data_type = {record->data_object.id,
                                                                         bytes_of_string(name)}});
    return true;
}

static void add_object(const Naming *naming, const VgtRecord *record)
{
    uint64_t kind = record->data_object.kind;
    Layout layout = {0};
    if ((kind == VGT_DATA_VARIABLE && lay_out_variable(naming, record, &layout)) ||
        (kind == VGT_DATA_FRAME && lay_out_frame(naming, record, &layout)) ||
        (kind == VGT_DATA_HEAP && lay_out_blocks(naming, record, &layout)))
        g_hash_table_insert(naming->layouts, GSIZE_TO_POINTER(record->data_object.id),
                            g_memdup2(&layout, sizeof layout));
}

static void append_local(GString *name, const GArray *locals, Reach reach)
{
    const Local *local = local_at(locals, (int64_t)reach.lowest);
    if (!local)
        return;
    g_string_append(name, local->name);
    reach.lowest -= (uint64_t)local->offset;
    reach.highest -= (uint64_t)local->offset;
    if (reach.highest + reach.bytes <= local->bytes)
        field_append(name, local->type, reach);
}

static void add_field(const Naming *naming, uint64_t ordinal, uint64_t object, Reach reach)
{
    const Layout *layout = g_hash_table_lookup(naming->layouts, GSIZE_TO_POINTER(object));
    if (!layout)
        return;
    g_autoptr(GString) name = g_string_new(NULL);
    if (layout->locals)
        append_local(name, layout->locals, reach);
    else
        (layout->is_array ? field_append_in_array : field_append)(name, layout->type, reach);
    if (name->len)
        naming->sink.add(naming->sink.target,
                         &(VgtRecord){.kind = VGT_RECORD_DATA_FIELD,
                                      .data_field = {ordinal, bytes_of_string(name->str)}});
}

static Reach reach_of_access(const VgtRecord *record)
{
    uint64_t lowest = record->data_access.lowest;
    return (Reach){lowest, lowest + record->data_access.span, record->data_access.period,
                   record->data_access.bytes, false};
}

static Reach reach_of_use(const VgtRecord *record)
{
    uint64_t mask = record->shared_use.mask;
    unsigned first = __builtin_ctzll(mask), end = VGT_SHARED_LINE_BYTES - __builtin_clzll(mask);
    uint64_t lowest = (uint64_t)record->shared_use.offset + first;
    return (Reach){lowest, lowest, 0, end - first, true};
}

void trace_write_variables(const TraceFile *file, const TraceStream *stream,
                           const ObjectFiles *objects, RecordSink sink)
{
    g_autoptr(GHashTable) debugs = g_hash_table_new_full(NULL, NULL, NULL, free_debug);
    g_autoptr(GHashTable) layouts = g_hash_table_new_full(NULL, NULL, NULL, free_layout);
    Naming naming = {stream, objects, sink, debugs, layouts};
    g_autoptr(RecordCursor) cursor = record_cursor_new(file, stream->name, VGT_SECTION_DATA);
    VgtRecord record;
    for (uint64_t ordinal = 0; record_cursor_next(cursor, &record); ordinal++)
        if (record.kind == VGT_RECORD_DATA_OBJECT)
            add_object(&naming, &record);
        else if (record.kind == VGT_RECORD_DATA_ACCESS)
            add_field(&naming, ordinal, record.data_access.object, reach_of_access(&record));
        else if (record.kind == VGT_RECORD_SHARED_USE && record.shared_use.mask)
            add_field(&naming, ordinal, record.shared_use.object, reach_of_use(&record));
}
