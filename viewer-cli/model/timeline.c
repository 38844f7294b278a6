#include "model/timeline.h"

#include "trace/costs.h"
#include "trace/cursor.h"

enum {
    MAX_ERRNO = 4095,
    MIN_SPANS_TO_DROP = 1024
};

/* Follows which syscall each thread of a stream is in. */
typedef struct {
    size_t *open; /* by thread index: 1 + the syscall's ordinal, or 0 */
    size_t count;
} Pairing;

/* Reads ahead, so that a syscall's result is known at its start. */
typedef struct {
    RecordCursor *cursor;
    Pairing pairing;
    size_t syscalls_before_switch;
    GArray *spans; /* of the syscalls after the first `dropped` */
    size_t dropped;
} Scout;

typedef enum {
    PATH_NOT_ASKED,
    PATH_SELECTED,
    PATH_LEFT_OUT
} PathVerdict;

struct Timeline {
    const Model *model;
    Selection selection;
    guint next_image;
    RecordCursor *cursor;
    Scout scout;
    Pairing pairing;
    SyscallSpan *spans; /* of each thread's latest syscall */
    uint8_t *verdicts;  /* by path index; NULL unless the selection looks at stacks */
    Event event;
};

static Pairing pairing_new(const TraceStream *stream)
{
    return (Pairing){g_new0(size_t, stream->threads.ids.count + 1), 0};
}

/* 1 + the ordinal of the syscall that the record starts, ends or is part of, or 0. */
static size_t pair(Pairing *pairing, const VgtRecord *record, uint32_t thread)
{
    if (record->kind == VGT_RECORD_SYSCALL)
        return pairing->open[thread] = ++pairing->count;
    if (record->kind == VGT_RECORD_WAIT || record->kind == VGT_RECORD_INPUT)
        return pairing->open[thread];
    if (record->kind != VGT_RECORD_SYSCALL_END)
        return 0;
    size_t started = pairing->open[thread];
    pairing->open[thread] = 0;
    return started;
}

static RecordCursor *open_events(const Timeline *timeline, const TraceStream *stream)
{
    return record_cursor_new(timeline->model->file, stream->name, VGT_SECTION_TIMELINE);
}

static bool scout_step(Scout *scout, const TraceStream *stream)
{
    VgtRecord record;
    if (!record_cursor_next(scout->cursor, &record))
        return false;
    if (record.kind == VGT_RECORD_THREAD_SWITCH)
        scout->syscalls_before_switch = scout->pairing.count;
    size_t ordinal =
        pair(&scout->pairing, &record, trace_stream_root_of(stream, record.event.path)->thread);
    if (record.kind == VGT_RECORD_SYSCALL) {
        g_array_append_vals(scout->spans, &(SyscallSpan){.number = record.syscall.number}, 1);
    } else if (ordinal && record.kind == VGT_RECORD_SYSCALL_END) {
        SyscallSpan *span = &g_array_index(scout->spans, SyscallSpan, ordinal - scout->dropped - 1);
        *span = (SyscallSpan){span->number,
                              record.syscall_end.result,
                              record.syscall_end.wall_nanoseconds,
                              record.syscall_end.outcome,
                              true,
                              ordinal <= scout->syscalls_before_switch};
    }
    return true;
}

/* For each syscall in turn. */
static SyscallSpan scout_span(Scout *scout, const TraceStream *stream, uint32_t thread,
                              size_t ordinal)
{
    while ((scout->pairing.count < ordinal || scout->pairing.open[thread] == ordinal) &&
           scout_step(scout, stream))
        continue;
    size_t passed = ordinal - scout->dropped;
    SyscallSpan span = g_array_index(scout->spans, SyscallSpan, passed - 1);
    if (passed >= MIN_SPANS_TO_DROP && 2 * passed >= scout->spans->len) {
        g_array_remove_range(scout->spans, 0, passed);
        scout->dropped = ordinal;
    }
    return span;
}

