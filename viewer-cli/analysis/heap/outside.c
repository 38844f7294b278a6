#include "analysis/heap/parts.h"
#include "model/entry_points.h"
#include "output/numbers.h"

enum {
    THREADS_IN_OVERVIEW = 4,
    /* Less than this, or than this part of the heap, cannot change the picture. */
    NOTABLE_BYTES = 1 << 20,
    NOTABLE_PART = 10
};

static const struct {
    const char *key, *words;
} kinds[VGT_MEMORY_KIND_COUNT] = {
    [VGT_MEMORY_ANONYMOUS] = {"anonymous", "other anonymous memory"},
    [VGT_MEMORY_FOR_ALLOCATOR] = {"allocator", "by the allocator"},
    [VGT_MEMORY_STACK] = {"stack", "stacks"},
    [VGT_MEMORY_FILE] = {"file", "files and libraries"},
};

static void sum_by_kind(const Scope *scope, guint snapshot, uint64_t *bytes)
{
    g_autoptr(GArray) balances =
        scope_balances_at(scope, &scope->series[VGT_LEDGER_MAPPED], snapshot);
    for (guint i = 0; i < balances->len; i++) {
        const Balance *balance = &g_array_index(balances, Balance, i);
        bytes[HEAP_ACCOUNT(scope->heap, balance->account)->kind] += balance->bytes;
    }
}

void add_mappings(const Scope *scope)
{
    const Series *series = &scope->series[VGT_LEDGER_MAPPED];
    uint64_t at_peak[VGT_MEMORY_KIND_COUNT] = {0}, at_end[VGT_MEMORY_KIND_COUNT] = {0};
    sum_by_kind(scope, series->peak, at_peak);
    sum_by_kind(scope, series->snapshots->len - 1, at_end);
    Table *table = document_add_table(scope->document, "mappings");
    table->whole = SERIES_AT(series, series->peak)->bytes;
    table_add_column(table, "bytes_at_peak", "at that peak", COLUMN_SHARE);
    table_add_column(table, "bytes_at_end", "at the end", 0);
    table_add_column(table, "kind", NULL, COLUMN_WORDS);
    table_add_column(table, NULL, "mapped", COLUMN_WORDS);
    for (VgtMemoryKind kind = VGT_MEMORY_KIND_COUNT; kinds[--kind].key;) {
        if (!at_peak[kind] && !at_end[kind])
            continue;
        table_add(table, COUNT_VALUE(at_peak[kind]));
        table_add(table, COUNT_VALUE(at_end[kind]));
        table_add(table, text_value(kinds[kind].key));
        table_add(table, text_value(kinds[kind].words));
    }
    document_set(scope->document, "mapped_peak_bytes", COUNT_VALUE(table->whole));
    conclude_part(scope, HEAP_PART_MAPPED, table, "Mapped memory peaked at %s bytes.",
                  spell_count(table->whole).text);
}

/* The loader's are the libraries' zeroed data. */
static bool is_own_mapping(const Heap *heap, const Account *account)
{
    return account->kind == VGT_MEMORY_ANONYMOUS && account->path &&
           trace_stream_root_of(heap->image->stream, account->path)->phase != VGT_PHASE_LOADER;
}

void notice_own_mappings(const Scope *scope)
{
    const Series *series = &scope->series[VGT_LEDGER_MAPPED];
    const Series *heap = &scope->series[VGT_LEDGER_HEAP];
    g_autoptr(GArray) balances = scope_balances_at(scope, series, series->peak);
    const Balance *largest = NULL;
    uint64_t bytes = 0;
    for (guint i = 0; i < balances->len; i++) {
        const Balance *balance = &g_array_index(balances, Balance, i);
        if (!is_own_mapping(scope->heap, HEAP_ACCOUNT(scope->heap, balance->account)))
            continue;
        bytes += balance->bytes;
        largest = largest && largest->bytes >= balance->bytes ? largest : balance;
    }
    if (!largest || bytes < MAX(NOTABLE_BYTES, SERIES_AT(heap, heap->peak)->bytes / NOTABLE_PART))
        return;
    g_autofree char *site =
        image_call_site(scope->heap->image, HEAP_ACCOUNT(scope->heap, largest->account)->path);
    document_remark(
        scope->document, REMARK_NOTICE,
        "%s bytes were mapped outside any known allocator, the largest part by %s. If the "
        "program has an allocator of its own there, only the blocks that it announces "
        "are counted; --mapped shows that memory.",
        spell_count(bytes).text, site);
}

void notice_own_rust_allocator(const Scope *scope)
{
    if (image_has_own_rust_allocator(scope->heap->image))
        document_remark(scope->document, REMARK_NOTICE, "The program " OWN_RUST_ALLOCATOR ".");
}

static int deepest_first(gconstpointer a, gconstpointer b)
{
    return largest_first(((const StackDepth *)a)->bytes, ((const StackDepth *)b)->bytes);
}

void add_stack_depths(const Scope *scope)
{
    g_autoptr(GArray) depths = g_array_copy(scope->heap->stack_depths);
    g_array_sort(depths, deepest_first);
    Table *table = document_add_table(scope->document, "stacks");
    table->shown_rows = scope_rows(scope, THREADS_IN_OVERVIEW);
    table_add_column(table, "thread", "thread", 0);
    table_add_column(table, "bytes", "stack bytes", COLUMN_RANK);
    add_account_columns(table);
    for (guint i = 0; i < depths->len; i++) {
        const StackDepth *depth = &g_array_index(depths, StackDepth, i);
        guint thread = image_thread_at(scope->heap->image, depth->path)->number;
        if (scope->query->selection->thread && scope->query->selection->thread != thread)
            continue;
        table->whole = MAX(table->whole, depth->bytes);
        table_add(table, INTEGER_VALUE(thread));
        table_add(table, COUNT_VALUE(depth->bytes));
        add_account(table, scope, &(Account){.path = depth->path, .kind = VGT_MEMORY_STACK});
    }
    if (scope->query->selection->within || scope->query->selection->phase != VGT_PHASE_COUNT)
        document_remark(scope->document, REMARK_NOTE,
                        "Stack depths are of whole threads, whatever --within and --phase select.");
    if (table_row(table, 0))
        conclude_part(scope, HEAP_PART_STACKS, table, "The deepest stack%s took %s bytes.",
                      scope->heap->image->stream->whole ? "" : " of the threads that had ended",
                      spell_count(table->whole).text);
    else
        conclude_part(scope, HEAP_PART_STACKS, table,
                      "No stack's depth is known: that is recorded when its thread ends.");
}
