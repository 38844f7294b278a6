/* Replays an image's startup section. Phases only advance, so each phase and each stage is a
 * stretch of the section's clock, and a record's costs are divided where they cross a boundary. */
#include "model/libraries.h"
#include "model/printable.h"
#include "trace/costs.h"
#include "trace/cursor.h"
#include "trace/limits.h"

typedef struct {
    Step *step, *lookups;
    bool ended;
} Entry;

typedef struct {
    Steps *steps;
    const TraceStream *stream;
    GArray *entries; /* by id; the first stands for no step */
    GHashTable *library_ids;
    VgtCosts now;
    /* Where each begins, and where the last ends. */
    VgtCosts phases[VGT_PHASE_COUNT + 1], stages[STAGE_COUNT + 1];
} Replay;

static void find_boundaries(Replay *replay, const VgtCosts *startup_end)
{
    for (guint i = 0; i < replay->stream->roots->len; i++) {
        const TraceRoot *root = STREAM_ROOT(replay->stream, i);
        VgtCosts costs = root_costs(root);
        for (VgtPhase later = root->phase + 1; later <= VGT_PHASE_COUNT; later++)
            costs_add(&replay->phases[later], &costs);
    }
    const VgtCosts *total = &replay->phases[VGT_PHASE_COUNT];
    const VgtCosts *main = startup_end ? startup_end : &replay->phases[VGT_PHASE_MAIN];
    for (int metric = 0; metric < VGT_STORED_METRIC_COUNT; metric++) {
        uint64_t end = MIN(main->of[metric], total->of[metric]);
        replay->stages[STAGE_MAIN].of[metric] = end;
        replay->stages[STAGE_EXIT].of[metric] = MAX(end, replay->phases[VGT_PHASE_EXIT].of[metric]);
    }
    replay->stages[STAGE_COUNT] = *total;
    for (Stage stage = 0; stage < STAGE_COUNT; stage++)
        for (int metric = 0; metric < VGT_STORED_METRIC_COUNT; metric++)
            replay->steps->stages[stage].of[metric] =
                replay->stages[stage + 1].of[metric] - replay->stages[stage].of[metric];
}

/* The part of the time from `from` to `to` that lies in both the stage and the phase. */
static VgtCosts overlap(const Replay *replay, Stage stage, VgtPhase phase, const VgtCosts *from,
                        const VgtCosts *to)
{
    VgtCosts part;
    const VgtCosts *stages = &replay->stages[stage], *phases = &replay->phases[phase];
    for (int i = 0; i < VGT_STORED_METRIC_COUNT; i++) {
        uint64_t start = MAX(from->of[i], MAX(stages[0].of[i], phases[0].of[i]));
        uint64_t end = MIN(to->of[i], MIN(stages[1].of[i], phases[1].of[i]));
        part.of[i] = end > start ? end - start : 0;
    }
    return part;
}

/* Charges `step`, or the rest if that is NULL, with the time up to `then`. */
static void advance(Replay *replay, Step *step, const VgtCosts *then)
{
    for (Stage stage = 0; stage < STAGE_COUNT; stage++)
        for (VgtPhase phase = 0; phase < VGT_PHASE_COUNT; phase++) {
            VgtCosts part = overlap(replay, stage, phase, &replay->now, then);
            costs_add(step ? &step->self_in[stage] : &replay->steps->rest[stage][phase], &part);
        }
    replay->now = *then;
}

/* The section of a killed run may go on a little further than its totals. */
static bool spend(Replay *replay, Step *step, const VgtCosts *costs)
{
    VgtCosts then = replay->now;
    if (!costs_add_checked(&then, costs))
        return false;
    advance(replay, step, &then);
    return true;
}

static uint64_t instructions_so_far(const Replay *replay)
{
    return MIN(replay->now.of[VGT_INSTRUCTIONS], replay->stages[STAGE_COUNT].of[VGT_INSTRUCTIONS]);
}

/* NULL unless the id is 0 or that of a step that is under way. */
static Entry *open_entry(const Replay *replay, uint64_t id)
{
    Entry *entry = id < replay->entries->len ? &g_array_index(replay->entries, Entry, id) : NULL;
    return entry && !entry->ended ? entry : NULL;
}

static Step *add_step(Replay *replay, const Step *parent, VgtStepKind kind)
{
    Step *step = g_new(Step, 1);
    *step = (Step){.index = replay->steps->steps->len,
                   .depth = parent ? parent->depth + 1 : 0,
                   .parent = parent,
                   .kind = kind,
                   .start = instructions_so_far(replay),
                   .end = replay->stages[STAGE_COUNT].of[VGT_INSTRUCTIONS]};
    while (step->stage < STAGE_EXIT &&
           step->start >= replay->stages[step->stage + 1].of[VGT_INSTRUCTIONS])
        step->stage++;
    g_ptr_array_add(replay->steps->steps, step);
    return step;
}

/* Each id that is 0 leaves the step as it is. */
static bool name_step(const Replay *replay, Step *step, uint64_t library_id, uint64_t function_id)
{
    const Library *library = g_hash_table_lookup(replay->library_ids, GSIZE_TO_POINTER(library_id));
    uint32_t function = id_map_find(&replay->stream->functions.ids, function_id);
    if (library)
        step->library = library;
    if (function && step->function != replay->steps->image->functions[function]) {
        step->function = replay->steps->image->functions[function];
        step->offset = step->function->offset;
    }
    return (library || !library_id) && (function || !function_id);
}

