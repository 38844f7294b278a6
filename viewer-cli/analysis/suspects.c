#include "analysis/suspects.h"

#include <signal.h>

#include "format/syscalls.h"

/* The recorder marks neither of these, or it would mark every program. */
static const InputKind syscall_result = {"state", "a file or other state that a syscall found",
                                         NULL};
static const InputKind data_read = {"data", "the contents of a file or of standard input", NULL};

typedef struct {
    Input input;
    uint64_t recency; /* 0 for one that can hardly have mattered */
} Suspect;

typedef struct {
    GArray *suspects;
    uint64_t clock;
} History;

/* Output changes nothing in the program, unless its result does, and an event shows that. */
static bool is_output(const Event *event)
{
    const VgtSyscall *call = event->syscall ? vgt_syscall(event->syscall->number) : NULL;
    return event->record.input.kind == VGT_INPUT_OUTSIDE_IO && call &&
           call->waits == VGT_WAITS_WRITABLE;
}

static void note_event(History *history, const Event *event)
{
    if (event->record.kind == VGT_RECORD_INPUT) {
        Suspect suspect = {input_at(event, &input_kinds[event->record.input.kind]),
                           is_output(event) ? 0 : ++history->clock};
        g_array_append_val(history->suspects, suspect);
    }
    /* An input is recorded once for its path, but each later syscall there takes it again. */
    for (guint i = 0; event->record.kind == VGT_RECORD_SYSCALL && i < history->suspects->len; i++) {
        Suspect *known = &g_array_index(history->suspects, Suspect, i);
        if (known->recency && known->input.image == event->image &&
            known->input.path == event->record.event.path)
            *known = (Suspect){input_at(event, known->input.kind), ++history->clock};
    }
}

/* A child inherits what its ancestors took before they forked. */
static void note_ancestors(History *history, const Model *model, const Process *process)
{
    g_autoptr(GPtrArray) line = g_ptr_array_new();
    for (g_ptr_array_add(line, (gpointer)process); process->parent;) {
        process = model->processes->pdata[process->parent - 1];
        g_ptr_array_add(line, (gpointer)process);
    }
    for (guint i = line->len - 1; i > 0; i--) {
        g_autoptr(Timeline) timeline = timeline_of_process(model, line->pdata[i]);
        for (const Event *event; (event = timeline_next(timeline));) {
            if (event->record.kind == VGT_RECORD_FORK &&
                model_process_of(model, event->record.fork.child_stream) == line->pdata[i - 1])
                break;
            note_event(history, event);
        }
    }
}

static int nearest_first(gconstpointer a, gconstpointer b)
{
    return largest_first(((const Suspect *)a)->recency, ((const Suspect *)b)->recency);
}

static void add_once(GArray *inputs, Input input)
{
    for (guint i = 0; i < inputs->len; i++) {
        const Input *known = &g_array_index(inputs, Input, i);
        if (known->kind == input.kind && known->path == input.path &&
            known->image->stream->name == input.image->stream->name)
            return;
    }
    g_array_append_val(inputs, input);
}

/* A wait that is not modelled is marked when it ends, but matters from its start. `latest` is the
 * last syscall to start before the runs part; an image's spans are in order. */
static void note_open_waits(History *history, Timeline *timeline, const Image *image,
                            const SyscallSpan *latest)
{
    for (const Event *event; (event = timeline_next(timeline)) && event->image == image;)
        if (event->record.kind == VGT_RECORD_INPUT &&
            event->record.input.kind == VGT_INPUT_UNMODELLED_WAIT && event->syscall &&
            event->syscall <= latest)
            note_event(history, event);
}

static void add_earlier_inputs(GArray *inputs, const Model *model, const Parting *parting)
{
    g_autoptr(GArray) suspects = g_array_new(FALSE, FALSE, sizeof(Suspect));
    History history = {suspects, 0};
    note_ancestors(&history, model, parting->processes[0]);
    g_autoptr(Timeline) timeline = timeline_of_process(model, parting->processes[0]);
    const Image *image = NULL;
    const SyscallSpan *latest = NULL;
    for (uint64_t position = 0; position < parting->position; position++) {
        const Event *event = timeline_next(timeline);
        note_event(&history, event);
        if (event->record.kind == VGT_RECORD_SYSCALL) {
            image = event->image;
            latest = event->syscall;
        }
    }
    note_open_waits(&history, timeline, image, latest);
    g_array_sort(suspects, nearest_first);
    for (guint i = 0; i < suspects->len && g_array_index(suspects, Suspect, i).recency; i++)
        add_once(inputs, g_array_index(suspects, Suspect, i).input);
}

/* What arrives on its own, between any two instructions. */
static const InputKind *interruption_in(const Event *event)
{
    const VgtRecord *record = &event->record;
    if (record->kind == VGT_RECORD_SIGNAL && record->signal.number == SIGCHLD)
        return &input_kinds[VGT_INPUT_CHILD];
    bool is_unasked = record->kind == VGT_RECORD_INPUT &&
                      (record->input.kind == VGT_INPUT_OUTSIDE_SIGNAL ||
                       (record->input.kind == VGT_INPUT_CHILD && !event->syscall));
    return is_unasked ? &input_kinds[record->input.kind] : NULL;
}

static const InputKind *input_in_wait(const VgtRecord *record)
{
    if (record->wait.reason == VGT_WAIT_CHILD)
        return &input_kinds[VGT_INPUT_CHILD];
    if (record->wait.reason == VGT_WAIT_UNMODELLED)
        return &input_kinds[VGT_INPUT_UNMODELLED_WAIT];
    return record->wait.woken == VGT_WOKEN_BY_OUTSIDE ? &input_kinds[VGT_INPUT_OUTSIDE_IO] : NULL;
}

/* The input that the recorder marked on the same path, at any time. */
static const InputKind *input_in_result(const Model *model, const Event *end)
{
    g_autoptr(Timeline) timeline = timeline_of_process(model, end->image->process);
    for (const Event *event; (event = timeline_next(timeline));)
        if (event->record.kind == VGT_RECORD_INPUT && event->image == end->image &&
            event->record.input.path == end->record.event.path)
            return &input_kinds[event->record.input.kind];
    return &syscall_result;
}

/* NULL if the event is only where an earlier input came to light. */
static const InputKind *input_in(const Model *model, const Event *event, PartingKind kind)
{
    const InputKind *interruption = interruption_in(event);
    if (interruption || kind == PARTING_WORK || kind == PARTING_MEMORY)
        return interruption;
    if (kind == PARTING_RESULT)
        return input_in_result(model, event);
    if (event->record.kind == VGT_RECORD_INPUT)
        return &input_kinds[event->record.input.kind];
    return event->record.kind == VGT_RECORD_WAIT ? input_in_wait(&event->record) : NULL;
}

GArray *find_suspects(const Run runs[2], const Parting *parting)
{
    GArray *inputs = g_array_new(FALSE, FALSE, sizeof(Input));
    for (int side = 0; parting->kind < PARTING_PATH && side < 2; side++) {
        const Model *model = runs[side].model;
        g_autoptr(Timeline) timeline = timeline_of_process(model, parting->processes[side]);
        const Event *event = timeline_skip(timeline, parting->position);
        const InputKind *kind = input_in(model, event, parting->kind);
        if (kind)
            add_once(inputs, input_at(event, kind));
    }
    add_earlier_inputs(inputs, runs[0].model, parting);
    Input unmarked = {.kind = &data_read};
    return g_array_append_val(inputs, unmarked);
}
