#include "analysis/heap/parts.h"

enum {
    ROWS_ON_ITS_OWN = 40,
    FRAMES_IN_BRIEF = 4
};

static bool *select_accounts(const Heap *heap, const Selection *selection)
{
    if (!selection->thread && selection->phase == VGT_PHASE_COUNT && !selection->within)
        return NULL;
    bool *selected = g_new(bool, heap->accounts->len + 1);
    for (guint i = 0; i < heap->accounts->len; i++) {
        uint32_t path = HEAP_ACCOUNT(heap, i)->path;
        selected[i] = path && selection_has_path(selection, heap->image, path);
    }
    return selected;
}

bool scope_has(const Scope *scope, guint account)
{
    return !scope->selected || scope->selected[account];
}

static Series select_series(const Scope *scope, VgtLedger which)
{
    const Ledger *whole = &scope->heap->ledgers[which];
    Series series = {which, whole, g_array_copy(whole->snapshots), 0};
    Balance *held = g_new0(Balance, scope->heap->accounts->len);
    Balance sum = {0};
    for (guint i = 0, next = 0; i < series.snapshots->len; i++) {
        Snapshot *snapshot = SERIES_AT(&series, i);
        for (; next < snapshot->balance_count; next++) {
            const Balance *balance = &g_array_index(whole->balances, Balance, next);
            if (!scope_has(scope, balance->account))
                continue;
            sum.bytes += balance->bytes - held[balance->account].bytes;
            sum.blocks += balance->blocks - held[balance->account].blocks;
            held[balance->account] = *balance;
        }
        snapshot->bytes = sum.bytes;
        snapshot->blocks = sum.blocks;
        if (sum.bytes > SERIES_AT(&series, series.peak)->bytes)
            series.peak = i;
    }
    g_free(held);
    return series;
}

void scope_init(Scope *scope, Document *document, const HeapQuery *query, const Heap *heap)
{
    *scope = (Scope){.document = document,
                     .query = query,
                     .heap = heap,
                     .selected = select_accounts(heap, query->selection)};
    for (VgtLedger which = 0; which < VGT_LEDGER_COUNT; which++)
        scope->series[which] = select_series(scope, which);
}

void scope_clear(Scope *scope)
{
    for (VgtLedger which = 0; which < VGT_LEDGER_COUNT; which++)
        g_clear_pointer(&scope->series[which].snapshots, g_array_unref);
    g_free(scope->selected);
}

GArray *scope_balances_at(const Scope *scope, const Series *series, guint snapshot)
{
    GArray *balances = heap_balances_at(scope->heap, series->which, snapshot);
    for (guint i = balances->len; i-- > 0;)
        if (!scope_has(scope, g_array_index(balances, Balance, i).account))
            g_array_remove_index_fast(balances, i);
    return balances;
}

guint scope_rows(const Scope *scope, guint in_overview)
{
    if (scope->query->rows != ROWS_TO_FIT)
        return scope->query->rows;
    return scope->query->parts == HEAP_OVERVIEW ? in_overview : ROWS_ON_ITS_OWN;
}

uint64_t scope_duration(const Scope *scope)
{
    uint64_t duration = scope->heap->image->stream->checkpoint.of[VGT_INSTRUCTIONS];
    /* A killed run may have snapshots after its last checkpoint. */
    for (const Series *series = scope->series; series < scope->series + VGT_LEDGER_COUNT; series++)
        duration = MAX(duration, SERIES_AT(series, series->snapshots->len - 1)->time);
    return duration;
}

guint series_find(const Series *series, uint64_t time)
{
    guint index = series->snapshots->len - 1;
    while (SERIES_AT(series, index)->time > time)
        index--;
    return index;
}

void conclude_part(const Scope *scope, HeapPart part, Table *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (scope->query->parts == part)
        document_remark(scope->document, REMARK_FINDING, "%s", text);
    else
        table->title = g_steal_pointer(&text);
}

void add_account_columns(Table *table)
{
    table_add_column(table, NULL, "call path", COLUMN_WORDS | COLUMN_ELASTIC | COLUMN_CALL_PATH);
    add_line_columns(table);
    table_add_column(table, "stack", NULL, 0);
}

void add_account(Table *table, const Scope *scope, const Account *account)
{
    g_autoptr(GArray) frames = heap_frames(
        scope->heap, account, scope->query->with_system_code || account->kind == VGT_MEMORY_STACK);
    g_autoptr(GString) brief = g_string_new(NULL);
    const Location *line = NULL;
    for (guint i = frames->len - MIN(frames->len, FRAMES_IN_BRIEF); i < frames->len; i++) {
        const StackFrame *frame = &g_array_index(frames, StackFrame, i);
        g_string_append_printf(brief, "%s%s", brief->len ? " > " : "", frame_name(frame));
        line = frame->location ? frame->location : line;
    }
    g_autoptr(GPtrArray) stack = image_stack(scope->heap->image, account->path);
    table_add(table, text_value(brief->str));
    add_line(table, line);
    table_add(table, LIST_VALUE(stack->pdata));
}

void add_account_label(Table *table, const char *label)
{
    table_add(table, text_value(label));
    add_line(table, NULL);
    table_add(table, NO_VALUE);
}
