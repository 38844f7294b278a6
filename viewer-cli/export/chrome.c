/* The Trace Event Format, which Perfetto and Chrome's DevTools open. An instruction is written as a
 * microsecond, so that all times are whole numbers and nothing is rounded.
 *
 * A process has a track for each thread, with its calls and syscalls. Phases, turns and regions do
 * not nest with calls, so they get tracks of their own, which the format also calls threads. */
#include "analysis/event_text.h"
#include "export/common.h"
#include "export/event_file.h"
#include "export/lanes.h"
#include "model/printable.h"
#include "trace/cursor.h"

/* A process's tracks, in order. Each thread has the last two. */
enum {
    TRACK_PHASES,
    TRACK_TURNS,
    TRACK_CALLS,
    TRACK_REGIONS,
    TRACKS_PER_THREAD = 2
};

typedef struct {
    uint64_t syscall_start;
    GString *syscall_text;
    const char *syscall_category; /* NULL unless a syscall is open */
    const char *syscall_name;
    guint open_regions;
    bool has_region_track;
} ThreadState;

typedef struct {
    const Export *job;
    uint64_t *fork_times; /* by process number */
    EventFile file;
    uint64_t flow_count;

    const Process *process;
    ThreadState *threads;
    GHashTable *latest_on_path; /* a path's id to the time of the last event on it */
    VgtPhase phase;
    uint64_t phase_start;
    GString *text;
} Writer;

static guint thread_track(const Thread *thread, guint kind)
{
    return (thread->number - 1) * TRACKS_PER_THREAD + kind;
}

static void write_lane(Writer *writer, const Lane *lane)
{
    guint track = thread_track(lane->thread, TRACK_CALLS);
    g_autofree char *name = describe_thread(lane->thread);
    name_track(&writer->file, track, name);
    for (guint i = 0; i < lane->calls->len; i++) {
        const LaneCall *call = &g_array_index(lane->calls, LaneCall, i);
        begin_span(&writer->file, track, "call", export_function_name(writer->job, call->function),
                   call->start, call->end);
        end_event(&writer->file, "object", call->function->object->name);
    }
    for (guint i = 0; i < lane->turns->len && writer->process->thread_count > 1; i++) {
        const Turn *turn = &g_array_index(lane->turns, Turn, i);
        begin_span(&writer->file, TRACK_TURNS, "turn", name, turn->start, turn->end);
        end_event(&writer->file, NULL, NULL);
    }
}

/* A rate holds from one sample to the next. */
static void write_counters(Writer *writer, const GArray *samples)
{
    static const struct {
        const char *name;
        VgtMetric metric;
    } counters[] = {{"i1_misses", VGT_I1_MISSES},
                    {"d1_misses", VGT_D1_MISSES},
                    {"ll_misses", VGT_LL_MISSES},
                    {"pages", VGT_PAGES}};
    const VgtCosts *before = &(VgtCosts){0};
    for (guint i = 0; i < samples->len; i++) {
        const VgtCosts *after = &g_array_index(samples, VgtCosts, i);
        uint64_t start = before->of[VGT_INSTRUCTIONS], end = after->of[VGT_INSTRUCTIONS];
        if (end <= start)
            continue;
        for (size_t row = 0; row < G_N_ELEMENTS(counters); row++) {
            double count = after->of[counters[row].metric] - before->of[counters[row].metric];
            begin_event(&writer->file, "C", TRACK_PHASES, "counter", counters[row].name, start);
            end_with_number(&writer->file, "per million instructions",
                            MIN(1e6 * count / (end - start), G_MAXUINT32));
        }
        before = after;
    }
}

static void write_heap(Writer *writer, const GArray *levels)
{
    for (guint i = 0; i < levels->len; i++) {
        const HeapLevel *level = &g_array_index(levels, HeapLevel, i);
        begin_event(&writer->file, "C", TRACK_PHASES, "counter", "live heap", level->time);
        end_with_number(&writer->file, "bytes", level->bytes);
    }
}

static void end_phase(Writer *writer, uint64_t time)
{
    if (writer->phase != VGT_PHASE_COUNT && time > writer->phase_start) {
        begin_span(&writer->file, TRACK_PHASES, "phase", phase_name(writer->phase),
                   writer->phase_start, time);
        end_event(&writer->file, NULL, NULL);
        writer->phase_start = time;
    }
}

