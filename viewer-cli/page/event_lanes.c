#include "page/event_lanes.h"

#include <inttypes.h>

#include "analysis/event_text.h"
#include "model/printable.h"
#include "page/wakers.h"

/* A block whose end is still to come. */
typedef struct {
    Block block;
    char *text;
    VgtCosts spent_before;
} Span;

typedef struct {
    bool is_alive;
    uint64_t since;        /* its row of states is drawn up to here */
    uint64_t resumed;      /* when it last got the processor, or its last wait ended */
    VgtCosts spent_before; /* by then */
    GArray *spans[ROW_KIND_COUNT];
} ThreadState;

typedef struct {
    guint lane;
    uint64_t time;
    bool is_known;
} Fork;

typedef struct {
    Lanes *lanes;
    ThreadState *threads;
    Fork *forks; /* by the child's index */
    const Image *image;
    ImagePlace *place;
    Wakers *wakers;
    GArray *phase; /* one Span */
    guint running;
    uint64_t now;
    VgtCosts spent;
    GString *text;
} Builder;

guint lanes_thread_index(const Lanes *lanes, const Thread *thread)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(lanes->thread_indexes, thread));
}

static guint label(Builder *builder, const char *text)
{
    return strings_index(&builder->lanes->tables.labels, text);
}

static bool add(Builder *builder, guint thread, RowKind kind, Block block)
{
    return lane_add(&builder->lanes->thread_lanes[thread], &builder->lanes->tables, kind, 0, block);
}

static VgtCosts spent_since(const Builder *builder, const VgtCosts *before)
{
    VgtCosts spent = builder->spent;
    for (int metric = 0; metric < VGT_STORED_METRIC_COUNT; metric++)
        spent.of[metric] -= before->of[metric];
    return spent;
}

/* An instant, whose text lasts until the next event's. */
static Block block_of(Builder *builder, const Event *event, const char *name)
{
    event_append_text(g_string_truncate(builder->text, 0), builder->lanes->model, event);
    const char *text = builder->text->str;
    text += g_str_has_prefix(text, "--- ") ? sizeof "--- " - 1 : 0;
    return (Block){.start = builder->now,
                   .end = builder->now,
                   .label = label(builder, name ? name : text),
                   .text = text,
                   .image = event->image,
                   .path = event->record.event.path,
                   .counters = &builder->spent};
}

static void open_span(Builder *builder, GArray **spans, Block block)
{
    if (!*spans)
        *spans = g_array_new(FALSE, FALSE, sizeof(Span));
    Span span = {block, g_strdup(block.text), builder->spent};
    g_array_append_val(*spans, span);
}

/* A syscall keeps the counters at its start, and any other span what was spent during it. */
static bool close_span(Builder *builder, GArray *spans, Lane *lane, RowKind kind)
{
    if (!spans || !spans->len)
        return false;
    Span *span = &g_array_index(spans, Span, spans->len - 1);
    VgtCosts spent = spent_since(builder, &span->spent_before);
    span->block.end = builder->now;
    span->block.text = span->text;
    span->block.counters = kind == ROW_SYSCALL ? &span->spent_before : &spent;
    lane_add(lane, &builder->lanes->tables, kind, spans->len - 1, span->block);
    g_free(span->text);
    g_array_set_size(spans, spans->len - 1);
    return true;
}

static bool close_thread_span(Builder *builder, guint thread, RowKind kind)
{
    return close_span(builder, builder->threads[thread].spans[kind],
                      &builder->lanes->thread_lanes[thread], kind);
}

static void close_phase(Builder *builder)
{
    close_span(builder, builder->phase,
               &builder->lanes->process_lanes[builder->image->process->number - 1], ROW_PHASE);
}

static void resume(Builder *builder, guint thread)
{
    builder->threads[thread].resumed = builder->now;
    builder->threads[thread].spent_before = builder->spent;
}

