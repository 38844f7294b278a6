#include "cmd/request.h"

#include "cmd/progress.h"
#include "cmd/terminal.h"

static struct {
    char *metric, *process, *thread, *phase, *within;
    gboolean full_names;
} given;

char *format_given;

const GOptionEntry *metric_options(void)
{
    static GOptionEntry entries[] = {TEXT_OPTION("metric", 'm', &given.metric, "METRIC", NULL),
                                     {0}};
    if (entries->description)
        return entries;
    GString *help = g_string_new(NULL);
    for (const Metric *metric = metrics; metric->name; metric++)
        g_string_append_printf(help, "%s%s, ", metric->name,
                               metric == metrics ? " (the default)" : "");
    g_string_append_printf(help, "or %s for real time in syscalls", wall_metric.name);
    entries->description = g_string_free(help, FALSE);
    return entries;
}

#define PROCESS_OPTION \
    TEXT_OPTION("process", 0, &given.process, "N", "only process N, as `vgt report` numbers them")

const GOptionEntry process_options[] = {PROCESS_OPTION, {0}};

const GOptionEntry selection_entries[] = {
    PROCESS_OPTION,
    TEXT_OPTION("thread", 0, &given.thread, "N", "only thread N of each process"),
    TEXT_OPTION("phase", 0, &given.phase, "PHASE", "only loader, constructors, main or exit"),
    TEXT_OPTION("within", 0, &given.within, "NAME",
                "only inside this region, or while this function is on the stack"),
    {0},
};

const GOptionEntry format_options[] = {
    FORMAT_OPTION("text (the default), json or xml"),
    {0},
};

const GOptionEntry name_options[] = {
    FLAG_OPTION("full-names", 0, &given.full_names, "show whole names, with their parameters"),
    {0},
};

static const Format formats[] = {{"text", render_text}, {"json", render_json}, {"xml", render_xml}};

static bool parse_selection(Selection *selection, GError **error)
{
    *selection = selection_of_everything();
    uint64_t process = 0, thread = 0;
    if (!parse_number("--process", given.process, 1, G_MAXUINT, &process, error) ||
        !parse_number("--thread", given.thread, 1, G_MAXUINT, &thread, error) ||
        (given.phase && !phase_find(given.phase, &selection->phase, error)))
        return false;
    selection->process = process;
    selection->thread = thread;
    selection->within = given.within;
    if (given.metric)
        selection->metric = metric_find(given.metric, error);
    return selection->metric != NULL;
}

bool request_parse(Request *request, const Format *more_formats, GError **error)
{
    g_autoptr(GArray) known = g_array_new(FALSE, FALSE, sizeof(Format));
    g_array_append_vals(known, formats, G_N_ELEMENTS(formats));
    for (; more_formats && more_formats->name; more_formats++)
        g_array_append_vals(known, more_formats, 1);
    const Format *format =
        find_choice("--format", format_given, known->data, known->len, sizeof *format, error);
    if (!format)
        return false;
    *request = (Request){.detail = TRACE_DETAIL_PATH_COSTS,
                         .style = terminal_style(),
                         .render = format->render,
                         .stdout_is_for_programs = format->render != render_text};
    request->has_metric = given.metric != NULL;
    request->style.full_names = given.full_names;
    return parse_selection(&request->selection, error);
}

int request_show(const Request *request, const Document *document)
{
    static const int statuses[] = {[OUTCOME_PASSED] = STATUS_FINE,
                                   [OUTCOME_BROKEN] = STATUS_FOUND_FAULT,
                                   [OUTCOME_UNDECIDED] = STATUS_CANNOT_JUDGE};
    progress_stop();
    request->render(document, &request->style, stdout);
    return command_finish() == STATUS_FINE ? statuses[document_outcome(document)]
                                           : STATUS_CANNOT_JUDGE;
}

bool refuse_shared_options(const Command *command, const Arguments *arguments, GError **error)
{
    const GOptionEntry *const shared[] = {metric_options(), selection_entries, format_options};
    for (size_t table = 0; table < G_N_ELEMENTS(shared); table++)
        for (const GOptionEntry *option = shared[table]; option->long_name; option++) {
            g_autofree char *start = g_strdup_printf("--%s=", option->long_name);
            for (guint i = 0; i < arguments->unknown_options->len; i++)
                if (g_str_has_prefix(arguments->unknown_options->pdata[i], start))
                    return set_error(error, "`vgt %s` does not take --%s; see `vgt %s --help`",
                                     command->name, option->long_name, command->name);
        }
    return true;
}
