#include "output/text_table.h"

#include <inttypes.h>
#include <string.h>

#include "output/fit.h"
#include "output/shown_rows.h"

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
    case VALUE_CHANGE:
        *buffer = spell_change(value->integer);
        return buffer->text;
    case VALUE_GROWTH:
        *buffer = spell_growth(value->ratio);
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

static bool is_empty_column(const Table *table, guint index)
{
    for (guint cell = index; cell < table->cells->len; cell += table->columns->len)
        if (g_array_index(table->cells, Value, cell).type != VALUE_NONE)
            return false;
    return !table->source;
}

bool column_is_shown(const Table *table, guint index, const TextStyle *style)
{
    const Column *column = TABLE_COLUMN(table, index);
    unsigned hidden =
        COLUMN_CALL_STACK | COLUMN_DETAILS | (style->full_names ? COLUMN_BRIEF : COLUMN_FULL);
    return column->heading && !(column->traits & hidden) &&
           !(column->traits & COLUMN_OPTIONAL && is_empty_column(table, index));
}

char *fit_cell(const Column *column, const char *text, unsigned width)
{
    if (!(column->traits & COLUMN_ELASTIC))
        return g_strdup(text);
    if (column->traits & COLUMN_CODE)
        return fit_start(text, width);
    if (column->traits & COLUMN_CALL_PATH)
        return fit_call_path(text, width);
    return column->traits & COLUMN_COMMAND ? fit_command(text, width) : fit_name(text, width);
}

static void choose_slots(Layout *layout)
{
    const Table *table = layout->table;
    layout->name_column = G_MAXUINT;
    for (guint index = 0; index < table->columns->len; index++) {
        const Column *column = TABLE_COLUMN(table, index);
        if (!column_is_shown(table, index, layout->style))
            continue;
        unsigned expected = column->traits & COLUMN_WORDS
                                ? column->largest
                                : strlen(spell_count(column->largest).text);
        Slot slot = {column, index, MAX(text_width(column->heading), expected)};
        g_array_append_val(layout->slots, slot);
        if (column->traits & COLUMN_WORDS)
            layout->name_column = MIN(layout->name_column, index);
    }
    layout->depth_column = table_column_with(table, COLUMN_DEPTH);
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
    g_autofree char *fitted = shortens ? fit_cell(slot->column, text, width) : NULL;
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
        g_autofree char *heading = fit_start(slot->column->heading, slot->width);
        append_aligned(layout->line, heading, slot->width, slot->column->traits & COLUMN_WORDS);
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

/* Lines break only between phrases. */
static void write_details(const Layout *layout, const Value *row)
{
    int column = table_column_with(layout->table, COLUMN_DETAILS);
    if (column < 0 || row[column].type != VALUE_LIST)
        return;
    const TextStyle *style = layout->style;
    unsigned room = MAX(style->width, COMFORTABLE_NAME_WIDTH) - strlen(";");
    for (const char *const *phrase = row[column].list; *phrase; phrase++) {
        g_autofree char *text =
            fit_name(*phrase, style->full_names ? G_MAXUINT : room - STACK_INDENT);
        if (layout->line->len && text_width(layout->line->str) + 1 + text_width(text) > room)
            end_line(layout, INK_FAINT);
        g_string_append_printf(layout->line, "%*s%s%s", layout->line->len ? 1 : STACK_INDENT, "",
                               text, phrase[1] ? ";" : "");
    }
    if (layout->line->len)
        end_line(layout, INK_FAINT);
}

static void write_row(const Layout *layout, const Value *row, const char *colour)
{
    for (guint i = 0; i < layout->slots->len; i++) {
        pad(layout->line, 0, i ? GAP : 0);
        append_cell(layout, SLOT(layout, i), row);
    }
    end_line(layout, colour);
    write_details(layout, row);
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
    g_auto(ShownRows) shown =
        shown_rows_of(layout->table, layout->table->shown_rows, layout->name_column);
    fit_rows(layout, shown.rows);
    write_headings(layout);
    for (guint index = 0; index < shown.rows->len; index++) {
        const Value *row = shown.rows->pdata[index];
        write_row(layout, row, row == shown.remainder ? INK_FAINT : NULL);
    }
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
