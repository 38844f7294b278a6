#include "analysis/heap/heap.h"

#include "cmd/view.h"

/* Programs read more rows than fit a screen. */
enum {
    ROWS_FOR_PROGRAMS = 1000
};

static struct {
    char *show, *at, *snapshot, *rows, *program;
    gboolean mapped, system_code;
} given;

static const GOptionEntry options[] = {
    TEXT_OPTION("show", 0, &given.show, "PART",
                "only one part, at more length: tree, exit, short-lived, reallocs, stacks or "
                "snapshots"),
    TEXT_OPTION("at", 0, &given.at, "N", "the tree at instruction N, or at N% of the run"),
    TEXT_OPTION("snapshot", 0, &given.snapshot, "N", "the tree of this snapshot"),
    FLAG_OPTION("mapped", 0, &given.mapped, "show what mmap and brk gave, instead of the heap"),
    ROWS_OPTION(&given.rows, "rows of each table (what fits a screen)"),
    FLAG_OPTION("system-code", 0, &given.system_code,
                "keep the inner workings of the C library and other runtimes in call paths"),
    TEXT_OPTION("program", 0, &given.program, "N",
                "the Nth program of a process that called exec, rather than the largest"),
    {0},
};

typedef struct {
    const char *name;
    unsigned parts;
    bool is_of_mappings_too, has_moment;
} Choice;

static const Choice choices[] = {
    {"all", HEAP_OVERVIEW, true, true},
    {"tree", HEAP_PART_GRAPH | HEAP_PART_TREE, true, true},
    {"exit", HEAP_PART_EXIT, true, false},
    {"short-lived", HEAP_PART_SHORT_LIVED, false, false},
    {"reallocs", HEAP_PART_REALLOCS, false, false},
    {"stacks", HEAP_PART_STACKS, false, false},
    {"snapshots", HEAP_PART_GRAPH | HEAP_PART_SNAPSHOTS, true, false},
};

static HeapQuery query;

static bool parse_moment(Moment *moment, GError **error)
{
    if (given.at && given.snapshot)
        return set_error(error, "--at and --snapshot each choose a moment; give only one");
    if (given.snapshot) {
        moment->kind = MOMENT_NUMBER;
        return parse_number("--snapshot", given.snapshot, 0, G_MAXUINT, &moment->value, error);
    }
    if (!given.at)
        return true;
    moment->kind = g_str_has_suffix(given.at, "%") ? MOMENT_SHARE : MOMENT_TIME;
    return moment->kind == MOMENT_SHARE
               ? parse_share("--at", given.at, &moment->share, error)
               : parse_number("--at", given.at, 0, INT64_MAX, &moment->value, error);
}

static bool prepare(Request *request, GError **error)
{
    bool has_moment = given.at || given.snapshot;
    const char *part = !given.show && has_moment ? "tree" : given.show;
    const Choice *choice = parse_choice("--show", part, choices, error);
    if (!choice)
        return false;
    if (given.mapped && !choice->is_of_mappings_too)
        return set_error(error, "--mapped does not go with --show=%s", choice->name);
    if (has_moment && !choice->has_moment)
        return set_error(error, "--at and --snapshot do not go with --show=%s", choice->name);
    guint rows = request->stdout_is_for_programs ? ROWS_FOR_PROGRAMS : ROWS_TO_FIT;
    uint64_t program = 0;
    if (!parse_rows(given.rows, &rows, error) ||
        !parse_number("--program", given.program, 1, G_MAXUINT, &program, error))
        return false;
    request->detail = TRACE_DETAIL_DEFINITIONS;
    query = (HeapQuery){.selection = &request->selection,
                        .program = program,
                        .parts = choice->parts,
                        .of_mappings = given.mapped,
                        .rows = rows,
                        .with_system_code = given.system_code,
                        .width = request->style.width};
    return parse_moment(&query.moment, error);
}

static Document *analyse(const Model *model, const Request *request G_GNUC_UNUSED, GError **error)
{
    return analyse_heap(model, &query, error);
}

static const View view = {
    .options = options, .takes_selection = true, .prepare = prepare, .analyse = analyse};

const Command heap_command = {
    .name = "heap",
    .summary = "the heap over time, its peak, and who allocated it",
    .usage = VIEW_USAGE,
    .description = "Shows live bytes over time, who held them at the exact peak and at exit, "
                   "short-lived blocks, realloc chains, mapped memory and the deepest stacks.",
    .examples = "  vgt heap -- ./program arg\n"
                "  vgt heap run.vgt --at=25%\n"
                "  vgt heap run.vgt --show=exit --phase=main\n"
                "  vgt heap run.vgt --mapped\n",
    .view = &view,
};
