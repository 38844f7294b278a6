#include "analysis/common.h"
#include "analysis/find_function.h"
#include "analysis/graph/calls.h"
#include "analysis/graph/libraries.h"
#include "cmd/destination.h"
#include "cmd/graphviz.h"
#include "cmd/progress.h"
#include "cmd/view.h"

enum {
    DEFAULT_NODES = 25
};

typedef struct {
    const char *name;
    bool is_binary;
} Picture;

static const Picture pictures[] = {{"dot", false}, {"svg", false}, {"png", true}, {"pdf", true}};

static const char *const colourings[] = {
    [COLOUR_BY_COST] = "cost", [COLOUR_BY_OBJECT] = "object", [COLOUR_BY_SIGNATURE] = "signature"};

static struct {
    char *output, *to, *function, *nodes, *colour, *old_file;
    gboolean libraries;
} given;

static const GOptionEntry options[] = {
    TEXT_OPTION(
        "output", 'o', &given.output, "FILE",
        "a name that ends in .svg, .png, .pdf or .dot; by default, DOT goes to standard output"),
    TEXT_OPTION("to", 0, &given.to, "FORMAT", "svg, png, pdf or dot, whatever the name"),
    TEXT_OPTION("function", 'f', &given.function, "NAME", "only the paths through this function"),
    TEXT_OPTION("nodes", 'n', &given.nodes, "N", "draw at most N functions (25), or all for 0"),
    TEXT_OPTION("color", 0, &given.colour, "WHAT", "cost (the default), object or signature"),
    FLAG_OPTION("libraries", 0, &given.libraries,
                "draw which library needs which, with their start-up costs"),
    {0},
};

static const Picture *picture;
static CallGraphQuery query;

static bool choose_picture(GError **error)
{
    if (given.to || !given.output || g_str_equal(given.output, "-"))
        return (picture = parse_choice("--to", given.to, pictures, error));
    const char *dot = strrchr(given.output, '.');
    g_autofree char *ending = g_ascii_strdown(dot ? dot + 1 : "", -1);
    picture = parse_choice("--to", g_str_equal(ending, "gv") ? "dot" : ending, pictures, NULL);
    if (picture)
        return true;
    set_error(error, "the name must end in .svg, .png, .pdf or .dot, or --to must give the format");
    return blame_file(error, given.output);
}

static bool check_combination(const Selection *selection, GError **error)
{
    if (given.libraries &&
        (given.old_file || given.function || given.nodes || given.colour ||
         selection_splits_processes(selection) || selection->metric == &wall_metric))
        return set_error(error,
                         "--libraries takes one trace, and only --process and a counted --metric");
    if (given.old_file && query.colouring != COLOUR_BY_COST)
        return set_error(error,
                         "two traces are coloured by their change, so --color does not apply");
    return true;
}

static bool prepare(Request *request, GError **error)
{
    uint64_t nodes = DEFAULT_NODES;
    const char *const *colouring = parse_choice("--color", given.colour, colourings, error);
    if (!colouring || !parse_number("--nodes", given.nodes, 0, G_MAXINT, &nodes, error))
        return false;
    query = (CallGraphQuery){.old_selection = request->selection,
                             .focus = given.function,
                             .most_nodes = nodes,
                             .colouring = colouring - colourings,
                             .full_names = request->style.full_names};
    if (!check_combination(&request->selection, error) || !choose_picture(error) ||
        !destination_check(&given.output, picture->is_binary, error))
        return false;
    request->stdout_is_for_programs = !given.output;
    if (given.old_file || query.colouring == COLOUR_BY_SIGNATURE)
        request->detail = TRACE_DETAIL_INSTRUCTION_COSTS;
    return true;
}

static Model *load_old_model(TraceDetail detail, GError **error)
{
    TraceFile *file = trace_file_open(given.old_file, error);
    g_autoptr(Model) model = file ? model_load(file, detail, error) : NULL;
    if (model && selection_resolve(&query.old_selection, model, error) &&
        selection_check(&query.old_selection, model, error))
        return g_steal_pointer(&model);
    blame_file(error, given.old_file);
    return NULL;
}

/* A picture travels without the terminal's messages, so it carries them too. */
static void add_notices(Diagram *diagram, const char *prefix, const Model *model,
                        const Selection *selection)
{
    g_autoptr(Document) document = cost_document_new("graph", model, selection);
    GPtrArray *notices = document->remarks[REMARK_NOTICE];
    progress_stop();
    for (guint i = 0; i < notices->len; i++) {
        diagram_caption(diagram, "%s%s", prefix, (const char *)notices->pdata[i]);
        fprintf(stderr, "vgt: %s%s\n", prefix, (const char *)notices->pdata[i]);
    }
}

static Diagram *analyse(const Model *model, const Request *request, GError **error)
{
    if (given.libraries)
        return analyse_library_graph(model, &request->selection, error);
    g_autoptr(Model) old_model = given.old_file ? load_old_model(request->detail, error) : NULL;
    query.model = model;
    query.selection = request->selection;
    query.old_model = old_model;
    Diagram *diagram = old_model || !given.old_file ? analyse_call_graph(&query, error) : NULL;
    if (diagram && old_model)
        add_notices(diagram, "Old run: ", old_model, &query.old_selection);
    g_free((gpointer)query.old_selection.within_functions);
    return diagram;
}

static bool write_graph(const Model *model, const Request *request, GError **error)
{
    g_autoptr(Diagram) diagram = analyse(model, request, error);
    if (!diagram)
        return false;
    add_notices(diagram, given.old_file ? "New run: " : "", model, &request->selection);
    return graphviz_write(diagram, picture->name, given.output, error);
}

static const View view = {.options = options,
                          .takes_metric = true,
                          .takes_selection = true,
                          .prepare = prepare,
                          .write = write_graph,
                          .takes_baseline = true,
                          .older_file = &given.old_file};

const Command graph_command = {
    .name = "graph",
    .summary = "draw the call graph, its change, or the libraries",
    .usage = "FILE -o OUT.svg [OPTION...]\nOLD NEW -o OUT.svg [OPTION...]\n"
             "-o OUT.svg [OPTION...] -- PROGRAM ARG...",
    .description =
        "Draws, with Graphviz, the functions that do the work or at which it branches, and "
        "the calls between them. Given two traces, it draws what changed.",
    .examples = "  vgt graph run.vgt -o calls.svg\n"
                "  vgt graph run.vgt -o malloc.png --function=malloc --phase=main\n"
                "  vgt graph old.vgt new.vgt -o change.svg\n"
                "  vgt graph --libraries -o libraries.pdf -- clang --version\n",
    .view = &view,
};
