#include "model/timeline.h"

#include "trace/costs.h"
#include "trace/cursor.h"

enum {
    MAX_ERRNO = 4095
};

/* Follows which syscall each thread of a stream is in. */
typedef struct {
    size_t *open; /* by thread index: 1 + the syscall's ordinal, or 0 */
    size_t count;
} Pairing;

struct Timeline {
    const Model *model;
    Selection selection;
    guint next_image;
    RecordCursor *cursor;
    GArray *spans; /* of the image's syscalls, by ordinal */
    Pairing pairing;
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

/* Reads ahead, so that a syscall's result is known at its start. */
static void find_spans(Timeline *timeline, const TraceStream *stream)
{
    g_autoptr(RecordCursor) cursor = open_events(timeline, stream);
    Pairing pairing = pairing_new(stream);
    size_t syscalls_before_switch = 0;
    g_array_set_size(timeline->spans, 0);
    for (VgtRecord record; record_cursor_next(cursor, &record);) {
        if (record.kind == VGT_RECORD_THREAD_SWITCH)
            syscalls_before_switch = pairing.count;
        size_t ordinal =
            pair(&pairing, &record, trace_stream_root_of(stream, record.event.path)->thread);
        if (record.kind == VGT_RECORD_SYSCALL) {
            SyscallSpan span = {.number = record.syscall.number};
            g_array_append_val(timeline->spans, span);
        } else if (ordinal && record.kind == VGT_RECORD_SYSCALL_END) {
            SyscallSpan *span = &g_array_index(timeline->spans, SyscallSpan, ordinal - 1);
            *span = (SyscallSpan){span->number,
                                  record.syscall_end.result,
                                  record.syscall_end.wall_nanoseconds,
                                  record.syscall_end.outcome,
                                  true,
                                  ordinal <= syscalls_before_switch};
        }
    }
    g_free(pairing.open);
}

static void leave_image(Timeline *timeline)
{
    g_clear_pointer(&timeline->cursor, record_cursor_free);
    g_clear_pointer(&timeline->pairing.open, g_free);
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
        find_spans(timeline, image->stream);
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
    timeline->spans = g_array_new(FALSE, FALSE, sizeof(SyscallSpan));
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
    g_array_unref(timeline->spans);
    g_free(timeline);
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
        /* A forked child may return from a call that only its parent's stream started. */
        bool is_stray_end = event->record.kind == VGT_RECORD_SYSCALL_END && !ordinal;
        if (is_stray_end ||
            !selection_has_path(&timeline->selection, event->image, event->record.event.path))
            continue;
        event->thread = event->image->threads[root->thread];
        event->phase = root->phase;
        event->syscall = ordinal ? &g_array_index(timeline->spans, SyscallSpan, ordinal - 1) : NULL;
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
