#include "page/documents.h"

#include "output/fit.h"
#include "output/shown_rows.h"
#include "output/text_table.h"

enum {
    MOST_ROWS = 500, /* of a table that the reader has opened */
    MOST_CELL_WIDTH = 140
};

static bool is_shown(const Table *table, guint index)
{
    unsigned traits = TABLE_COLUMN(table, index)->traits;
    bool has_heading = TABLE_COLUMN(table, index)->heading != NULL;
    return column_is_shown(table, index, &(TextStyle){0}) ||
           traits & (COLUMN_DEPTH | COLUMN_DETAILS) || (traits & COLUMN_CALL_STACK && has_heading);
}

static json_t *list_to_json(const char *const *texts)
{
    json_t *list = json_array();
    for (; *texts; texts++)
        json_array_append_new(list, json_string(*texts));
    return list;
}

static json_t *cell_to_json(const Table *table, const Column *column, const Value *value)
{
    if (value->type == VALUE_LIST)
        return json_pack("{s:s,s:o}", "text", "", "list", list_to_json(value->list));
    NumberText buffer;
    const char *text = value_text(value, &buffer);
    json_t *cell = json_pack("{s:s}", "text", text);
    if (column->traits & COLUMN_ELASTIC && !(column->traits & (COLUMN_CODE | COLUMN_COMMAND)) &&
        text_width(text) > MOST_CELL_WIDTH) {
        g_autofree char *brief = fit_cell(column, text, MOST_CELL_WIDTH);
        json_object_set_new(cell, "brief", json_string(brief));
    }
    if (column->traits & COLUMN_SHARE && value->type == VALUE_COUNT) {
        json_object_set_new(cell, "share",
                            json_string(spell_share(value->count, table->whole).text));
        json_object_set_new(cell, "ratio", json_real(ratio_of(value->count, table->whole)));
    }
    return cell;
}

static json_t *rows_to_json(Table *table, guint limit)
{
    g_auto(ShownRows) shown = shown_rows_of(table, limit, table_column_with(table, COLUMN_WORDS));
    json_t *rows = json_array();
    for (guint index = 0; index < shown.rows->len; index++) {
        const Value *row = shown.rows->pdata[index];
        json_t *cells = json_array();
        for (guint i = 0; i < table->columns->len; i++)
            if (is_shown(table, i))
                json_array_append_new(cells, cell_to_json(table, TABLE_COLUMN(table, i), &row[i]));
        json_array_append_new(rows, cells);
    }
    return json_pack("{s:o,s:b}", "rows", rows, "hasRemainder", shown.remainder != NULL);
}

static const char *column_role(const Column *column)
{
    if (column->traits & COLUMN_DEPTH)
        return "depth";
    if (column->traits & COLUMN_CALL_STACK)
        return "stack";
    if (column->traits & COLUMN_DETAILS)
        return "details";
    if (column->traits & COLUMN_CODE)
        return "source";
    if (g_strcmp0(column->key, "function") == 0)
        return "function";
    return column->traits & COLUMN_WORDS ? "words" : "number";
}

static json_t *table_to_json(Table *table)
{
    json_t *columns = json_array();
    for (guint i = 0; i < table->columns->len; i++) {
        const Column *column = TABLE_COLUMN(table, i);
        if (is_shown(table, i))
            json_array_append_new(columns, json_pack("{s:s?,s:s}", "heading", column->heading,
                                                     "role", column_role(column)));
    }
    guint limit = table->shown_rows ? MIN(table->shown_rows, MOST_ROWS) : MOST_ROWS;
    json_t *brief = rows_to_json(table, limit);
    bool has_more = limit < MOST_ROWS && json_is_true(json_object_get(brief, "hasRemainder"));
    return json_pack("{s:s?,s:s?,s:b,s:o,s:o,s:o?}", "key", table->key, "title", table->title,
                     "isRecord", table->is_record, "columns", columns, "brief", brief, "opened",
                     has_more ? rows_to_json(table, MOST_ROWS) : NULL);
}

json_t *remarks_to_json(const Document *document, RemarkKind kind)
{
    json_t *list = json_array();
    for (guint i = 0; i < document->remarks[kind]->len; i++)
        json_array_append_new(list, json_string(document->remarks[kind]->pdata[i]));
    return list;
}

static json_t *next_steps_to_json(const Document *document)
{
    json_t *list = json_array();
    for (guint i = 0; i < document->next_steps->len; i++) {
        const NextStep *step = &g_array_index(document->next_steps, NextStep, i);
        g_autofree char *command = document_next_command(document, step);
        json_array_append_new(list,
                              json_pack("{s:s,s:s}", "command", command, "purpose", step->purpose));
    }
    return list;
}

/* NULL unless the document is about one process. */
static json_t *process_to_json(Document *document)
{
    Table *fields = document->fields;
    for (guint i = 0; i < fields->columns->len; i++)
        if (g_str_equal(TABLE_COLUMN(fields, i)->key, "process") &&
            table_row(fields, 0)[i].type == VALUE_INTEGER)
            return json_integer(table_row(fields, 0)[i].integer);
    return NULL;
}

json_t *document_to_json(Document *document, const char *subject)
{
    document_set_subject(document, g_strdup(subject));
    json_t *tables = json_array();
    for (guint i = 0; i < document->tables->len; i++) {
        Table *table = document->tables->pdata[i];
        if (!table->is_for_programs && !table->source && table->cells->len)
            json_array_append_new(tables, table_to_json(table));
    }
    return json_pack("{s:o*,s:o,s:o,s:o,s:o,s:o}", "process", process_to_json(document), "next",
                     next_steps_to_json(document), "findings",
                     remarks_to_json(document, REMARK_FINDING), "notices",
                     remarks_to_json(document, REMARK_NOTICE), "notes",
                     remarks_to_json(document, REMARK_NOTE), "tables", tables);
}
