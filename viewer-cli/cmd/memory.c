#include "analysis/data/memory.h"

#include "cmd/data_options.h"

enum {
    MAX_NODES = 1024
};

typedef struct {
    const char *name;
    int value;
} Choice;

static const Choice rankings[] = {{"d1_misses", MEMORY_D1_MISSES},
                                  {"ll_misses", MEMORY_LL_MISSES},
                                  {"accesses", MEMORY_ACCESSES}};
static const Choice placements[] = {{"spread", false}, {"packed", true}};

static struct {
    char *object, *rows, *metric, *nodes, *placement;
} given;

static const GOptionEntry options[] = {
    TEXT_OPTION("metric", 'm', &given.metric, "METRIC",
                "rank by d1_misses (the default), ll_misses or accesses"),
    DATA_OPTIONS(given),
    TEXT_OPTION("numa-nodes", 0, &given.nodes, "N", "the number of NUMA nodes (2)"),
    TEXT_OPTION("placement", 0, &given.placement, "HOW",
                "threads are spread over the nodes in turn (the default), or packed onto one after "
                "another"),
    {0},
};

static MemoryQuery query;

static bool prepare(Request *request, GError **error)
{
    uint64_t nodes = 0;
    const Choice *ranking = parse_choice("--metric", given.metric, rankings, error);
    const Choice *placement =
        ranking ? parse_choice("--placement", given.placement, placements, error) : NULL;
    if (!placement || !parse_number("--numa-nodes", given.nodes, 1, MAX_NODES, &nodes, error))
        return false;
    query = (MemoryQuery){.selection = &request->selection,
                          .metric = ranking->value,
                          .object = given.object,
                          .shown_rows = DATA_DEFAULT_ROWS,
                          .placement = {nodes, placement->value}};
    return parse_rows(given.rows, &query.shown_rows, error);
}

static Document *analyse(const Model *model, const Request *request G_GNUC_UNUSED, GError **error)
{
    return analyse_memory(model, &query, error);
}

static const View view = {.options = options,
                          .takes_process = true,
                          .prepare = prepare,
                          .analyse = analyse,
                          .record_option = DATA_OPTION};

const Command memory_command = {
    .name = "memory",
    .summary = "which data misses the caches, where and why",
    .usage = VIEW_USAGE,
    .description =
        "Shows accesses and misses by variable, allocation site, stack and mapping, with "
        "the fields, the lines of code and their strides. A trace must have been recorded "
        "with " DATA_OPTION ".",
    .examples = "  vgt memory -- ./program\n"
                "  vgt record --data=yes -o run.vgt -- ./program\n"
                "  vgt memory run.vgt --object=matrix\n"
                "  vgt memory run.vgt --metric=ll_misses --numa-nodes=4\n",
    .view = &view,
};
