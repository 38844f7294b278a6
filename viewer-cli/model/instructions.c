#include "model/instructions.h"

#include "model/instruction_index.h"
#include "trace/costs.h"

typedef struct {
    InstructionVisitor *visit;
    void *data;
    VgtCosts of_entry;
} Walk;

typedef struct {
    GArray *rows;
    const Metric *metric;
    InstructionIndex *index;
} Collector;

static void visit_run(Walk *walk, const Image *image, const TraceRun *run)
{
    uint64_t address = STREAM_FUNCTION(image->stream, run->function)->offset + run->start;
    for (size_t at = 0; at < run->instructions.size; at += VGT_RUN_ENTRY_BYTES) {
        const uint8_t *entry = run->instructions.data + at;
        costs_set_run_entry(&walk->of_entry, entry, run->count);
        walk->visit(image->functions[run->function], address, &walk->of_entry, walk->data);
        address += entry[0] & VGT_RUN_LENGTH_MASK;
    }
}

static void visit_function(const Walk *walk, const Image *image, uint32_t index)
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
        walk->visit(image->functions[index], function->offset + GPOINTER_TO_SIZE(start), &costs,
                    walk->data);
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
    return largest_first(((const InstructionCost *)a)->cost, ((const InstructionCost *)b)->cost)
               ?: compare_places(a, b);
}

static void collect(const Function *function, uint64_t address, const VgtCosts *costs, void *data)
{
    const Collector *collector = data;
    uint64_t cost = metric_value(collector->metric, costs);
    if (!cost)
        return;
    guint row = instruction_index_add(collector->index, function, address);
    if (row == collector->rows->len)
        g_array_append_vals(collector->rows, &(InstructionCost){function, address, 0}, 1);
    g_array_index(collector->rows, InstructionCost, row).cost += cost;
}

void image_instruction_walk(const Image *image, InstructionVisitor *visit, void *data)
{
    Walk walk = {.visit = visit, .data = data};
    const TraceStream *stream = image->stream;
    for (uint32_t run = 1; run <= stream->runs.ids.count; run++)
        visit_run(&walk, image, STREAM_RUN(stream, run));
    for (uint32_t function = 1; function <= stream->functions.ids.count; function++)
        visit_function(&walk, image, function);
    for (guint root = 0; root < stream->roots->len; root++)
        if (!costs_are_zero(&STREAM_ROOT(stream, root)->unplaced))
            visit(image->model->symbols->cut_short, 0, &STREAM_ROOT(stream, root)->unplaced, data);
}

void instruction_walk(const Model *model, const Selection *selection, InstructionVisitor *visit,
                      void *data)
{
    for (guint i = 0; i < model->images->len; i++) {
        const Image *image = model->images->pdata[i];
        if (selection_has_process(selection, image->process))
            image_instruction_walk(image, visit, data);
    }
}

GArray *instruction_sums(const Model *model, const Selection *selection)
{
    g_autoptr(InstructionIndex) index = instruction_index_new();
    Collector collector = {g_array_new(FALSE, FALSE, sizeof(InstructionCost)), selection->metric,
                           index};
    instruction_walk(model, selection, collect, &collector);
    return collector.rows;
}

GArray *instruction_costs(const Model *model, const Selection *selection)
{
    GArray *rows = instruction_sums(model, selection);
    g_array_sort(rows, compare_costs);
    return rows;
}
