#include "output/table.h"

enum {
    TEXT_BLOCK_BYTES = 512
};

Value text_value(const char *text)
{
    return text ? (Value){.type = VALUE_TEXT, .text = text} : NO_VALUE;
}

Table *table_new(const char *key)
{
    Table *table = g_new0(Table, 1);
    table->key = key;
    table->columns = g_array_new(FALSE, FALSE, sizeof(Column));
    table->cells = g_array_new(FALSE, FALSE, sizeof(Value));
    table->text = g_string_chunk_new(TEXT_BLOCK_BYTES);
    table->lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    return table;
}

void table_free(Table *table)
{
    if (table->source)
        table->free_source_data(table->source_data);
    g_free(table->title);
    g_array_unref(table->columns);
    g_array_unref(table->cells);
    g_string_chunk_free(table->text);
    g_ptr_array_unref(table->lists);
    g_free(table);
}

void table_add_column(Table *table, const char *key, const char *heading, unsigned traits)
{
    Column column = {key, heading, traits, 0};
    g_array_append_val(table->columns, column);
}

void table_expect(Table *table, uint64_t largest)
{
    TABLE_COLUMN(table, table->columns->len - 1)->largest = largest;
}

void table_add(Table *table, Value value)
{
    if (value.type == VALUE_TEXT) {
        value.text = g_string_chunk_insert(table->text, value.text);
    } else if (value.type == VALUE_LIST) {
        char **copy = g_strdupv((char **)value.list);
        g_ptr_array_add(table->lists, copy);
        value = LIST_VALUE(copy);
    }
    g_array_append_val(table->cells, value);
}

void table_add_printf(Table *table, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    table_add(table, text_value(text));
}

void table_add_field(Table *table, const char *key, const char *heading, Value value)
{
    table_add_column(table, key, heading, 0);
    table_add(table, value);
}

void table_stream_from(Table *table, RowSource *source, void *data, GDestroyNotify free_data)
{
    table->source = source;
    table->source_data = data;
    table->free_source_data = free_data;
}

int table_column_with(const Table *table, unsigned trait)
{
    for (guint index = 0; index < table->columns->len; index++)
        if (TABLE_COLUMN(table, index)->traits & trait)
            return (int)index;
    return -1;
}

const Value *table_row(Table *table, guint index)
{
    if (table->source) {
        g_array_set_size(table->cells, 0);
        g_string_chunk_clear(table->text);
        g_ptr_array_set_size(table->lists, 0);
        if (!table->source(table, table->source_data))
            return NULL;
        index = 0;
    }
    g_assert(table->cells->len % table->columns->len == 0);
    size_t first = (size_t)index * table->columns->len;
    return first < table->cells->len ? &g_array_index(table->cells, Value, first) : NULL;
}
