/* A document for people: the finding, what limits it, the tables, notes and the next commands. */
#include <string.h>

#include "output/fit.h"
#include "output/text_table.h"

enum {
    RECORD_COLUMNS = 3,
    RECORD_GAP = 3
};

static void write_paragraph(const TextStyle *style, FILE *out, const char *colour,
                            const char *label, const char *text)
{
    fprintf(out, "%s%s", ink(style, colour), label);
    write_wrapped(out, text, strlen(label), strlen(label), style->width);
    fprintf(out, "%s\n", ink(style, INK_PLAIN));
}

static void write_remarks(const GPtrArray *remarks, const TextStyle *style, FILE *out,
                          const char *colour, const char *label)
{
    for (guint i = 0; i < remarks->len; i++)
        write_paragraph(style, out, colour, label, remarks->pdata[i]);
}

typedef struct {
    const char *heading;
    const Value *value;
} Entry;

/* Returns the width of a line that has `columns` entries. */
static unsigned measure_grid(const GArray *entries, unsigned columns, unsigned *widths)
{
    memset(widths, 0, columns * sizeof *widths);
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        NumberText buffer;
        unsigned width =
            text_width(entry->heading) + 1 + text_width(value_text(entry->value, &buffer));
        widths[i % columns] = MAX(widths[i % columns], width);
    }
    unsigned total = (columns - 1) * RECORD_GAP;
    for (unsigned column = 0; column < columns; column++)
        total += widths[column];
    return total;
}

/* A grid of labelled values. */
static void write_record(Table *table, const TextStyle *style, FILE *out)
{
    const Value *row = table_row(table, 0);
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(Entry));
    for (guint index = 0; index < table->columns->len; index++) {
        Entry entry = {TABLE_COLUMN(table, index)->heading, &row[index]};
        if (entry.heading)
            g_array_append_val(entries, entry);
    }
    unsigned widths[RECORD_COLUMNS], columns = RECORD_COLUMNS;
    while (measure_grid(entries, columns, widths) > style->width && columns > 1)
        columns--;
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        NumberText buffer;
        fprintf(out, "%*s%s%*s", i % columns ? RECORD_GAP : 0, "", entry->heading,
                (int)(widths[i % columns] - text_width(entry->heading)),
                value_text(entry->value, &buffer));
        if ((i + 1) % columns == 0 || i + 1 == entries->len)
            fputc('\n', out);
    }
}

static void write_next_steps(const Document *document, const TextStyle *style, FILE *out)
{
    g_autoptr(GPtrArray) commands = g_ptr_array_new_with_free_func(g_free);
    unsigned command_width = 0, purpose_width = 0;
    for (guint i = 0; i < document->next_steps->len; i++) {
        const NextStep *step = &g_array_index(document->next_steps, NextStep, i);
        g_ptr_array_add(commands, document_next_command(document, step));
        command_width = MAX(command_width, text_width(commands->pdata[i]));
        purpose_width = MAX(purpose_width, text_width(step->purpose));
    }
    /* A command is never shortened, so that it can be pasted. */
    bool purposes_fit = strlen("Next:   # ") + command_width + purpose_width <= style->width;
    for (guint i = 0; i < commands->len; i++) {
        const char *command = commands->pdata[i];
        fprintf(out, "%s %s%s%s", i ? "     " : "Next:", ink(style, INK_COMMAND), command,
                ink(style, INK_PLAIN));
        if (purposes_fit)
            fprintf(out, "%*s  # %s", (int)(command_width - text_width(command)), "",
                    g_array_index(document->next_steps, NextStep, i).purpose);
        fputc('\n', out);
    }
}

void render_text(const Document *document, const TextStyle *style, FILE *out)
{
    write_remarks(document->remarks[REMARK_FINDING], style, out, INK_STRONG, "");
    write_remarks(document->remarks[REMARK_NOTICE], style, out, INK_WARNING, "Notice: ");
    for (guint i = 0; i < document->tables->len; i++) {
        Table *table = document->tables->pdata[i];
        if (table->is_for_programs || (!table->source && table->cells->len == 0))
            continue;
        fputc('\n', out);
        if (table->title)
            write_paragraph(style, out, INK_PLAIN, "", table->title);
        if (table->is_record)
            write_record(table, style, out);
        else
            write_table(table, style, out);
    }
    if (document->remarks[REMARK_NOTE]->len || document->next_steps->len)
        fputc('\n', out);
    write_remarks(document->remarks[REMARK_NOTE], style, out, INK_FAINT, "");
    write_next_steps(document, style, out);
}
