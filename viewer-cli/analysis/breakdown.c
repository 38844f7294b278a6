#include "analysis/breakdown.h"

#include <inttypes.h>

#include "analysis/syscall_text.h"
#include "model/printable.h"
#include "output/numbers.h"

enum {
    SHOWN_ROWS = 6
};

/* The metrics that people see beside instructions. */
static const char *const phase_metrics[] = {"cycles", "d1_misses", "ll_misses",
                                            "pages",  "syscalls",  NULL};
static const char *const task_metrics[] = {"syscalls", NULL};

static void add_metric_columns(Table *table, const Model *model, const char *const *shown)
{
    table->whole = model->totals.of[VGT_INSTRUCTIONS];
    table_add_column(table, metrics->name, metrics->name,
                     COLUMN_SUMMED | COLUMN_SHARE | COLUMN_RANK);
    for (const Metric *metric = metrics + 1; metric->name; metric++)
        table_add_column(table, metric->name,
                         g_strv_contains(shown, metric->name) ? metric->name : NULL,
                         COLUMN_SUMMED | COLUMN_MINOR);
}

/* People see the rates among the totals, below the misses. */
static void add_miss_rates(Document *document, Table *totals, const VgtCosts *costs)
{
    uint64_t fetches = costs->of[VGT_INSTRUCTIONS];
    uint64_t accesses = costs->of[VGT_READS] + costs->of[VGT_WRITES];
    const struct {
        const char *key, *heading;
        double rate;
    } rates[] = {
        {"i1", "I1 miss rate", ratio_of(costs->of[VGT_I1_MISSES], fetches)},
        {"d1", "D1 miss rate", ratio_of(costs->of[VGT_D1_MISSES], accesses)},
        {"ll", "LL miss rate", ratio_of(costs->of[VGT_LL_MISSES], fetches + accesses)},
    };
    Table *record = document_add_table(document, "miss_rates");
    record->is_record = record->is_for_programs = true;
    for (size_t i = 0; i < G_N_ELEMENTS(rates); i++) {
        table_add_field(record, rates[i].key, NULL, RATIO_VALUE(rates[i].rate));
        table_add_field(totals, NULL, rates[i].heading, RATIO_VALUE(rates[i].rate));
    }
}

void add_totals(Document *document, const Model *model)
{
    Table *totals = document_add_table(document, "totals");
    totals->is_record = true;
    for (const Metric *metric = metrics; metric->name; metric++) {
        Value total = metric_cell(model, metric, &model->totals);
        if (total.type != VALUE_NONE)
            table_add_field(totals, metric->name, metric->name, total);
        bool is_first_of_kind =
            g_str_equal(metric->name, "allocs") || g_str_equal(metric->name, "locks");
        if (is_first_of_kind && metric_uses(metric, model->partly_unseen))
            document_remark(document, REMARK_NOTE, "%s %s are not counted: %s.",
                            total.type == VALUE_NONE ? "The program's" : "Some programs'",
                            metric->noun, unseen_reason(metric));
        if (g_str_equal(metric->name, "ll_misses"))
            add_miss_rates(document, totals, &model->totals);
    }
    if (model->has_wall_time)
        table_add_field(totals, NULL, "real time in syscalls",
                        DURATION_VALUE(model->wall_nanoseconds));
}

void add_phases(Document *document, const Model *model)
{
    Table *table = document_add_table(document, "phases");
    table_add_column(table, "name", "phase", COLUMN_WORDS);
    add_metric_columns(table, model, phase_metrics);
    for (VgtPhase phase = 0; phase < VGT_PHASE_COUNT; phase++) {
        table_add(table, text_value(phase_name(phase)));
        add_metrics(table, model, &model->phases[phase]);
    }
}

static void add_ending_columns(Table *table)
{
    table_add_column(table, "ending", NULL, COLUMN_WORDS);
    table_add_column(table, NULL, "end", COLUMN_WORDS);
    table_add_column(table, "status", NULL, 0);
    table_add_column(table, "signal", NULL, COLUMN_WORDS);
    table_add_column(table, "stack", NULL, COLUMN_CALL_STACK);
}

