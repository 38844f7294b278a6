#include <inttypes.h>

#include "trace/costs.h"
#include "trace/cursor.h"
#include "trace/load.h"
#include "trace/packed.h"

typedef struct {
    TraceStream *stream;
    uint64_t checkpoints;
    bool costs_await_checkpoint;
    uint32_t instruction_row_count;
    VgtCosts path_sum, instruction_sum;
} Loader;

/* Each of these returns false if its record makes no sense. */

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
    *region =
        (TraceRegion){record->region.id, parent, trace_stream_keep(stream, record->region.name)};
    return true;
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
                      .region = region,
                      .phase = record->root.phase};
    g_array_append_val(stream->roots, root);
    return true;
}

static bool add_path(Loader *loader, const VgtRecord *record)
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
    return true;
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
    TraceStream *stream = loader->stream;
    uint32_t index = id_map_find(&stream->paths.ids, record->path_cost.path);
    const TracePath *path = STREAM_PATH(stream, index);
    if (!index || (!path->call && !costs_are_zero(&record->path_cost.costs)))
        return false;
    cost_table_add(stream->path_costs, index, &record->path_cost.costs, record->path_cost.calls);
    costs_add(&STREAM_ROOT(stream, path->root)->placed, &record->path_cost.costs);
    return costs_add_checked(&loader->path_sum, &record->path_cost.costs);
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

static bool add_packed_costs(Loader *loader, const VgtRecord *record)
{
    TraceStream *stream = loader->stream;
    PackedRows rows = packed_rows(record);
    while (packed_next_row(&rows)) {
        uint32_t index = id_map_find(&stream->paths.ids, rows.id);
        if (!index)
            return false;
        for (uint64_t rest = rows.columns; rest; rest &= rest - 1) {
            int column = __builtin_ctzll(rest), metric = column - FIRST_METRIC_COLUMN;
            uint64_t value = packed_next_value(&rows);
            if (!value)
                continue;
            cost_table_add_value(stream->path_costs, index, column, value);
            if (column == CALLS_COLUMN)
                continue;
            const TracePath *path = STREAM_PATH(stream, index);
            STREAM_ROOT(stream, path->root)->placed.of[metric] += value;
            if (!path->call || !add_checked(&loader->path_sum.of[metric], value))
                return false;
        }
    }
    return rows.at != NULL;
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
        if (!handlers[record.kind].add(loader, &record))
            return set_corrupt_error(error, "a record of kind '%s' has a bad id or value",
                                     record_kind_name(record.kind));
    }
    return record_cursor_check(cursor, error);
}

static bool check_sum(const char *what, const VgtCosts *sum, const VgtCosts *totals, GError **error)
{
    for (int metric = 0; metric < VGT_STORED_METRIC_COUNT; metric++)
        if (sum->of[metric] != totals->of[metric])
            return set_corrupt_error(
                error, "its %s add up to %" PRIu64 " %s, but its total is %" PRIu64, what,
                sum->of[metric], stored_metric_name(metric), totals->of[metric]);
    return true;
}

static bool check_path_costs(const Loader *loader, GError **error)
{
    return check_sum("call paths", &loader->path_sum, &loader->stream->checkpoint, error);
}

static bool check_instruction_costs(const Loader *loader, GError **error)
{
    VgtCosts sum = loader->instruction_sum;
    for (uint32_t index = 1; index <= loader->stream->runs.ids.count; index++) {
        const TraceRun *run = STREAM_RUN(loader->stream, index);
        for (size_t at = 0; at < run->instructions.size; at += VGT_RUN_ENTRY_BYTES) {
            VgtCosts costs = costs_of_run_entry(run->instructions.data + at, run->count);
            if (!costs_add_checked(&sum, &costs))
                return set_corrupt_error(error, "a run's count is too large");
        }
    }
    return check_sum("costs by instruction", &sum, &loader->stream->checkpoint, error);
}

TraceStream *trace_load_profile(const TraceFile *file, uint64_t name, TraceDetail detail,
                                GError **error)
{
    /* Only in a whole sealed file is the order known, and the rest safe to skip. */
    if (!trace_file_stored_digests(file))
        detail = TRACE_DETAIL_INSTRUCTION_COSTS;

    Loader loader = {.stream = trace_stream_new(name)};
    bool good = read_records(&loader, file, detail, UINT64_MAX, error);
    if (good && loader.costs_await_checkpoint) {
        /* Rare enough that reading again beats holding every batch back until its checkpoint. */
        uint64_t last_checkpoint = loader.checkpoints;
        trace_stream_free(loader.stream);
        loader = (Loader){.stream = trace_stream_new(name)};
        good = read_records(&loader, file, detail, last_checkpoint, error);
    }
    good = good && (detail < TRACE_DETAIL_PATH_COSTS || check_path_costs(&loader, error)) &&
           (detail < TRACE_DETAIL_INSTRUCTION_COSTS || check_instruction_costs(&loader, error));
    if (!good)
        g_clear_pointer(&loader.stream, trace_stream_free);
    return loader.stream;
}
