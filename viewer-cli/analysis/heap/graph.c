/* Draws a series in characters. Each column is as high as the highest moment in its time. */
#include <string.h>

#include "analysis/heap/parts.h"
#include "output/numbers.h"

enum {
    HEIGHT = 8,
    NARROWEST = 20,
    WIDEST = 100,
    MARGIN = 3
};

typedef struct {
    uint64_t start, end; /* from the first time that anything was held */
    guint columns;
} Axis;

static guint column_of(const Axis *axis, uint64_t time)
{
    double share = ratio_of(time - MIN(time, axis->start), axis->end - axis->start);
    return MIN((guint)(share * axis->columns), axis->columns - 1);
}

static uint64_t *column_heights(const Axis *axis, const GArray *snapshots)
{
    uint64_t *heights = g_new0(uint64_t, axis->columns);
    const Snapshot *snapshot = (const Snapshot *)snapshots->data;
    for (guint i = 0; i < snapshots->len; i++) {
        guint first = column_of(axis, snapshot[i].time);
        guint end = i + 1 < snapshots->len ? column_of(axis, snapshot[i + 1].time) : axis->columns;
        for (guint column = first; column < MAX(end, first + 1); column++)
            heights[column] = MAX(heights[column], snapshot[i].bytes);
    }
    return heights;
}

/* In halves of a row. Anything at all gets one. */
static guint halves_of(uint64_t bytes, uint64_t top)
{
    guint halves = (guint)(ratio_of(bytes, top) * 2 * HEIGHT + 0.5);
    return bytes ? MAX(halves, 1) : 0;
}

static char cell(guint row, guint selected_halves, guint whole_halves)
{
    if (selected_halves > 2 * row)
        return selected_halves > 2 * row + 1 ? '#' : '.';
    return whole_halves > 2 * row ? '\'' : ' ';
}

static void add_plot(Table *table, const Axis *axis, const Series *series, uint64_t top)
{
    g_autofree uint64_t *selected = column_heights(axis, series->snapshots);
    g_autofree uint64_t *whole = column_heights(axis, series->whole->snapshots);
    for (guint row = HEIGHT; row-- > 0;) {
        g_autoptr(GString) line = g_string_new("|");
        for (guint column = 0; column < axis->columns; column++)
            g_string_append_c(
                line, cell(row, halves_of(selected[column], top), halves_of(whole[column], top)));
        bool has_label = row + 1 == HEIGHT || row + 1 == HEIGHT / 2;
        table_add(table, has_label ? COUNT_VALUE(top * (row + 1) / HEIGHT) : NO_VALUE);
        table_add(table, text_value(line->str));
    }
}

static void add_axis(Table *table, const Axis *axis, uint64_t marked_time)
{
    g_autofree char *line = g_strnfill(axis->columns, '-');
    line[column_of(axis, marked_time)] = '^';
    table_add(table, COUNT_VALUE(0));
    table_add_printf(table, "+%s", line);

    NumberText start = spell_count(axis->start);
    g_autofree char *end = g_strdup_printf("%s instructions", spell_count(axis->end).text);
    table_add(table, NO_VALUE);
    table_add_printf(table, "%s %*s", start.text,
                     MAX((int)axis->columns - (int)strlen(start.text), 0), end);
}

void add_graph(const Scope *scope, const Series *series, guint marked)
{
    const Ledger *whole = series->whole;
    uint64_t top = LEDGER_SNAPSHOT(whole, whole->peak)->bytes;
    if (!top)
        return;
    const char *heading = series->which == VGT_LEDGER_HEAP ? "live bytes" : "mapped bytes";
    int room = (int)scope->query->width - MARGIN -
               (int)MAX(strlen(heading), strlen(spell_count(top).text));
    guint first = 0;
    while (!LEDGER_SNAPSHOT(whole, first)->bytes)
        first++;
    Axis axis = {LEDGER_SNAPSHOT(whole, first)->time, scope_duration(scope),
                 CLAMP(room, NARROWEST, WIDEST)};

    Table *table = document_add_table(scope->document, NULL);
    table_add_column(table, NULL, heading, 0);
    table_add_column(table, NULL, scope->selected ? "# the selection   ' the rest" : "",
                     COLUMN_WORDS);
    add_plot(table, &axis, series, top);
    add_axis(table, &axis, SERIES_AT(series, marked)->time);
}
