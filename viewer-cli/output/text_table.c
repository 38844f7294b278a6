#include "output/text_table.h"

#include <inttypes.h>
#include <string.h>

#include "output/fit.h"

enum {
    GAP = 2,
    SHARE_WIDTH = sizeof " 99.9%" - 1,
    COMFORTABLE_NAME_WIDTH = 28, /* minor columns go before names get shorter than this */
    MIN_NAME_WIDTH = 12,
    INDENTED_NAME_WIDTH = 20, /* a tree stops indenting rather than leave a name less */
    STACK_INDENT = 8
};

/* A column that is shown. */
typedef struct {
    const Column *column;
    guint index;
    unsigned width; /* without its share */
} Slot;

typedef struct {
    Table *table;
    const TextStyle *style;
    FILE *out;
    GArray *slots;
    int depth_column;  /* or -1 */
    guint name_column; /* the one that a tree indents, and a remainder labels */
    unsigned indent_per_level;
    GString *line;
} Layout;

#define SLOT(layout, i) (&g_array_index((layout)->slots, Slot, i))

const char *value_text(const Value *value, NumberText *buffer)
{
    switch (value->type) {
    case VALUE_COUNT:
        *buffer = spell_count(value->count);
        return buffer->text;
    case VALUE_DURATION:
        *buffer = spell_duration(value->count);
        return buffer->text;
    case VALUE_INTEGER:
        snprintf(buffer->text, sizeof buffer->text, "%" PRId64, value->integer);
        return buffer->text;
    case VALUE_RATIO:
        *buffer = spell_ratio(value->ratio);
        return buffer->text;
    case VALUE_FLAG:
        return value->flag ? "yes" : "no";
    case VALUE_TEXT:
        return value->text;
    default:
        return "";
    }
}

static int column_with(const Table *table, unsigned trait)
{
    for (guint index = 0; index < table->columns->len; index++)
        if (TABLE_COLUMN(table, index)->traits & trait)
            return (int)index;
    return -1;
}

static void choose_slots(Layout *layout)
{
    const Table *table = layout->table;
    unsigned hidden = COLUMN_CALL_STACK | (layout->style->full_names ? COLUMN_BRIEF : COLUMN_FULL);
    layout->name_column = G_MAXUINT;
    for (guint index = 0; index < table->columns->len; index++) {
        const Column *column = TABLE_COLUMN(table, index);
        if (!column->heading || column->traits & hidden)
            continue;
        unsigned expected = column->traits & COLUMN_WORDS
                                ? column->largest
                                : strlen(spell_count(column->largest).text);
        Slot slot = {column, index, MAX(text_width(column->heading), expected)};
        g_array_append_val(layout->slots, slot);
        if (column->traits & COLUMN_WORDS)
            layout->name_column = MIN(layout->name_column, index);
    }
    layout->depth_column = column_with(table, COLUMN_DEPTH);
}

/* ---- Which rows ---- */

static int compare_ranks(gconstpointer a, gconstpointer b, gpointer column)
{
    uint64_t left = (*(const Value *const *)a)[GPOINTER_TO_INT(column)].count;
    uint64_t right = (*(const Value *const *)b)[GPOINTER_TO_INT(column)].count;
    return (left < right) - (left > right);
}

static int compare_positions(gconstpointer a, gconstpointer b)
{
    const Value *left = *(const Value *const *)a, *right = *(const Value *const *)b;
    return (left > right) - (left < right);
}

/* Replaces the rows past the table's limit with `remainder`, which it fills with their sums. */
static void limit_rows(const Layout *layout, GPtrArray *rows, Value *remainder, GString *label)
{
    const Table *table = layout->table;
    /* A remainder of one row would save nothing. */
    if (!table->shown_rows || rows->len - 1 <= table->shown_rows)
        return;
    int rank = column_with(table, COLUMN_RANK);
    if (rank >= 0)
        g_ptr_array_sort_with_data(rows, compare_ranks, GINT_TO_POINTER(rank));
    for (guint column = 0; column < table->columns->len; column++) {
        if (!(TABLE_COLUMN(table, column)->traits & COLUMN_SUMMED))
            continue;
        remainder[column].type = ((const Value *)rows->pdata[0])[column].type;
        for (guint row = table->shown_rows; row < rows->len; row++)
            remainder[column].count += ((const Value *)rows->pdata[row])[column].count;
    }
    g_string_printf(label, "(%s more)", spell_count(rows->len - table->shown_rows).text);
    if (layout->name_column < table->columns->len)
        remainder[layout->name_column] = text_value(label->str);
    g_ptr_array_set_size(rows, table->shown_rows);
    g_ptr_array_sort(rows, compare_positions);
    g_ptr_array_add(rows, remainder);
}

