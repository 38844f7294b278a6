#include "analysis/top.h"

#include "analysis/neighbours.h"
#include "cmd/view.h"

enum {
    DEFAULT_ROWS = 20
};

typedef struct {
    const char *name;
    TraceDetail detail;
    Document *(*analyse)(const Model *, const TopQuery *);
} Grouping;

static const Grouping groupings[] = {
    {"function", TRACE_DETAIL_PATH_COSTS, analyse_top_functions},
    {"object", TRACE_DETAIL_PATH_COSTS, analyse_top_objects},
    {"instruction", TRACE_DETAIL_INSTRUCTION_COSTS, analyse_top_instructions},
};

static struct {
    char *by, *function, *rows;
    gboolean inclusive;
} given;

static const GOptionEntry options[] = {
    TEXT_OPTION("by", 0, &given.by, "WHAT", "function (the default), object or instruction"),
    FLAG_OPTION("inclusive", 'i', &given.inclusive, "rank by cost with callees, not by self cost"),
    TEXT_OPTION("function", 'f', &given.function, "NAME",
                "show this function's callers and callees"),
    TEXT_OPTION("rows", 'n', &given.rows, "N", "show N rows of text (20), or all for 0"),
    {0},
};

static const Grouping *grouping;
static TopQuery query;

static bool prepare(Request *request, GError **error)
{
    uint64_t rows = DEFAULT_ROWS;
    grouping = parse_choice("--by", given.by, groupings, error);
    if (!grouping || !parse_number("--rows", given.rows, 0, G_MAXINT, &rows, error))
        return false;
    if (given.function && grouping != groupings)
        return set_error(error, "--function goes only with --by=function");
    const Selection *selection = &request->selection;
    if (grouping->detail == TRACE_DETAIL_INSTRUCTION_COSTS &&
        (selection->thread || selection->phase != VGT_PHASE_COUNT || given.inclusive))
        return set_error(error, "costs by instruction have no call paths, so --thread, --phase and "
                                "--inclusive do not apply");
    if (grouping->detail == TRACE_DETAIL_INSTRUCTION_COSTS && selection->metric == &wall_metric)
        return set_error(error, "real time is kept by call path, not by instruction");
    request->detail = grouping->detail;
    query = (TopQuery){*selection, given.inclusive, rows};
    return true;
}

static Document *analyse(const Model *model, const Request *request, GError **error)
{
    query.selection = request->selection;
    return given.function ? analyse_neighbours(model, &query, given.function, error)
                          : grouping->analyse(model, &query);
}

static int run(const Command *command, char **words)
{
    static const View view = {.options = options,
                              .takes_metric = true,
                              .takes_selection = true,
                              .takes_baseline = true,
                              .prepare = prepare,
                              .analyse = analyse};
    return view_run(command, &view, words);
}

const Command top_command = {
    .name = "top",
    .summary = "the costliest functions, objects or instructions",
    .usage = VIEW_USAGE,
    .description = "Ranks functions by their own cost (self) or by all that ran while they were on "
                   "the stack (inclusive).",
    .examples = "  vgt top run.vgt --metric=d1_misses\n"
                "  vgt top run.vgt --inclusive --phase=main\n"
                "  vgt top run.vgt --function=malloc\n"
                "  vgt top --by=object -- clang --version\n",
    .run = run,
};