static bool is_call_path(const Replay *replay, uint64_t id)
{
    return STREAM_PATH(replay->stream, id_map_find(&replay->stream->paths.ids, id))->call;
}

static bool begin_step(Replay *replay, const VgtRecord *record)
{
    const Entry *parent = open_entry(replay, record->step.parent);
    if (!parent || record->step.kind >= VGT_STEP_KIND_COUNT ||
        record->step.kind == VGT_STEP_LOOKUP || record->step.list >= VGT_LIST_COUNT ||
        !is_call_path(replay, record->step.path) ||
        (record->step.registration && !is_call_path(replay, record->step.registration)))
        return false;
    Step *step = add_step(replay, parent->step, record->step.kind);
    step->list = record->step.list;
    step->position = record->step.position;
    step->path = record->step.path;
    step->registration = record->step.registration;
    step->count = 1;
    if (record->step.request.size)
        step->request = printable(record->step.request.data, record->step.request.size);
    g_array_append_val(replay->entries, (Entry){.step = step});
    bool is_named = name_step(replay, step, record->step.library, record->step.function);
    step->offset += record->step.start;
    return is_named && step->depth <= TRACE_MAX_DEPTH;
}

static bool end_step(Replay *replay, const VgtRecord *record)
{
    Entry *entry = open_entry(replay, record->step_end.step);
    if (!entry || !entry->step)
        return false;
    entry->ended = true;
    entry->step->end = instructions_so_far(replay);
    entry->step->failed_opens = record->step_end.failed_opens;
    return name_step(replay, entry->step, record->step_end.library, record->step_end.function);
}

static bool add_lookups(Replay *replay, const VgtRecord *record)
{
    Entry *entry = open_entry(replay, record->lookup_cost.step);
    if (!entry || !entry->step)
        return false;
    if (!entry->lookups)
        entry->lookups = add_step(replay, entry->step, VGT_STEP_LOOKUP);
    return add_checked(&entry->lookups->count, record->lookup_cost.count) &&
           spend(replay, entry->lookups, &record->lookup_cost.costs);
}

static bool add_library(Replay *replay, const VgtRecord *record)
{
    GPtrArray *libraries = replay->steps->libraries;
    if (!record->library.id || record->library.kind >= VGT_OBJECT_GENERATED)
        return false;
    Library *library = library_new(record, libraries->len);
    library->load_time = instructions_so_far(replay);
    g_ptr_array_add(libraries, library);
    return g_hash_table_insert(replay->library_ids, GSIZE_TO_POINTER(record->library.id), library);
}

/* False if the record makes no sense. */
static bool replay_record(Replay *replay, const VgtRecord *record)
{
    switch (record->kind) {
    case VGT_RECORD_LIBRARY:
        return add_library(replay, record);
    case VGT_RECORD_STEP:
        return begin_step(replay, record);
    case VGT_RECORD_STEP_END:
        return end_step(replay, record);
    case VGT_RECORD_LOOKUP_COST:
        return add_lookups(replay, record);
    case VGT_RECORD_STEP_COST: {
        const Entry *entry = open_entry(replay, record->step_cost.step);
        return entry && spend(replay, entry->step, &record->step_cost.costs);
    }
    default:
        return true;
    }
}

static void sum_steps(GPtrArray *steps)
{
    for (guint i = steps->len; i-- > 0;) {
        Step *step = steps->pdata[i];
        for (Stage stage = 0; stage < STAGE_COUNT; stage++)
            costs_add(&step->self, &step->self_in[stage]);
        costs_add(&step->inclusive, &step->self);
        if (!step->parent)
            continue;
        Step *parent = steps->pdata[step->parent->index];
        costs_add(&parent->inclusive, &step->inclusive);
        if (step->kind == VGT_STEP_LOOKUP) {
            step->library = parent->library;
            step->path = parent->path;
            step->start = parent->start;
            step->end = parent->end;
        }
    }
}

static void free_step(gpointer step)
{
    g_free(((Step *)step)->request);
    g_free(step);
}

Steps *steps_load(const Model *model, const Image *image, const VgtCosts *startup_end,
                  GError **error)
{
    g_autoptr(Steps) steps = g_new(Steps, 1);
    *steps = (Steps){.image = image,
                     .steps = g_ptr_array_new_with_free_func(free_step),
                     .libraries = g_ptr_array_new_with_free_func((GDestroyNotify)library_free)};
    g_autoptr(GArray) entries = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Entry)), 1);
    g_autoptr(GHashTable) library_ids = g_hash_table_new(NULL, NULL);
    Replay replay = {
        .steps = steps, .stream = image->stream, .entries = entries, .library_ids = library_ids};
    find_boundaries(&replay, startup_end);

    g_autoptr(RecordCursor) cursor =
        record_cursor_new(model->file, image->stream->name, VGT_SECTION_STARTUP);
    for (VgtRecord record; record_cursor_next(cursor, &record);) {
        if (replay_record(&replay, &record))
            continue;
        /* A killed run may not have written the definitions that its last steps refer to. */
        if (!image->stream->whole)
            break;
        set_bad_record_error(error, &record);
        return NULL;
    }
    if (!record_cursor_check(cursor, error))
        return NULL;
    advance(&replay, NULL, &replay.stages[STAGE_COUNT]);
    sum_steps(steps->steps);
    libraries_link(steps);
    return g_steal_pointer(&steps);
}

void steps_free(Steps *steps)
{
    if (!steps)
        return;
    g_ptr_array_unref(steps->steps);
    g_ptr_array_unref(steps->libraries);
    g_free(steps);
}
