#include "analysis/common.h"

#include <inttypes.h>

#include "model/entry_points.h"
#include "model/names.h"
#include "model/printable.h"
#include "model/tally.h"
#include "output/fit.h"
#include "output/numbers.h"

enum {
    PROSE_NAME_WIDTH = 60
};

const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

void add_distinct(GPtrArray *list, char *text)
{
    if (g_ptr_array_find_with_equal_func(list, text, g_str_equal, NULL))
        g_free(text);
    else
        g_ptr_array_add(list, text);
}

const char *untraced_reason(VgtExecKind kind)
{
    static const char *const reasons[] = {
        [VGT_EXEC_TRACED] = "its recording is missing",
        [VGT_EXEC_PRIVILEGED] = "it is setuid, setgid or has capabilities",
        [VGT_EXEC_FOREIGN] = "it is not an amd64 program",
        [VGT_EXEC_UNREADABLE] = "it cannot be read",
        [VGT_EXEC_VALGRIND] = "Valgrind cannot run itself",
        [VGT_EXEC_SKIPPED] = "a --trace-children option skipped it",
        [VGT_EXEC_CONFINED] = "Valgrind could not have started there",
    };
    return reasons[kind];
}

static guint count_endings(const Model *model, Ending ending)
{
    guint count = 0;
    for (guint i = 0; i < model->processes->len; i++)
        count += ((const Process *)model->processes->pdata[i])->ending == ending;
    return count;
}

static void notice_cut_short(Document *document, const Model *model)
{
    g_autoptr(GString) text = g_string_new("The trace is cut short: ");
    guint stopped = count_endings(model, ENDING_CUT_SHORT) + count_endings(model, ENDING_MISSING);
    if (trace_file_is_torn(model->file))
        g_string_append(text, "part of the file is lost or torn.");
    else if (model->processes->len == 1)
        g_string_append(text, "the program was killed, or is still running.");
    else
        g_string_append_printf(text, "%u of its %u processes %s killed or still running.", stopped,
                               model->processes->len, stopped == 1 ? "was" : "were");
    g_string_append(text, " Its figures are lower bounds.");
    uint64_t unplaced = model->unplaced.of[VGT_INSTRUCTIONS];
    if (unplaced)
        g_string_append_printf(text, " The last %s instruction%s count under [cut short].",
                               spell_count(unplaced).text, plural(unplaced));
    document_remark(document, REMARK_NOTICE, "%s", text->str);
}

static void notice_path_limit(Document *document, const Model *model, const Selection *selection)
{
    const GPtrArray *functions = model->symbols->functions;
    g_autoptr(GArray) focus =
        g_array_set_size(g_array_new(FALSE, TRUE, sizeof(bool)), functions->len);
    bool reached = false;
    for (guint i = 0; i < functions->len; i++)
        if (((const Function *)functions->pdata[i])->kind == VGT_FUNCTION_PATH_LIMIT)
            reached = g_array_index(focus, bool, i) = true;
    uint64_t lost = reached ? tally_focus(model, selection, (bool *)focus->data).inclusive : 0;
    if (!lost)
        return;
    const Image *first = model->images->pdata[0];
    document_remark(
        document, REMARK_NOTICE,
        "The run outgrew the limit of %s call paths, so %s %s (%s) lost their callers "
        "and stand under [path limit]. Totals and self costs are exact; inclusive costs "
        "are lower bounds. Record with a larger --max-paths to keep them all.",
        spell_count(first->stream->image.image.max_paths).text, spell_count(lost).text,
        selection->metric->noun, spell_share(lost, selection_total(selection, model)).text);
}

Document *view_document_new(const char *view, const Model *model)
{
    Document *document = document_new(view);
    document_set(document, "complete", FLAG_VALUE(model->complete));
    if (!model->complete)
        notice_cut_short(document, model);
    guint untraced = count_endings(model, ENDING_UNTRACED);
    if (untraced)
        document_remark(document, REMARK_NOTICE,
                        "%u program%s not traced, and that work is in none of the figures.",
                        untraced, untraced == 1 ? " was" : "s were");
    return document;
}