static ThreadState *state_of(const Writer *writer, const Thread *thread)
{
    return &writer->threads[thread->number - 1];
}

/* The block covers the syscall instruction, and all that other threads run until it returns. */
static void begin_syscall(Writer *writer, const Event *event, uint64_t time)
{
    ThreadState *state = state_of(writer, event->thread);
    state->syscall_start = time - MIN(time, 1);
    state->syscall_name = event_name(event);
    state->syscall_category = event->record.syscall.vdso ? "vdso" : "syscall";
    event_append_text(g_string_truncate(state->syscall_text, 0), writer->job->model, event);
}

static void end_syscall(Writer *writer, const Thread *thread, uint64_t time)
{
    ThreadState *state = state_of(writer, thread);
    if (!state->syscall_category)
        return;
    g_string_printf(writer->text, "%s()", state->syscall_name);
    begin_span(&writer->file, thread_track(thread, TRACK_CALLS), state->syscall_category,
               writer->text->str, state->syscall_start, time);
    end_event(&writer->file, "text", state->syscall_text->str);
    state->syscall_category = NULL;
}

static void begin_region(Writer *writer, const Event *event, uint64_t time)
{
    ThreadState *state = state_of(writer, event->thread);
    guint track = thread_track(event->thread, TRACK_REGIONS);
    if (!state->has_region_track) {
        g_string_printf(writer->text, "regions of thread %u", event->thread->number);
        name_track(&writer->file, track, writer->text->str);
        state->has_region_track = true;
    }
    state->open_regions++;
    begin_event(&writer->file, "B", track, "region", event_name(event), time);
    if (event->record.region_begin.has_request)
        end_with_number(&writer->file, "request", event->record.region_begin.request);
    else
        end_event(&writer->file, NULL, NULL);
}

static void end_region(Writer *writer, const Thread *thread, uint64_t time)
{
    if (!state_of(writer, thread)->open_regions)
        return;
    state_of(writer, thread)->open_regions--;
    begin_event(&writer->file, "E", thread_track(thread, TRACK_REGIONS), "region", "", time);
    end_event(&writer->file, NULL, NULL);
}

static void write_flow_end(Writer *writer, const char *type, const Thread *thread, uint64_t time)
{
    begin_event(&writer->file, type, thread_track(thread, TRACK_CALLS), "wake", "wakes",
                time - MIN(time, 1));
    put_number(writer->job->out, ",\"bp\":\"e\",\"id\":", writer->flow_count);
    end_event(&writer->file, NULL, NULL);
}

/* An arrow from the syscall that ended a wait to the one that waited. */
static void write_flow(Writer *writer, const Event *event, uint64_t time)
{
    uint64_t waker = event->record.wait.waker;
    gpointer woken_at;
    if (writer->job->selection.thread || event->record.wait.woken != VGT_WOKEN_BY_THREAD ||
        !g_hash_table_lookup_extended(writer->latest_on_path, GSIZE_TO_POINTER(waker), NULL,
                                      &woken_at))
        return;
    writer->flow_count++;
    write_flow_end(writer, "s", image_thread_at(event->image, waker), GPOINTER_TO_SIZE(woken_at));
    write_flow_end(writer, "f", event->thread, time);
}

static void write_instant(Writer *writer, const Event *event, uint64_t time)
{
    const VgtRecord *record = &event->record;
    const char *kind = record_kind_name(record->kind), *name = event_name(event);
    g_autofree char *mark = record->kind == VGT_RECORD_MARK
                                ? printable(record->mark.name.data, record->mark.name.size)
                                : NULL;
    g_string_printf(writer->text, "%s%s%s", kind, name ? " " : "", name ? name : "");
    begin_event(&writer->file, "I", thread_track(event->thread, TRACK_CALLS), kind,
                mark ? mark : writer->text->str, time);
    fputs_unlocked(",\"s\":\"t\"", writer->job->out);
    event_append_text(g_string_truncate(writer->text, 0), writer->job->model, event);
    end_event(&writer->file, "text", writer->text->str);
}

