/* A document as GitHub-flavoured Markdown, for a pull request or a job's summary. */
#include <string.h>

#include "output/shown_rows.h"
#include "output/text_table.h"

enum {
    NAME_WIDTH = 80
};

/* The rest is left alone, so that "main > read_line" reads well as it stands too. */
static bool could_be_markup(const char *text, const char *at)
{
    if (*at == '_')
        return at == text || !g_ascii_isalnum(at[-1]) || !g_ascii_isalnum(at[1]);
    if (*at == '>' || *at == '#')
        return at == text;
    return strchr("\\`*[]<|&~$", *at) || g_str_has_prefix(at, "://");
}

/* Names from a program must not become markup, links, mentions or mathematics. */
static void write_escaped(const char *text, FILE *out)
{
    for (const char *at = text; *at; at++) {
        if (could_be_markup(text, at))
            fputc('\\', out);
        fputc(*at, out);
        if (*at == '@')
            fputs("&#8203;", out);
    }
}

static void write_paragraph(const char *before, const char *text, const char *after, FILE *out)
{
    fputs(before, out);
    write_escaped(text, out);
    fprintf(out, "%s\n\n", after);
}

static void write_remarks(const GPtrArray *remarks, const char *before, const char *after,
                          FILE *out)
{
    for (guint i = 0; i < remarks->len; i++)
        write_paragraph(before, remarks->pdata[i], after, out);
}

static void write_row(const Table *table, const Value *row, const TextStyle *style, FILE *out)
{
    for (guint index = 0; index < table->columns->len; index++) {
        const Column *column = TABLE_COLUMN(table, index);
        if (!column_is_shown(table, index, style))
            continue;
        NumberText buffer;
        g_autofree char *text = fit_cell(column, value_text(&row[index], &buffer),
                                         style->full_names ? G_MAXUINT : NAME_WIDTH);
        fputs("| ", out);
        write_escaped(text, out);
        if (column->traits & COLUMN_SHARE && row[index].type == VALUE_COUNT)
            fprintf(out, " (%s)", spell_share(row[index].count, table->whole).text);
        fputc(' ', out);
    }
    fputs("|\n", out);
}

/* Returns the first column of words. */
static guint write_headings(const Table *table, const TextStyle *style, FILE *out)
{
    g_autoptr(GString) rule = g_string_new(NULL);
    guint name_column = G_MAXUINT;
    for (guint index = 0; index < table->columns->len; index++) {
        const Column *column = TABLE_COLUMN(table, index);
        if (!column_is_shown(table, index, style))
            continue;
        fputs("| ", out);
        write_escaped(column->heading, out);
        fputc(' ', out);
        g_string_append(rule, column->traits & COLUMN_WORDS ? "|:--" : "|--:");
        if (column->traits & COLUMN_WORDS)
            name_column = MIN(name_column, index);
    }
    fprintf(out, "|\n%s|\n", rule->str);
    return name_column;
}

static void write_markdown_table(Table *table, const TextStyle *style, FILE *out)
{
    g_assert(!table->source);
    if (table->title)
        write_paragraph("", table->title, "", out);
    g_auto(ShownRows) shown =
        shown_rows_of(table, table->shown_rows, write_headings(table, style, out));
    for (guint i = 0; i < shown.rows->len; i++)
        write_row(table, shown.rows->pdata[i], style, out);
    fputc('\n', out);
}

void render_markdown(const Document *document, const TextStyle *style, FILE *out)
{
    write_remarks(document->remarks[REMARK_FINDING], "**", "**", out);
    write_remarks(document->remarks[REMARK_NOTICE], "> Notice: ", "", out);
    for (guint i = 0; i < document->tables->len; i++) {
        Table *table = document->tables->pdata[i];
        if (!table->is_for_programs && table->cells->len)
            write_markdown_table(table, style, out);
    }
    write_remarks(document->remarks[REMARK_NOTE], "", "", out);
    /* An indented block, which no name can close. */
    if (document->next_steps->len)
        fputs("Next:\n\n", out);
    for (guint i = 0; i < document->next_steps->len; i++) {
        const NextStep *step = &g_array_index(document->next_steps, NextStep, i);
        g_autofree char *command = document_next_command(document, step);
        fprintf(out, "    %s  # %s\n", command, step->purpose);
    }
}
