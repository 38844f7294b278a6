#include "trace/site_facts.h"

#include "code/fate.h"
#include "code/sites.h"
#include "trace/cursor.h"

enum {
    /* Longer functions are read only if they throw or guard a static. */
    MAX_SHORT_FUNCTION_BYTES = 4096,
    ALL_FACTS = VGT_SITE_RETURNED | VGT_SITE_ONCE | VGT_SITE_FAILING
};

typedef struct {
    uint64_t calls;
    Known known;
    bool has_events, has_rare_code; /* beneath it; and code that ran once in each thread at most */
    bool gives_block, fails;
    bool is_wanted, is_read;
} FunctionState;

typedef struct {
    bool is_opened;
    Program *program;         /* NULL if its file is gone */
    GHashTable *sites;        /* address to Site */
    GHashTable *guard_passes; /* a Guard's start to how often it ran */
} ObjectState;

typedef struct {
    const TraceStream *stream;
    const ObjectFiles *files;
    FunctionState *functions;
    ObjectState *objects;
} Survey;

/* ---- Which functions to read ---- */

static void count_calls(const Survey *survey)
{
    const TraceStream *stream = survey->stream;
    g_autofree bool *has_events = g_new0(bool, stream->paths.ids.count + 1);
    for (uint32_t index = stream->paths.ids.count; index > 0; index--) {
        const TracePath *path = STREAM_PATH(stream, index);
        const TraceCall *call = STREAM_CALL(stream, path->call);
        VgtCosts costs;
        survey->functions[call->callee].calls += cost_table_get(stream->path_costs, index, &costs);
        if (has_events[index] || costs.of[VGT_ALLOCS] || costs.of[VGT_LOCKS] ||
            costs.of[VGT_SYSCALLS])
            survey->functions[call->caller].has_events = has_events[path->parent] = true;
    }
}

static void find_rare_code(const Survey *survey)
{
    const TraceStream *stream = survey->stream;
    for (uint32_t index = 1; index <= stream->runs.ids.count; index++) {
        const TraceRun *run = STREAM_RUN(stream, index);
        if (run->count && run->count <= stream->threads.ids.count)
            survey->functions[run->function].has_rare_code = true;
    }
}

static void start_survey(const Survey *survey)
{
    const TraceStream *stream = survey->stream;
    for (uint32_t index = 1; index <= stream->functions.ids.count; index++) {
        FunctionState *state = &survey->functions[index];
        state->known = known_function((const char *)STREAM_FUNCTION(stream, index)->name.data);
        state->gives_block = state->known == KNOWN_ALLOCATES;
        state->fails = state->known == KNOWN_FAILS;
    }
    count_calls(survey);
    find_rare_code(survey);
    for (uint32_t index = 1; index <= stream->functions.ids.count; index++) {
        FunctionState *state = &survey->functions[index];
        state->is_wanted = state->has_events && state->has_rare_code && state->calls > 1 &&
                           STREAM_FUNCTION(stream, index)->size <= MAX_SHORT_FUNCTION_BYTES;
    }
}

/* ---- Reading them ---- */

static ObjectState *open_object(const Survey *survey, uint32_t index)
{
    ObjectState *state = &survey->objects[index];
    const TraceObject *object = STREAM_OBJECT(survey->stream, index);
    Binary *binary =
        index && !state->is_opened && object->kind != VGT_OBJECT_LOADER
            ? binary_new(object_files_open(survey->files, object), "", BINARY_CALLS_ONLY)
            : NULL;
    if (binary)
        *state = (ObjectState){true, program_new(binary),
                               g_hash_table_new_full(NULL, NULL, NULL, g_free),
                               g_hash_table_new(NULL, NULL)};
    state->is_opened = true;
    return state;
}

static void read_function(const Survey *survey, uint32_t index)
{
    const TraceFunction *function = STREAM_FUNCTION(survey->stream, index);
    survey->functions[index].is_read = true;
    if (function->kind > VGT_FUNCTION_UNNAMED || is_cold_part((const char *)function->name.data) ||
        is_allocator(survey->functions[index].known))
        return;
    const ObjectState *object = open_object(survey, function->object);
    Program *program = object->program;
    Routine *routine =
        program ? program_routine_at(program, program->binaries->pdata[0], function->offset) : NULL;
    if (!routine || !routine->binary || routine->start != function->offset)
        return;
    g_autoptr(Body) body = body_new(program, routine);
    g_autoptr(GArray) sites = find_sites(body, true);
    for (guint i = 0; i < sites->len; i++) {
        const Site *site = &g_array_index(sites, Site, i);
        if (site->facts || site->guard.start)
            g_hash_table_insert(object->sites, GSIZE_TO_POINTER(site->address),
                                g_memdup2(site, sizeof *site));
        if (site->guard.start)
            g_hash_table_insert(object->guard_passes, GSIZE_TO_POINTER(site->guard.start), NULL);
    }
    survey->functions[index].fails |= routine_fate(program, routine) == FATE_FAILS;
}

static const Site *site_of(const Survey *survey, const TraceCall *call)
{
    const TraceFunction *caller = STREAM_FUNCTION(survey->stream, call->caller);
    GHashTable *sites = survey->objects[caller->object].sites;
    return sites ? g_hash_table_lookup(sites, GSIZE_TO_POINTER(caller->offset + call->site)) : NULL;
}

