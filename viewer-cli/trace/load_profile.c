#include "base/huge_pages.h"
#include "trace/costs.h"
#include "trace/cursor.h"
#include "trace/limits.h"
#include "trace/load.h"
#include "trace/packed.h"
#include "trace/sums.h"

typedef struct {
    TraceStream *stream;
    uint64_t checkpoints;
    bool costs_await_checkpoint;
    uint32_t instruction_row_count;
    VgtCosts instruction_sum;
    GArray *path_depths;  /* uint16_t, by index */
    const char *too_deep; /* what is */
} Loader;

/* Each of these returns false if its record makes no sense, or goes too deep. */

static bool add_object(Loader *loader, const VgtRecord *record)
{
    TraceStream *stream = loader->stream;
    TraceObject *object = definitions_add(&stream->objects, record->object.id);
    if (!object || record->object.kind > VGT_OBJECT_GENERATED)
        return false;
    *object = (TraceObject){.id = record->object.id,
                            .kind = record->object.kind,
                            .file = trace_stream_keep(stream, record->object.file),
                            .build_id = trace_stream_keep(stream, record->object.build_id),
                            .bias = record->object.bias};
    return true;
}

static bool add_function(Loader *loader, const VgtRecord *record)
{
    TraceStream *stream = loader->stream;
    TraceFunction *function = definitions_add(&stream->functions, record->function.id);
    if (!function || record->function.kind > VGT_FUNCTION_PATH_LIMIT)
        return false;
    *function =
        (TraceFunction){.id = record->function.id,
                        .object = id_map_find(&stream->objects.ids, record->function.object),
                        .kind = record->function.kind,
                        .offset = record->function.offset,
                        .size = record->function.size,
                        .name = trace_stream_keep(stream, record->function.name),
                        .aliases = trace_stream_keep(stream, record->function.aliases)};
    bool has_code = function->kind < VGT_FUNCTION_SIGNAL;
    return has_code ? function->object != 0 : record->function.object == 0;
}

static bool add_call(Loader *loader, const VgtRecord *record)
{
    TraceStream *stream = loader->stream;
    TraceCall *call = definitions_add(&stream->calls, record->call.id);
    if (!call || record->call.kind > VGT_CALL_ENTRY)
        return false;
    *call = (TraceCall){.id = record->call.id,
                        .caller = id_map_find(&stream->functions.ids, record->call.caller),
                        .callee = id_map_find(&stream->functions.ids, record->call.callee),
                        .kind = record->call.kind,
                        .site = record->call.site};
    return call->callee && (call->kind == VGT_CALL_ENTRY ? !record->call.caller : call->caller);
}

static bool add_region(Loader *loader, const VgtRecord *record)
{
    TraceStream *stream = loader->stream;
    uint32_t renamed = id_map_find(&stream->regions.ids, record->region.id);
    if (renamed) {
        STREAM_REGION(stream, renamed)->name = trace_stream_keep(stream, record->region.name);
        return true;
    }
    uint32_t parent = id_map_find(&stream->regions.ids, record->region.parent);
    TraceRegion *region = definitions_add(&stream->regions, record->region.id);
    if (!region || (record->region.parent && !parent) || record->region.parent >= record->region.id)
        return false;
    *region = (TraceRegion){record->region.id, parent,
                            parent ? STREAM_REGION(stream, parent)->depth + 1 : 0,
                            trace_stream_keep(stream, record->region.name)};
    if (region->depth > TRACE_MAX_DEPTH)
        loader->too_deep = "regions nest";
    return !loader->too_deep;
}

/* For the path that was added last. */
static inline bool set_depth(Loader *loader, unsigned depth)
{
    GArray *depths = loader->path_depths;
    if (G_UNLIKELY(depths->len <= loader->stream->paths.ids.count))
        large_array_set_size(depths, loader->stream->paths.rows->len);
    g_array_index(depths, uint16_t, loader->stream->paths.ids.count) = depth;
    if (G_LIKELY(depth <= TRACE_MAX_DEPTH))
        return true;
    loader->too_deep = "a call path is";
    return false;
}

static bool add_root(Loader *loader, const VgtRecord *record)
{
    TraceStream *stream = loader->stream;
    TracePath *path = definitions_add(&stream->paths, record->root.id);
    uint32_t thread = trace_stream_mention_thread(stream, record->root.thread);
    uint32_t region = id_map_find(&stream->regions.ids, record->root.region);
    if (!path || !thread || record->root.phase >= VGT_PHASE_COUNT ||
        (record->root.region && !region))
        return false;
    *path = (TracePath){.id = record->root.id, .root = stream->roots->len};
    TraceRoot root = {.path = stream->paths.ids.count,
                      .thread = thread,
                      .thread_id = record->root.thread,
                      .region = region,
                      .phase = record->root.phase};
    g_array_append_val(stream->roots, root);
    return set_depth(loader, 0);
}