static void write_thread_event(Writer *writer, const Event *event, uint64_t time)
{
    switch (event->record.kind) {
    case VGT_RECORD_SYSCALL:
        end_syscall(writer, event->thread, time);
        begin_syscall(writer, event, time);
        g_hash_table_insert(writer->latest_on_path, GSIZE_TO_POINTER(event->record.event.path),
                            GSIZE_TO_POINTER(time));
        break;
    case VGT_RECORD_SYSCALL_END:
        end_syscall(writer, event->thread, time);
        break;
    case VGT_RECORD_REGION_BEGIN:
        begin_region(writer, event, time);
        break;
    case VGT_RECORD_REGION_END:
        end_region(writer, event->thread, time);
        break;
    case VGT_RECORD_WAIT:
        write_flow(writer, event, time);
        write_instant(writer, event, time);
        break;
    case VGT_RECORD_THREAD_SWITCH:
    case VGT_RECORD_THREAD_NAME:
        break;
    default:
        write_instant(writer, event, time);
        break;
    }
}

static void write_events(Writer *writer)
{
    const Model *model = writer->job->model;
    guint only_thread = writer->job->selection.thread;
    g_autoptr(Timeline) timeline = timeline_of_process(model, writer->process);
    for (const Event *event; !ferror(writer->job->out) && (event = timeline_next(timeline));) {
        uint64_t time = event->time.of[VGT_INSTRUCTIONS];
        if (event->record.kind == VGT_RECORD_FORK)
            writer->fork_times[model_process_of(model, event->record.fork.child_stream)->number] =
                writer->file.origin + time;
        if (event->record.kind == VGT_RECORD_PHASE) {
            end_phase(writer, time);
            writer->phase = event->phase;
        } else if (!only_thread || only_thread == event->thread->number) {
            write_thread_event(writer, event, time);
        }
    }
}

/* Whatever is still open ends with the process, or where its trace stops. */
static void end_process(Writer *writer, const Lanes *lanes)
{
    uint64_t end = writer->process->costs.of[VGT_INSTRUCTIONS];
    end_phase(writer, end);
    for (guint i = 0; i < lanes->lanes->len; i++) {
        const Thread *thread = g_array_index(lanes->lanes, Lane, i).thread;
        if (thread)
            end_syscall(writer, thread, end);
        while (thread && writer->threads[i].open_regions)
            end_region(writer, thread, end);
        g_string_free(writer->threads[i].syscall_text, TRUE);
    }
    g_free(writer->threads);
    g_hash_table_remove_all(writer->latest_on_path);
    writer->file.first_track += TRACK_CALLS + TRACKS_PER_THREAD * lanes->lanes->len;
}

static void write_process(const Process *process, const Lanes *lanes, void *data)
{
    Writer *writer = data;
    const Image *image = process_last_image(process);
    if (!image)
        return;
    writer->process = process;
    writer->file.process = process->number;
    writer->file.origin = writer->fork_times[process->number];
    writer->phase = VGT_PHASE_COUNT;
    writer->phase_start = 0;
    writer->threads = g_new0(ThreadState, lanes->lanes->len);
    begin_event(&writer->file, "M", TRACK_PHASES, "__metadata", "process_name", 0);
    end_event(&writer->file, "name", image->command);
    name_track(&writer->file, TRACK_PHASES, "phases");
    if (process->thread_count > 1)
        name_track(&writer->file, TRACK_TURNS, "running");
    for (guint i = 0; i < lanes->lanes->len; i++) {
        const Lane *lane = &g_array_index(lanes->lanes, Lane, i);
        writer->threads[i].syscall_text = g_string_new(NULL);
        if (lane_is_selected(lane, &writer->job->selection))
            write_lane(writer, lane);
    }
    write_events(writer);
    write_counters(writer, lanes->samples);
    write_heap(writer, lanes->heap);
    end_process(writer, lanes);
}

bool export_chrome(const Export *job, GError **error)
{
    g_autofree uint64_t *fork_times = g_new0(uint64_t, job->model->processes->len + 1);
    g_autoptr(GHashTable) latest_on_path = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    /* Perfetto takes the thread whose id is the process's for its main one, so they stay apart. */
    Writer writer = {.job = job,
                     .fork_times = fork_times,
                     .file = {job->out, "\n", .first_track = job->model->processes->len + 1},
                     .latest_on_path = latest_on_path,
                     .text = text};
    fputs("{\"traceEvents\":[", job->out);
    bool loaded = lanes_walk(job, write_process, &writer, error);
    put_json_string(job->out, "],\n\"metadata\":{\"exporter\":", EXPORTER_NAME);
    fputs(",\"clock\":\"one microsecond stands for one instruction\"}}\n", job->out);
    return loaded;
}
