#include "analysis/diff/diff.h"

#include <unistd.h>

#include "analysis/diff/breakdowns.h"
#include "cmd/diff_folders.h"
#include "cmd/progress.h"
#include "cmd/request.h"
#include "cmd/trace_pair.h"

enum {
    DEFAULT_ROWS = 10
};

static struct {
    char **limits, **rules, **excluded;
    char *metric, *function, *region, *by, *rows;
} given;

static const GOptionEntry options[] = {
    LIST_OPTION("limit", 'l', &given.limits, "METRIC=N[%]",
                "fail if METRIC rises by more than this; may be repeated, and narrowed by adding "
                ",phase=P ,function=F ,region=R ,thread=N ,process=N or ,exclude=WHO"),
    LIST_OPTION("rules", 0, &given.rules, "FILE",
                "take limits from the <limit> elements of this XML file"),
    LIST_OPTION("exclude", 0, &given.excluded, "WHO,...",
                "leave out the cost of the allocator, loader or system (its other libraries)"),
    TEXT_OPTION(
        "metric", 'm', &given.metric, "METRIC",
        "find causes for this metric, not for that of a broken limit or the most telling one"),
    TEXT_OPTION("by", 0, &given.by, "WHAT,...",
                "also show the change by owner, phase, library, region, function, line or path"),
    ROWS_OPTION(&given.rows, "causes and rows (10)"),
    TEXT_OPTION("function", 'f', &given.function, "NAME",
                "only while this function is on the stack"),
    TEXT_OPTION("region", 'r', &given.region, "NAME", "only inside this region"),
    {0},
};

static const GOptionEntry format_entries[] = {
    FORMAT_OPTION("text (the default), json, xml, markdown or junit"),
    {0},
};

static const Format more_formats[] = {{"markdown", render_markdown}, {"junit", render_junit}, {0}};

static bool parse_focus(Focus *focus, const Selection *selection, GError **error)
{
    *focus = (Focus){.selection = *selection};
    if (selection->within && given.function)
        return set_error(error, "give only one of --within and --function");
    focus->selection.region = given.region;
    focus->is_within_function = given.function != NULL;
    if (given.function)
        focus->selection.within = given.function;
    for (char **names = given.excluded; names && *names; names++)
        if (!parse_excluded(*names, &focus->excluded, error))
            return false;
    return !given.metric || (focus->selection.metric = metric_find(given.metric, error)) != NULL;
}

static bool parse_breakdowns(DiffQuery *query, GError **error)
{
    g_auto(GStrv) names = g_strsplit(given.by ? given.by : "", ",", 0);
    for (char **name = names; *name; name++) {
        /* `vgt top` calls a library an object. */
        const char *const *choice = parse_choice(
            "--by", g_str_equal(*name, "object") ? "library" : *name, breakdown_names, error);
        if (!choice)
            return false;
        query->breakdowns |= 1U << (choice - breakdown_names);
    }
    if (query->breakdowns >> BY_LINE & 1 && !focus_has_lines(&query->focus))
        return set_error(error,
                         "costs by line have no call paths, so only --process can narrow them");
    return true;
}

static bool parse_limits(GArray *limits, const Focus *focus, GError **error)
{
    for (char **text = given.limits; text && *text; text++)
        if (!limits_add_option(limits, *text, focus, error))
            return false;
    for (char **path = given.rules; path && *path; path++)
        if (!limits_add_file(limits, *path, focus, error))
            return false;
    return true;
}

static bool parse_query(DiffQuery *query, const Request *request, GArray *limits, GError **error)
{
    guint rows = DEFAULT_ROWS;
    if (!parse_rows(given.rows, &rows, error))
        return false;
    *query = (DiffQuery){.has_metric = given.metric != NULL, .rows = rows, .limits = limits};
    return parse_focus(&query->focus, &request->selection, error) &&
           parse_breakdowns(query, error) && parse_limits(limits, &query->focus, error);
}

static Document *diff_files(const char *old, const char *new, const DiffQuery *query,
                            GError **error)
{
    g_auto(TracePair) pair = {0};
    if (!trace_pair_load(&pair, old, new, error))
        return NULL;
    g_autoptr(Diff) diff = diff_new(pair.models[OLD], pair.models[NEW], query, NULL, error);
    Document *document = diff ? diff_document(diff, error) : NULL;
    if (document) {
        document_set_subject(document, pair_subject(old, new));
    }
    return document;
}

static Document *compare(const Arguments *arguments, const DiffQuery *query, GError **error)
{
    if (arguments->operands->len != 2 || arguments->program) {
        set_error(error,
                  "name two trace files or two folders, the old one first; see `vgt diff --help`");
        return NULL;
    }
    const char *old = arguments->operands->pdata[OLD], *new = arguments->operands->pdata[NEW];
    progress_start("comparing");
    if (!g_file_test(old, G_FILE_TEST_IS_DIR) || !g_file_test(new, G_FILE_TEST_IS_DIR))
        return diff_files(old, new, query, error);
    if (!query->breakdowns)
        return diff_folders(old, new, query, error);
    set_error(error, "--by takes two traces, not two folders");
    return NULL;
}

/* Output that goes to a file must not be the only word of why the status is 2. */
static void print_undecided(const Document *document)
{
    if (document_outcome(document) == OUTCOME_UNDECIDED && !isatty(STDOUT_FILENO))
        fprintf(stderr, "vgt: %s\n", (const char *)document->remarks[REMARK_FINDING]->pdata[0]);
}

static int run(const Command *command, char **words)
{
    GError *error = NULL;
    const GOptionEntry *const tables[] = {options, selection_entries, format_entries, name_options,
                                          NULL};
    g_auto(Arguments) arguments = {0};
    int status;
    if (!arguments_read(&arguments, command, words, tables, &status))
        return status;
    Request request;
    DiffQuery query;
    g_autoptr(GArray) limits = limits_new();
    if (!arguments_are_known(&arguments, command, &error) ||
        !request_parse(&request, more_formats, &error) ||
        !parse_query(&query, &request, limits, &error))
        return command_fail(error);
    g_autoptr(Document) document = compare(&arguments, &query, &error);
    if (!document)
        return command_fail(error);
    progress_stop();
    print_undecided(document);
    return request_show(&request, document);
}

const Command diff_command = {
    .name = "diff",
    .summary = "what changed between two runs, why, and whether that is too much",
    .usage = "OLD NEW [OPTION...]",
    .description =
        "Compares two traces, or two folders of traces by file name, and names the calls that "
        "caused the change. It exits with 1 if a limit is broken, and with 2 if one cannot be "
        "judged: a run crashed or was cut short, the metric cannot be compared, or a name matches "
        "nothing.",
    .examples = "  vgt diff old.vgt new.vgt\n"
                "  vgt diff old.vgt new.vgt --limit=instructions=1% --limit=allocs=0\n"
                "  vgt diff old.vgt new.vgt --limit=cycles=2%,function=parse,exclude=allocator\n"
                "  vgt diff baselines/ traces/ --rules=limits.xml --format=markdown\n",
    .run = run,
};