G_ALWAYS_INLINE static inline bool add_path(Loader *loader, const VgtRecord *record)
{
    TraceStream *stream = loader->stream;
    uint64_t id = record->path.id;
    uint32_t parent = id_map_find(&stream->paths.ids, id - record->path.parent_distance);
    uint32_t call = id_map_find(&stream->calls.ids, record->path.call);
    if (!parent || record->path.parent_distance >= id || !call || record->path.reentry > 1)
        return false;
    TracePath *path = definitions_add(&stream->paths, id);
    if (!path)
        return false;
    *path = (TracePath){id, parent, call, STREAM_PATH(stream, parent)->root, record->path.reentry};
    return set_depth(loader, g_array_index(loader->path_depths, uint16_t, parent) + 1);
}

static bool add_run(Loader *loader, const VgtRecord *record)
{
    TraceStream *stream = loader->stream;
    TraceRun *run = definitions_add(&stream->runs, record->run.id);
    if (!run)
        return false;
    *run = (TraceRun){.id = record->run.id,
                      .function = id_map_find(&stream->functions.ids, record->run.function),
                      .start = record->run.start,
                      .instructions = trace_stream_keep(stream, record->run.instructions)};
    return run->function && run->instructions.size % VGT_RUN_ENTRY_BYTES == 0;
}

static bool add_path_cost(Loader *loader, const VgtRecord *record)
{
    uint32_t index = id_map_find(&loader->stream->paths.ids, record->path_cost.path);
    if (index)
        cost_table_add(loader->stream->path_costs, index, &record->path_cost.costs,
                       record->path_cost.calls);
    return index != 0;
}

static bool add_packed_paths(Loader *loader, const VgtRecord *record)
{
    PackedRows rows = packed_rows(record);
    for (VgtRecord path; packed_next_row(&rows);) {
        packed_read_path(&rows, &path);
        if (!add_path(loader, &path))
            return false;
    }
    return rows.at != NULL;
}

G_ALWAYS_INLINE static inline bool add_columns(const TraceStream *stream, PackedRows rows,
                                               uint64_t columns)
{
    const IdMap ids = stream->paths.ids;
    CostTable *table = stream->path_costs;
    while (packed_next_row(&rows)) {
        uint32_t index = id_map_find(&ids, rows.id);
        if (!index)
            return false;
        CostRow *row = cost_table_row_to_change(table, index);
#pragma GCC unroll 8
        for (uint64_t rest = columns; rest; rest &= rest - 1)
            cost_table_add_value(table, row, __builtin_ctzll(rest), packed_next_value(&rows));
    }
    return rows.at != NULL;
}

static bool add_packed_costs(Loader *loader, const VgtRecord *record)
{
    PackedRows rows = packed_rows(record);
    /* The loop is compiled apart for the usual columns. */
    switch (rows.columns) {
#define X(columns) \
    case columns:  \
        return add_columns(loader->stream, rows, columns);
        PACKED_COLUMN_GROUPS(X)
        X((1 << COMMON_COLUMNS) - 1)
#undef X
    default:
        return add_columns(loader->stream, rows, rows.columns);
    }
}

static bool add_run_count(Loader *loader, const VgtRecord *record)
{
    uint32_t run = id_map_find(&loader->stream->runs.ids, record->run_count.run);
    if (run)
        STREAM_RUN(loader->stream, run)->count += record->run_count.count;
    return run != 0;
}

static bool add_instruction_cost(Loader *loader, const VgtRecord *record)
{
    TraceStream *stream = loader->stream;
    uint32_t index = id_map_find(&stream->functions.ids, record->instruction_cost.function);
    if (!index || loader->instruction_row_count == VGT_MAX_ID)
        return false;
    TraceFunction *function = STREAM_FUNCTION(stream, index);
    if (!function->instruction_rows)
        function->instruction_rows = g_hash_table_new(NULL, NULL);
    gpointer start = GSIZE_TO_POINTER(record->instruction_cost.start);
    uint32_t row = GPOINTER_TO_UINT(g_hash_table_lookup(function->instruction_rows, start));
    if (!row) {
        row = ++loader->instruction_row_count;
        g_hash_table_insert(function->instruction_rows, start, GUINT_TO_POINTER(row));
    }
    cost_table_add(stream->instruction_costs, row, &record->instruction_cost.costs, 0);
    return costs_add_checked(&loader->instruction_sum, &record->instruction_cost.costs);
}

static bool add_checkpoint(Loader *loader, const VgtRecord *record)
{
    loader->stream->checkpoint = record->checkpoint.totals;
    loader->stream->unseen_metrics = record->checkpoint.unseen;
    loader->checkpoints++;
    loader->costs_await_checkpoint = false;
    return true;
}

static bool refuse_second_image(Loader *loader G_GNUC_UNUSED, const VgtRecord *record G_GNUC_UNUSED)
{
    return false;
}

