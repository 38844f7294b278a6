#include "export/places.h"

#include <inttypes.h>

#include "export/common.h"
#include "model/instruction_index.h"
#include "model/instructions.h"
#include "model/path_walk.h"
#include "trace/cost_table.h"
#include "trace/costs.h"

typedef struct {
    InstructionIndex *index;
    CostTable *costs; /* by the numbers that it gives */
} Places;

static void add_part(const Function *function, uint64_t address, const VgtCosts *costs, void *data)
{
    const Places *places = data;
    if (!costs_are_zero(costs))
        cost_table_add(places->costs, instruction_index_add(places->index, function, address),
                       costs, 0);
}

static const Function *real_function(const PathStep *step)
{
    const TraceStream *stream = step->image->stream;
    const TraceCall *call = STREAM_CALL(stream, STREAM_PATH(stream, step->path)->call);
    return step->inlined ? step->image->functions[call->callee] : step->function;
}

static void add_step(const PathStep *step, void *places)
{
    add_part(real_function(step), real_function(step)->offset, &step->costs, places);
}

TraceDetail export_detail(const Selection *selection)
{
    return selection_splits_processes(selection) ? TRACE_DETAIL_PATH_COSTS
                                                 : TRACE_DETAIL_INSTRUCTION_COSTS;
}

VgtCosts place_walk(const Export *job, PlaceVisitor *visit, void *data)
{
    const Model *model = job->model;
    g_autoptr(InstructionIndex) index = instruction_index_new();
    Places places = {index, cost_table_new()};
    bool by_instruction = export_detail(&job->selection) == TRACE_DETAIL_INSTRUCTION_COSTS;
    if (by_instruction) {
        source_expect_all_lines(model);
        instruction_walk(model, &job->selection, add_part, &places);
    } else {
        path_walk_all_metrics(model, &job->selection, add_step, NULL, &places);
        document_remark(job->document, REMARK_NOTICE,
                        "Costs by line are kept only for whole processes, so each function's "
                        "stand on its first line.");
    }
    VgtCosts total = {0};
    for (guint i = 0; i < model->symbols->functions->len; i++) {
        Place place = {.function = model->symbols->functions->pdata[i]};
        g_autoptr(GArray) addresses = instruction_index_addresses(index, place.function);
        for (guint at = 0; addresses && at < addresses->len; at++) {
            place.address = g_array_index(addresses, uint64_t, at);
            place.location = by_instruction ? source_locate(model, place.function, place.address)
                                            : source_definition(model, place.function);
            cost_table_get(places.costs,
                           instruction_index_add(index, place.function, place.address),
                           &place.costs);
            costs_add(&total, &place.costs);
            visit(&place, data);
        }
    }
    cost_table_free(places.costs);
    return total;
}

static void describe_cache(FILE *out, const char *name, uint64_t bytes, uint64_t line_bytes,
                           uint64_t ways)
{
    fprintf(out, "desc: %s cache: %" PRIu64 " B, %" PRIu64 " B, %" PRIu64 "-way associative\n",
            name, bytes, line_bytes, ways);
}

void put_description(const Export *job)
{
    const Image *first = job->model->images->pdata[0];
    __typeof__(&first->stream->image.image) setup = &first->stream->image.image;
    describe_cache(job->out, "I1", setup->i1_bytes, setup->i1_line_bytes, setup->i1_ways);
    describe_cache(job->out, "D1", setup->d1_bytes, setup->d1_line_bytes, setup->d1_ways);
    describe_cache(job->out, "LL", setup->ll_bytes, setup->ll_line_bytes, setup->ll_ways);
    fprintf(job->out, "cmd: %s\n", selection_command(&job->selection, job->model));
}

void put_event_names(FILE *out, const Metric *const *chosen)
{
    fputs("events:", out);
    for (; *chosen; chosen++)
        fprintf(out, " %s", (*chosen)->name);
    fputc('\n', out);
}

const char *file_of(const Location *location)
{
    return location ? location->file->path : "???";
}
