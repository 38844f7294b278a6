#include "analysis/source/listing.h"

#include "model/source_text.h"
#include "output/numbers.h"

enum {
    MAX_NOTICES = 3
};

typedef struct {
    Document *document;
    const AnnotateQuery *query;
    Table *files, *lines;
    guint notices;
} Page;

static void add_table_columns(const Page *page)
{
    static const char *const file_keys[] = {"file", "state", "found", "self"};
    static const char *const line_keys[] = {"file",  "line",     "self", "inclusive",
                                            "calls", "function", "text"};
    for (size_t i = 0; i < G_N_ELEMENTS(file_keys); i++)
        table_add_column(page->files, file_keys[i], NULL, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(line_keys); i++)
        table_add_column(page->lines, line_keys[i], NULL, 0);
    page->files->is_for_programs = page->lines->is_for_programs = true;
}

/* NULL if the file has no such line. */
static const char *text_at(const SourceText *text, guint number)
{
    return number - 1 < text->lines->len ? text->lines->pdata[number - 1] : NULL;
}

/* Returns the file's self cost. */
static uint64_t add_for_programs(const Page *page, const Listing *listing, const SourceText *text)
{
    uint64_t self = 0;
    for (guint i = 0; i < listing->lines->len; i++) {
        const LineCost *line = &g_array_index(listing->lines, LineCost, i);
        table_add(page->lines, text_value(listing->file->path));
        table_add(page->lines, INTEGER_VALUE(line->location->line));
        table_add(page->lines, COUNT_VALUE(line->self));
        table_add(page->lines, COUNT_VALUE(line->inclusive));
        table_add(page->lines, COUNT_VALUE(line->calls));
        table_add(page->lines, text_value(function_name(line->function)));
        table_add(page->lines, text_value(text_at(text, line->location->line)));
        self += line->self;
    }
    table_add(page->files, text_value(listing->file->path));
    table_add(page->files, text_value(source_state_name(text->state)));
    table_add(page->files, text_value(text->state == SOURCE_MISSING ? NULL : text->path));
    table_add(page->files, COUNT_VALUE(self));
    return self;
}

/* The numbers of the wanted lines and of their context, with 0 for each gap. */
static GArray *shown_numbers(const Listing *listing, const SourceText *text,
                             const AnnotateQuery *query)
{
    GArray *numbers = g_array_new(FALSE, FALSE, sizeof(guint));
    uint64_t next = 0;
    for (guint i = 0; i < listing->wanted->len; i++) {
        uint64_t wanted = g_array_index(listing->wanted, guint, i);
        uint64_t reach = text_at(text, wanted) ? query->context : 0;
        uint64_t first = reach < wanted ? wanted - reach : MIN(wanted, 1);
        uint64_t last = reach ? MIN(wanted + reach, text->lines->len) : wanted;
        /* A function needs nothing before its definition, and only its last brace after it. */
        if (query->function && i == 0)
            first = wanted;
        if (query->function && i + 1 == listing->wanted->len)
            last = MIN(last, wanted + 1);
        /* A gap of one line would take as much room as the line. */
        bool joins = i > 0 && first <= next + (reach != 0);
        if (i > 0 && !joins && text->lines->len)
            g_array_append_vals(numbers, &(guint){0}, 1);
        for (next = joins ? next : first; next <= last; next++)
            g_array_append_vals(numbers, &(guint){next}, 1);
    }
    return numbers;
}

static void add_row(Table *table, guint number, const LineCost *line, const SourceText *text)
{
    table_add(table, line && line->inclusive ? COUNT_VALUE(line->inclusive) : NO_VALUE);
    table_add(table, line && line->self ? COUNT_VALUE(line->self) : NO_VALUE);
    table_add(table, number ? INTEGER_VALUE(number) : text_value("..."));
    if (text->lines->len)
        table_add(table, text_value(text_at(text, number)));
    else
        table_add(table, text_value(line ? function_name(line->function) : NULL));
}

static void add_for_people(const Page *page, const Listing *listing, const SourceText *text,
                           Table *table)
{
    table_add_column(table, NULL, "inclusive", COLUMN_SHARE);
    table_add_column(table, NULL, "self", 0);
    table_add_column(table, NULL, "line", 0);
    table_add_column(table, NULL, text->lines->len ? "source" : "function",
                     COLUMN_WORDS | COLUMN_ELASTIC | (text->lines->len ? COLUMN_CODE : 0));
    g_autoptr(GArray) numbers = shown_numbers(listing, text, page->query);
    const LineCost *line = (const LineCost *)listing->lines->data,
                   *end = line + listing->lines->len;
    for (guint i = 0; i < numbers->len; i++) {
        guint number = g_array_index(numbers, guint, i);
        while (line < end && line->location->line < number)
            line++;
        add_row(table, number, line < end && line->location->line == number ? line : NULL, text);
    }
}

static void add_listing(Page *page, const Listing *listing, uint64_t total)
{
    g_autoptr(SourceText) text = source_text_read(listing->file, page->query->maps);
    uint64_t self = add_for_programs(page, listing, text);
    if (!listing->wanted->len)
        return;
    g_autofree char *notice = source_text_notice(listing->file, text);
    if (notice && page->notices++ < MAX_NOTICES)
        document_remark(page->document, REMARK_NOTICE, "%s", notice);
    Table *table = document_add_table(page->document, NULL);
    table->whole = total;
    table->title =
        g_strdup_printf("%s (%s self%s%s):", text->path, spell_share(self, total).text,
                        text->state == SOURCE_SAME ? "" : "; ",
                        text->state == SOURCE_SAME ? "" : source_state_name(text->state));
    add_for_people(page, listing, text, table);
}

void add_listings(Document *document, const AnnotateQuery *query, const GArray *listings,
                  uint64_t total)
{
    Page page = {
        .document = document, .query = query, .files = document_add_table(document, "files")};
    page.lines = document_add_table(document, "lines");
    add_table_columns(&page);
    for (guint i = 0; i < listings->len; i++)
        add_listing(&page, &g_array_index(listings, Listing, i), total);
    if (page.notices > MAX_NOTICES)
        document_remark(document, REMARK_NOTICE, "%u more of the files below %s not as recorded.",
                        page.notices - MAX_NOTICES, page.notices == MAX_NOTICES + 1 ? "is" : "are");
}