/* ---- How wide ---- */

static uint64_t depth_of(const Layout *layout, const Slot *slot, const Value *row)
{
    bool indents = layout->depth_column >= 0 && slot->index == layout->name_column;
    return indents ? row[layout->depth_column].count : 0;
}

static void measure(Layout *layout, const GPtrArray *rows)
{
    for (guint i = 0; i < layout->slots->len; i++) {
        Slot *slot = SLOT(layout, i);
        for (guint index = 0; index < rows->len; index++) {
            const Value *row = rows->pdata[index];
            NumberText buffer;
            unsigned width = text_width(value_text(&row[slot->index], &buffer)) +
                             depth_of(layout, slot, row) * layout->indent_per_level;
            slot->width = MAX(slot->width, width);
        }
    }
}

/* The width of a line if no elastic column is wider than `cap`. */
static unsigned line_width(const Layout *layout, unsigned cap)
{
    unsigned width = 0;
    for (guint i = 0; i < layout->slots->len; i++) {
        const Slot *slot = SLOT(layout, i);
        unsigned traits = slot->column->traits;
        width += (i ? GAP : 0) + (traits & COLUMN_SHARE ? SHARE_WIDTH : 0) +
                 (traits & COLUMN_ELASTIC ? MIN(slot->width, cap) : slot->width);
    }
    return width;
}

static void fit_slots(Layout *layout)
{
    unsigned room = layout->style->width;
    unsigned comfortable = COMFORTABLE_NAME_WIDTH * (layout->depth_column >= 0 ? 2 : 1);
    for (guint i = layout->slots->len; i-- > 0 && line_width(layout, comfortable) > room;)
        if (SLOT(layout, i)->column->traits & COLUMN_MINOR)
            g_array_remove_index(layout->slots, i);
    unsigned cap = room;
    while (cap > MIN_NAME_WIDTH && line_width(layout, cap) > room)
        cap--;
    for (guint i = 0; i < layout->slots->len; i++)
        if (SLOT(layout, i)->column->traits & COLUMN_ELASTIC)
            SLOT(layout, i)->width = MIN(SLOT(layout, i)->width, cap);
}

static void fit_rows(Layout *layout, const GPtrArray *rows)
{
    uint64_t deepest = 0;
    for (guint index = 0; layout->depth_column >= 0 && index < rows->len; index++)
        deepest = MAX(deepest, ((const Value *)rows->pdata[index])[layout->depth_column].count);
    layout->indent_per_level = 2 * deepest <= layout->style->width / 3 ? 2 : 1;
    measure(layout, rows);
    if (!layout->style->full_names)
        fit_slots(layout);
}

/* ---- Writing ---- */

static void pad(GString *line, unsigned used, unsigned width)
{
    for (; used < width; used++)
        g_string_append_c(line, ' ');
}

static void append_aligned(GString *line, const char *text, unsigned width, bool to_the_left)
{
    if (to_the_left)
        g_string_append(line, text);
    pad(line, text_width(text), width);
    if (!to_the_left)
        g_string_append(line, text);
}

/* A row too deep to leave room for its name says its depth instead. Returns the width used. */
static unsigned append_indent(const Layout *layout, uint64_t depth, const char *name,
                              unsigned width)
{
    if (depth == 0)
        return 0;
    size_t start = layout->line->len;
    unsigned needed = MIN(text_width(name), INDENTED_NAME_WIDTH);
    if (depth * layout->indent_per_level + needed <= width) {
        pad(layout->line, 0, depth * layout->indent_per_level);
    } else {
        g_autofree char *label = g_strdup_printf("%" PRIu64 "> ", depth);
        append_aligned(layout->line, label, width - MIN(width, INDENTED_NAME_WIDTH), false);
    }
    return layout->line->len - start;
}