static void add_ending(Table *table, const Process *process)
{
    static const struct {
        const char *key, *words;
    } endings[] = {
        [ENDING_EXITED] = {"exited", NULL},
        [ENDING_KILLED] = {"killed", NULL},
        [ENDING_UNTRACED] = {"untraced", "not traced"},
        [ENDING_CUT_SHORT] = {"cut_short", "cut short"},
        [ENDING_MISSING] = {"missing", "missing"},
    };
    table_add(table, text_value(endings[process->ending].key));
    if (endings[process->ending].words) {
        table_add(table, text_value(endings[process->ending].words));
        table_add(table, NO_VALUE);
        table_add(table, NO_VALUE);
        table_add(table, NO_VALUE);
        return;
    }
    const Image *image = process_last_image(process);
    const VgtRecord *end = &image->stream->end;
    const char *signal = end->exit.signal ? signal_name(end->exit.signal) : NULL;
    if (signal)
        table_add(table, text_value(signal));
    else
        table_add_printf(table, "exit %" PRIu64, end->exit.status);
    table_add(table, signal ? NO_VALUE : COUNT_VALUE(end->exit.status));
    table_add(table, text_value(signal));
    g_autoptr(GPtrArray) stack = image_stack(image, end->exit.path);
    table_add(table, LIST_VALUE(stack->pdata));
}

void add_processes(Document *document, const Model *model, const TraceDigests *digests)
{
    Table *table = document_add_table(document, "processes");
    table->is_for_programs = model->processes->len == 1;
    table->shown_rows = SHOWN_ROWS;
    table_add_column(table, "process", "process", 0);
    table_add_column(table, "parent", "parent", COLUMN_MINOR);
    table_add_column(table, "command", "command", COLUMN_WORDS | COLUMN_ELASTIC | COLUMN_COMMAND);
    table_add_column(table, "images", NULL, 0);
    table_add_column(table, "digest", NULL, COLUMN_WORDS);
    add_ending_columns(table);
    add_metric_columns(table, model, task_metrics);
    for (guint i = 0; i < model->processes->len; i++) {
        const Process *process = model->processes->pdata[i];
        const Image *last = process_last_image(process);
        g_autoptr(GPtrArray) commands = g_ptr_array_new_null_terminated(1, NULL, TRUE);
        for (guint image = 0; image < process->images->len; image++)
            g_ptr_array_add(commands, ((Image *)process->images->pdata[image])->command);
        table_add(table, INTEGER_VALUE(process->number));
        table_add(table, process->parent ? INTEGER_VALUE(process->parent) : NO_VALUE);
        table_add(table, text_value(last ? last->command : "[unknown]"));
        table_add(table, LIST_VALUE(commands->pdata));
        g_autofree char *digest = last ? process_digest(process, digests) : NULL;
        table_add(table, text_value(digest));
        add_ending(table, process);
        add_metrics(table, model, &process->costs);
    }
}

void add_threads(Document *document, const Model *model)
{
    Table *table = document_add_table(document, "threads");
    table->is_for_programs = true;
    table->shown_rows = SHOWN_ROWS;
    table_add_column(table, "process", model->processes->len > 1 ? "process" : NULL, 0);
    table_add_column(table, "thread", "thread", 0);
    table_add_column(table, "name", "name", COLUMN_WORDS | COLUMN_ELASTIC);
    add_metric_columns(table, model, phase_metrics);
    for (guint i = 0; i < model->threads->len; i++) {
        const Thread *thread = model->threads->pdata[i];
        table->is_for_programs &= thread->number == 1;
        table_add(table, INTEGER_VALUE(thread->process->number));
        table_add(table, INTEGER_VALUE(thread->number));
        table_add(table, text_value(thread->name));
        add_metrics(table, model, &thread->costs);
    }
}

void add_gaps(Document *document, const Model *model)
{
    Table *table = document_add_table(document, "gaps");
    table->shown_rows = SHOWN_ROWS;
    table_add_column(table, "process", "process", 0);
    table_add_column(table, "program", "not traced", COLUMN_WORDS | COLUMN_ELASTIC);
    table_add_column(table, "reason", "because", COLUMN_WORDS);
    for (guint i = 0; i < model->processes->len; i++) {
        const Process *process = model->processes->pdata[i];
        if (process->ending != ENDING_UNTRACED && process->ending != ENDING_MISSING)
            continue;
        const Image *image = process_last_image(process);
        const VgtRecord *end = image ? &image->stream->end : NULL;
        g_autofree char *program =
            end ? printable(end->exec.program.data, end->exec.program.size) : NULL;
        table_add(table, INTEGER_VALUE(process->number));
        table_add(table, text_value(program ? program : "[unknown]"));
        table_add(table, text_value(untraced_reason(end ? end->exec.kind : VGT_EXEC_TRACED)));
    }
}
