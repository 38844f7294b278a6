#include "analysis/syscall_counts.h"

#include "analysis/syscall_text.h"
#include "model/timeline.h"

typedef struct {
    uint64_t number, calls, failed, vdso;
} SyscallCount;

static int most_frequent_first(gconstpointer a, gconstpointer b)
{
    const SyscallCount *left = a, *right = b;
    return largest_first(left->calls + left->vdso, right->calls + right->vdso);
}

static GArray *count_syscalls(const Model *model)
{
    GArray *counts = g_array_new(FALSE, TRUE, sizeof(SyscallCount));
    g_autoptr(GHashTable) positions = g_hash_table_new(NULL, NULL); /* from 1 */
    Selection everything = selection_of_everything();
    g_autoptr(Timeline) timeline = timeline_new(model, &everything);
    for (const Event *event; (event = timeline_next(timeline));) {
        if (event->record.kind != VGT_RECORD_SYSCALL)
            continue;
        gpointer number = GSIZE_TO_POINTER(event->syscall->number);
        guint position = GPOINTER_TO_UINT(g_hash_table_lookup(positions, number));
        if (!position) {
            position = g_array_set_size(counts, counts->len + 1)->len;
            g_hash_table_insert(positions, number, GUINT_TO_POINTER(position));
        }
        SyscallCount *count = &g_array_index(counts, SyscallCount, position - 1);
        count->number = event->syscall->number;
        count->calls += !event->record.syscall.vdso;
        count->vdso += event->record.syscall.vdso;
        count->failed += syscall_span_error(event->syscall) != 0;
    }
    g_array_sort(counts, most_frequent_first);
    return counts;
}

Table *add_syscall_counts(Document *document, const Model *model)
{
    g_autoptr(GArray) counts = count_syscalls(model);
    bool any_vdso = false;
    for (guint i = 0; i < counts->len; i++)
        any_vdso |= g_array_index(counts, SyscallCount, i).vdso != 0;

    Table *table = document_add_table(document, "syscalls");
    table_add_column(table, "name", "syscall", COLUMN_WORDS);
    table_add_column(table, "calls", "calls", COLUMN_SUMMED);
    table_add_column(table, "failed", "failed", COLUMN_SUMMED);
    table_add_column(table, "vdso_calls", any_vdso ? "in vDSO" : NULL, COLUMN_SUMMED);
    for (guint i = 0; i < counts->len; i++) {
        const SyscallCount *count = &g_array_index(counts, SyscallCount, i);
        table_add(table, text_value(syscall_name(count->number)));
        table_add(table, COUNT_VALUE(count->calls));
        table_add(table, COUNT_VALUE(count->failed));
        table_add(table, COUNT_VALUE(count->vdso));
    }
    return table;
}
