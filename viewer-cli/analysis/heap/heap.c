#include "analysis/heap/parts.h"
#include "output/fit.h"
#include "output/numbers.h"

enum {
    PEAK_ROWS_IN_OVERVIEW = 16,
    EXIT_ROWS_IN_OVERVIEW = 6,
    COMMAND_IN_PROSE = 60
};

static const char *noun_of(const Series *series)
{
    return series->which == VGT_LEDGER_HEAP ? "block" : "mapping";
}

/* "1,000 bytes in 2 blocks". The caller frees it. */
static char *describe_amount(const Series *series, guint index)
{
    const Snapshot *snapshot = SERIES_AT(series, index);
    return g_strdup_printf("%s byte%s in %s %s%s", spell_count(snapshot->bytes).text,
                           plural(snapshot->bytes), spell_count(snapshot->blocks).text,
                           noun_of(series), plural(snapshot->blocks));
}

static void add_tree_row(Table *table, const HeapRow *row)
{
    table_add(table, COUNT_VALUE(row->depth));
    table_add(table, COUNT_VALUE(row->bytes));
    table_add(table, COUNT_VALUE(row->blocks));
    g_autofree char *more = g_strdup_printf("(%s more)", spell_count(row->pruned).text);
    if (row->frame.function)
        add_function(table, row->frame.function);
    else
        add_function_label(table, row->pruned ? more : row->label);
    add_line(table, row->frame.location);
    table_add(table, row->pruned ? COUNT_VALUE(row->pruned) : NO_VALUE);
}

static Table *add_tree(const Scope *scope, const char *key, const Series *series, guint snapshot,
                       guint rows_in_overview)
{
    g_autoptr(GArray) balances = scope_balances_at(scope, series, snapshot);
    g_autoptr(GArray) rows = heap_tree_build(
        scope->heap, balances, scope_rows(scope, rows_in_overview), scope->query->with_system_code);
    Table *table = document_add_table(scope->document, key);
    table->whole = SERIES_AT(series, snapshot)->bytes;
    table_add_column(table, "depth", NULL, COLUMN_DEPTH);
    table_add_column(table, "bytes", "bytes", COLUMN_SHARE);
    table_add_column(table, "blocks", series->which == VGT_LEDGER_HEAP ? "blocks" : "mappings", 0);
    add_function_columns(table);
    add_line_columns(table);
    table_add_column(table, "pruned", NULL, 0);
    for (guint i = 0; i < rows->len; i++)
        add_tree_row(table, &g_array_index(rows, HeapRow, i));
    return table;
}

static void add_moment(const Scope *scope, const Series *series, guint index)
{
    const Snapshot *snapshot = SERIES_AT(series, index);
    g_autofree char *amount = describe_amount(series, index);
    Table *table = add_tree(scope, "tree", series, index, PEAK_ROWS_IN_OVERVIEW);
    document_set(scope->document, "snapshot", INTEGER_VALUE(index));
    document_set(scope->document, "snapshot_bytes", COUNT_VALUE(snapshot->bytes));
    if (scope->query->moment.kind != MOMENT_PEAK)
        document_remark(scope->document, REMARK_FINDING,
                        "Snapshot %u, after %s instructions, has %s.", index,
                        spell_count(snapshot->time).text, amount);
    table->title = g_strdup_printf("Who held it %s, with callers below:",
                                   index == series->peak ? "at the peak" : "then");
}

static const char *ending_of(const Heap *heap)
{
    const TraceStream *stream = heap->image->stream;
    if (!stream->whole)
        return "when the recording stopped";
    return stream->end.kind == VGT_RECORD_EXEC ? "at exec" : "at exit";
}

static void add_exit(const Scope *scope, const Series *series)
{
    guint last = series->snapshots->len - 1;
    g_autofree char *amount = describe_amount(series, last);
    conclude_part(scope, HEAP_PART_EXIT,
                  add_tree(scope, "exit_tree", series, last, EXIT_ROWS_IN_OVERVIEW),
                  "Still live %s: %s.", ending_of(scope->heap), amount);
    /* An empty table is not shown, and so nor is its title. */
    if (scope->query->parts != HEAP_PART_EXIT && !SERIES_AT(series, last)->blocks &&
        SERIES_AT(series, series->peak)->bytes)
        document_remark(scope->document, REMARK_FINDING, "Nothing was still live %s.",
                        ending_of(scope->heap));
}

