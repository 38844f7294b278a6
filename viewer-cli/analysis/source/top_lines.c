#include "analysis/source/top_lines.h"

#include "model/programs.h"
#include "output/numbers.h"

enum {
    SHOWN_SYSTEM_LINES = 5,
    NOTICED_PERCENT = 5
};

/* By Amdahl's law. Not finite for a line that is always on the stack. */
static double speed_up(uint64_t cost, uint64_t total)
{
    return (double)total / (double)(total - cost);
}

static NumberText spell_speed_up(uint64_t cost, uint64_t total)
{
    NumberText spelled = {"-"};
    if (cost < total)
        g_snprintf(spelled.text, sizeof spelled.text, "%.*fx", speed_up(cost, total) < 100 ? 2 : 0,
                   speed_up(cost, total));
    return spelled;
}

void find_line(Document *document, const Selection *selection, const LineCost *line, uint64_t total)
{
    g_autofree char *function = function_in_prose(line->function);
    g_autofree char *where = selection_describe(selection);
    if (!line->location) {
        document_remark(document, REMARK_FINDING,
                        "%s, which has no source lines, has %s of the %s %s%s.", function,
                        spell_share(line->self, total).text, spell_count(total).text,
                        selection->metric->noun, where);
        return;
    }
    g_autofree char *place = location_text(line->location);
    bool counts_time = selection->metric->weights.of[VGT_INSTRUCTIONS] != 0;
    g_autofree char *gain = counts_time && line_is_own(line) && line->inclusive < total
                                ? g_strdup_printf(" Removing it would give a speed-up of %s.",
                                                  spell_speed_up(line->inclusive, total).text)
                                : g_strdup("");
    document_remark(document, REMARK_FINDING, "%s in %s is on the stack for %s of the %s %s%s.%s",
                    place, function, spell_share(line->inclusive, total).text,
                    spell_count(total).text, selection->metric->noun, where, gain);
}

const LineCost *program_without_lines(const Model *model, const Selection *selection,
                                      const GArray *lines)
{
    g_autofree bool *is_program = find_programs(model, selection);
    const LineCost *costliest = NULL;
    for (guint i = 0; i < lines->len; i++) {
        const LineCost *line = &g_array_index(lines, LineCost, i);
        const Object *object = line->function->object;
        if (line_is_own(line))
            return NULL;
        if (is_program[object->index] && !source_has_lines(model, object) &&
            (!costliest || line->self > costliest->self))
            costliest = line;
    }
    return costliest;
}

void find_lack_of_lines(Document *document, const Object *program)
{
    g_ptr_array_insert(document->remarks[REMARK_FINDING], 0,
                       g_strdup_printf("%s has no source lines: build it with -g, or install its "
                                       "debug symbols, and record again.",
                                       program->name));
}

static void notice_missing_lines(Document *document, const Model *model, const Selection *selection,
                                 const GArray *lines, uint64_t total)
{
    uint64_t *by_object = g_new0(uint64_t, model->symbols->objects->len);
    const Object *worst = model->symbols->no_object;
    uint64_t missing = 0;
    for (guint i = 0; i < lines->len; i++) {
        const LineCost *line = &g_array_index(lines, LineCost, i);
        const Object *object = line->function->object;
        if (line->location || line->function->kind == VGT_FUNCTION_PLT)
            continue;
        missing += line->self;
        by_object[object->index] += line->self;
        if (by_object[object->index] > by_object[worst->index])
            worst = object;
    }
    g_free(by_object);
    document_set(document, "without_lines", COUNT_VALUE(missing));
    if (missing && ratio_of(missing, total) * 100 >= NOTICED_PERCENT)
        document_remark(document, REMARK_NOTICE,
                        "%s of the %s have no source line, the most in %s. Build with -g and "
                        "record again, or install a library's debug symbols.",
                        spell_share(missing, total).text, selection->metric->noun, worst->name);
}

void remark_on_lines(Document *document, const Model *model, const Selection *selection,
                     const GArray *lines, uint64_t total)
{
    notice_missing_lines(document, model, selection, lines, total);
    document_remark(document, REMARK_NOTE,
                    "Inclusive is all that ran while the line was on the stack, so rows overlap.");
    if (selection_splits_processes(selection) || selection->metric == &wall_metric)
        document_remark(
            document, REMARK_NOTE,
            "Each function's self cost here is shared out among its lines, in proportion "
            "to their exact totals for the whole process.");
}

