#include "model/instructions.h"

#include "trace/costs.h"

typedef struct {
    GArray *rows;
    const Metric *metric;
} Collector;

static void collect(const Collector *collector, const Function *function, uint64_t address,
                    const VgtCosts *costs)
{
    InstructionCost row = {function, address, metric_value(collector->metric, costs)};
    if (row.cost)
        g_array_append_val(collector->rows, row);
}

static void collect_run(const Collector *collector, const Image *image, const TraceRun *run)
{
    uint64_t address = STREAM_FUNCTION(image->stream, run->function)->offset + run->start;
    for (size_t at = 0; at < run->instructions.size; at += VGT_RUN_ENTRY_BYTES) {
        const uint8_t *entry = run->instructions.data + at;
        VgtCosts costs = costs_of_run_entry(entry, run->count);
        collect(collector, image->functions[run->function], address, &costs);
        address += entry[0] & VGT_RUN_LENGTH_MASK;
    }
}

static void collect_function(const Collector *collector, const Image *image, uint32_t index)
{
    const TraceFunction *function = STREAM_FUNCTION(image->stream, index);
    if (!function->instruction_rows)
        return;
    GHashTableIter iterator;
    gpointer start, row;
    g_hash_table_iter_init(&iterator, function->instruction_rows);
    while (g_hash_table_iter_next(&iterator, &start, &row)) {
        VgtCosts costs;
        cost_table_get(image->stream->instruction_costs, GPOINTER_TO_UINT(row), &costs);
        collect(collector, image->functions[index], function->offset + GPOINTER_TO_SIZE(start),
                &costs);
    }
}

static int compare_places(gconstpointer a, gconstpointer b)
{
    const InstructionCost *left = a, *right = b;
    int order = largest_first(right->function->index, left->function->index);
    return order ? order : largest_first(right->address, left->address);
}

static int compare_costs(gconstpointer a, gconstpointer b)
{
    return largest_first(((const InstructionCost *)a)->cost, ((const InstructionCost *)b)->cost);
}

static void merge_equal_places(GArray *rows)
{
    g_array_sort(rows, compare_places);
    InstructionCost *row = (InstructionCost *)rows->data;
    guint kept = 0;
    for (guint i = 0; i < rows->len; i++) {
        if (kept && compare_places(&row[kept - 1], &row[i]) == 0)
            row[kept - 1].cost += row[i].cost;
        else
            row[kept++] = row[i];
    }
    g_array_set_size(rows, kept);
}

GArray *instruction_costs(const Model *model, const Selection *selection)
{
    Collector collector = {g_array_new(FALSE, FALSE, sizeof(InstructionCost)), selection->metric};
    for (guint i = 0; i < model->images->len; i++) {
        const Image *image = model->images->pdata[i];
        const TraceStream *stream = image->stream;
        if (!selection_has_process(selection, image->process))
            continue;
        for (uint32_t run = 1; run <= stream->runs.ids.count; run++)
            collect_run(&collector, image, STREAM_RUN(stream, run));
        for (uint32_t function = 1; function <= stream->functions.ids.count; function++)
            collect_function(&collector, image, function);
        for (guint root = 0; root < stream->roots->len; root++)
            collect(&collector, model->symbols->cut_short, 0, &STREAM_ROOT(stream, root)->unplaced);
    }
    merge_equal_places(collector.rows);
    g_array_sort(collector.rows, compare_costs);
    return collector.rows;
}