static void add_snapshots(const Scope *scope, const Series *series)
{
    Table *table = document_add_table(scope->document, "snapshots");
    table->is_for_programs = !(scope->query->parts & HEAP_PART_SNAPSHOTS);
    table_add_column(table, "snapshot", "snapshot", 0);
    table_add_column(table, "instructions", "instructions", 0);
    table_add_column(table, "bytes", "bytes", 0);
    table_add_column(table, "blocks", series->which == VGT_LEDGER_HEAP ? "blocks" : "mappings", 0);
    table_add_column(table, "phase", "phase", COLUMN_WORDS);
    table_add_column(table, NULL, "", COLUMN_WORDS);
    for (guint i = 0; i < series->snapshots->len; i++) {
        const Snapshot *snapshot = SERIES_AT(series, i);
        table_add(table, INTEGER_VALUE(i));
        table_add(table, COUNT_VALUE(snapshot->time));
        table_add(table, COUNT_VALUE(snapshot->bytes));
        table_add(table, COUNT_VALUE(snapshot->blocks));
        table_add(table, text_value(phase_name(snapshot->phase)));
        table_add(table, text_value(i == series->peak ? "peak" : ""));
    }
}

static bool find_moment(const Scope *scope, const Series *series, guint *index, GError **error)
{
    const Moment *moment = &scope->query->moment;
    uint64_t duration = scope_duration(scope);
    if (moment->kind == MOMENT_NUMBER && moment->value >= series->snapshots->len)
        return set_error(error, "the last snapshot is number %u; --show=snapshots lists them",
                         series->snapshots->len - 1);
    if (moment->kind == MOMENT_TIME && moment->value > duration)
        return set_error(error, "the program ran only %s instructions", spell_count(duration).text);
    if (moment->kind == MOMENT_PEAK)
        *index = series->peak;
    else if (moment->kind == MOMENT_NUMBER)
        *index = moment->value;
    else
        *index = series_find(series, moment->kind == MOMENT_TIME
                                         ? moment->value
                                         : (uint64_t)(moment->share * (double)duration));
    return true;
}

static uint64_t bytes_before_main(const Series *series)
{
    guint last = 0;
    while (last + 1 < series->snapshots->len && SERIES_AT(series, last + 1)->phase < VGT_PHASE_MAIN)
        last++;
    return SERIES_AT(series, last)->bytes;
}

/* A selection is known only at the moments when the whole had a snapshot. */
static bool has_exact_peak(const Scope *scope, const Series *series)
{
    return scope->heap->image->stream->whole &&
           SERIES_AT(series, series->peak)->bytes ==
               LEDGER_SNAPSHOT(series->whole, series->whole->peak)->bytes;
}

static void set_figures(const Scope *scope, const Series *series)
{
    Document *document = scope->document;
    const Snapshot *peak = SERIES_AT(series, series->peak);
    const Snapshot *last = SERIES_AT(series, series->snapshots->len - 1);
    bool whole = scope->heap->image->stream->whole;
    document_set(document, "of",
                 text_value(series->which == VGT_LEDGER_HEAP ? "heap" : "mappings"));
    document_set(document, "peak_bytes", COUNT_VALUE(peak->bytes));
    document_set(document, "peak_blocks", COUNT_VALUE(peak->blocks));
    document_set(document, "peak_instructions", COUNT_VALUE(peak->time));
    document_set(document, "peak_is_exact", FLAG_VALUE(has_exact_peak(scope, series)));
    document_set(document, "live_bytes_before_main", COUNT_VALUE(bytes_before_main(series)));
    document_set(document, "live_bytes_at_exit", whole ? COUNT_VALUE(last->bytes) : NO_VALUE);
    document_set(document, "live_blocks_at_exit", whole ? COUNT_VALUE(last->blocks) : NO_VALUE);
}

/* Returns the number of allocations, and gives a sentence about them that the caller frees. */
static uint64_t sum_allocations(const Scope *scope, const Series *series, char **sentence)
{
    uint64_t allocs = 0, bytes = 0;
    for (guint i = 0; i < scope->heap->accounts->len; i++) {
        const Account *account = HEAP_ACCOUNT(scope->heap, i);
        if (vgt_ledger_of(account->kind) == series->which && scope_has(scope, i)) {
            allocs += account->turnover.allocs;
            bytes += account->turnover.bytes;
        }
    }
    document_set(scope->document, "allocs", COUNT_VALUE(allocs));
    document_set(scope->document, "alloc_bytes", COUNT_VALUE(bytes));
    *sentence = g_strdup_printf("In all, %s %s%s took %s bytes.", spell_count(allocs).text,
                                series->which == VGT_LEDGER_HEAP ? "allocation" : "mapping",
                                plural(allocs), spell_count(bytes).text);
    return allocs;
}

static void state_peak(const Scope *scope, const Series *series, const char *in_all)
{
    const Snapshot *peak = SERIES_AT(series, series->peak);
    g_autofree char *amount = describe_amount(series, series->peak);
    g_autofree char *where = selection_describe(scope->query->selection);
    g_autoptr(GString) text = g_string_new(NULL);
    if (scope->selected)
        g_string_printf(text, "The memory taken%s", where);
    else
        g_string_assign(text, series->which == VGT_LEDGER_HEAP ? "The heap" : "Mapped memory");
    g_string_append_printf(text, " %s %s, after %s instructions, in phase %s.",
                           has_exact_peak(scope, series) ? "peaked at" : "reached at least", amount,
                           spell_count(peak->time).text, phase_name(peak->phase));
    if (bytes_before_main(series) && peak->phase >= VGT_PHASE_MAIN)
        g_string_append_printf(text, " %s bytes were live before main.",
                               spell_count(bytes_before_main(series)).text);
    /* A killed run's totals are older than its snapshots. */
    if (scope->heap->image->stream->whole)
        g_string_append_printf(text, " %s", in_all);
    document_remark(scope->document, REMARK_FINDING, "%s", text->str);
}

