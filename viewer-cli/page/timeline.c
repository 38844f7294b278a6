#include "model/timeline.h"

#include "model/heap.h"
#include "model/slices.h"
#include "model/steps.h"
#include "page/event_lanes.h"
#include "page/sections.h"
#include "trace/costs.h"

/* What a process's lane shows beside its blocks. */
typedef struct {
    Series resolution_time, resolution;
    Series sample_time;
    CostSeries samples;
    Series heap_time, heap_bytes;
} Tracks;

static uint64_t grain_for(const Model *model, uint64_t max_events)
{
    uint64_t count = 0;
    Selection everything = selection_of_everything();
    g_autoptr(Timeline) timeline = timeline_new(model, &everything);
    for (const Event *event; count <= max_events && (event = timeline_next(timeline));)
        count += event->record.kind != VGT_RECORD_SYSCALL_END;
    return count > max_events ? model->totals.of[VGT_INSTRUCTIONS] / MAX(max_events, 1) + 1 : 0;
}

static void add_slices(Lanes *lanes, const Image *image, const Slices *slices, uint64_t start)
{
    for (guint i = 0; i < slices->slices->len; i++) {
        const Slice *slice = &g_array_index(slices->slices, Slice, i);
        guint thread = lanes_thread_index(lanes, image_thread_at(image, slice->path));
        Block block = {start + slice->start, start + slice->end,
                       image_function_at(image, slice->path)->index, .image = image,
                       .path = slice->path};
        lane_add(&lanes->thread_lanes[thread], &lanes->tables, ROW_CALL, slice->depth, block);
    }
}

/* The small and frequent kinds are left to the calls that do them. */
static void add_steps(Lanes *lanes, const Steps *steps, uint64_t start)
{
    for (guint i = 0; i < steps->steps->len; i++) {
        const Step *step = steps->steps->pdata[i];
        if (step->kind == VGT_STEP_LOOKUP || step->kind == VGT_STEP_IFUNC ||
            step->kind == VGT_STEP_LAZY_BIND)
            continue;
        g_autofree char *name = step_name(step);
        g_autofree char *label = g_strconcat(step_kind_name(step->kind), " ", name, NULL);
        Block block = {start + step->start,
                       start + step->end,
                       strings_index(&lanes->tables.labels, label),
                       .text = step->library ? step->library->file : NULL,
                       .image = steps->image,
                       .path = step->path,
                       .counters = &step->inclusive};
        guint thread = lanes_thread_index(lanes, image_thread_at(steps->image, step->path));
        lane_add(&lanes->thread_lanes[thread], &lanes->tables, ROW_STEP, step->depth, block);
    }
}

static void add_live_bytes(Tracks *tracks, const Heap *heap, const ImagePlace *place)
{
    const Ledger *ledger = &heap->ledgers[VGT_LEDGER_HEAP];
    if (!heap->allocator_seen || !LEDGER_SNAPSHOT(ledger, ledger->peak)->bytes)
        return;
    for (guint i = 0; i < ledger->snapshots->len; i++) {
        series_add(&tracks->heap_time, place->start + LEDGER_SNAPSHOT(ledger, i)->time);
        series_add(&tracks->heap_bytes, LEDGER_SNAPSHOT(ledger, i)->bytes);
    }
    series_add(&tracks->heap_time, MAX(place->end, tracks->heap_time.last));
    series_add(&tracks->heap_bytes, 0);
}

static void add_sample(Tracks *tracks, uint64_t time, const VgtCosts *spent)
{
    if (tracks->sample_time.count && time <= tracks->sample_time.last)
        return;
    series_add(&tracks->sample_time, time);
    cost_series_add(&tracks->samples, spent);
}

static void add_tracks(Tracks *tracks, const Slices *slices, const ImagePlace *place)
{
    for (guint i = 0; i < slices->resolutions->len; i++) {
        const Resolution *resolution = &g_array_index(slices->resolutions, Resolution, i);
        series_add(&tracks->resolution_time, place->start + resolution->time);
        series_add(&tracks->resolution, resolution->shortest);
    }
    add_sample(tracks, place->start, &place->spent_before);
    for (guint i = 0; i < slices->samples->len; i++) {
        VgtCosts spent = g_array_index(slices->samples, VgtCosts, i);
        uint64_t time = place->start + spent.of[VGT_INSTRUCTIONS];
        costs_add(&spent, &place->spent_before);
        if (time < place->end)
            add_sample(tracks, time, &spent);
    }
    add_sample(tracks, place->end, &place->spent_after);
}

