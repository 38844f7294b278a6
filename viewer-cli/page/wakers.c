#include "page/wakers.h"

#include <sys/syscall.h>

typedef struct {
    uint64_t time;
    int64_t futex; /* 0 for another syscall */
} Call;

struct Wakers {
    GHashTable *calls_by_path;
    GHashTable *futex_by_thread; /* of its latest syscall */
};

Wakers *wakers_new(void)
{
    Wakers *wakers = g_new(Wakers, 1);
    *wakers = (Wakers){g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
                       g_hash_table_new(NULL, NULL)};
    return wakers;
}

void wakers_free(Wakers *wakers)
{
    g_hash_table_unref(wakers->calls_by_path);
    g_hash_table_unref(wakers->futex_by_thread);
    g_free(wakers);
}

void wakers_note(Wakers *wakers, const Event *event, uint64_t time)
{
    if (event->image->process->thread_count == 1)
        return;
    const VgtRecord *record = &event->record;
    Call call = {time, record->syscall.number == SYS_futex ? record->syscall.argument0 : 0};
    GArray *calls =
        g_hash_table_lookup(wakers->calls_by_path, GSIZE_TO_POINTER(record->event.path));
    if (!calls) {
        calls = g_array_new(FALSE, FALSE, sizeof(Call));
        g_hash_table_insert(wakers->calls_by_path, GSIZE_TO_POINTER(record->event.path), calls);
    }
    g_array_append_val(calls, call);
    g_hash_table_insert(wakers->futex_by_thread, (gpointer)event->thread,
                        GSIZE_TO_POINTER(call.futex));
}

void wakers_find(const Wakers *wakers, const Event *wait, uint64_t since, uint64_t *time)
{
    const GArray *calls =
        g_hash_table_lookup(wakers->calls_by_path, GSIZE_TO_POINTER(wait->record.wait.waker));
    int64_t futex =
        (int64_t)GPOINTER_TO_SIZE(g_hash_table_lookup(wakers->futex_by_thread, wait->thread));
    for (guint i = calls ? calls->len : 0; i-- > 0;) {
        const Call *call = &g_array_index(calls, Call, i);
        if (call->time < since)
            break;
        if (!call->futex || call->futex == futex)
            *time = call->time;
    }
}