/* Draws a thread's states up to now. Time off the processor that was no wait is "ready". */
static void settle(Builder *builder, guint thread)
{
    ThreadState *state = &builder->threads[thread];
    if (!state->is_alive)
        return;
    uint64_t resumed = thread == builder->running ? state->resumed : builder->now;
    if (resumed > state->since)
        add(builder, thread, ROW_STATE,
            (Block){state->since, resumed, label(builder, "ready"), TONE_READY,
                    .text = "not waiting for anything, but another thread has its turn"});
    VgtCosts spent = spent_since(builder, &state->spent_before);
    if (builder->now > resumed)
        add(builder, thread, ROW_STATE,
            (Block){resumed, builder->now, label(builder, "running"), .counters = &spent});
    state->since = builder->now;
    resume(builder, thread);
}

static void start_thread(Builder *builder, guint thread)
{
    builder->threads[thread].is_alive = true;
    builder->threads[thread].since = builder->now;
    resume(builder, thread);
}

static void end_thread(Builder *builder, guint thread)
{
    settle(builder, thread);
    builder->threads[thread].is_alive = false;
    for (RowKind kind = 0; kind < ROW_KIND_COUNT; kind++) {
        while (close_thread_span(builder, thread, kind))
            ;
        g_clear_pointer(&builder->threads[thread].spans[kind], g_array_unref);
    }
}

static void leave_image(Builder *builder)
{
    if (!builder->image)
        return;
    for (guint i = 1; i <= builder->image->stream->threads.ids.count; i++)
        end_thread(builder, lanes_thread_index(builder->lanes, builder->image->threads[i]));
    close_phase(builder);
    builder->place->end = builder->now;
    builder->place->spent_after = builder->spent;
    wakers_free(builder->wakers);
}

static void enter_image(Builder *builder, const Event *event)
{
    const Process *process = event->image->process;
    const Fork *fork = &builder->forks[process->number - 1];
    builder->running = lanes_thread_index(builder->lanes, event->thread);
    if (!builder->image || builder->image->process != process) {
        builder->now = fork->time;
        builder->spent = (VgtCosts){0};
        if (fork->is_known)
            lane_add_arrow(&builder->lanes->thread_lanes[builder->running], fork->lane, fork->time,
                           fork->time, 0);
    }
    builder->image = event->image;
    builder->place = g_new(ImagePlace, 1);
    *builder->place = (ImagePlace){.start = builder->now, .spent_before = builder->spent};
    g_hash_table_insert(builder->lanes->places, (gpointer)event->image, builder->place);
    builder->wakers = wakers_new();
    start_thread(builder, builder->running);
}

static void add_wait(Builder *builder, const Event *event, guint thread)
{
    ThreadState *state = &builder->threads[thread];
    if (thread == builder->running && state->resumed < builder->now)
        settle(builder, thread);
    g_autofree char *name = g_strdup_printf("%s wait", event_name(event));
    Block block = block_of(builder, event, name);
    block.start = state->since;
    block.tone = TONE_WAITING;
    block.counters = NULL;
    state->since = builder->now;
    if (!add(builder, thread, ROW_STATE, block) || !event->record.wait.waker)
        return;
    guint waker =
        lanes_thread_index(builder->lanes, image_thread_at(event->image, event->record.wait.waker));
    uint64_t woken = builder->threads[waker].since;
    wakers_find(builder->wakers, event, block.start, &woken);
    lane_add_arrow(
        &builder->lanes->thread_lanes[thread], waker, woken, builder->now,
        page_stacks_index(builder->lanes->tables.stacks, event->image, event->record.wait.waker));
}

static void add_syscall(Builder *builder, const Event *event, guint thread)
{
    close_thread_span(builder, thread, ROW_SYSCALL);
    Block block = block_of(builder, event, event_name(event));
    block.start -= block.start > builder->place->start; /* the instruction that makes the call */
    block.tone = syscall_span_error(event->syscall) ? TONE_FAILED : TONE_PLAIN;
    open_span(builder, &builder->threads[thread].spans[ROW_SYSCALL], block);
    wakers_note(builder->wakers, event, builder->now);
}

