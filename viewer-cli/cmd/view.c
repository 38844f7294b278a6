#include "cmd/view.h"

#include "analysis/find_function.h"
#include "cmd/progress.h"
#include "cmd/source.h"

static GPtrArray *option_tables(const View *view)
{
    GPtrArray *tables = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    if (view->options)
        g_ptr_array_add(tables, (gpointer)view->options);
    if (view->takes_metric)
        g_ptr_array_add(tables, (gpointer)metric_options());
    if (view->takes_selection)
        g_ptr_array_add(tables, (gpointer)selection_entries);
    if (view->takes_process)
        g_ptr_array_add(tables, (gpointer)process_options);
    if (view->analyse)
        g_ptr_array_add(tables, (gpointer)format_options);
    g_ptr_array_add(tables, (gpointer)name_options);
    return tables;
}

static bool show(const View *view, const Model *model, const Request *request, const char *subject,
                 GError **error)
{
    if (!view->analyse)
        return view->write(model, request, error);
    g_autoptr(Document) document = view->analyse(model, request, error);
    if (!document)
        return false;
    document_set_subject(document, g_strdup(subject));
    progress_stop();
    request->render(document, &request->style, stdout);
    return true;
}

static void add_recorder_option(const Arguments *arguments, const char *option)
{
    if (arguments->program && option)
        g_ptr_array_insert(arguments->unknown_options, 0, g_strdup(option));
}

static bool open_and_show(const Command *command, const Arguments *arguments, GError **error)
{
    const View *view = command->view;
    Request request;
    if (!request_parse(&request, NULL, error) || (view->prepare && !view->prepare(&request, error)))
        return false;
    add_recorder_option(arguments, request.run_option);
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

int view_run(const Command *command, char **words)
{
    const View *view = command->view;
    GError *error = NULL;
    g_autoptr(GPtrArray) table_list = option_tables(view);
    const GOptionEntry *const *tables = (const GOptionEntry *const *)table_list->pdata;
    g_auto(Arguments) arguments = {0};
    int status;
    if (!arguments_read(&arguments, command, words, tables, &status))
        return status;
    if (view->older_file && arguments.operands->len == 2)
        *view->older_file = g_ptr_array_steal_index(arguments.operands, 0);
    return open_and_show(command, &arguments, &error) ? command_finish() : command_fail(error);
}