static bool add_image(Lanes *lanes, Tracks *tracks, const Image *image, GError **error)
{
    const ImagePlace *place = g_hash_table_lookup(lanes->places, image);
    if (!place)
        return true;
    g_autoptr(Slices) slices = slices_load(lanes->model, image, error);
    g_autoptr(Steps) steps = slices ? steps_load(lanes->model, image, NULL, error) : NULL;
    g_autoptr(Heap) heap = steps ? heap_load(lanes->model, image, error) : NULL;
    if (!heap)
        return false;
    add_slices(lanes, image, slices, place->start);
    add_steps(lanes, steps, place->start);
    add_tracks(&tracks[image->process->number - 1], slices, place);
    add_live_bytes(&tracks[image->process->number - 1], heap, place);
    return true;
}

typedef struct {
    PagePart timeline, details;
    json_t *row_details;
} TimelineParts;

static json_t *take_process(const Process *process, Lane *lane, Tracks *tracks,
                            TimelineParts *parts)
{
    PagePart *part = &parts->timeline;
    json_t *json = lane_take(lane, part, parts->row_details, &parts->details);
    const Image *image = process_last_image(process);
    json_object_set_new(json, "number", json_integer(process->number));
    json_object_set_new(json, "name", json_string(image ? image->command : "(not recorded)"));
    json_object_set_new(json, "samples", part_take_costs(part, &tracks->samples));
    json_object_update_new(
        json,
        PART_TAKE_SERIES(part, {"resolutionTime", &tracks->resolution_time},
                         {"resolution", &tracks->resolution}, {"sampleTime", &tracks->sample_time},
                         {"heapTime", &tracks->heap_time}, {"heapBytes", &tracks->heap_bytes}));
    return json;
}

static json_t *take_thread(const Thread *thread, Lane *lane, TimelineParts *parts)
{
    json_t *json = lane_take(lane, &parts->timeline, parts->row_details, &parts->details);
    json_object_set_new(json, "process", json_integer(thread->process->number));
    json_object_set_new(json, "number", json_integer(thread->number));
    json_object_set_new(json, "name", json_string(thread->name ? thread->name : ""));
    return json;
}

static void write_lanes(Lanes *lanes, Tracks *tracks, FILE *out)
{
    const Model *model = lanes->model;
    RowTables *tables = &lanes->tables;
    TimelineParts parts = {.row_details = json_array()};
    json_t *processes = json_array(), *threads = json_array();
    for (guint i = 0; i < model->processes->len; i++)
        json_array_append_new(
            processes,
            take_process(model->processes->pdata[i], &lanes->process_lanes[i], &tracks[i], &parts));
    for (guint i = 0; i < model->threads->len; i++)
        json_array_append_new(
            threads, take_thread(model->threads->pdata[i], &lanes->thread_lanes[i], &parts));
    part_write(&parts.timeline, "timeline",
               json_pack("{s:o,s:o,s:o,s:I,s:I}", "processes", processes, "threads", threads,
                         "labels", strings_take(&tables->labels), "grain",
                         (json_int_t)tables->grain, "mergedBlocks",
                         (json_int_t)tables->merged_blocks),
               out);
    json_t *counters = json_object();
    for (RowKind kind = 0; kind < ROW_KIND_COUNT; kind++)
        json_object_set_new(counters, row_kind_names[kind],
                            part_take_costs(&parts.details, &tables->counters[kind]));
    json_t *details = json_pack("{s:o,s:o,s:o}", "rows", parts.row_details, "texts",
                                strings_take(&tables->texts), "counters", counters);
    json_object_set_new(details, "stacks", page_stacks_take(tables->stacks, &parts.details));
    part_write(&parts.details, "details", details, out);
}

bool write_timeline(const PageRequest *request, FILE *out, GError **error)
{
    const Model *model = request->run.model;
    g_autofree Lane *process_lanes = g_new0(Lane, model->processes->len);
    g_autofree Lane *thread_lanes = g_new0(Lane, model->threads->len);
    g_autofree Tracks *tracks = g_new0(Tracks, model->processes->len);
    g_autoptr(GHashTable) thread_indexes = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) places = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (guint i = 0; i < model->threads->len; i++)
        g_hash_table_insert(thread_indexes, model->threads->pdata[i], GUINT_TO_POINTER(i));
    Lanes lanes = {model,
                   {.grain = grain_for(model, request->max_events), .stacks = page_stacks_new()},
                   process_lanes,
                   thread_lanes,
                   thread_indexes,
                   places};
    lanes_add_events(&lanes);
    bool is_sound = true;
    for (guint i = 0; is_sound && i < model->images->len; i++)
        is_sound = add_image(&lanes, tracks, model->images->pdata[i], error);
    write_lanes(&lanes, tracks, out); /* which frees them */
    return is_sound;
}
