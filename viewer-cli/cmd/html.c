#include "analysis/common.h"
#include "cmd/destination.h"
#include "cmd/progress.h"
#include "cmd/source.h"
#include "cmd/trace_pair.h"
#include "model/printable.h"
#include "model/source_text.h"
#include "output/numbers.h"
#include "page/page.h"

enum {
    DEFAULT_MAX_EVENTS = 2000000
};

static struct {
    char *output, *max_events, *metric, **source_maps;
    gboolean source;
} given;

static const GOptionEntry options[] = {
    TEXT_OPTION("output", 'o', &given.output, "FILE",
                "the page to write (NAME.vgt.html), or - for standard output"),
    FLAG_OPTION("source", 0, &given.source,
                "embed the source lines that ran, which anyone with the page can then read"),
    SOURCE_MAP_OPTION(&given.source_maps),
    TEXT_OPTION("metric", 'm', &given.metric, "METRIC",
                "by which to compare two traces, as for `vgt diff`"),
    TEXT_OPTION("max-events", 0, &given.max_events, "N",
                "merge close events if there are more than N (2,000,000), for a smaller page"),
    {0},
};

static char *default_output(const Arguments *arguments)
{
    const GPtrArray *files = arguments->operands;
    g_autofree char *name =
        g_path_get_basename(files->len ? files->pdata[files->len - 1] : arguments->program[0]);
    return g_strconcat(name, g_str_has_suffix(name, ".vgt") ? "" : ".vgt", ".html", NULL);
}

/* The one trace or recording is the pair's new side. */
static bool load_one(TracePair *pair, const Command *command, const Arguments *arguments,
                     GError **error)
{
    g_auto(Source) source = {0};
    if (!source_open(&source, command, arguments, g_strcmp0(given.output, "-") == 0, error))
        return false;
    progress_start("reading the trace");
    pair->models[NEW] =
        model_load(g_steal_pointer(&source.file), TRACE_DETAIL_INSTRUCTION_COSTS, error);
    progress_stop();
    return pair->models[NEW] || blame_file(error, source.name);
}

static bool save(const char *path, const char *page, size_t size, GError **error)
{
    if (!destination_write(path, page, size, error))
        return false;
    if (!path)
        return true;
    g_autofree char *shown = printable_string(path);
    fprintf(stderr, "vgt: wrote %s (%s bytes); open it in a browser\n", shown,
            spell_count(size).text);
    return true;
}

/* The page is made in memory, so that a bad trace leaves an older page as it was. */
static bool make_and_save(const PageRequest *request, const char *path, GError **error)
{
    g_autofree char *page = NULL;
    size_t size;
    FILE *stream = open_memstream(&page, &size);
    progress_start("making the page");
    bool is_made = page_write(request, stream, error);
    progress_stop();
    if (!is_made && !request->baseline.model)
        g_prefix_error(error, "%s: ", request->run.name);
    return close_output(stream, is_made ? error : NULL) && is_made && save(path, page, size, error);
}

static bool parse_request(PageRequest *request, const Arguments *arguments, GError **error)
{
    guint files = arguments->operands->len;
    if (arguments->program ? files || !arguments->program[0] : files < 1 || files > 2)
        return set_error(error, "name a trace file, two to compare, or a program after `--`; see "
                                "`vgt html --help`");
    if (given.metric && files != 2)
        return set_error(error, "--metric goes with two traces; a page of one has every metric");
    if (given.source_maps && !given.source)
        return set_error(error, "--source-map goes with --source");
    *request = (PageRequest){.max_events = DEFAULT_MAX_EVENTS,
                             .embeds_source = given.source,
                             .source_maps = given.source_maps};
    if (given.metric && !(request->compared_metric = metric_find(given.metric, error)))
        return false;
    return source_maps_check(given.source_maps, error) &&
           parse_number("--max-events", given.max_events, 1, G_MAXINT, &request->max_events, error);
}

static bool write_page(const Command *command, const Arguments *arguments, GError **error)
{
    PageRequest request = {0};
    if (!(arguments->program || arguments_are_known(arguments, command, error)) ||
        !parse_request(&request, arguments, error))
        return false;
    g_autofree char *path = given.output ? g_strdup(given.output) : default_output(arguments);
    if (!destination_check(&path, false, error))
        return false;

    char **files = (char **)arguments->operands->pdata;
    bool compares = arguments->operands->len == SIDE_COUNT;
    g_auto(TracePair) pair = {0};
    if (!(compares ? trace_pair_load(&pair, files[OLD], files[NEW], error)
                   : load_one(&pair, command, arguments, error)))
        return false;
    g_autofree char *name = compares ? file_as_word(files[NEW]) : source_subject(arguments);
    g_autofree char *old_name = compares ? file_as_word(files[OLD]) : NULL;
    if (pair.models[NEW]->is_baseline)
        return set_error(
            error,
            "%s is a baseline, which has no timeline; name a whole trace after it to compare them",
            name);
    request.run = (PageRun){pair.models[NEW], name};
    request.baseline = (PageRun){pair.models[OLD], old_name};
    g_autoptr(Document) notices = view_document_new("html", pair.models[NEW]);
    print_remarks(notices, REMARK_NOTICE);
    return make_and_save(&request, path, error);
}

static int run(const Command *command, char **words)
{
    static const GOptionEntry *const tables[] = {options, NULL};
    GError *error = NULL;
    g_auto(Arguments) arguments = {0};
    int status;
    if (!arguments_read(&arguments, command, words, tables, &status))
        return status;
    return write_page(command, &arguments, &error) ? command_finish() : command_fail(error);
}

const Command html_command = {
    .name = "html",
    .summary = "a timeline, flame graphs and tables in one offline page",
    .usage = "FILE [-o OUT.html] [OPTION...]\nOLD NEW [-o OUT.html] [OPTION...]\n"
             "[-o OUT.html] [OPTION...] -- PROGRAM ARG...",
    .description =
        "Writes one file that needs no server and no network: a timeline of every process and "
        "thread, the summary, start-up, flame graphs, functions with their callers and lines, and "
        "the heap. A trace recorded with --data=yes adds memory and sharing. Given two traces, it "
        "shows the new one and what changed since the old.",
    .examples = "  vgt html run.vgt -o run.html\n"
                "  vgt html --source -o ls.html -- ls -l\n"
                "  vgt html main.vgt branch.vgt -o change.html\n",
    .run = run,
};
