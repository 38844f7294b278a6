#include "export/export.h"

#include "analysis/common.h"
#include "cmd/progress.h"
#include "cmd/view.h"

typedef struct {
    const char *name;
    Exporter *write;
} Target;

static const Target targets[] = {{"folded", export_folded}};

static struct {
    char *to, *output;
} given;

static const GOptionEntry options[] = {
    TEXT_OPTION("to", 0, &given.to, "FORMAT",
                "folded: `outer;inner COUNT` lines, for flame graphs"),
    TEXT_OPTION("output", 'o', &given.output, "FILE", "write to FILE rather than standard output"),
    {0},
};

static const Target *target;

static bool prepare(Request *request, GError **error)
{
    if (!given.to)
        return set_error(error, "choose a format with --to; see `vgt export --help`");
    if (g_strcmp0(given.output, "-") == 0)
        g_clear_pointer(&given.output, g_free);
    request->stdout_is_for_programs = !given.output;
    target = parse_choice("--to", given.to, targets, error);
    return target != NULL;
}

/* Other tools' formats have no place for these. */
static void print_notices(const Model *model, const Selection *selection)
{
    g_autoptr(Document) document = cost_document_new("export", model, selection);
    progress_stop();
    const GPtrArray *notices = document->remarks[REMARK_NOTICE];
    for (guint i = 0; i < notices->len; i++)
        fprintf(stderr, "vgt: %s\n", (const char *)notices->pdata[i]);
}

static bool write_export(const Model *model, const Request *request, GError **error)
{
    ExportOptions export_options = {request->selection, request->style.full_names};
    print_notices(model, &request->selection);
    if (!given.output) {
        target->write(model, &export_options, stdout);
        return true;
    }
    FILE *out = fopen(given.output, "we");
    if (!out) {
        set_errno_error(error, "cannot create");
        return blame_file(error, given.output);
    }
    progress_start("exporting");
    target->write(model, &export_options, out);
    progress_stop();
    return close_output(out, error) || blame_file(error, given.output);
}

static int run(const Command *command, char **words)
{
    static const View view = {.options = options,
                              .takes_metric = true,
                              .takes_selection = true,
                              .prepare = prepare,
                              .write = write_export};
    return view_run(command, &view, words);
}

const Command export_command = {
    .name = "export",
    .summary = "write a run in another tool's format",
    .usage = "FILE --to=FORMAT [OPTION...]\n--to=FORMAT [OPTION...] -- PROGRAM ARG...",
    .description = "Writes the call paths of all processes, with one metric, for other tools.",
    .examples = "  vgt export run.vgt --to=folded | flamegraph.pl > run.svg\n"
                "  vgt export run.vgt --to=folded --metric=d1_misses -o misses.folded\n",
    .run = run,
};
