#include "analysis/source/annotate.h"

#include "analysis/top.h"
#include "cmd/view.h"
#include "model/source_text.h"

enum {
    DEFAULT_HOTTEST = 8,
    HOTTEST_CONTEXT = 2,
    NAMED_CONTEXT = 3
};

typedef struct {
    const char *name;
    Document *(*analyse)(const Model *, const AnnotateQuery *, GError **);
} Grouping;

static const Grouping groupings[] = {
    {"line", analyse_annotate_lines},
    {"instruction", analyse_annotate_instructions},
};

static struct {
    char *by, *function, *file, *context, *rows;
    char **maps;
} given;

static const GOptionEntry options[] = {
    TEXT_OPTION("function", 'f', &given.function, "NAME", "show this function, inlined or not"),
    TEXT_OPTION("file", 0, &given.file, "NAME", "show the source file whose path ends like this"),
    TEXT_OPTION("by", 0, &given.by, "WHAT", "line (the default) or instruction"),
    TEXT_OPTION("context", 'C', &given.context, "N", "show N lines around each that has a cost"),
    ROWS_OPTION(&given.rows, "hottest lines or instructions (8) if no function or file is named"),
    SOURCE_MAP_OPTION(&given.maps),
    {0},
};

static const Grouping *grouping;
static AnnotateQuery query;

static bool prepare(Request *request, GError **error)
{
    guint rows = DEFAULT_HOTTEST;
    uint64_t context = given.function || given.file ? NAMED_CONTEXT : HOTTEST_CONTEXT;
    grouping = parse_choice("--by", given.by, groupings, error);
    if (!grouping || !parse_rows(given.rows, &rows, error) ||
        !parse_number("--context", given.context, 0, G_MAXINT, &context, error) ||
        !source_maps_check(given.maps, error))
        return false;
    if (grouping != groupings && given.file)
        return set_error(error, "--file goes only with --by=line");
    request->detail = TRACE_DETAIL_INSTRUCTION_COSTS;
    query = (AnnotateQuery){.selection = &request->selection,
                            .function = given.function,
                            .file = given.file,
                            .maps = given.maps,
                            .context = context,
                            .hottest = rows};
    return grouping == groupings || selection_suits_instructions(&request->selection, error);
}

static Document *analyse(const Model *model, const Request *request G_GNUC_UNUSED, GError **error)
{
    return grouping->analyse(model, &query, error);
}

static const View view = {.options = options,
                          .takes_metric = true,
                          .takes_selection = true,
                          .takes_baseline = true,
                          .prepare = prepare,
                          .analyse = analyse};

const Command annotate_command = {
    .name = "annotate",
    .summary = "source lines or machine code beside their costs",
    .usage = VIEW_USAGE,
    .description = "Shows each line's own cost (self), and all that ran while it was on the stack "
                   "(inclusive). Lines need a program built with -g.",
    .examples = "  vgt annotate run.vgt\n"
                "  vgt annotate run.vgt --function=multiply --metric=d1_misses\n"
                "  vgt annotate run.vgt --file=parser.c --source-map=/build=$HOME/src\n"
                "  vgt annotate run.vgt --by=instruction --function=multiply\n",
    .view = &view,
};