static void add_region(Builder *builder, const Event *event, guint thread)
{
    Block block = block_of(builder, event, event_name(event));
    g_autofree char *request =
        g_strdup_printf("request %" PRIu64, event->record.region_begin.request);
    block.text = event->record.region_begin.has_request ? request : NULL;
    open_span(builder, &builder->threads[thread].spans[ROW_REGION], block);
}

static void add_started_thread(Builder *builder, const Event *event, guint creator)
{
    uint32_t index =
        id_map_find(&event->image->stream->threads.ids, event->record.thread_start.thread);
    guint thread = lanes_thread_index(builder->lanes, event->image->threads[index]);
    start_thread(builder, thread);
    lane_add_arrow(&builder->lanes->thread_lanes[thread], creator, builder->now, builder->now, 0);
}

static void add_mark(Builder *builder, const Event *event, guint thread)
{
    const VgtRecord *record = &event->record;
    g_autofree char *name = NULL;
    if (record->kind == VGT_RECORD_MARK)
        name = printable(record->mark.name.data, record->mark.name.size);
    else if (record->kind == VGT_RECORD_INPUT)
        name = g_strdup_printf("input: %s", event_name(event));
    add(builder, thread, ROW_MARK, block_of(builder, event, name));
    if (record->kind == VGT_RECORD_THREAD_START) {
        add_started_thread(builder, event, thread);
    } else if (record->kind == VGT_RECORD_FORK) {
        const Process *child = model_process_of(builder->lanes->model, record->fork.child_stream);
        builder->forks[child->number - 1] = (Fork){thread, builder->now, true};
    }
}

static void add_event(Builder *builder, const Event *event)
{
    guint thread = lanes_thread_index(builder->lanes, event->thread);
    switch (event->record.kind) {
    case VGT_RECORD_SYSCALL:
        add_syscall(builder, event, thread);
        break;
    case VGT_RECORD_SYSCALL_END:
        close_thread_span(builder, thread, ROW_SYSCALL);
        break;
    case VGT_RECORD_SIGNAL:
        open_span(builder, &builder->threads[thread].spans[ROW_SIGNAL],
                  block_of(builder, event, event_name(event)));
        break;
    case VGT_RECORD_SIGNAL_END:
        close_thread_span(builder, thread, ROW_SIGNAL);
        break;
    case VGT_RECORD_REGION_BEGIN:
        add_region(builder, event, thread);
        break;
    case VGT_RECORD_REGION_END:
        close_thread_span(builder, thread, ROW_REGION);
        break;
    case VGT_RECORD_WAIT:
        add_wait(builder, event, thread);
        break;
    case VGT_RECORD_THREAD_SWITCH:
        settle(builder, builder->running);
        builder->running = thread;
        resume(builder, thread);
        break;
    case VGT_RECORD_THREAD_END:
        end_thread(builder, thread);
        break;
    case VGT_RECORD_THREAD_NAME: /* the lane bears it */
        break;
    case VGT_RECORD_PHASE:
        close_phase(builder);
        open_span(builder, &builder->phase,
                  (Block){builder->now, .label = label(builder, event_name(event)),
                          .text = event->image->command});
        break;
    default:
        add_mark(builder, event, thread);
        break;
    }
}

void lanes_add_events(Lanes *lanes)
{
    const Model *model = lanes->model;
    ThreadState *threads = g_new0(ThreadState, model->threads->len);
    Fork *forks = g_new0(Fork, model->processes->len);
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(GArray) phase = g_array_new(FALSE, FALSE, sizeof(Span));
    Builder builder = {lanes, threads, forks, .phase = phase, .text = text};
    Selection everything = selection_of_everything();
    g_autoptr(Timeline) timeline = timeline_new(model, &everything);
    for (const Event *event; (event = timeline_next(timeline));) {
        if (!builder.image || event->image != builder.image) {
            leave_image(&builder);
            enter_image(&builder, event);
        }
        builder.now =
            forks[event->image->process->number - 1].time + event->time.of[VGT_INSTRUCTIONS];
        builder.spent = event->time;
        add_event(&builder, event);
    }
    leave_image(&builder);
    g_free(threads);
    g_free(forks);
}
