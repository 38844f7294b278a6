#include "analysis/parting_view.h"

#include "analysis/event_text.h"
#include "analysis/setup.h"
#include "analysis/suspects.h"
#include "output/fit.h"
#include "output/numbers.h"
#include "trace/cursor.h"

enum {
    COMMAND_WIDTH = 32,
    SHOWN_FRAMES = 10,
    SHOWN_PROCESSES = 6,
    SHOWN_SUSPECTS = 4
};

static const struct {
    const char *key, *words;
} kinds[] = {
    [PARTING_WORK] = {"work", "they do different work before this event"},
    [PARTING_MEMORY] = {"memory", "they use memory differently before this event"},
    [PARTING_EVENT] = {"event", "they do the same work, but this event differs"},
    [PARTING_RESULT] = {"result", "this syscall ends differently"},
    [PARTING_PATH] = {"path", "all their events agree, but this call path differs"},
    [PARTING_OTHER] = {"other", "all their events and call paths agree, so only the set-up or "
                                "costs by instruction differ"},
};

static Table *add_versions_table(Document *document)
{
    Table *table = document_add_table(document, "versions");
    table_add_column(table, "run", "run", 0);
    return table;
}

/* People see the innermost frames, and those that both runs share only once. */
static void add_stack_columns(Table *table)
{
    table_add_column(table, "thread", NULL, 0);
    table_add_column(table, "stack", NULL, COLUMN_CALL_STACK);
    table_add_column(table, NULL, "stack", COLUMN_CALL_STACK);
}

static void add_stacks(Table *table, const Image *const images[2], const uint64_t paths[2],
                       int side)
{
    add_thread_and_stack(table, images[side], paths[side]);
    bool is_shown =
        paths[side] && (side == 1 || !image_paths_match(images[0], paths[0], images[1], paths[1]));
    g_autoptr(GPtrArray) stack = is_shown ? image_stack(images[side], paths[side]) : NULL;
    if (stack && stack->len > SHOWN_FRAMES) {
        g_ptr_array_remove_range(stack, 0, stack->len - SHOWN_FRAMES);
        stack->pdata[0] = "[...]";
    }
    table_add(table, stack ? LIST_VALUE(stack->pdata) : NO_VALUE);
}

/* A metric is shown to people if it tells the versions apart. */
static void add_metric_columns(Table *table, const VgtCosts costs[2], bool only_first)
{
    bool is_told = false;
    for (const Metric *metric = metrics; metric->name; metric++) {
        bool differs = metric_value(metric, &costs[0]) != metric_value(metric, &costs[1]);
        bool is_shown = metric == metrics || (differs && !(only_first && is_told));
        table_add_column(table, metric->name, is_shown ? metric->name : NULL, 0);
        is_told |= differs;
    }
}

static void add_events(Document *document, const Run runs[2], const guint numbers[2],
                       const Parting *parting)
{
    /* A syscall's start has its arguments as well as its result. */
    uint64_t position =
        parting->kind == PARTING_RESULT ? parting->call_position : parting->position;
    g_autoptr(Timeline) ours = timeline_of_process(runs[0].model, parting->processes[0]);
    g_autoptr(Timeline) theirs = timeline_of_process(runs[1].model, parting->processes[1]);
    const Event *events[] = {timeline_skip(ours, position), timeline_skip(theirs, position)};
    const Image *images[] = {events[0]->image, events[1]->image};
    const uint64_t paths[] = {events[0]->record.event.path, events[1]->record.event.path};

    Table *table = add_versions_table(document);
    add_metric_columns(table, (VgtCosts[]){events[0]->time, events[1]->time}, true);
    table_add_column(table, "kind", NULL, COLUMN_WORDS);
    table_add_column(table, "name", NULL, COLUMN_WORDS);
    table_add_column(table, "text", "event", COLUMN_WORDS);
    add_stack_columns(table);
    for (int side = 0; side < 2; side++) {
        g_autoptr(GString) text = g_string_new(NULL);
        event_append_text(text, runs[side].model, events[side]);
        table_add(table, INTEGER_VALUE(numbers[side]));
        add_metrics(table, runs[side].model, &events[side]->time);
        table_add(table, text_value(record_kind_name(events[side]->record.kind)));
        table_add(table, text_value(event_name(events[side])));
        table_add(table, text_value(text->str));
        add_stacks(table, images, paths, side);
    }
}

