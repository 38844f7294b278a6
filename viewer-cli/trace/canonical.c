#include "trace/canonical.h"

#include "trace/costs.h"
#include "trace/cursor.h"
#include "trace/line_finder.h"
#include "trace/packed.h"
#include "trace/site_facts.h"
#include "trace/variables.h"
#include "trace/walk.h"
#include "trace/writer.h"

typedef struct {
    const TraceFile *file;
    TraceWriter *writer;
    TraceDigests *digests;
    const ObjectFiles *objects;
    LineFinder *lines; /* these two are NULL if only digests are wanted */
    SiteFinder *sites;
    TraceDigest digest; /* of the stream at hand */
    GError *damage;     /* to an annex, which loading a stream does not look at */
} Copy;

/* Fills in the record for one row of a table. False if the row needs none. */
typedef bool RowRecord(const TraceStream *stream, uint32_t index, VgtRecord *record);

static bool object_record(const TraceStream *stream, uint32_t index, VgtRecord *record)
{
    const TraceObject *object = STREAM_OBJECT(stream, index);
    record->kind = VGT_RECORD_OBJECT;
    record->object.id = object->id;
    record->object.kind = object->kind;
    record->object.file = object->file;
    record->object.build_id = object->build_id;
    record->object.bias = object->bias;
    return true;
}

static bool function_record(const TraceStream *stream, uint32_t index, VgtRecord *record)
{
    const TraceFunction *function = STREAM_FUNCTION(stream, index);
    record->kind = VGT_RECORD_FUNCTION;
    record->function.id = function->id;
    record->function.kind = function->kind;
    record->function.object = STREAM_OBJECT(stream, function->object)->id;
    record->function.offset = function->offset;
    record->function.size = function->size;
    record->function.name = function->name;
    record->function.aliases = function->aliases;
    return true;
}

static bool call_record(const TraceStream *stream, uint32_t index, VgtRecord *record)
{
    const TraceCall *call = STREAM_CALL(stream, index);
    record->kind = VGT_RECORD_CALL;
    record->call.id = call->id;
    record->call.kind = call->kind;
    record->call.caller = STREAM_FUNCTION(stream, call->caller)->id;
    record->call.site = call->site;
    record->call.callee = STREAM_FUNCTION(stream, call->callee)->id;
    return true;
}

static bool region_record(const TraceStream *stream, uint32_t index, VgtRecord *record)
{
    const TraceRegion *region = STREAM_REGION(stream, index);
    record->kind = VGT_RECORD_REGION;
    record->region.id = region->id;
    record->region.parent = STREAM_REGION(stream, region->parent)->id;
    record->region.name = region->name;
    return true;
}

static bool run_record(const TraceStream *stream, uint32_t index, VgtRecord *record)
{
    const TraceRun *run = STREAM_RUN(stream, index);
    record->kind = VGT_RECORD_RUN;
    record->run.id = run->id;
    record->run.function = STREAM_FUNCTION(stream, run->function)->id;
    record->run.start = run->start;
    record->run.instructions = run->instructions;
    return true;
}

static bool run_count_record(const TraceStream *stream, uint32_t index, VgtRecord *record)
{
    record->kind = VGT_RECORD_RUN_COUNT;
    record->run_count.run = STREAM_RUN(stream, index)->id;
    record->run_count.count = STREAM_RUN(stream, index)->count;
    return record->run_count.count != 0;
}

/* A pass over the table, in order of id, for each of `passes` up to NULL. */
static void write_rows(TraceWriter *writer, const TraceStream *stream, const Definitions *table,
                       RowRecord *const *passes)
{
    g_autofree uint32_t *order = id_map_sorted(&table->ids);
    VgtRecord record;
    for (; *passes; passes++)
        for (const uint32_t *index = order; *index; index++)
            if ((*passes)(stream, *index, &record))
                trace_writer_add(writer, &record);
}

static void write_instruction_costs(TraceWriter *writer, const TraceStream *stream,
                                    const TraceFunction *function)
{
    g_autoptr(GArray) starts = sorted_integer_keys(function->instruction_rows);
    VgtRecord record = {.kind = VGT_RECORD_INSTRUCTION_COST};
    record.instruction_cost.function = function->id;
    for (guint i = 0; i < starts->len; i++) {
        uint64_t start = g_array_index(starts, uint64_t, i);
        gpointer row = g_hash_table_lookup(function->instruction_rows, GSIZE_TO_POINTER(start));
        record.instruction_cost.start = start;
        cost_table_get(stream->instruction_costs, GPOINTER_TO_UINT(row),
                       &record.instruction_cost.costs);
        if (!costs_are_zero(&record.instruction_cost.costs))
            trace_writer_add(writer, &record);
    }
}