static bool needs_caller(const Survey *survey, const TraceCall *call)
{
    const FunctionState *callee = &survey->functions[call->callee];
    const TraceFunction *target = STREAM_FUNCTION(survey->stream, call->callee);
    bool may_be_part =
        call->kind == VGT_CALL_JUMP &&
        (target->kind == VGT_FUNCTION_UNNAMED || is_cold_part((const char *)target->name.data));
    return callee->fails || callee->known == KNOWN_GUARDS_STATIC ||
           (callee->is_wanted && may_be_part) ||
           (callee->gives_block &&
            STREAM_FUNCTION(survey->stream, call->caller)->size <= MAX_SHORT_FUNCTION_BYTES);
}

/* Blocks and failures pass up from callee to caller. Returns whether any did. */
static bool spread(const Survey *survey)
{
    bool changed = false;
    for (uint32_t index = survey->stream->calls.ids.count; index > 0; index--) {
        const TraceCall *call = STREAM_CALL(survey->stream, index);
        FunctionState *caller = &survey->functions[call->caller];
        if (!call->caller)
            continue;
        if (!caller->is_read && (caller->is_wanted |= needs_caller(survey, call))) {
            read_function(survey, call->caller);
            changed = true;
        }
        const Site *site = survey->functions[call->callee].gives_block && !caller->gives_block
                               ? site_of(survey, call)
                               : NULL;
        if (site && site->facts & VGT_SITE_RETURNED)
            changed = caller->gives_block = true;
    }
    return changed;
}

/* A run starts wherever a branch leads. */
static void count_guard_passes(const Survey *survey)
{
    const TraceStream *stream = survey->stream;
    for (uint32_t index = 1; index <= stream->runs.ids.count; index++) {
        const TraceRun *run = STREAM_RUN(stream, index);
        const TraceFunction *function = STREAM_FUNCTION(stream, run->function);
        GHashTable *passes = survey->objects[function->object].guard_passes;
        gpointer start = GSIZE_TO_POINTER(function->offset + run->start), count;
        if (passes && survey->functions[run->function].is_read &&
            g_hash_table_lookup_extended(passes, start, NULL, &count))
            g_hash_table_insert(passes, start,
                                GSIZE_TO_POINTER(GPOINTER_TO_SIZE(count) + run->count));
    }
}

static unsigned facts_of(const Survey *survey, const TraceCall *call)
{
    const Site *site = site_of(survey, call);
    if (!site)
        return 0;
    const TraceStream *stream = survey->stream;
    const ObjectState *object = &survey->objects[STREAM_FUNCTION(stream, call->caller)->object];
    size_t passes = GPOINTER_TO_SIZE(
        g_hash_table_lookup(object->guard_passes, GSIZE_TO_POINTER(site->guard.start)));
    bool ran_once = passes && passes <= (site->guard.is_member ? 1 : stream->threads.ids.count);
    unsigned facts = site->facts | (ran_once ? VGT_SITE_ONCE : 0);
    return survey->functions[call->callee].gives_block ? facts : facts & ~VGT_SITE_RETURNED;
}

void trace_write_site_facts(const TraceFile *file G_GNUC_UNUSED, const TraceStream *stream,
                            const ObjectFiles *objects, RecordSink sink)
{
    g_autofree FunctionState *functions = g_new0(FunctionState, stream->functions.ids.count + 1);
    g_autofree ObjectState *states = g_new0(ObjectState, stream->objects.ids.count + 1);
    Survey survey = {stream, objects, functions, states};
    start_survey(&survey);
    while (spread(&survey))
        continue;
    count_guard_passes(&survey);
    g_autofree uint32_t *order = id_map_sorted(&stream->calls.ids);
    for (const uint32_t *index = order; *index; index++) {
        const TraceCall *call = STREAM_CALL(stream, *index);
        VgtRecord record = {.kind = VGT_RECORD_SITE, .site = {call->id, facts_of(&survey, call)}};
        if (record.site.facts)
            sink.add(sink.target, &record);
    }
    for (uint32_t index = 1; index <= stream->objects.ids.count; index++) {
        program_free(states[index].program);
        g_clear_pointer(&states[index].sites, g_hash_table_unref);
        g_clear_pointer(&states[index].guard_passes, g_hash_table_unref);
    }
}

/* ---- Loading ---- */

typedef struct {
    const TraceStream *stream;
    uint8_t *facts;
    bool is_corrupt;
} Loading;

static void load_record(void *target, const VgtRecord *record)
{
    Loading *loading = target;
    if (record->kind != VGT_RECORD_SITE)
        return;
    uint32_t call = id_map_find(&loading->stream->calls.ids, record->site.call);
    loading->facts[call] = record->site.facts & ALL_FACTS;
    loading->is_corrupt |= !call;
}

uint8_t *trace_load_site_facts(const TraceFile *file, const TraceStream *stream, GError **error)
{
    g_autofree uint8_t *facts = g_new0(uint8_t, stream->calls.ids.count + 1);
    Loading loading = {stream, facts, false};
    if (!trace_file_is_sealed(file)) {
        g_autoptr(ObjectFiles) objects = object_files_new(file);
        trace_write_site_facts(file, stream, objects, (RecordSink){load_record, &loading});
    }
    g_autoptr(RecordCursor) cursor = record_cursor_new(file, stream->name, VGT_SECTION_SITES);
    for (VgtRecord record; record_cursor_next(cursor, &record);)
        load_record(&loading, &record);
    if (loading.is_corrupt)
        set_corrupt_error(error, "a record of kind 'site' names no call");
    return !loading.is_corrupt && record_cursor_check(cursor, error) ? g_steal_pointer(&facts)
                                                                     : NULL;
}