static void add_paths(Document *document, const guint numbers[2], const Parting *parting)
{
    VgtCosts costs[2];
    uint64_t calls[2];
    for (int side = 0; side < 2; side++)
        calls[side] = image_path_costs(parting->images[side], parting->paths[side], &costs[side]);
    Table *table = add_versions_table(document);
    table_add_column(table, "calls", "calls", 0);
    add_metric_columns(table, costs, false);
    add_stack_columns(table);
    for (int side = 0; side < 2; side++) {
        table_add(table, INTEGER_VALUE(numbers[side]));
        table_add(table, COUNT_VALUE(calls[side]));
        add_metrics(table, parting->images[side]->model, &costs[side]);
        add_stacks(table, parting->images, parting->paths, side);
    }
}

static void add_place(Document *document, const Run runs[2], const guint numbers[2],
                      const Parting *parting)
{
    const Process *process = parting->processes[0];
    g_autofree char *command = fit_command(process_last_image(process)->command, COMMAND_WIDTH);
    g_autofree char *where = g_strdup_printf(" in process %u (%s)", process->number, command);
    document_remark(document, REMARK_FINDING, "Runs %u and %u part%s after %s equal event%s: %s.",
                    numbers[0], numbers[1], runs[0].model->processes->len > 1 ? where : "",
                    spell_count(parting->position).text, plural(parting->position),
                    kinds[parting->kind].words);
    Table *record = document_add_table(document, "parting");
    record->is_record = record->is_for_programs = true;
    table_add_field(record, "run", NULL, INTEGER_VALUE(numbers[1]));
    table_add_field(record, "process", NULL, INTEGER_VALUE(process->number));
    table_add_field(record, "equal_events", NULL, COUNT_VALUE(parting->position));
    table_add_field(record, "difference", NULL, text_value(kinds[parting->kind].key));
    if (parting->kind == PARTING_PATH)
        add_paths(document, numbers, parting);
    else if (parting->kind != PARTING_OTHER)
        add_events(document, runs, numbers, parting);
}

static void find_likeliest(Document *document, const Input *input)
{
    g_autofree char *site = input->image ? image_call_site(input->image, input->path) : NULL;
    g_autoptr(GString) text = g_string_new(input->kind->meaning);
    if (site)
        g_string_append_printf(text, ", in %s", site);
    if (input->kind->option || site)
        g_string_append_printf(text, "; %s pins it",
                               input->kind->option ? input->kind->option : "no option");
    document_remark(document, REMARK_FINDING, "The likely input is %s.", text->str);
}

static const char *add_suspects(Document *document, const GArray *suspects)
{
    find_likeliest(document, &g_array_index(suspects, Input, 0));
    Table *table = document_add_table(document, "likely_inputs");
    table->title = g_strdup("Inputs up to there, the likeliest first:");
    table->shown_rows = SHOWN_SUSPECTS;
    add_input_columns(table);
    const char *option = NULL;
    for (guint i = 0; i < suspects->len; i++) {
        const Input *input = &g_array_index(suspects, Input, i);
        add_input(table, input);
        option = option ? option : input->kind->option;
    }
    return option;
}

static void add_differing_processes(Document *document, const Run runs[2])
{
    const GPtrArray *processes = runs[0].model->processes;
    Table *table = document_add_table(document, "differing_processes");
    table->is_for_programs = processes->len == 1;
    table->shown_rows = SHOWN_PROCESSES;
    table_add_column(table, "process", "process", 0);
    table_add_column(table, "command", "differs", COLUMN_WORDS | COLUMN_ELASTIC | COLUMN_COMMAND);
    for (guint i = 0; i < processes->len; i++) {
        const Process *process = processes->pdata[i];
        if (!process_differs(process, runs))
            continue;
        table_add(table, INTEGER_VALUE(process->number));
        table_add(table, text_value(process_last_image(process)->command));
    }
}

static const char *run_heading(guint number)
{
    g_autofree char *heading = g_strdup_printf("run %u", number);
    return g_intern_string(heading);
}

const char *add_parting(Document *document, const Run runs[2], const guint numbers[2])
{
    Input setup = {.kind = add_setup_differences(
                       document, (const Model *[]){runs[0].model, runs[1].model},
                       (const char *[]){run_heading(numbers[0]), run_heading(numbers[1])})};
    if (setup.kind)
        document_remark(document, REMARK_FINDING, "Their set-ups differ.");
    Parting parting = parting_find(runs);
    add_place(document, runs, numbers, &parting);
    g_autoptr(GArray) suspects = find_suspects(runs, &parting);
    if (setup.kind)
        g_array_prepend_val(suspects, setup);
    const char *option = add_suspects(document, suspects);
    add_differing_processes(document, runs);
    return option;
}