static const struct {
    bool (*add)(Loader *, const VgtRecord *);
    TraceDetail detail;
    bool is_cost;
} handlers[] = {
    [VGT_RECORD_IMAGE] = {refuse_second_image, TRACE_DETAIL_DEFINITIONS, false},
    [VGT_RECORD_OBJECT] = {add_object, TRACE_DETAIL_DEFINITIONS, false},
    [VGT_RECORD_FUNCTION] = {add_function, TRACE_DETAIL_DEFINITIONS, false},
    [VGT_RECORD_CALL] = {add_call, TRACE_DETAIL_DEFINITIONS, false},
    [VGT_RECORD_REGION] = {add_region, TRACE_DETAIL_DEFINITIONS, false},
    [VGT_RECORD_ROOT] = {add_root, TRACE_DETAIL_DEFINITIONS, false},
    [VGT_RECORD_PATH] = {add_path, TRACE_DETAIL_DEFINITIONS, false},
    [VGT_RECORD_RUN] = {add_run, TRACE_DETAIL_INSTRUCTION_COSTS, false},
    [VGT_RECORD_PATH_COST] = {add_path_cost, TRACE_DETAIL_PATH_COSTS, true},
    [VGT_RECORD_RUN_COUNT] = {add_run_count, TRACE_DETAIL_INSTRUCTION_COSTS, true},
    [VGT_RECORD_INSTRUCTION_COST] = {add_instruction_cost, TRACE_DETAIL_INSTRUCTION_COSTS, true},
    [VGT_RECORD_PACKED_PATHS] = {add_packed_paths, TRACE_DETAIL_DEFINITIONS, false},
    [VGT_RECORD_PACKED_COSTS] = {add_packed_costs, TRACE_DETAIL_PATH_COSTS, true},
    [VGT_RECORD_CHECKPOINT] = {add_checkpoint, TRACE_DETAIL_DEFINITIONS, false},
};

static bool read_image(RecordCursor *cursor, TraceStream *stream, GError **error)
{
    VgtRecord *record = &stream->image;
    if (!record_cursor_next(cursor, record) || record->kind != VGT_RECORD_IMAGE ||
        record->image.origin > VGT_ORIGIN_EXEC ||
        (record->image.seeded | record->image.clean_environment | record->image.wall_time |
         record->image.data) > 1)
        return set_corrupt_error(error, "a stream does not start with a valid image record");
    record->image.command = trace_stream_keep(stream, record->image.command);
    record->image.valgrind_version = trace_stream_keep(stream, record->image.valgrind_version);
    return true;
}

/* Leaves out the costs that come after `last_checkpoint` checkpoints. */
static bool read_records(Loader *loader, const TraceFile *file, TraceDetail detail,
                         uint64_t last_checkpoint, GError **error)
{
    g_autoptr(RecordCursor) cursor =
        record_cursor_new(file, loader->stream->name, VGT_SECTION_PROFILE);
    if (!read_image(cursor, loader->stream, error))
        return false;
    VgtRecord record;
    while (record_cursor_next(cursor, &record)) {
        g_assert(record.kind < G_N_ELEMENTS(handlers));
        if (handlers[record.kind].detail > detail) {
            /* A sealed profile is in order of detail, and ends with its checkpoint. */
            record_cursor_skip_to_last_chunk(cursor);
            continue;
        }
        if (handlers[record.kind].is_cost) {
            if (loader->checkpoints == last_checkpoint)
                continue;
            loader->costs_await_checkpoint = true;
        }
        if (!record_check_limits(&record, error))
            return false;
        if (handlers[record.kind].add(loader, &record))
            continue;
        if (loader->too_deep)
            return set_limit_error(error, "%s more than %d deep", loader->too_deep,
                                   TRACE_MAX_DEPTH);
        return set_bad_record_error(error, &record);
    }
    return record_cursor_check(cursor, error);
}

TraceStream *trace_load_profile(const TraceFile *file, uint64_t name, TraceDetail detail,
                                GError **error)
{
    /* Only in a whole sealed file is the order known, and the rest safe to skip. */
    if (!trace_file_stored_digests(file))
        detail = TRACE_DETAIL_INSTRUCTION_COSTS;

    g_autoptr(GArray) depths = g_array_new(FALSE, FALSE, sizeof(uint16_t));
    Loader loader = {.stream = trace_stream_new(name), .path_depths = depths};
    bool good = read_records(&loader, file, detail, UINT64_MAX, error);
    if (good && loader.costs_await_checkpoint) {
        /* Rare enough that reading again beats holding every batch back until its checkpoint. */
        uint64_t last_checkpoint = loader.checkpoints;
        trace_stream_free(loader.stream);
        loader = (Loader){.stream = trace_stream_new(name), .path_depths = depths};
        good = read_records(&loader, file, detail, last_checkpoint, error);
    }
    good = good &&
           (detail < TRACE_DETAIL_PATH_COSTS || stream_sum_path_costs(loader.stream, error)) &&
           (detail < TRACE_DETAIL_INSTRUCTION_COSTS ||
            stream_check_instruction_costs(loader.stream, loader.instruction_sum, error));
    if (!good)
        g_clear_pointer(&loader.stream, trace_stream_free);
    return loader.stream;
}
