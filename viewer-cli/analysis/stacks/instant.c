#include "analysis/stacks/instant.h"

#include "model/slices.h"
#include "model/timeline.h"
#include "output/numbers.h"

enum {
    SHOWN_FRAMES = 40
};

typedef struct {
    const Image *image;
    uint64_t image_start; /* its process's instructions by then */
    const Thread *running;
    uint64_t event_path; /* of an event at that very instruction, or 0 */
    /* Where the asked thread last was, which is where it still is unless it runs. */
    uint64_t resting_path;
} Instant;

static Instant find_instant(const Model *model, const Process *process, guint thread,
                            uint64_t instruction)
{
    Instant instant = {0};
    uint64_t before = 0;
    g_autoptr(Timeline) timeline = timeline_of_process(model, process);
    for (const Event *event; (event = timeline_next(timeline));) {
        uint64_t time = event->time.of[VGT_INSTRUCTIONS];
        VgtRecordKind kind = event->record.kind;
        if (event->image != instant.image)
            instant =
                (Instant){.image = event->image, .image_start = before, .running = event->thread};
        if (time >= instruction) {
            instant.event_path =
                time == instruction && kind == VGT_RECORD_SYSCALL ? event->record.event.path : 0;
            break;
        }
        if (kind == VGT_RECORD_THREAD_SWITCH)
            instant.running = event->thread;
        if (event->thread->number == thread)
            instant.resting_path = kind == VGT_RECORD_SYSCALL || kind == VGT_RECORD_WAIT
                                       ? event->record.event.path
                                       : 0;
        before = time;
    }
    return instant;
}

static int outermost_first(gconstpointer a, gconstpointer b)
{
    return largest_first(((const Slice *)b)->depth, ((const Slice *)a)->depth);
}

static GArray *slices_around(const Slices *slices, const Image *image, guint thread, uint64_t time)
{
    GArray *around = g_array_new(FALSE, FALSE, sizeof(Slice));
    for (guint i = 0; i < slices->slices->len; i++) {
        const Slice *slice = &g_array_index(slices->slices, Slice, i);
        if (slice->start < time && time <= slice->end &&
            image_thread_at(image, slice->path)->number == thread)
            g_array_append_vals(around, slice, 1);
    }
    g_array_sort(around, outermost_first);
    return around;
}

/* No call of this length that spans `time` is missing. 0 if there are no slices. */
static uint64_t resolution_at(const Slices *slices, uint64_t time)
{
    uint64_t shortest = 0;
    for (guint i = 0; i < slices->resolutions->len; i++) {
        const Resolution *next = &g_array_index(slices->resolutions, Resolution, i);
        /* A call is judged when it ends, by which time the bar may have risen. */
        if (next->time < time + next->shortest)
            shortest = next->shortest;
    }
    return shortest;
}

typedef struct {
    StackFrame frame;
    const Slice *slice; /* NULL for an inlined frame, or one whose times are not known */
} Row;

/* Appends the slice's function, after any that were inlined on the way to its call. */
static void append_slice(GArray *rows, const Image *image, const Slice *slice)
{
    g_autoptr(GArray) path = image_frames(image, slice->path);
    const StackFrame *frames = (const StackFrame *)path->data;
    guint first = path->len - 1;
    while (first > 0 && frames[first - 1].inlined)
        first--;
    Row *caller = rows->len ? &g_array_index(rows, Row, rows->len - 1) : NULL;
    if (caller && first > 0 && frames[first - 1].function == caller->frame.function)
        caller->frame.location = frames[first - 1].location;
    for (; first < path->len; first++)
        g_array_append_vals(rows, &(Row){frames[first], first + 1 == path->len ? slice : NULL}, 1);
}

/* An event's path is whole, and the slices add times as far as they agree with it. */
static void append_path(GArray *rows, const Image *image, uint64_t path_id, const GArray *around)
{
    g_autoptr(GArray) frames = image_frames(image, path_id);
    guint next = 0;
    for (guint i = 0; i < frames->len; i++) {
        Row row = {g_array_index(frames, StackFrame, i), NULL};
        const Slice *slice = next < around->len ? &g_array_index(around, Slice, next) : NULL;
        if (slice && !row.frame.inlined &&
            image_function_at(image, slice->path) == row.frame.function) {
            row.slice = slice;
            next++;
        }
        g_array_append_val(rows, row);
    }
}