static void append_cell(const Layout *layout, const Slot *slot, const Value *row)
{
    const Value *value = &row[slot->index];
    unsigned traits = slot->column->traits, width = slot->width;
    NumberText buffer;
    const char *text = value_text(value, &buffer);
    unsigned indent = append_indent(layout, depth_of(layout, slot, row), text, width);
    width -= MIN(indent, width);
    bool shortens = traits & COLUMN_ELASTIC && !layout->style->full_names;
    char *(*fit)(const char *, unsigned) = traits & COLUMN_COMMAND ? fit_command : fit_name;
    g_autofree char *fitted = shortens ? fit(text, width) : NULL;
    append_aligned(layout->line, fitted ? fitted : text, width, traits & COLUMN_WORDS);
    if (traits & COLUMN_SHARE) {
        buffer = spell_share(value->count, layout->table->whole);
        append_aligned(layout->line, value->type == VALUE_COUNT ? buffer.text : "", SHARE_WIDTH,
                       false);
    }
}

static void end_line(const Layout *layout, const char *colour)
{
    if (colour)
        fputs(ink(layout->style, colour), layout->out);
    fputs_unlocked(g_strchomp(layout->line->str), layout->out);
    if (colour)
        fputs(ink(layout->style, INK_PLAIN), layout->out);
    fputc_unlocked('\n', layout->out);
    g_string_truncate(layout->line, 0);
}

static void write_headings(const Layout *layout)
{
    for (guint i = 0; i < layout->slots->len; i++) {
        const Slot *slot = SLOT(layout, i);
        pad(layout->line, 0, i ? GAP : 0);
        append_aligned(layout->line, slot->column->heading, slot->width,
                       slot->column->traits & COLUMN_WORDS);
        pad(layout->line, 0, slot->column->traits & COLUMN_SHARE ? SHARE_WIDTH : 0);
    }
    end_line(layout, INK_STRONG);
}

/* Innermost first, as debuggers print it. */
static void write_stack(const Layout *layout, const char *const *stack)
{
    const TextStyle *style = layout->style;
    unsigned room = MAX(style->width, COMFORTABLE_NAME_WIDTH) - STACK_INDENT - strlen("by ");
    guint depth = g_strv_length((char **)stack);
    for (guint i = depth; i-- > 0;) {
        g_autofree char *name = fit_name(stack[i], style->full_names ? G_MAXUINT : room);
        g_string_printf(layout->line, "%*s%s %s", STACK_INDENT, "", i + 1 == depth ? "at" : "by",
                        name);
        end_line(layout, INK_FAINT);
    }
}

/* A row's first stack is its own. Any other stands under its column's heading. */
static void write_stacks(const Layout *layout, const Value *row)
{
    bool is_first = true;
    for (guint index = 0; index < layout->table->columns->len; index++) {
        const Column *column = TABLE_COLUMN(layout->table, index);
        if (!(column->traits & COLUMN_CALL_STACK) || !column->heading ||
            row[index].type != VALUE_LIST)
            continue;
        if (!is_first) {
            g_string_printf(layout->line, "%*s%s", STACK_INDENT - GAP, "", column->heading);
            end_line(layout, INK_FAINT);
        }
        write_stack(layout, row[index].list);
        is_first = false;
    }
}

static void write_row(const Layout *layout, const Value *row, const char *colour)
{
    for (guint i = 0; i < layout->slots->len; i++) {
        pad(layout->line, 0, i ? GAP : 0);
        append_cell(layout, SLOT(layout, i), row);
    }
    end_line(layout, colour);
    write_stacks(layout, row);
}

static void write_streamed_rows(const Layout *layout)
{
    write_headings(layout);
    const Value *row;
    for (guint index = 0; !ferror(layout->out) && (row = table_row(layout->table, index)); index++)
        write_row(layout, row, NULL);
}

static void write_stored_rows(Layout *layout)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    for (const Value *row; (row = table_row(layout->table, rows->len));)
        g_ptr_array_add(rows, (gpointer)row);
    Value *remainder = g_new0(Value, layout->table->columns->len);
    g_autoptr(GString) label = g_string_new(NULL);
    limit_rows(layout, rows, remainder, label);
    fit_rows(layout, rows);
    write_headings(layout);
    for (guint index = 0; index < rows->len; index++)
        write_row(layout, rows->pdata[index], rows->pdata[index] == remainder ? INK_FAINT : NULL);
    g_free(remainder);
}

void write_table(Table *table, const TextStyle *style, FILE *out)
{
    g_autoptr(GArray) slots = g_array_new(FALSE, FALSE, sizeof(Slot));
    g_autoptr(GString) line = g_string_new(NULL);
    Layout layout = {.table = table, .style = style, .out = out, .slots = slots, .line = line};
    choose_slots(&layout);
    if (table->source)
        write_streamed_rows(&layout);
    else
        write_stored_rows(&layout);
}