static void summarise(const Scope *scope, const Series *series)
{
    set_figures(scope, series);
    g_autofree char *in_all = NULL;
    g_autofree char *where = selection_describe(scope->query->selection);
    bool is_empty =
        !sum_allocations(scope, series, &in_all) && !SERIES_AT(series, series->peak)->bytes;
    if (!(scope->query->parts & (HEAP_PART_GRAPH | HEAP_PART_TREE | HEAP_PART_SNAPSHOTS)))
        return;
    if (is_empty)
        document_remark(scope->document, REMARK_FINDING, "Nothing was %s%s.",
                        series->which == VGT_LEDGER_HEAP ? "allocated" : "mapped", where);
    else
        state_peak(scope, series, in_all);
}

static void suggest(const Scope *scope, const Model *model)
{
    Selection narrowing = *scope->query->selection;
    g_autofree char *selection = selection_options(&narrowing);
    narrowing.process = 0;
    g_autofree char *program = program_options(model, scope->heap->image);
    g_autofree char *within = selection_options(&narrowing);
    g_autofree char *heap =
        g_strconcat("heap ", program, within, scope->query->of_mappings ? "--mapped " : "", NULL);
    if (scope->query->parts & HEAP_PART_EXIT && scope->query->parts != HEAP_PART_EXIT)
        document_suggest(scope->document, "more of the tree", "%s--show=tree", heap);
    document_suggest(scope->document, "the tree at another time", "%s--at=50%%", heap);
    if (scope->heap->allocator_seen && !scope->query->of_mappings)
        document_suggest(scope->document, "who allocates most often",
                         "tree %s--bottom-up --metric=allocs", selection);
}

static void add_parts(const Scope *scope, const Series *series, guint moment)
{
    unsigned parts = scope->query->parts;
    bool of_heap = series->which == VGT_LEDGER_HEAP;
    if (parts & HEAP_PART_TREE)
        add_moment(scope, series, moment);
    if (parts & HEAP_PART_EXIT)
        add_exit(scope, series);
    if (parts & HEAP_PART_SHORT_LIVED && of_heap)
        add_short_lived(scope);
    if (parts & HEAP_PART_REALLOCS && of_heap)
        add_reallocs(scope);
    if (parts & HEAP_PART_MAPPED)
        add_mappings(scope);
    if (parts & HEAP_PART_STACKS)
        add_stack_depths(scope);
}

static void name_program(Document *document, const Model *model, const Heap *heap)
{
    const Image *image = heap->image;
    document_set(document, "process", INTEGER_VALUE(image->process->number));
    document_set(document, "command", text_value(image->command));
    if (model->images->len == 1)
        return;
    g_autofree char *command = fit_command(image->command, COMMAND_IN_PROSE);
    document_remark(document, REMARK_FINDING, "This is process %u, %s.", image->process->number,
                    command);
    if (model->partly_unseen >> VGT_ALLOCS & 1)
        document_remark(document, REMARK_NOTICE, "Some programs' heaps are not known: %s.",
                        unseen_reason(metric_find("allocs", NULL)));
}

Document *analyse_heap(const Model *model, const HeapQuery *query, GError **error)
{
    g_autoptr(Document) document = view_document_new("heap", model);
    Table *programs = document_add_table(document, "programs");
    g_autoptr(Heap) heap = choose_heap(model, query, programs, error);
    if (!heap)
        return NULL;
    g_auto(Scope) scope = {0};
    scope_init(&scope, document, query, heap);
    const Series *series = &scope.series[query->of_mappings ? VGT_LEDGER_MAPPED : VGT_LEDGER_HEAP];
    guint moment = 0;
    if (!find_moment(&scope, series, &moment, error))
        return NULL;

    if (heap->allocator_seen || query->of_mappings) {
        summarise(&scope, series);
        if (query->parts & HEAP_PART_GRAPH)
            add_graph(&scope, series, moment);
        add_snapshots(&scope, series);
    }
    add_parts(&scope, series, moment);
    name_program(document, model, heap);
    if (!query->of_mappings && query->parts != HEAP_PART_STACKS) {
        notice_own_mappings(&scope);
        notice_own_rust_allocator(&scope);
    }
    suggest(&scope, model);
    /* The other programs come last. */
    g_ptr_array_add(document->tables, g_ptr_array_steal_index(document->tables, 0));
    return g_steal_pointer(&document);
}
