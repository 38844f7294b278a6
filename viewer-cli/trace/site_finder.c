#include "trace/site_finder.h"

#include "code/fate.h"
#include "code/sites.h"
#include "trace/object_files.h"

enum {
    /* Longer functions are read only if they throw or guard a static. */
    MAX_SHORT_FUNCTION_BYTES = 4096,
    MAX_KEPT_PROGRAMS = 64 /* from one stream to the next; each holds a file open */
};

struct SiteFinder {
    ObjectFiles *files;
    GHashTable *programs; /* by object_key; NULL if the file is gone */
    GHashTable *findings; /* for each of their Routines that was read, its Findings */
};

typedef struct {
    Site site;
    bool is_followed; /* its result, to see whether that is returned */
} Finding;

typedef struct {
    uint64_t calls;
    Known known;
    bool has_events, has_rare_code; /* beneath it; and code that ran once in each thread at most */
    bool gives_block, fails;
    bool is_wanted, is_read;
} FunctionState;

typedef struct {
    Program *program;         /* NULL if its file is gone */
    GHashTable *sites;        /* address to Site; NULL until it is opened */
    GHashTable *guard_passes; /* a Guard's start to how often it ran */
} ObjectState;

typedef struct {
    const TraceStream *stream;
    SiteFinder *finder;
    FunctionState *functions;
    ObjectState *objects;
    GHashTable *eventful_calls; /* the addresses of those whose result could be a block */
} Survey;

/* ---- Which functions to read ---- */

static bool has_own_events(const CostTable *costs, uint32_t path)
{
    return cost_table_value(costs, path, FIRST_METRIC_COLUMN + VGT_ALLOCS) ||
           cost_table_value(costs, path, FIRST_METRIC_COLUMN + VGT_LOCKS) ||
           cost_table_value(costs, path, FIRST_METRIC_COLUMN + VGT_SYSCALLS);
}

