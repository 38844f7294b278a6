#include "export/places.h"

#include <inttypes.h>

#include "export/common.h"
#include "model/instructions.h"
#include "model/path_walk.h"
#include "trace/cost_table.h"
#include "trace/costs.h"

typedef struct {
    uint64_t address;
    uint32_t row;
} Part;

typedef struct {
    GArray **parts; /* by function; each may be NULL */
    CostTable *costs;
    uint32_t row_count;
} Places;

static void add_part(const Function *function, uint64_t address, const VgtCosts *costs, void *data)
{
    Places *places = data;
    GArray **parts = &places->parts[function->index];
    if (costs_are_zero(costs))
        return;
    if (!*parts)
        *parts = g_array_new(FALSE, FALSE, sizeof(Part));
    if (!(*parts)->len || g_array_index(*parts, Part, (*parts)->len - 1).address != address)
        g_array_append_vals(*parts, &(Part){address, places->row_count++}, 1);
    cost_table_add(places->costs, g_array_index(*parts, Part, (*parts)->len - 1).row, costs, 0);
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

static int compare_parts(gconstpointer a, gconstpointer b)
{
    return largest_first(((const Part *)b)->address, ((const Part *)a)->address);
}

TraceDetail export_detail(const Selection *selection)
{
    return selection_splits_processes(selection) ? TRACE_DETAIL_PATH_COSTS
                                                 : TRACE_DETAIL_INSTRUCTION_COSTS;
}

/* Sums the parts with the address of part `*at`, and steps past them. */
static VgtCosts sum_parts(const Places *places, const GArray *parts, guint *at)
{
    const Part *part = (const Part *)parts->data;
    VgtCosts sum = {0};
    for (guint first = *at; *at < parts->len && part[*at].address == part[first].address; ++*at) {
        VgtCosts costs;
        cost_table_get(places->costs, part[*at].row, &costs);
        costs_add(&sum, &costs);
    }
    return sum;
}

VgtCosts place_walk(const Export *job, PlaceVisitor *visit, void *data)
{
    const Model *model = job->model;
    guint function_count = model->symbols->functions->len;
    Places places = {g_new0(GArray *, function_count), cost_table_new(), 0};
    bool by_instruction = export_detail(&job->selection) == TRACE_DETAIL_INSTRUCTION_COSTS;
    if (by_instruction) {
        instruction_walk(model, &job->selection, add_part, &places);
    } else {
        path_walk_all_metrics(model, &job->selection, add_step, NULL, &places);
        document_remark(job->document, REMARK_NOTICE,
                        "Costs by line are kept only for whole processes, so each function's "
                        "stand on its first line.");
    }
    VgtCosts total = {0};
    for (guint index = 0; index < function_count; index++) {
        g_autoptr(GArray) parts = places.parts[index];
        if (!parts)
            continue;
        g_array_sort(parts, compare_parts);
        Place place = {.function = model->symbols->functions->pdata[index]};
        for (guint at = 0; at < parts->len;) {
            place.address = g_array_index(parts, Part, at).address;
            place.location = by_instruction ? source_locate(model, place.function, place.address)
                                            : source_definition(model, place.function);
            place.costs = sum_parts(&places, parts, &at);
            costs_add(&total, &place.costs);
            visit(&place, data);
        }
    }
    g_free(places.parts);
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
