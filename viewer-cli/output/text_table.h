/* Lays tables out for people. Only for the renderers of text, Markdown and the page. */
#ifndef VGT_OUTPUT_TEXT_TABLE_H
#define VGT_OUTPUT_TEXT_TABLE_H

#include "output/numbers.h"
#include "output/render.h"

/* Each is a Select Graphic Rendition sequence. */
#define INK_STRONG "\033[1m"
#define INK_FAINT "\033[2m"
#define INK_WARNING "\033[33m"
#define INK_COMMAND "\033[36m"
#define INK_PLAIN "\033[0m"

static inline const char *ink(const TextStyle *style, const char *sequence)
{
    return style->colour ? sequence : "";
}

/* The text of any value but a list, in `buffer` if it is a number. */
const char *value_text(const Value *value, NumberText *buffer);

bool column_is_shown(const Table *table, guint index, const TextStyle *style);

/* Shortens text in the way of its column, if that is elastic. The caller frees it. */
char *fit_cell(const Column *column, const char *text, unsigned width);

/* Columns under headings. */
void write_table(Table *table, const TextStyle *style, FILE *out);

#endif
