#include "analysis/startup/startup.h"

#include "cmd/view.h"

enum {
    DEFAULT_ROWS = 5
};

static struct {
    char *until, *library, *kinds, *rows;
    gboolean steps;
} given;

static const GOptionEntry options[] = {
    TEXT_OPTION("until", 0, &given.until, "NAME",
                "end start-up at this mark, or at this function's first call, instead of at main"),
    TEXT_OPTION("library", 0, &given.library, "NAME", "only this library, in detail"),
    FLAG_OPTION("steps", 0, &given.steps, "list every step in order"),
    TEXT_OPTION("kind", 'k', &given.kinds, "KIND,...",
                "list only these steps: search, mapping, version_check, relocation, symbol_lookup, "
                "ifunc, constructor, lazy_bind, dlopen, dlclose, exit_handler or destructor"),
    ROWS_OPTION(&given.rows, "rows of each ranking (5)"),
    {0},
};

static StartupQuery query;

static bool parse_kinds(const char *text, unsigned *kinds, GError **error)
{
    const char *names[VGT_STEP_KIND_COUNT];
    for (VgtStepKind kind = 0; kind < VGT_STEP_KIND_COUNT; kind++)
        names[kind] = step_kind_name(kind);
    g_auto(GStrv) words = g_strsplit(*text ? text : ",", ",", 0);
    *kinds = 0;
    for (char **word = words; *word; word++) {
        const char *const *name = parse_choice("--kind", *word, names, error);
        if (!name)
            return false;
        *kinds |= 1U << (name - names);
    }
    return true;
}

static bool prepare(Request *request, GError **error)
{
    guint rows = DEFAULT_ROWS;
    unsigned kinds = ALL_STEP_KINDS;
    if (!parse_rows(given.rows, &rows, error) ||
        (given.kinds && !parse_kinds(given.kinds, &kinds, error)))
        return false;
    if (request->selection.metric == &wall_metric)
        return set_error(error,
                         "real time is kept by call path, not by step; try `vgt tree "
                         "--metric=%s --phase=constructors`",
                         wall_metric.name);
    query = (StartupQuery){.selection = &request->selection,
                           .until = given.until,
                           .library = given.library,
                           .lists_steps = given.steps || given.kinds,
                           .kinds = kinds,
                           .rows = rows};
    return true;
}

static Document *analyse(const Model *model, const Request *request G_GNUC_UNUSED, GError **error)
{
    return analyse_startup(model, &query, error);
}

static const View view = {.options = options,
                          .takes_metric = true,
                          .takes_process = true,
                          .takes_baseline = true,
                          .prepare = prepare,
                          .analyse = analyse};

const Command startup_command = {
    .name = "startup",
    .summary = "before main and after it: libraries, constructors, exit handlers",
    .usage = VIEW_USAGE,
    .description =
        "Divides a run into the loading of each library, each constructor, lazy bind and "
        "dlopen, and each exit handler, and points out libraries that were never called.",
    .examples = "  vgt startup -- clang --version\n"
                "  vgt startup run.vgt --metric=pages\n"
                "  vgt startup run.vgt --library=libLLVM\n"
                "  vgt startup run.vgt --until=accept\n"
                "  vgt startup run.vgt --kind=constructor,exit_handler,destructor\n",
    .view = &view,
};
