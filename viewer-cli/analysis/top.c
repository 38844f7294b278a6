#include "analysis/top.h"

#include <inttypes.h>

#include "model/instructions.h"
#include "output/numbers.h"

void add_call_columns(Table *table, unsigned traits)
{
    table_add_column(table, "calls", NULL, 0);
    table_add_column(table, "inlined", NULL, 0);
    table_add_column(table, NULL, "calls", traits);
}

void add_calls(Table *table, const Function *function, Value calls)
{
    bool inlined = function && function->inlining != INLINED_NEVER && !calls.count;
    table_add(table, calls);
    table_add(table, inlined ? FLAG_VALUE(true) : NO_VALUE);
    table_add(table, inlined ? text_value("inlined") : calls);
}

bool selection_suits_instructions(const Selection *selection, GError **error)
{
    if (selection_splits_processes(selection))
        return set_error(error, "costs by instruction have no call paths, so --thread, --phase and "
                                "--within do not apply; --by=line takes them");
    return selection->metric != &wall_metric ||
           set_error(error, "real time is kept by call path, not by instruction");
}

void note_inline_shares(Document *document, const Model *model)
{
    bool any = false;
    for (guint i = 0; i < model->symbols->objects->len; i++)
        any |= source_has_inlining(model, model->symbols->objects->pdata[i]);
    if (any)
        document_remark(document, REMARK_NOTE,
                        "Where a function runs on several paths, its cost on each is shared out "
                        "among what is inlined into it, in proportion to their exact totals.");
}

static Table *add_tally_table(Document *document, const char *key, const Model *model,
                              const Selection *selection)
{
    Table *table = document_add_table(document, key);
    table->whole = selection_total(selection, model);
    table_add_column(table, "self", "self", COLUMN_SUMMED | COLUMN_SHARE);
    table_add_column(table, "inclusive", "inclusive", COLUMN_SHARE);
    add_call_columns(table, COLUMN_MINOR);
    return table;
}

static void add_tally(Table *table, const TallyRow *row, const Function *function)
{
    table_add(table, COUNT_VALUE(row->self));
    table_add(table, COUNT_VALUE(row->inclusive));
    add_calls(table, function, COUNT_VALUE(row->calls));
}

Table *add_function_ranking(Document *document, const Model *model, const Selection *selection,
                            const GArray *rows)
{
    Table *table = add_tally_table(document, "functions", model, selection);
    add_function_columns(table);
    for (guint i = 0; i < rows->len; i++) {
        const TallyRow *row = &g_array_index(rows, TallyRow, i);
        if (!row->inclusive)
            continue;
        const Function *function = model->symbols->functions->pdata[row->index];
        add_tally(table, row, function);
        add_function(table, function);
    }
    return table;
}

/* Returns the first row, or NULL if nothing has a cost. */
static const TallyRow *rank(GArray *rows, const TopQuery *query)
{
    if (query->inclusive)
        tally_sort_by_inclusive(rows);
    else
        tally_sort_by_self(rows);
    const TallyRow *first = (const TallyRow *)rows->data;
    return rows->len && first->inclusive ? first : NULL;
}

static void find_leader(Document *document, const TopQuery *query, const char *name, uint64_t cost,
                        uint64_t total)
{
    g_autofree char *where = selection_describe(query->selection);
    document_remark(document, REMARK_FINDING, "%s%s has %s of the %s %s%s.", name,
                    query->inclusive ? ", with what it calls," : "", spell_share(cost, total).text,
                    spell_count(total).text, query->selection->metric->noun, where);
}

Document *analyse_top_functions(const Model *model, const TopQuery *query)
{
    Document *document = cost_document_new("top", model, query->selection);
    g_autoptr(GArray) rows = tally_functions(model, query->selection);
    const TallyRow *first = rank(rows, query);
    Table *table = add_function_ranking(document, model, query->selection, rows);
    table->shown_rows = query->shown_rows;
    if (first) {
        const Function *function = model->symbols->functions->pdata[first->index];
        g_autofree char *name = function_in_prose(function);
        find_leader(document, query, name, query->inclusive ? first->inclusive : first->self,
                    table->whole);
        suggest_neighbours(document, query->selection, function);
    }
    if (selection_splits_processes(query->selection))
        note_inline_shares(document, model);
    return document;
}

Document *analyse_top_objects(const Model *model, const TopQuery *query)
{
    Document *document = cost_document_new("top", model, query->selection);
    g_autoptr(GArray) rows = tally_objects(model, query->selection);
    const TallyRow *first = rank(rows, query);
    Table *table = add_tally_table(document, "objects", model, query->selection);
    table->shown_rows = query->shown_rows;
    table_add_column(table, "object", "object", COLUMN_WORDS | COLUMN_ELASTIC | COLUMN_BRIEF);
    table_add_column(table, "file", "object", COLUMN_WORDS | COLUMN_FULL);
    for (guint i = 0; i < rows->len; i++) {
        const TallyRow *row = &g_array_index(rows, TallyRow, i);
        const Object *object = model->symbols->objects->pdata[row->index];
        if (!row->inclusive)
            continue;
        add_tally(table, row, NULL);
        table_add(table, text_value(object->name));
        table_add(table, text_value(object->file));
        if (row == first)
            find_leader(document, query, object->name,
                        query->inclusive ? row->inclusive : row->self, table->whole);
    }
    g_autofree char *options = selection_options(query->selection);
    document_suggest(document, "the same by function", "top %s", options);
    return document;
}

Document *analyse_top_instructions(const Model *model, const TopQuery *query)
{
    Document *document = cost_document_new("top", model, query->selection);
    g_autoptr(GArray) rows = instruction_costs(model, query->selection);
    Table *table = document_add_table(document, "instructions");
    table->whole = selection_total(query->selection, model);
    table->shown_rows = query->shown_rows;
    table_add_column(table, "self", "self", COLUMN_SUMMED | COLUMN_SHARE);
    add_function_columns(table);
    table_add_column(table, "inlined_in", NULL, COLUMN_WORDS);
    table_add_column(table, "offset", NULL, 0);
    table_add_column(table, NULL, "offset", 0);
    add_line_columns(table);
    table_add_column(table, "address", "address", COLUMN_MINOR);
    for (guint i = 0; i < rows->len; i++) {
        const InstructionCost *row = &g_array_index(rows, InstructionCost, i);
        uint64_t offset = row->address - row->function->offset;
        table_add(table, COUNT_VALUE(row->cost));
        const Location *location = source_locate(model, row->function, row->address);
        bool inlined = location && location->inlined_at;
        add_function(table, inlined ? location->function : row->function);
        table_add(table, text_value(inlined ? function_name(row->function) : NULL));
        table_add(table, COUNT_VALUE(offset));
        if (inlined)
            table_add(table, text_value("inlined"));
        else
            table_add_printf(table, "+0x%" PRIx64, offset);
        add_line(table, location);
        table_add_printf(table, "0x%" PRIx64, row->address);
        if (i == 0) {
            g_autofree char *function = function_in_prose(row->function);
            g_autofree char *name =
                g_strdup_printf("The instruction at 0x%" PRIx64 " in %s", row->address, function);
            find_leader(document, query, name, row->cost, table->whole);
            suggest_neighbours(document, query->selection, row->function);
        }
    }
    document_remark(document, REMARK_NOTE,
                    "Addresses are those that objdump and addr2line use for the object's file.");
    return document;
}