static void leave_image(Timeline *timeline)
{
    g_clear_pointer(&timeline->cursor, record_cursor_free);
    g_clear_pointer(&timeline->scout.cursor, record_cursor_free);
    g_clear_pointer(&timeline->scout.pairing.open, g_free);
    g_clear_pointer(&timeline->scout.spans, g_array_unref);
    g_clear_pointer(&timeline->pairing.open, g_free);
    g_clear_pointer(&timeline->spans, g_free);
    g_clear_pointer(&timeline->verdicts, g_free);
}

static bool enter_next_image(Timeline *timeline)
{
    leave_image(timeline);
    const GPtrArray *images = timeline->model->images;
    while (timeline->next_image < images->len) {
        const Image *image = images->pdata[timeline->next_image++];
        if (!selection_has_process(&timeline->selection, image->process))
            continue;
        if (image == image->process->images->pdata[0])
            timeline->event.time = (VgtCosts){0};
        timeline->event.image = image;
        timeline->scout = (Scout){.cursor = open_events(timeline, image->stream),
                                  .pairing = pairing_new(image->stream),
                                  .spans = g_array_new(FALSE, FALSE, sizeof(SyscallSpan))};
        timeline->spans = g_new(SyscallSpan, image->stream->threads.ids.count + 1);
        if (timeline->selection.within_functions)
            timeline->verdicts = g_new0(uint8_t, (size_t)image->stream->paths.ids.count + 1);
        timeline->cursor = open_events(timeline, image->stream);
        timeline->pairing = pairing_new(image->stream);
        return true;
    }
    return false;
}

Timeline *timeline_new(const Model *model, const Selection *selection)
{
    Timeline *timeline = g_new0(Timeline, 1);
    timeline->model = model;
    timeline->selection = *selection;
    return timeline;
}

Timeline *timeline_of_process(const Model *model, const Process *process)
{
    Selection selection = selection_of_everything();
    selection.process = process->number;
    return timeline_new(model, &selection);
}

void timeline_free(Timeline *timeline)
{
    if (!timeline)
        return;
    leave_image(timeline);
    g_free(timeline);
}

static bool is_selected(const Timeline *timeline, const TraceRoot *root)
{
    const Image *image = timeline->event.image;
    if (!timeline->verdicts)
        return selection_has_root(&timeline->selection, image, root);
    uint64_t path = timeline->event.record.event.path;
    uint8_t *verdict = &timeline->verdicts[id_map_find(&image->stream->paths.ids, path)];
    if (*verdict == PATH_NOT_ASKED)
        *verdict =
            selection_has_path(&timeline->selection, image, path) ? PATH_SELECTED : PATH_LEFT_OUT;
    return *verdict == PATH_SELECTED;
}

const Event *timeline_next(Timeline *timeline)
{
    Event *event = &timeline->event;
    for (;;) {
        while (!timeline->cursor || !record_cursor_next(timeline->cursor, &event->record))
            if (!enter_next_image(timeline))
                return NULL;
        const TraceRoot *root =
            trace_stream_root_of(event->image->stream, event->record.event.path);
        costs_add(&event->time, &event->record.event.elapsed);
        size_t ordinal = pair(&timeline->pairing, &event->record, root->thread);
        if (event->record.kind == VGT_RECORD_SYSCALL)
            timeline->spans[root->thread] =
                scout_span(&timeline->scout, event->image->stream, root->thread, ordinal);
        /* A forked child may return from a call that only its parent's stream started. */
        bool is_stray_end = event->record.kind == VGT_RECORD_SYSCALL_END && !ordinal;
        if (is_stray_end || !is_selected(timeline, root))
            continue;
        event->thread = event->image->threads[root->thread];
        event->phase = root->phase;
        event->syscall = ordinal ? &timeline->spans[root->thread] : NULL;
        return event;
    }
}

const Event *timeline_skip(Timeline *timeline, uint64_t count)
{
    for (; count > 0; count--)
        timeline_next(timeline);
    return timeline_next(timeline);
}

int syscall_span_error(const SyscallSpan *span)
{
    bool failed = span->has_end && span->outcome == VGT_SYSCALL_RETURNED && span->result < 0 &&
                  span->result >= -MAX_ERRNO;
    return failed ? (int)-span->result : 0;
}