static Table *add_lines_table(Document *document, const char *key, uint64_t total)
{
    Table *table = document_add_table(document, key);
    table->whole = total;
    table->is_for_programs = key != NULL;
    table_add_column(table, "inclusive", "inclusive", COLUMN_SHARE);
    table_add_column(table, "self", "self", COLUMN_SUMMED);
    table_add_column(table, "speed_up", NULL, 0);
    table_add_column(table, NULL, "speed-up", 0);
    table_add_column(table, "calls", NULL, 0);
    table_add_column(table, "system", NULL, 0);
    add_line_columns(table);
    add_function_columns(table);
    return table;
}

static void add_row(Table *table, const LineCost *line)
{
    table_add(table, COUNT_VALUE(line->inclusive));
    table_add(table, COUNT_VALUE(line->self));
    table_add(table, line->inclusive < table->whole
                         ? RATIO_VALUE(speed_up(line->inclusive, table->whole))
                         : NO_VALUE);
    table_add(table, text_value(spell_speed_up(line->inclusive, table->whole).text));
    table_add(table, COUNT_VALUE(line->calls));
    table_add(table, line->location ? FLAG_VALUE(line->location->file->is_system) : NO_VALUE);
    add_line(table, line->location);
    add_function(table, line->function);
}

static void add_own_lines(Document *document, const TopQuery *query, const GArray *lines,
                          uint64_t total)
{
    Table *table = add_lines_table(document, NULL, total);
    table->shown_rows = query->shown_rows;
    for (guint i = 0; i < lines->len; i++) {
        const LineCost *line = &g_array_index(lines, LineCost, i);
        if (line_is_own(line) && line->inclusive)
            add_row(table, line);
    }
}

/* These stand apart, because each of the user's lines hides a long chain of them. */
static void add_other_lines(Document *document, guint shown_rows, GArray *lines, uint64_t total)
{
    Table *table = document_add_table(document, NULL);
    table->whole = total;
    table->shown_rows = shown_rows;
    table->title = g_strdup("In system code, or without lines:");
    table_add_column(table, NULL, "self", COLUMN_SUMMED | COLUMN_SHARE);
    add_line_columns(table);
    add_function_columns(table);
    line_costs_sort_by_self(lines);
    for (guint i = 0; i < lines->len; i++) {
        const LineCost *line = &g_array_index(lines, LineCost, i);
        if (line_is_own(line) || !line->self)
            continue;
        table_add(table, COUNT_VALUE(line->self));
        add_line(table, line->location);
        add_function(table, line->function);
    }
}

Document *analyse_top_lines(const Model *model, const TopQuery *query)
{
    const Selection *selection = query->selection;
    source_add_system_lines(model);
    Document *document = cost_document_new("top", model, selection);
    uint64_t total = selection_total(selection, model);
    g_autoptr(GArray) lines = line_costs(model, selection, NULL);
    (query->inclusive ? line_costs_sort_by_inclusive : line_costs_sort_by_self)(lines);
    Table *table = add_lines_table(document, "lines", total);
    LineCost leader = {0};
    for (guint i = 0; i < lines->len; i++) {
        const LineCost *line = &g_array_index(lines, LineCost, i);
        if (line->inclusive)
            add_row(table, line);
        if (line->inclusive && line_is_own(line) && !leader.function)
            leader = *line;
    }
    add_own_lines(document, query, lines, total);
    add_other_lines(
        document, leader.function ? MIN(query->shown_rows, SHOWN_SYSTEM_LINES) : query->shown_rows,
        lines, total);
    if (total && lines->len) {
        find_line(document, selection, leader.function ? &leader : (LineCost *)lines->data, total);
        remark_on_lines(document, model, selection, lines, total);
    }
    const LineCost *lineless = program_without_lines(model, selection, lines);
    if (lineless)
        find_lack_of_lines(document, lineless->function->object);
    g_autofree char *options = selection_options(selection);
    document_suggest(document, lineless ? "its machine code" : "the source around them",
                     "annotate %s", options);
    return document;
}