static void count_calls(const Survey *survey)
{
    const TraceStream *stream = survey->stream;
    g_autofree bool *has_events = g_new0(bool, stream->paths.ids.count + 1);
    for (uint32_t index = stream->paths.ids.count; index > 0; index--) {
        const TracePath *path = STREAM_PATH(stream, index);
        const TraceCall *call = STREAM_CALL(stream, path->call);
        survey->functions[call->callee].calls +=
            cost_table_value(stream->path_costs, index, CALLS_COLUMN);
        if (has_events[index] || has_own_events(stream->path_costs, index))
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

static gpointer address_of(const TraceStream *stream, const TraceCall *call)
{
    return GSIZE_TO_POINTER(STREAM_FUNCTION(stream, call->caller)->offset + call->site);
}

static void find_eventful_calls(const Survey *survey)
{
    for (uint32_t index = 1; index <= survey->stream->calls.ids.count; index++) {
        const TraceCall *call = STREAM_CALL(survey->stream, index);
        const FunctionState *callee = &survey->functions[call->callee];
        if (callee->has_events || callee->gives_block)
            g_hash_table_add(survey->eventful_calls, address_of(survey->stream, call));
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
    find_eventful_calls(survey);
    for (uint32_t index = 1; index <= stream->functions.ids.count; index++) {
        FunctionState *state = &survey->functions[index];
        state->is_wanted = state->has_events && state->has_rare_code && state->calls > 1 &&
                           STREAM_FUNCTION(stream, index)->size <= MAX_SHORT_FUNCTION_BYTES;
    }
}

/* ---- Reading them ---- */

static Program *program_of(SiteFinder *finder, const TraceObject *object)
{
    g_autofree char *key = object_key(object->file, object->build_id);
    gpointer program;
    if (g_hash_table_lookup_extended(finder->programs, key, NULL, &program))
        return program;
    Binary *binary = binary_new(object_files_open(finder->files, object), "", BINARY_CALLS_ONLY);
    program = binary ? program_new(binary) : NULL;
    g_hash_table_insert(finder->programs, g_steal_pointer(&key), program);
    return program;
}

static ObjectState *open_object(const Survey *survey, uint32_t index)
{
    ObjectState *state = &survey->objects[index];
    const TraceObject *object = STREAM_OBJECT(survey->stream, index);
    if (index && !state->sites && object->kind != VGT_OBJECT_LOADER)
        *state = (ObjectState){program_of(survey->finder, object), g_hash_table_new(NULL, NULL),
                               g_hash_table_new(NULL, NULL)};
    return state;
}

static GArray *findings_new(const Body *body)
{
    g_autoptr(GArray) sites = find_sites(body, true);
    GArray *findings = g_array_sized_new(FALSE, FALSE, sizeof(Finding), sites->len);
    for (guint i = 0; i < sites->len; i++)
        g_array_append_vals(findings, &(Finding){g_array_index(sites, Site, i), false}, 1);
    return findings;
}

/* The routine is decoded only for what no earlier stream has asked. */
static const GArray *findings_of(const Survey *survey, Program *program, Routine *routine)
{
    g_autoptr(Body) body = NULL;
    GArray *findings = g_hash_table_lookup(survey->finder->findings, routine);
    if (!findings) {
        body = body_new(program, routine);
        g_hash_table_insert(survey->finder->findings, routine, findings = findings_new(body));
    }
    for (guint i = 0; i < findings->len; i++) {
        Finding *finding = &g_array_index(findings, Finding, i);
        if (finding->is_followed ||
            !g_hash_table_contains(survey->eventful_calls, GSIZE_TO_POINTER(finding->site.address)))
            continue;
        body = body ?: body_new(program, routine);
        finding->is_followed = true;
        finding->site.facts |= site_returns_result(body, &finding->site) ? VGT_SITE_RETURNED : 0;
    }
    return findings;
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
    const GArray *findings = findings_of(survey, program, routine);
    for (guint i = 0; i < findings->len; i++) {
        Site *site = &g_array_index(findings, Finding, i).site;
        if (site->facts || site->guard.start)
            g_hash_table_insert(object->sites, GSIZE_TO_POINTER(site->address), site);
        if (site->guard.start)
            g_hash_table_insert(object->guard_passes, GSIZE_TO_POINTER(site->guard.start), NULL);
    }
    survey->functions[index].fails |= routine_fate(program, routine) == FATE_FAILS;
}

static const Site *site_of(const Survey *survey, const TraceCall *call)
{
    const TraceFunction *caller = STREAM_FUNCTION(survey->stream, call->caller);
    GHashTable *sites = survey->objects[caller->object].sites;
    return sites ? g_hash_table_lookup(sites, address_of(survey->stream, call)) : NULL;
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

uint8_t *site_finder_facts(SiteFinder *finder, const TraceStream *stream)
{
    if (g_hash_table_size(finder->programs) > MAX_KEPT_PROGRAMS) {
        g_hash_table_remove_all(finder->findings);
        g_hash_table_remove_all(finder->programs);
    }
    g_autofree FunctionState *functions = g_new0(FunctionState, stream->functions.ids.count + 1);
    g_autofree ObjectState *objects = g_new0(ObjectState, stream->objects.ids.count + 1);
    g_autoptr(GHashTable) eventful_calls = g_hash_table_new(NULL, NULL);
    Survey survey = {stream, finder, functions, objects, eventful_calls};
    start_survey(&survey);
    while (spread(&survey))
        continue;
    count_guard_passes(&survey);
    uint8_t *facts = g_new0(uint8_t, stream->calls.ids.count + 1);
    for (uint32_t index = 1; index <= stream->calls.ids.count; index++)
        facts[index] = facts_of(&survey, STREAM_CALL(stream, index));
    for (uint32_t index = 1; index <= stream->objects.ids.count; index++) {
        g_clear_pointer(&objects[index].sites, g_hash_table_unref);
        g_clear_pointer(&objects[index].guard_passes, g_hash_table_unref);
    }
    return facts;
}

SiteFinder *site_finder_new(const TraceFile *file)
{
    SiteFinder *finder = g_new(SiteFinder, 1);
    finder->files = object_files_new(file);
    finder->programs =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)program_free);
    finder->findings = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    return finder;
}

void site_finder_free(SiteFinder *finder)
{
    g_hash_table_unref(finder->findings);
    g_hash_table_unref(finder->programs);
    object_files_free(finder->files);
    g_free(finder);
}