static void add_frames(Document *document, const GArray *rows, uint64_t image_start)
{
    Table *table = document_add_table(document, "frames");
    table->shown_rows = SHOWN_FRAMES;
    table_add_column(table, "frame", "frame", 0);
    add_function_columns(table);
    table_add_column(table, "inlined", NULL, 0);
    add_line_columns(table);
    table_add_column(table, "from", "from", COLUMN_MINOR);
    table_add_column(table, "to", "to", COLUMN_MINOR);
    for (guint i = rows->len; i-- > 0;) {
        const Row *row = &g_array_index(rows, Row, i);
        table_add(table, INTEGER_VALUE(rows->len - 1 - i));
        if (row->frame.function)
            add_function(table, row->frame.function);
        else
            add_function_label(table, "[...]");
        table_add(table, FLAG_VALUE(row->frame.inlined));
        add_line(table, row->frame.location);
        table_add(table, row->slice ? COUNT_VALUE(image_start + row->slice->start + 1) : NO_VALUE);
        table_add(table, row->slice ? COUNT_VALUE(image_start + row->slice->end) : NO_VALUE);
    }
}

static void state_resolution(Document *document, uint64_t resolution)
{
    document_set(document, "resolution", COUNT_VALUE(resolution));
    if (resolution == 1)
        document_remark(document, REMARK_NOTE,
                        "This is a syscall's stack, so no frame is missing.");
    else
        document_remark(document, REMARK_NOTE,
                        "Resolution: calls of under %s instructions may be missing below frame 0. "
                        "Record with a larger --slices to see shorter ones.",
                        spell_count(resolution).text);
}

Document *analyse_instant(const Model *model, const Selection *selection, uint64_t instruction,
                          GError **error)
{
    const Process *process = model->processes->pdata[MAX(selection->process, 1) - 1];
    uint64_t total = process->costs.of[VGT_INSTRUCTIONS];
    Instant instant = find_instant(model, process, selection->thread, instruction);
    if (instruction > total || !instant.image) {
        set_error(error, "process %u ran only %s instructions", process->number,
                  spell_count(total).text);
        return NULL;
    }
    g_autoptr(Slices) slices = slices_load(model, instant.image, error);
    if (!slices)
        return NULL;
    guint thread = selection->thread ? selection->thread : instant.running->number;
    uint64_t time = instruction - instant.image_start;
    uint64_t exact_path =
        thread == instant.running->number ? instant.event_path : instant.resting_path;
    g_autoptr(GArray) around = slices_around(slices, instant.image, thread, time);
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(Row));
    if (exact_path)
        append_path(rows, instant.image, exact_path, around);
    for (guint i = 0; !exact_path && i < around->len; i++)
        append_slice(rows, instant.image, &g_array_index(around, Slice, i));
    if (!rows->len) {
        set_error(error, "no call of thread %u is known at instruction %s: %s", thread,
                  spell_count(instruction).text,
                  !slices->resolutions->len ? "the run was recorded with --slices=0"
                  : instant.image->stream->whole
                      ? "the thread did not exist then, or its calls were too short to keep"
                      : "the trace is cut short before its calls end");
        return NULL;
    }

    Document *document = view_document_new("stacks", model);
    document_set(document, "instruction", COUNT_VALUE(instruction));
    document_set(document, "process", INTEGER_VALUE(process->number));
    document_set(document, "thread", INTEGER_VALUE(thread));
    const Function *innermost = g_array_index(rows, Row, rows->len - 1).frame.function;
    g_autofree char *name = function_in_prose(innermost);
    document_remark(document, REMARK_FINDING, "At instruction %s of %s, thread %u %s in %s.",
                    spell_count(instruction).text, spell_count(total).text, thread,
                    thread == instant.running->number ? "ran" : "waited", name);
    add_frames(document, rows, instant.image_start);
    state_resolution(document, exact_path ? 1 : resolution_at(slices, time));
    Selection everything = selection_of_everything();
    suggest_neighbours(document, &everything, innermost);
    return document;
}
