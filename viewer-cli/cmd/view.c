#include "cmd/view.h"

#include "analysis/find_function.h"
#include "cmd/progress.h"
#include "cmd/source.h"
#include "cmd/terminal.h"

static struct {
    char *metric, *process, *thread, *phase, *within;
    gboolean full_names;
} given;

char *format_given;

const GOptionEntry metric_options[] = {
    TEXT_OPTION(
        "metric", 'm', &given.metric, "METRIC",
        "instructions (the default), reads, writes, i1_misses, d1_misses, ll_misses, "
        "cycles, pages, file_pages, syscalls, rep_iterations, signals, allocs, alloc_bytes, locks, "
        "contended_locks, branches, mispredictions, or wall_nanoseconds for real time in syscalls"),
    {0},
};

#define PROCESS_OPTION \
    TEXT_OPTION("process", 0, &given.process, "N", "only process N, as `vgt report` numbers them")

static const GOptionEntry process_options[] = {PROCESS_OPTION, {0}};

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

static GPtrArray *option_tables(const View *view)
{
    GPtrArray *tables = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    if (view->options)
        g_ptr_array_add(tables, (gpointer)view->options);
    if (view->takes_metric)
        g_ptr_array_add(tables, (gpointer)metric_options);
    if (view->takes_selection)
        g_ptr_array_add(tables, (gpointer)selection_entries);
    if (view->takes_process)
        g_ptr_array_add(tables, (gpointer)process_options);
    if (view->analyse)
        g_ptr_array_add(tables, (gpointer)format_options);
    g_ptr_array_add(tables, (gpointer)name_options);
    return tables;
}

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

static bool show(const View *view, const Model *model, const Request *request, const char *subject,
                 GError **error)
{
    if (!view->analyse)
        return view->write(model, request, error);
    g_autoptr(Document) document = view->analyse(model, request, error);
    if (!document)
        return false;
    g_free(document->subject);
    document->subject = g_strdup(subject);
    progress_stop();
    request->render(document, &request->style, stdout);
    return true;
}

static void add_recorder_option(const Arguments *arguments, const char *option)
{
    if (arguments->program && option)
        g_ptr_array_insert(arguments->unknown_options, 0, g_strdup(option));
}

/* Options that a view does not know go to the recorder, but those of other views must not. */
static bool refuse_shared_options(const Command *command, const Arguments *arguments,
                                  GError **error)
{
    const GOptionEntry *const shared[] = {metric_options, selection_entries, format_options};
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

static bool open_and_show(const Command *command, const View *view, const Arguments *arguments,
                          GError **error)
{
    Request request;
    if ((arguments->program && !refuse_shared_options(command, arguments, error)) ||
        !request_parse(&request, NULL, error) || (view->prepare && !view->prepare(&request, error)))
        return false;
    add_recorder_option(arguments, view->run_option);
    /* The next commands add for themselves what they need. */
    g_autofree char *subject = arguments->program ? source_subject(arguments) : NULL;
    add_recorder_option(arguments, request.selection.metric->option);
    add_recorder_option(arguments, view->record_option);
    g_auto(Source) source = {0};
    if (!source_open(&source, command, arguments, request.stdout_is_for_programs, error))
        return false;
    progress_start("reading the trace");
    g_autoptr(Model) model = model_load(g_steal_pointer(&source.file), request.detail, error);
    if (!model)
        return blame_file(error, source.name);
    if (model->is_baseline && !view->takes_baseline) {
        set_error(error,
                  "this is a baseline, which lacks the timeline that `vgt %s` needs; see `vgt top` "
                  "and `vgt tree`",
                  command->name);
        return blame_file(error, source.name);
    }
    bool shown = selection_resolve(&request.selection, model, error) &&
                 selection_check(&request.selection, model, error) &&
                 show(view, model, &request, subject ?: source.subject, error);
    g_free((gpointer)request.selection.within_functions);
    return shown;
}

int view_run(const Command *command, const View *view, char **words)
{
    GError *error = NULL;
    g_autoptr(GPtrArray) table_list = option_tables(view);
    const GOptionEntry *const *tables = (const GOptionEntry *const *)table_list->pdata;
    g_auto(Arguments) arguments = {0};
    int status;
    if (!arguments_read(&arguments, command, words, tables, &status))
        return status;
    if (view->older_file && arguments.operands->len == 2)
        *view->older_file = g_ptr_array_steal_index(arguments.operands, 0);
    return open_and_show(command, view, &arguments, &error) ? command_finish()
                                                            : command_fail(error);
}
