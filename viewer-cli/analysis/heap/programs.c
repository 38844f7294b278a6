/* Each image has a heap of its own: exec ends one, and a fork copies it. */
#include "analysis/heap/parts.h"

enum {
    SHOWN_PROGRAMS = 8
};

static guint number_in_process(const Image *image)
{
    guint index = 0;
    g_ptr_array_find(image->process->images, image, &index);
    return index + 1;
}

char *program_options(const Model *model, const Image *image)
{
    if (image->process->images->len > 1)
        return g_strdup_printf("--process=%u --program=%u ", image->process->number,
                               number_in_process(image));
    return model->images->len > 1 ? g_strdup_printf("--process=%u ", image->process->number)
                                  : g_strdup("");
}

static bool is_known(const Heap *heap, const HeapQuery *query)
{
    return heap->allocator_seen || query->of_mappings || query->parts == HEAP_PART_STACKS;
}

static uint64_t inherited_bytes(const Heap *heap, const Ledger *ledger)
{
    const Balance *first = (const Balance *)ledger->balances->data;
    return ledger->balances->len && !HEAP_ACCOUNT(heap, first->account)->path ? first->bytes : 0;
}

static const Ledger *ledger_of(const Heap *heap, const HeapQuery *query)
{
    return &heap->ledgers[query->of_mappings ? VGT_LEDGER_MAPPED : VGT_LEDGER_HEAP];
}

/* Higher for a heap that says more. A child that only holds its parent's blocks says little. */
static int64_t interest(const Heap *heap, const HeapQuery *query)
{
    Scope scope;
    scope_init(&scope, NULL, query, heap);
    const Series *series = &scope.series[ledger_of(heap, query) - heap->ledgers];
    uint64_t peak = SERIES_AT(series, series->peak)->bytes;
    if (!scope.selected)
        peak -= MIN(peak, inherited_bytes(heap, series->whole));
    scope_clear(&scope);
    return is_known(heap, query) ? (int64_t)peak : -1;
}

static void add_columns(Table *table)
{
    table->title = g_strdup("Each program has its own memory; --process and --program choose one.");
    table->shown_rows = SHOWN_PROGRAMS;
    table_add_column(table, "process", "process", 0);
    table_add_column(table, "program", "program", 0);
    table_add_column(table, "peak_bytes", "peak", COLUMN_RANK);
    table_add_column(table, "inherited_bytes", "inherited", COLUMN_MINOR);
    table_add_column(table, "live_bytes_at_exit", "at its end", 0);
    table_add_column(table, "command", "command", COLUMN_WORDS | COLUMN_ELASTIC | COLUMN_COMMAND);
}

static void add_row(Table *table, const Heap *heap, const HeapQuery *query)
{
    const Ledger *ledger = ledger_of(heap, query);
    const Image *image = heap->image;
    bool known = is_known(heap, query);
    table_add(table, INTEGER_VALUE(image->process->number));
    table_add(table, INTEGER_VALUE(number_in_process(image)));
    table_add(table, known ? COUNT_VALUE(LEDGER_SNAPSHOT(ledger, ledger->peak)->bytes) : NO_VALUE);
    table_add(table, known ? COUNT_VALUE(inherited_bytes(heap, ledger)) : NO_VALUE);
    table_add(table, known && image->stream->whole
                         ? COUNT_VALUE(LEDGER_SNAPSHOT(ledger, ledger->snapshots->len - 1)->bytes)
                         : NO_VALUE);
    table_add(table, text_value(image->command));
}

Heap *choose_heap(const Model *model, const HeapQuery *query, Table *programs, GError **error)
{
    g_autoptr(Heap) chosen = NULL;
    int64_t highest = INT64_MIN;
    add_columns(programs);
    for (guint i = 0; i < model->images->len; i++) {
        const Image *image = model->images->pdata[i];
        if (!selection_has_process(query->selection, image->process) ||
            (query->program && query->program != number_in_process(image)))
            continue;
        g_autoptr(Heap) heap = heap_load(model, image, error);
        if (!heap)
            return NULL;
        add_row(programs, heap, query);
        int64_t own = model->images->len > 1 ? interest(heap, query) : 0;
        if (own > highest) {
            highest = own;
            heap_free(chosen);
            chosen = g_steal_pointer(&heap);
        }
    }
    programs->is_for_programs = !table_row(programs, 1);
    if (chosen && is_known(chosen, query))
        return g_steal_pointer(&chosen);
    if (chosen)
        set_error(error, "the heap is not known: %s. --mapped and --show=stacks still work",
                  unseen_reason(metric_find("allocs", NULL)));
    else
        set_error(error, "there is no program %u; `vgt heap` without --program lists them",
                  query->program);
    return NULL;
}