Document *cost_document_new(const char *view, const Model *model, const Selection *selection)
{
    Document *document = view_document_new(view, model);
    document_set(document, "metric", text_value(selection->metric->name));
    uint64_t total = selection_total(selection, model);
    document_set(document, "total", COUNT_VALUE(total));
    if (!total) {
        g_autofree char *where = selection_describe(selection);
        document_remark(document, REMARK_NOTICE, "There were no %s%s.", selection->metric->noun,
                        where);
    }
    if (metric_uses(selection->metric, model->partly_unseen))
        document_remark(document, REMARK_NOTICE, "Some programs' %s are missing: %s.",
                        selection->metric->noun, unseen_reason(selection->metric));
    if (own_rust_allocator_hides(model, selection->metric))
        document_remark(document, REMARK_NOTICE, "The program " OWN_RUST_ALLOCATOR ".");
    notice_path_limit(document, model, selection);
    return document;
}

void add_function_columns(Table *table)
{
    table_add_column(table, "function", "function", COLUMN_WORDS | COLUMN_ELASTIC | COLUMN_BRIEF);
    table_add_column(table, "signature", "function", COLUMN_WORDS | COLUMN_FULL);
    table_add_column(table, "object", "object", COLUMN_WORDS | COLUMN_ELASTIC | COLUMN_MINOR);
}

void add_function(Table *table, const Function *function)
{
    table_add(table, text_value(function_name(function)));
    table_add(table, text_value(function_signature(function)));
    table_add(table, text_value(function->object->name));
}

void add_function_label(Table *table, const char *label)
{
    table_add(table, text_value(label));
    table_add(table, text_value(label));
    table_add(table, text_value(""));
}

void add_file_and_line(Table *table, const Location *location)
{
    table_add(table, text_value(location ? location->file->path : NULL));
    table_add(table, location ? INTEGER_VALUE(location->line) : NO_VALUE);
}

void add_line_columns(Table *table)
{
    table_add_column(table, "file", NULL, COLUMN_WORDS);
    table_add_column(table, "line", NULL, 0);
    table_add_column(table, NULL, "line", COLUMN_WORDS | COLUMN_ELASTIC | COLUMN_OPTIONAL);
}

void add_line(Table *table, const Location *location)
{
    add_file_and_line(table, location);
    if (location)
        table_add_printf(table, "%s:%u", location->file->name, location->line);
    else
        table_add(table, NO_VALUE);
}

Value metric_cell(const Model *model, const Metric *metric, const VgtCosts *costs)
{
    return metric_uses(metric, model->wholly_unseen) ? NO_VALUE
                                                     : COUNT_VALUE(metric_value(metric, costs));
}

void add_metrics(Table *table, const Model *model, const VgtCosts *costs)
{
    for (const Metric *metric = metrics; metric->name; metric++)
        table_add(table, metric_cell(model, metric, costs));
}

char *describe_ending(const Process *process)
{
    const Image *image = process_last_image(process);
    if (process->ending == ENDING_EXITED)
        return g_strdup_printf("and exited with status %" PRIu64, image->stream->end.exit.status);
    if (process->ending == ENDING_KILLED)
        return g_strdup_printf("and was killed by %s", signal_name(image->stream->end.exit.signal));
    return g_strdup(process->ending == ENDING_UNTRACED ? "and then went on untraced"
                                                       : "before its trace stopped");
}

void add_thread_and_stack(Table *table, const Image *image, uint64_t path_id)
{
    g_autoptr(GPtrArray) stack = path_id ? image_stack(image, path_id) : NULL;
    table_add(table, stack ? INTEGER_VALUE(image_thread_at(image, path_id)->number) : NO_VALUE);
    table_add(table, stack ? LIST_VALUE(stack->pdata) : NO_VALUE);
}

bool is_threaded(const Model *model)
{
    for (guint i = 0; i < model->processes->len; i++)
        if (((const Process *)model->processes->pdata[i])->thread_count > 1)
            return true;
    return false;
}

char *function_in_prose(const Function *function)
{
    return fit_name(function_name(function), PROSE_NAME_WIDTH);
}

void suggest_neighbours(Document *document, const Selection *selection, const Function *function)
{
    const char *name = function_name(function);
    g_autofree char *word = shell_word(text_width(name) <= PROSE_NAME_WIDTH ? name : "NAME");
    g_autofree char *options = selection_options(selection);
    document_suggest(document, "its callers and callees", "top %s--function=%s", options, word);
}

void add_call_path_columns(Table *table, const char *key, const char *heading)
{
    table_add_column(table, key, NULL, 0);
    table_add_column(table, NULL, heading, COLUMN_WORDS | COLUMN_ELASTIC | COLUMN_CALL_PATH);
}

void add_call_path(Table *table, const GPtrArray *names)
{
    g_autofree char *path = g_strjoinv(" > ", (char **)names->pdata);
    table_add(table, LIST_VALUE(names->pdata));
    table_add(table, text_value(path));
}
