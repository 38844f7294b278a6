#include "export/lanes.h"

#include "model/heap.h"
#include "model/slices.h"
#include "model/timeline.h"
#include "output/numbers.h"
#include "trace/costs.h"

static Lane *lane_of(const Lanes *lanes, const Thread *thread)
{
    Lane *lane = &g_array_index(lanes->lanes, Lane, thread->number - 1);
    lane->thread = thread;
    return lane;
}

static void add_turn(const Lanes *lanes, const Thread *thread, uint64_t start, uint64_t end)
{
    if (!thread || end <= start)
        return;
    Lane *lane = lane_of(lanes, thread);
    Turn turn = {start, end, lane_own_time(lane, start)};
    g_array_append_val(lane->turns, turn);
}

static bool add_heap(const Lanes *lanes, const Model *model, const Image *image, uint64_t base,
                     GError **error)
{
    g_autoptr(Heap) heap = heap_load(model, image, error);
    if (!heap)
        return false;
    const Ledger *ledger = &heap->ledgers[VGT_LEDGER_HEAP];
    for (guint i = 0; heap->allocator_seen && i < ledger->snapshots->len; i++) {
        HeapLevel level = {base + LEDGER_SNAPSHOT(ledger, i)->time,
                           LEDGER_SNAPSHOT(ledger, i)->bytes};
        g_array_append_val(lanes->heap, level);
    }
    return true;
}

static bool add_image(Lanes *lanes, const Model *model, const Image *image, const VgtCosts *before,
                      GError **error)
{
    g_autoptr(Slices) slices = slices_load(model, image, error);
    if (!slices)
        return false;
    uint64_t base = before->of[VGT_INSTRUCTIONS];
    for (guint i = 0; i < slices->slices->len; i++) {
        const Slice *slice = &g_array_index(slices->slices, Slice, i);
        LaneCall call = {base + slice->start, base + slice->end,
                         image_function_at(image, slice->path), slice->depth};
        g_array_append_val(lane_of(lanes, image_thread_at(image, slice->path))->calls, call);
    }
    for (guint i = 0; i < slices->samples->len; i++) {
        VgtCosts sample = g_array_index(slices->samples, VgtCosts, i);
        costs_add(&sample, before);
        g_array_append_val(lanes->samples, sample);
    }
    for (guint i = 0; i < slices->resolutions->len; i++)
        lanes->shortest =
            MAX(lanes->shortest, g_array_index(slices->resolutions, Resolution, i).shortest);
    return add_heap(lanes, model, image, base, error);
}

static bool add_events(Lanes *lanes, const Model *model, const Process *process, GError **error)
{
    g_autoptr(Timeline) timeline = timeline_of_process(model, process);
    const Image *image = NULL;
    const Thread *running = NULL;
    uint64_t since = 0;
    VgtCosts previous = {0};
    for (const Event *event; (event = timeline_next(timeline)); previous = event->time) {
        if (event->image != image && !add_image(lanes, model, event->image, &previous, error))
            return false;
        image = event->image;
        if (!running) {
            running = event->thread;
        } else if (event->record.kind == VGT_RECORD_THREAD_SWITCH) {
            add_turn(lanes, running, since, event->time.of[VGT_INSTRUCTIONS]);
            running = event->thread;
            since = event->time.of[VGT_INSTRUCTIONS];
        }
    }
    add_turn(lanes, running, since, process->costs.of[VGT_INSTRUCTIONS]);
    return true;
}

static int compare_calls(gconstpointer a, gconstpointer b)
{
    const LaneCall *left = a, *right = b;
    int order = largest_first(right->start, left->start);
    return order ? order : largest_first(right->depth, left->depth);
}

static void clear_lane(gpointer data)
{
    Lane *lane = data;
    g_array_unref(lane->turns);
    g_array_unref(lane->calls);
}

static bool load(Lanes *lanes, const Model *model, const Process *process, GError **error)
{
    g_array_set_size(lanes->lanes, 0);
    g_array_set_size(lanes->samples, 0);
    g_array_set_size(lanes->heap, 0);
    for (guint i = 0; i < process->thread_count; i++) {
        Lane lane = {NULL, g_array_new(FALSE, FALSE, sizeof(Turn)),
                     g_array_new(FALSE, FALSE, sizeof(LaneCall))};
        g_array_append_val(lanes->lanes, lane);
    }
    if (!add_events(lanes, model, process, error))
        return false;
    for (guint i = 0; i < lanes->lanes->len; i++)
        g_array_sort(g_array_index(lanes->lanes, Lane, i).calls, compare_calls);
    return true;
}

bool lanes_walk(const Export *job, LanesVisitor *visit, void *data, GError **error)
{
    g_autoptr(GArray) list = g_array_new(FALSE, FALSE, sizeof(Lane));
    g_autoptr(GArray) samples = g_array_new(FALSE, FALSE, sizeof(VgtCosts));
    g_autoptr(GArray) heap = g_array_new(FALSE, FALSE, sizeof(HeapLevel));
    g_array_set_clear_func(list, clear_lane);
    Lanes lanes = {list, samples, heap, 0};
    for (guint i = 0; i < job->model->processes->len && !ferror(job->out); i++) {
        const Process *process = job->model->processes->pdata[i];
        if (!selection_has_process(&job->selection, process))
            continue;
        if (!load(&lanes, job->model, process, error))
            return false;
        visit(process, &lanes, data);
    }
    if (lanes.shortest)
        document_remark(job->document, REMARK_NOTE,
                        "Calls of under %s instructions may be drawn as part of their callers.",
                        spell_count(lanes.shortest).text);
    else
        document_remark(job->document, REMARK_NOTICE, "The trace does not say when calls ran.");
    return true;
}

bool lane_is_selected(const Lane *lane, const Selection *selection)
{
    return lane->thread && (!selection->thread || selection->thread == lane->thread->number);
}

uint64_t lane_own_time(const Lane *lane, uint64_t time)
{
    const Turn *turns = (const Turn *)lane->turns->data;
    guint begun = 0;
    for (guint high = lane->turns->len; begun < high;) {
        guint middle = begun + (high - begun) / 2;
        if (turns[middle].start <= time)
            begun = middle + 1;
        else
            high = middle;
    }
    if (!begun)
        return 0;
    const Turn *turn = &turns[begun - 1];
    return turn->before + MIN(time, turn->end) - turn->start;
}