/* In order of TraceDetail, so that a reader can stop early. */
static void write_profile(TraceWriter *writer, const TraceStream *stream)
{
    write_rows(writer, stream, &stream->objects, (RowRecord *[]){object_record, NULL});
    write_rows(writer, stream, &stream->functions, (RowRecord *[]){function_record, NULL});
    write_rows(writer, stream, &stream->calls, (RowRecord *[]){call_record, NULL});
    write_rows(writer, stream, &stream->regions, (RowRecord *[]){region_record, NULL});
    packed_write_paths(stream, trace_writer_sink(writer));
    write_rows(writer, stream, &stream->runs, (RowRecord *[]){run_record, run_count_record, NULL});
    g_autofree uint32_t *functions = id_map_sorted(&stream->functions.ids);
    for (const uint32_t *index = functions; *index; index++)
        if (STREAM_FUNCTION(stream, *index)->instruction_rows)
            write_instruction_costs(writer, stream, STREAM_FUNCTION(stream, *index));
    VgtRecord checkpoint = {.kind = VGT_RECORD_CHECKPOINT,
                            .checkpoint = {stream->checkpoint, stream->unseen_metrics}};
    trace_writer_add(writer, &checkpoint);
}

static TraceDigest write_stream(Copy *copy, TraceWriter *writer, const TraceStream *stream,
                                bool with_wall_time)
{
    trace_writer_start_stream(writer, stream->name);
    VgtRecord record = stream->image;
    record.image.wall_time = with_wall_time;
    trace_writer_add(writer, &record);
    write_profile(writer, stream);
    for (VgtSection section = VGT_SECTION_TIMELINE; section <= VGT_SECTION_SOURCE && !copy->damage;
         section++) {
        g_autoptr(RecordCursor) cursor = record_cursor_new(copy->file, stream->name, section);
        while (record_cursor_next(cursor, &record)) {
            if (record.kind == VGT_RECORD_SYSCALL_END && !with_wall_time)
                record.syscall_end.wall_nanoseconds = 0;
            if (section != VGT_SECTION_SOURCE)
                trace_writer_add(writer, &record);
        }
        record_cursor_check(cursor, &copy->damage);
    }
    return trace_writer_end_stream(writer);
}

static void write_own_records(const TraceStream *stream, void *data)
{
    Copy *copy = data;
    bool has_wall_time = stream->image.image.wall_time;
    copy->digest = write_stream(copy, copy->writer, stream, has_wall_time);
    if (has_wall_time) {
        /* Real time never repeats, so the digest is that of the same run recorded without it. */
        g_autoptr(TraceWriter) hasher = trace_writer_new(NULL);
        copy->digest = write_stream(copy, hasher, stream, false);
    }
}

/* What sealing adds from the objects' files is sought while `writing` does the stream's own. */
static void write_additions(const Copy *copy, const TraceStream *stream, Job *writing)
{
    line_finder_add_stream(copy->lines, stream);
    /* Each stream before this one has left its digest. */
    if (g_hash_table_size(copy->digests->of_stream) + 1 == trace_file_streams(copy->file)->len)
        line_finder_start(copy->lines);
    g_autofree uint8_t *facts = site_finder_facts(copy->sites, stream);
    job_finish(writing);
    trace_write_variables(copy->file, stream, copy->objects, trace_writer_sink(copy->writer));
    trace_write_site_facts(stream, facts, trace_writer_sink(copy->writer));
}

static void finish_stream(const StreamPlace *place, void *data)
{
    Copy *copy = data;
    g_autoptr(TraceStream) stream = place->stream;
    if (!stream)
        return;
    if (copy->lines)
        write_additions(copy, stream, place->side_job);
    job_finish(place->side_job);
    trace_writer_add_digest(copy->writer, stream->name, &copy->digest);
    trace_digests_set(copy->digests, stream->name, &copy->digest);
    trace_digests_chain(copy->digests, stream->name, &copy->digests->run);
}

static TraceDigests *write_canonical(const TraceFile *file, FILE *out, GError **error)
{
    g_autoptr(TraceWriter) writer = trace_writer_new(out);
    g_autoptr(TraceDigests) digests = trace_digests_new();
    g_autoptr(ObjectFiles) objects = object_files_new(file);
    g_autoptr(LineFinder) lines = out ? line_finder_new(objects) : NULL;
    g_autoptr(SiteFinder) sites = out ? site_finder_new(file) : NULL;
    Copy copy = {file, writer, digests, objects, lines, .sites = sites};
    bool loaded = trace_walk_streams(file, TRACE_DETAIL_INSTRUCTION_COSTS, write_own_records,
                                     finish_stream, &copy, error);
    if (copy.damage)
        g_propagate_error(loaded ? error : NULL, copy.damage);
    if (!loaded || copy.damage)
        return NULL;
    trace_writer_start_stream(writer, TRACE_WHOLE_RUN);
    if (lines)
        line_finder_write(lines, trace_writer_sink(writer));
    trace_writer_add_digest(writer, TRACE_WHOLE_RUN, &digests->run);
    return g_steal_pointer(&digests);
}

bool trace_write_sealed(const TraceFile *file, FILE *out, GError **error)
{
    g_autoptr(TraceDigests) digests = write_canonical(file, out, error);
    return digests != NULL;
}

TraceDigests *trace_digests(const TraceFile *file, GError **error)
{
    TraceDigests *stored = trace_file_stored_digests(file);
    return stored ? trace_digests_ref(stored) : write_canonical(file, NULL, error);
}
