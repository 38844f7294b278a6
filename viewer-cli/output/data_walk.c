#include "output/data_walk.h"

#include <inttypes.h>

enum {
    /* Raised when a key goes or changes its meaning, not when one is added. */
    SCHEMA_VERSION = 1
};

typedef struct {
    const DataSyntax *syntax;
    void *writer;
    FILE *out;
} Walk;

static void walk_value(const Walk *walk, const char *key, Value value)
{
    if (value.type == VALUE_LIST) {
        walk->syntax->open(walk->writer, key, NEST_LIST);
        for (const char *const *text = value.list; *text; text++) {
            Value item = text_value(*text);
            walk->syntax->value(walk->writer, NULL, &item);
        }
        walk->syntax->close(walk->writer, NEST_LIST);
    } else if (value.type != VALUE_NONE) {
        walk->syntax->value(walk->writer, key, &value);
    }
}

static void walk_cells(const Walk *walk, const Table *table, const Value *row)
{
    for (guint column = 0; column < table->columns->len; column++)
        if (TABLE_COLUMN(table, column)->key)
            walk_value(walk, TABLE_COLUMN(table, column)->key, row[column]);
}

static void walk_row(const Walk *walk, const char *key, const Table *table, const Value *row)
{
    walk->syntax->open(walk->writer, key, NEST_RECORD);
    walk_cells(walk, table, row);
    walk->syntax->close(walk->writer, NEST_RECORD);
}

static void walk_table(const Walk *walk, Table *table)
{
    if (table->is_record) {
        walk_row(walk, table->key, table, table_row(table, 0));
        return;
    }
    walk->syntax->open(walk->writer, table->key, NEST_LIST);
    const Value *row;
    for (guint index = 0; !ferror(walk->out) && (row = table_row(table, index)); index++)
        walk_row(walk, NULL, table, row);
    walk->syntax->close(walk->writer, NEST_LIST);
}

static void walk_next_steps(const Walk *walk, const Document *document)
{
    walk->syntax->open(walk->writer, "next", NEST_LIST);
    for (guint i = 0; i < document->next_steps->len; i++) {
        g_autofree char *command =
            document_next_command(document, &g_array_index(document->next_steps, NextStep, i));
        walk_value(walk, NULL, text_value(command));
    }
    walk->syntax->close(walk->writer, NEST_LIST);
}

void data_walk(const Document *document, const DataSyntax *syntax, void *writer, FILE *out)
{
    static const char *const remark_keys[REMARK_KIND_COUNT] = {"findings", "notices", "notes"};
    Walk walk = {syntax, writer, out};
    syntax->open(writer, document->view, NEST_RECORD);
    walk_value(&walk, "schema", INTEGER_VALUE(SCHEMA_VERSION));
    walk_value(&walk, "view", text_value(document->view));
    walk_cells(&walk, document->fields, (const Value *)document->fields->cells->data);
    for (int kind = 0; kind < REMARK_KIND_COUNT; kind++)
        walk_value(&walk, remark_keys[kind], LIST_VALUE(document->remarks[kind]->pdata));
    for (guint i = 0; i < document->tables->len; i++) {
        Table *table = document->tables->pdata[i];
        if (table->key)
            walk_table(&walk, table);
    }
    walk_next_steps(&walk, document);
    syntax->close(writer, NEST_RECORD);
}

const char *data_literal(const Value *value, char buffer[G_ASCII_DTOSTR_BUF_SIZE])
{
    if (value->type == VALUE_FLAG)
        return value->flag ? "true" : "false";
    if (value->type == VALUE_RATIO || value->type == VALUE_GROWTH)
        return g_ascii_formatd(buffer, G_ASCII_DTOSTR_BUF_SIZE, "%.9g", value->ratio);
    if (value->type == VALUE_COUNT || value->type == VALUE_DURATION)
        snprintf(buffer, G_ASCII_DTOSTR_BUF_SIZE, "%" PRIu64, value->count);
    else
        snprintf(buffer, G_ASCII_DTOSTR_BUF_SIZE, "%" PRId64, value->integer);
    return buffer;
}
