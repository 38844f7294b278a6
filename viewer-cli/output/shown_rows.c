#include "output/shown_rows.h"

#include "output/numbers.h"

static uint64_t size_of(const Value *value)
{
    return value->type == VALUE_CHANGE ? magnitude(value->integer) : value->count;
}

static int compare_ranks(gconstpointer a, gconstpointer b, gpointer column)
{
    uint64_t left = size_of(*(const Value *const *)a + GPOINTER_TO_INT(column));
    uint64_t right = size_of(*(const Value *const *)b + GPOINTER_TO_INT(column));
    return (left < right) - (left > right);
}

static int compare_positions(gconstpointer a, gconstpointer b)
{
    const Value *left = *(const Value *const *)a, *right = *(const Value *const *)b;
    return (left > right) - (left < right);
}

/* Changes add up in `count` too, since that wraps around. */
static Value *sum_hidden_rows(const Table *table, const GPtrArray *rows, guint limit)
{
    Value *sums = g_new0(Value, table->columns->len);
    for (guint column = 0; column < table->columns->len; column++) {
        if (!(TABLE_COLUMN(table, column)->traits & COLUMN_SUMMED))
            continue;
        sums[column].type = ((const Value *)rows->pdata[0])[column].type;
        for (guint row = limit; row < rows->len; row++)
            sums[column].count += ((const Value *)rows->pdata[row])[column].count;
    }
    return sums;
}

ShownRows shown_rows_of(Table *table, guint limit, guint label_column)
{
    GPtrArray *rows = g_ptr_array_new();
    for (const Value *row; (row = table_row(table, rows->len));)
        g_ptr_array_add(rows, (gpointer)row);
    /* A remainder of one row would save nothing. */
    if (!limit || rows->len <= limit + 1)
        return (ShownRows){.rows = rows};
    int rank = table_column_with(table, COLUMN_RANK);
    if (rank >= 0)
        g_ptr_array_sort_with_data(rows, compare_ranks, GINT_TO_POINTER(rank));
    ShownRows shown = {rows, sum_hidden_rows(table, rows, limit),
                       g_strdup_printf("(%s more)", spell_count(rows->len - limit).text)};
    if (label_column < table->columns->len)
        shown.remainder[label_column] = text_value(shown.label);
    g_ptr_array_set_size(rows, limit);
    g_ptr_array_sort(rows, compare_positions);
    g_ptr_array_add(rows, shown.remainder);
    return shown;
}

void shown_rows_clear(ShownRows *shown)
{
    g_ptr_array_unref(shown->rows);
    g_free(shown->remainder);
    g_free(shown->label);
}
