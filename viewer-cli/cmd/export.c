#include "export/export.h"

#include <unistd.h>

#include "analysis/common.h"
#include "cmd/destination.h"
#include "cmd/progress.h"
#include "cmd/view.h"

/* What a format can be asked for. */
enum {
    TAKES_METRIC = 1 << 0,
    TAKES_REAL_TIME = 1 << 1,
    TAKES_THREAD = 1 << 2,
    TAKES_PART = 1 << 3, /* --phase and --within */
    TAKES_MAX_STACKS = 1 << 4,
    IS_BINARY = 1 << 5,
    NEEDS_TIMELINE = 1 << 6,
    IS_FOR_BROWSER = 1 << 7, /* which cannot open gigabytes */
    BY_PLACE = TAKES_METRIC | TAKES_THREAD | TAKES_PART,
    BY_STACK = BY_PLACE | TAKES_REAL_TIME | TAKES_MAX_STACKS
};

typedef struct {
    const char *name;
    Exporter *write;
    unsigned traits;
    const char *consumer;
} Target;

static const Target targets[] = {
    {"folded", export_folded, BY_STACK, "flamegraph.pl"},
    {"callgrind", export_callgrind, BY_PLACE, "kcachegrind or callgrind_annotate"},
    {"cachegrind", export_cachegrind, BY_PLACE, "cg_annotate"},
    {"massif", export_massif, NEEDS_TIMELINE, "ms_print or massif-visualizer"},
    {"pprof", export_pprof, BY_STACK | IS_BINARY, "pprof or `go tool pprof`"},
    {"chrome", export_chrome, TAKES_THREAD | NEEDS_TIMELINE,
     "Perfetto, where 1 us stands for 1 instruction"},
    {"speedscope", export_speedscope, BY_STACK | IS_FOR_BROWSER, "speedscope"},
    {"speedscope-timeline", export_speedscope_timeline, TAKES_THREAD | NEEDS_TIMELINE,
     "speedscope"},
    {"xml", export_xml, 0, "any XML tool; `vgt dump --schema` prints its schema"},
};

static struct {
    char *to, *output, *max_stacks;
} given;

static const GOptionEntry options[] = {
    TEXT_OPTION("to", 0, &given.to, "FORMAT", "one of the formats above"),
    OUTPUT_OPTION(&given.output),
    TEXT_OPTION("max-stacks", 0, &given.max_stacks, "N",
                "for folded, pprof and speedscope: shorten the cheapest stacks until N are left, "
                "or none for 0 (0, but 200,000 for speedscope)"),
    {0},
};

static const Target *target;
static uint64_t max_stacks;

static bool check_options(const Selection *selection, GError **error)
{
    const struct {
        bool given;
        unsigned trait;
        const char *name;
    } asked[] = {{selection->metric != metrics, TAKES_METRIC, "--metric"},
                 {selection->metric == &wall_metric, TAKES_REAL_TIME, "real time"},
                 {selection->thread, TAKES_THREAD, "--thread"},
                 {selection->phase != VGT_PHASE_COUNT, TAKES_PART, "--phase"},
                 {selection->within, TAKES_PART, "--within"},
                 {given.max_stacks, TAKES_MAX_STACKS, "--max-stacks"}};
    for (size_t i = 0; i < G_N_ELEMENTS(asked); i++)
        if (asked[i].given && !(target->traits & asked[i].trait))
            return set_error(error,
                             "%s does not go with --to=%s; folded, pprof and speedscope take it",
                             asked[i].name, target->name);
    return true;
}

static bool prepare(Request *request, GError **error)
{
    if (!given.to)
        return set_error(error, "choose a format with --to; see `vgt export --help`");
    target = parse_choice("--to", given.to, targets, error);
    if (!target)
        return false;
    max_stacks = target->traits & IS_FOR_BROWSER ? MANY_STACKS : 0;
    if (!check_options(&request->selection, error) ||
        !parse_number("--max-stacks", given.max_stacks, 0, G_MAXUINT64, &max_stacks, error) ||
        !destination_check(&given.output, target->traits & IS_BINARY, error))
        return false;
    request->stdout_is_for_programs = !given.output;
    if (target->traits == BY_PLACE)
        request->detail = export_detail(&request->selection);
    return true;
}

static bool write_export(const Model *model, const Request *request, GError **error)
{
    if (model->is_baseline && target->traits & NEEDS_TIMELINE)
        return set_error(error, "this is a baseline, which lacks the timeline that --to=%s needs",
                         target->name);
    g_autoptr(Document) document = cost_document_new("export", model, &request->selection);
    Export job = {model,      request->selection, request->style.full_names,
                  max_stacks, document,           destination_open(given.output, error)};
    if (!job.out)
        return false;
    if (target->traits == BY_PLACE)
        source_add_system_lines(model);
    progress_stop();
    if (given.output)
        progress_start("exporting");
    bool is_whole = target->write(&job, error);
    if (!destination_close(job.out, given.output, is_whole, error))
        return false;
    print_remarks(document, REMARK_NOTICE);
    if (given.output && isatty(STDERR_FILENO)) {
        document_remark(document, REMARK_NOTE, "Open it with %s.", target->consumer);
        print_remarks(document, REMARK_NOTE);
    }
    return true;
}

static const View view = {.options = options,
                          .takes_metric = true,
                          .takes_selection = true,
                          .takes_baseline = true,
                          .prepare = prepare,
                          .write = write_export};

const Command export_command = {
    .name = "export",
    .summary = "write a run in another tool's format",
    .usage = "FILE --to=FORMAT [OPTION...]\n--to=FORMAT [OPTION...] -- PROGRAM ARG...",
    .description =
        "Writes a run for other tools. Costs by stack: folded (flame graphs), pprof, "
        "speedscope. Costs by line: callgrind (KCachegrind), cachegrind. In order of "
        "time: chrome (Perfetto), speedscope-timeline, massif (the heap). Every record: xml.",
    .examples = "  vgt export run.vgt --to=folded | flamegraph.pl > run.svg\n"
                "  vgt export run.vgt --to=callgrind -o callgrind.out.run\n"
                "  vgt export run.vgt --to=pprof --metric=d1_misses -o misses.pb.gz\n"
                "  vgt export --to=chrome -o run.json -- ./server --once\n",
    .view = &view,
};
