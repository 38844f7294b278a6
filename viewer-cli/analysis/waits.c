#include "analysis/waits.h"

#include "analysis/event_text.h"
#include "model/names.h"

/* One way in which waits ended. */
typedef struct {
    const Image *image;
    VgtWoken woken;
    uint64_t path, count;
} Waker;

typedef struct {
    uint64_t count, nanoseconds, wall_nanoseconds;
    GArray *wakers;
} WaitSum;

typedef struct {
    WaitSum of[VGT_WAIT_REASON_COUNT];
    bool call_is_counted; /* the real time of its current syscall */
} ThreadWaits;

static void free_thread_waits(gpointer data)
{
    ThreadWaits *waits = data;
    for (int reason = 0; reason < VGT_WAIT_REASON_COUNT; reason++)
        g_clear_pointer(&waits->of[reason].wakers, g_array_unref);
    g_free(waits);
}

static void count_waker(WaitSum *sum, const Event *event)
{
    Waker seen = {event->image, event->record.wait.woken, event->record.wait.waker, 1};
    if (!sum->wakers)
        sum->wakers = g_array_new(FALSE, FALSE, sizeof(Waker));
    for (guint i = 0; i < sum->wakers->len; i++) {
        Waker *known = &g_array_index(sum->wakers, Waker, i);
        if (known->woken == seen.woken && known->path == seen.path &&
            (!seen.path || known->image == seen.image)) {
            known->count++;
            return;
        }
    }
    g_array_append_val(sum->wakers, seen);
}

static void count_wait(ThreadWaits *waits, const Event *event)
{
    WaitSum *sum = &waits->of[event->record.wait.reason];
    sum->count++;
    sum->nanoseconds += event->record.wait.nanoseconds;
    /* Real time is kept by syscall, and one call can wait several times. */
    if (event->syscall && !waits->call_is_counted)
        sum->wall_nanoseconds += event->syscall->wall_nanoseconds;
    waits->call_is_counted = true;
    count_waker(sum, event);
}

/* Returns the ThreadWaits of each Thread that waited. */
static GHashTable *count_waits(const Model *model)
{
    GHashTable *by_thread = g_hash_table_new_full(NULL, NULL, NULL, free_thread_waits);
    Selection everything = selection_of_everything();
    g_autoptr(Timeline) timeline = timeline_new(model, &everything);
    for (const Event *event; (event = timeline_next(timeline));) {
        ThreadWaits *waits = g_hash_table_lookup(by_thread, event->thread);
        if (waits && event->record.kind == VGT_RECORD_SYSCALL)
            waits->call_is_counted = false;
        if (event->record.kind != VGT_RECORD_WAIT)
            continue;
        if (!waits) {
            waits = g_new0(ThreadWaits, 1);
            g_hash_table_insert(by_thread, (gpointer)event->thread, waits);
        }
        count_wait(waits, event);
    }
    return by_thread;
}

static const Waker *most_frequent(const GArray *wakers)
{
    const Waker *all = (const Waker *)wakers->data, *most = all;
    for (guint i = 1; i < wakers->len; i++)
        if (all[i].count > most->count)
            most = &all[i];
    return most;
}

static void add_columns(Table *table, const Model *model)
{
    bool is_real = model->has_wall_time;
    table_add_column(table, "process", model->processes->len > 1 ? "process" : NULL, 0);
    table_add_column(table, "thread", is_threaded(model) ? "thread" : NULL, 0);
    table_add_column(table, "reason", "waited for", COLUMN_WORDS);
    table_add_column(table, "count", "times", COLUMN_SUMMED);
    table_add_column(table, "nanoseconds", "virtual time",
                     COLUMN_SUMMED | (is_real ? 0 : COLUMN_RANK));
    table_add_column(table, wall_metric.name, is_real ? "real time" : NULL,
                     COLUMN_SUMMED | (is_real ? COLUMN_RANK : 0));
    table_add_column(table, NULL, "most often ended by", COLUMN_WORDS | COLUMN_ELASTIC);
    table_add_column(table, "ended_by", NULL, COLUMN_WORDS);
    table_add_column(table, "ended_count", NULL, 0);
    table_add_column(table, "waker_thread", NULL, 0);
    table_add_column(table, "waker_stack", NULL, COLUMN_CALL_STACK);
}

static void add_row(Table *table, const Model *model, const Thread *thread, VgtWaitReason reason,
                    const WaitSum *sum)
{
    const Waker *waker = most_frequent(sum->wakers);
    g_autoptr(GString) words = g_string_new(NULL);
    append_waker(words, waker->image, waker->woken, waker->path);
    table_add(table, INTEGER_VALUE(thread->process->number));
    table_add(table, INTEGER_VALUE(thread->number));
    table_add(table, text_value(wait_reason_name(reason)));
    table_add(table, COUNT_VALUE(sum->count));
    table_add(table, DURATION_VALUE(sum->nanoseconds));
    table_add(table, model->has_wall_time ? DURATION_VALUE(sum->wall_nanoseconds) : NO_VALUE);
    table_add(table, text_value(words->str));
    table_add(table, text_value(woken_name(waker->woken)));
    table_add(table, COUNT_VALUE(waker->count));
    add_thread_and_stack(table, waker->image, waker->path);
}

Table *add_waits(Document *document, const Model *model)
{
    g_autoptr(GHashTable) by_thread = count_waits(model);
    Table *table = document_add_table(document, "waits");
    add_columns(table, model);
    /* Plain input and output counts as waiting, but alone it is not worth a table. */
    table->is_for_programs = !is_threaded(model) && !model->has_wall_time;
    for (guint i = 0; i < model->threads->len; i++) {
        const Thread *thread = model->threads->pdata[i];
        const ThreadWaits *waits = g_hash_table_lookup(by_thread, thread);
        for (VgtWaitReason reason = 0; waits && reason < VGT_WAIT_REASON_COUNT; reason++) {
            if (waits->of[reason].count)
                add_row(table, model, thread, reason, &waits->of[reason]);
            table->is_for_programs &= waits->of[reason].nanoseconds == 0;
        }
    }
    return table;
}
