#include "analysis/report.h"

#include <inttypes.h>
#include <signal.h>

#include "analysis/breakdown.h"
#include "analysis/inputs.h"
#include "analysis/setup.h"
#include "analysis/startup/findings.h"
#include "analysis/strides.h"
#include "analysis/syscall_counts.h"
#include "analysis/syscall_text.h"
#include "analysis/top.h"
#include "analysis/waits.h"
#include "output/fit.h"
#include "output/numbers.h"
#include "trace/canonical.h"

enum {
    COMMAND_WIDTH = 48,
    SHOWN_FUNCTIONS = 8,
    SHOWN_SYSCALLS = 4,
    SHOWN_WAITS = 6,
    SHOWN_FRAMES = 10
};

static void find_outcome(Document *document, const Model *model)
{
    const Image *first = model->images->pdata[0];
    g_autofree char *command = fit_command(first->command, COMMAND_WIDTH);
    g_autofree char *ending = describe_ending(first->process);
    g_autoptr(GString) spread = g_string_new(NULL);
    if (model->processes->len > 1)
        g_string_printf(spread, " in %s processes", spell_count(model->processes->len).text);
    else if (model->threads->len > 1)
        g_string_printf(spread, " in %s threads", spell_count(model->threads->len).text);
    uint64_t total = model->totals.of[VGT_INSTRUCTIONS];
    document_remark(document, REMARK_FINDING, "%s ran %s instruction%s%s %s.", command,
                    spell_count(total).text, plural(total), spread->str, ending);
}

static void find_hot_spot(Document *document, const Model *model, const TallyRow *costliest)
{
    static const char *const places[VGT_PHASE_COUNT] = {"in the loader, before main",
                                                        "in constructors, before main", "in main",
                                                        "on the way out, after main"};
    VgtPhase largest = 0;
    for (VgtPhase phase = 0; phase < VGT_PHASE_COUNT; phase++)
        if (model->phases[phase].of[VGT_INSTRUCTIONS] > model->phases[largest].of[VGT_INSTRUCTIONS])
            largest = phase;
    uint64_t total = model->totals.of[VGT_INSTRUCTIONS];
    g_autofree char *name = function_in_prose(model->symbols->functions->pdata[costliest->index]);
    document_remark(document, REMARK_FINDING, "%s ran %s; the costliest function is %s (%s).",
                    spell_share(model->phases[largest].of[VGT_INSTRUCTIONS], total).text,
                    places[largest], name, spell_share(costliest->self, total).text);
}

/* A child that dies of SIGPIPE is how a pipeline ends, not a crash. */
static const Image *first_crash(const Model *model)
{
    for (guint i = 0; i < model->processes->len; i++) {
        const Process *process = model->processes->pdata[i];
        const Image *image = process_last_image(process);
        if (process->ending == ENDING_KILLED &&
            (i == 0 || image->stream->end.exit.signal != SIGPIPE))
            return image;
    }
    return NULL;
}

static void add_crash_stack(Document *document, const Image *image)
{
    const VgtRecord *end = &image->stream->end;
    const Thread *thread = image_thread_at(image, end->exit.path);
    source_add_system_lines(image->model);
    g_autoptr(GArray) stack = image_final_frames(image);
    Table *table = document_add_table(document, NULL);
    table->title = g_strdup_printf(
        "%s killed process %u while thread %u was here:", signal_name(end->exit.signal),
        image->process->number, thread->number);
    table->shown_rows = SHOWN_FRAMES;
    table_add_column(table, NULL, "frame", 0);
    table_add_column(table, NULL, "function", COLUMN_WORDS | COLUMN_ELASTIC);
    add_line_columns(table);
    for (guint number = 0; number < stack->len; number++) {
        const StackFrame *frame = &g_array_index(stack, StackFrame, stack->len - 1 - number);
        table_add(table, INTEGER_VALUE(number));
        if (number == 0 && !frame->inlined)
            table_add_printf(table, "%s + 0x%" PRIx64, frame_name(frame), end->exit.start);
        else
            table_add(table, text_value(frame_name(frame)));
        add_line(table, frame->location);
    }
}

Document *analyse_report(const Model *model, GError **error)
{
    g_autoptr(TraceDigests) digests = trace_digests(model->file, error);
    if (!digests)
        return NULL;
    g_autofree char *digest = trace_digest_text(&digests->run);
    Selection everything = selection_of_everything();
    Document *document = cost_document_new("report", model, &everything);
    document_set(document, "digest", text_value(digest));
    document_set(document, "command",
                 text_value(((const Image *)model->images->pdata[0])->command));
    if (model->has_wall_time)
        document_set(document, wall_metric.name, DURATION_VALUE(model->wall_nanoseconds));
    find_outcome(document, model);

    const Image *crash = first_crash(model);
    if (crash)
        add_crash_stack(document, crash);
    add_totals(document, model);
    add_phases(document, model);
    add_processes(document, model, digests);
    add_gaps(document, model);
    add_threads(document, model);
    if (!model->is_baseline)
        add_waits(document, model)->shown_rows = SHOWN_WAITS;
    g_autoptr(GArray) functions = tally_functions(model, &everything);
    tally_sort_by_self(functions);
    add_function_ranking(document, model, &everything, functions)->shown_rows = SHOWN_FUNCTIONS;
    if (model->is_baseline)
        document_remark(document, REMARK_NOTE,
                        "This is a baseline, so it lists no waits or syscalls.");
    else
        add_syscall_counts(document, model)->shown_rows = SHOWN_SYSCALLS;

    document_suggest(document, "where the work went", "tree");
    if (model->has_wall_time)
        document_suggest(document, "where it was blocked", "tree --metric=%s", wall_metric.name);
    add_inputs(document, model);
    add_setup(document, model, digest);
    document_remark(
        document, REMARK_NOTE,
        "Not seen: %sother programs' use of the caches. Caches are simulated, cycles estimated.",
        model->has_wall_time ? "" : "real time, and ");
    if (functions->len) {
        const TallyRow *costliest = &g_array_index(functions, TallyRow, 0);
        find_hot_spot(document, model, costliest);
        find_costly_startup(document, model);
        suggest_neighbours(document, &everything,
                           model->symbols->functions->pdata[costliest->index]);
    }
    if (!add_strides(document, model, error))
        g_clear_pointer(&document, document_free);
    return document;
}
