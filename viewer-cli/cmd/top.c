#include "analysis/top.h"

#include "analysis/neighbours.h"
#include "analysis/source/top_lines.h"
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
    {"line", TRACE_DETAIL_INSTRUCTION_COSTS, analyse_top_lines},
    {"instruction", TRACE_DETAIL_INSTRUCTION_COSTS, analyse_top_instructions},
};

static struct {
    char *by, *function, *rows;
    gboolean inclusive, self;
} given;

static const GOptionEntry options[] = {
    TEXT_OPTION("by", 0, &given.by, "WHAT", "function (the default), object, line or instruction"),
    FLAG_OPTION("inclusive", 'i', &given.inclusive, "rank by cost with callees, not by self cost"),
    FLAG_OPTION("self", 0, &given.self, "rank by self cost: the default, except for lines"),
    TEXT_OPTION("function", 'f', &given.function, "NAME",
                "show this function's callers and callees"),
    ROWS_OPTION(&given.rows, "rows of text (20)"),
    {0},
};

static const Grouping *grouping;
static TopQuery query;

static bool prepare(Request *request, GError **error)
{
    guint rows = DEFAULT_ROWS;
    /* `vgt diff` calls an object a library. */
    grouping = parse_choice("--by", g_strcmp0(given.by, "library") ? given.by : "object", groupings,
                            error);
    if (!grouping || !parse_rows(given.rows, &rows, error))
        return false;
    if (given.function && grouping != groupings)
        return set_error(error, "--function goes only with --by=function");
    if (given.inclusive && given.self)
        return set_error(error, "--inclusive and --self exclude each other");
    const Selection *selection = &request->selection;
    bool by_instruction = grouping->analyse == analyse_top_instructions;
    if (by_instruction && given.inclusive)
        return set_error(error, "costs by instruction have no call paths, so --inclusive does not "
                                "apply; --by=line takes it");
    if (by_instruction && !selection_suits_instructions(selection, error))
        return false;
    bool inclusive = given.inclusive || (grouping->analyse == analyse_top_lines && !given.self);
    request->detail = grouping->detail;
    query = (TopQuery){selection, inclusive, rows};
    return true;
}

static Document *analyse(const Model *model, const Request *request G_GNUC_UNUSED, GError **error)
{
    return given.function ? analyse_neighbours(model, &query, given.function, error)
                          : grouping->analyse(model, &query);
}

static const View view = {.options = options,
                          .takes_metric = true,
                          .takes_selection = true,
                          .takes_baseline = true,
                          .prepare = prepare,
                          .analyse = analyse};

const Command top_command = {
    .name = "top",
    .summary = "the costliest functions, objects, lines or instructions",
    .usage = VIEW_USAGE,
    .description = "Ranks functions by their own cost (self) or by all that ran while they were on "
                   "the stack (inclusive).",
    .examples = "  vgt top run.vgt --metric=d1_misses\n"
                "  vgt top run.vgt --inclusive --phase=main\n"
                "  vgt top run.vgt --function=malloc\n"
                "  vgt top run.vgt --by=line\n"
                "  vgt top --by=object -- clang --version\n",
    .view = &view,
};
