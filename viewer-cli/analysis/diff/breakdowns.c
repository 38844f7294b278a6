#include "analysis/diff/breakdowns.h"

#include "analysis/common.h"
#include "analysis/diff/change_tables.h"
#include "output/numbers.h"

enum {
    MAX_PATH_ROWS = 1000 /* two runs of a compiler can differ on millions */
};

typedef struct {
    const char *name;
    const void *subject; /* what the breakdown's further columns describe; NULL for a remainder */
    uint64_t amounts[SIDE_COUNT];
} Row;

const char *const breakdown_names[BREAKDOWN_COUNT] = {"owner",    "phase", "library", "region",
                                                      "function", "line",  "path"};

bool focus_has_lines(const Focus *focus)
{
    return !focus->excluded && !selection_splits_processes(&focus->selection);
}

#define ROW(rows, index) (&g_array_index(rows, Row, index))

static void add_row(GArray *rows, const char *name, const void *subject, const uint64_t *amounts)
{
    Row row = {name, subject, {amounts ? amounts[OLD] : 0, amounts ? amounts[NEW] : 0}};
    g_array_append_val(rows, row);
}

static void add_to_row(Row *row, const uint64_t amounts[SIDE_COUNT])
{
    row->amounts[OLD] += amounts[OLD];
    row->amounts[NEW] += amounts[NEW];
}

static int by_size(gconstpointer a, gconstpointer b)
{
    return largest_first(magnitude(change_of(((const Row *)a)->amounts)),
                         magnitude(change_of(((const Row *)b)->amounts)));
}

static void add_remainder(GArray *rows, const Explanation *explanation, const char *name)
{
    add_row(rows, name, NULL, explanation_totals(explanation));
    Row *rest = ROW(rows, rows->len - 1);
    for (const Row *row = ROW(rows, 0); row < rest; row++)
        for (Side side = OLD; side < SIDE_COUNT; side++)
            rest->amounts[side] -= row->amounts[side];
}

/* ---- The rows of each ---- */

static void list_owners(const Explanation *explanation, GArray *rows)
{
    guint charged[OWNER_COUNT];
    for (Owner owner = 0; owner < OWNER_COUNT; owner++) {
        add_row(rows, owner_names[owner], NULL, NULL);
        charged[owner] = charged_owner(owner, explanation->metric);
    }
    for (guint index = 1; index < explanation->tree->nodes->len; index++) {
        const PairedNode *node = PAIRED_NODE(explanation->tree, index);
        add_to_row(ROW(rows, charged[node->owner]), node->self);
    }
}

static void list_phases(const Explanation *explanation, GArray *rows)
{
    for (VgtPhase phase = 0; phase < VGT_PHASE_COUNT; phase++)
        add_row(rows, phase_name(phase), NULL, explanation->tree->phases[phase]);
}

static void list_functions(const Explanation *explanation, GArray *rows)
{
    const GPtrArray *matches = explanation->scope->comparison->matches;
    for (guint i = 0; i < matches->len; i++)
        add_row(rows, ((const Match *)matches->pdata[i])->name, matches->pdata[i], NULL);
    for (guint index = 1; index < explanation->tree->nodes->len; index++) {
        const PairedNode *node = PAIRED_NODE(explanation->tree, index);
        add_to_row(ROW(rows, node->match->index), node->self);
    }
}

static void list_libraries(const Explanation *explanation, GArray *rows)
{
    const GPtrArray *modules = explanation->scope->comparison->modules;
    for (guint i = 0; i < modules->len; i++)
        add_row(rows, module_name(modules->pdata[i]), NULL, NULL);
    for (guint index = 1; index < explanation->tree->nodes->len; index++) {
        const PairedNode *node = PAIRED_NODE(explanation->tree, index);
        add_to_row(ROW(rows, node->match->module->index), node->self);
    }
}

/* A region's row has what ran in it but in no region inside it. */
static void list_regions(const Explanation *explanation, GArray *rows)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (Side side = OLD; side < SIDE_COUNT; side++) {
        const GPtrArray *regions = explanation->scope->comparison->models[side]->regions;
        for (guint i = 0; i < regions->len; i++) {
            char *name = ((const Region *)regions->pdata[i])->name;
            if (!g_hash_table_contains(by_name, name)) {
                g_hash_table_insert(by_name, name, GUINT_TO_POINTER(rows->len));
                add_row(rows, name, NULL, NULL);
            }
            guint row = GPOINTER_TO_UINT(g_hash_table_lookup(by_name, name));
            ROW(rows, row)->amounts[side] += explanation->tree->regions[side][i];
        }
    }
    add_remainder(rows, explanation, "[no region]");
}

static void list_lines(const Explanation *explanation, GArray *rows)
{
    for (guint i = 0; i < explanation->lines->len; i++) {
        const PairedLine *line = &g_array_index(explanation->lines, PairedLine, i);
        add_row(rows, line->match->name, line, line->costs);
    }
    add_remainder(rows, explanation, "[no line]");
}

static void list_paths(const Explanation *explanation, GArray *rows)
{
    for (guint index = 1; index < explanation->tree->nodes->len; index++) {
        const PairedNode *node = PAIRED_NODE(explanation->tree, index);
        if (change_of(node->self))
            add_row(rows, NULL, node, node->self);
    }
    g_array_sort(rows, by_size);
    g_array_set_size(rows, MIN(rows->len, MAX_PATH_ROWS));
    add_remainder(rows, explanation, "[other paths]");
}

/* ---- Their further columns ---- */

static void add_object_column(Table *table)
{
    table_add_column(table, "object", "object", COLUMN_WORDS | COLUMN_ELASTIC | COLUMN_MINOR);
}

static void add_object(Table *table, const Explanation *explanation G_GNUC_UNUSED, const Row *row)
{
    table_add(table, text_value(row->name));
    table_add(table, text_value(module_name(((const Match *)row->subject)->module)));
}

static void add_place_columns(Table *table)
{
    add_line_columns(table);
    table_add_column(table, "old_line", NULL, 0);
}

static void add_place(Table *table, const Explanation *explanation G_GNUC_UNUSED, const Row *row)
{
    const PairedLine *line = row->subject;
    table_add(table, text_value(row->name));
    add_line(table, line ? line_location(line) : NULL);
    table_add(table,
              line && line->locations[OLD] ? INTEGER_VALUE(line->locations[OLD]->line) : NO_VALUE);
}

static void add_path_column(Table *table)
{
    TABLE_COLUMN(table, table->columns->len - 1)->traits |= COLUMN_CALL_PATH;
    table_add_column(table, "path", NULL, COLUMN_CALL_STACK);
}

static void add_path(Table *table, const Explanation *explanation, const Row *row)
{
    const PairedNode *node = row->subject;
    g_autoptr(GPtrArray) names =
        node ? node_path(explanation->tree, node - PAIRED_NODE(explanation->tree, 0)) : NULL;
    g_autofree char *text = node ? g_strjoinv(" > ", (char **)names->pdata) : g_strdup(row->name);
    table_add(table, text_value(text));
    table_add(table, node ? LIST_VALUE(names->pdata) : NO_VALUE);
}

static const struct {
    const char *key, *heading;
    void (*list)(const Explanation *, GArray *rows);
    /* Both NULL if the name says it all. */
    void (*add_columns)(Table *);
    void (*add_name_and_more)(Table *, const Explanation *, const Row *);
} kinds[BREAKDOWN_COUNT] = {
    [BY_OWNER] = {"owners", "owner", list_owners, NULL, NULL},
    [BY_PHASE] = {"phases", "phase", list_phases, NULL, NULL},
    [BY_LIBRARY] = {"libraries", "library", list_libraries, NULL, NULL},
    [BY_REGION] = {"regions", "region", list_regions, NULL, NULL},
    [BY_FUNCTION] = {"functions", "function", list_functions, add_object_column, add_object},
    [BY_LINE] = {"lines", "function", list_lines, add_place_columns, add_place},
    [BY_PATH] = {"paths", "call path", list_paths, add_path_column, add_path},
};

/* Whether anything changed but the program's own code, or the main phase. */
static bool is_surprising(Breakdown by, const GArray *rows)
{
    guint expected = by == BY_OWNER ? OWNER_PROGRAM : VGT_PHASE_MAIN;
    for (guint i = 0; by <= BY_PHASE && i < rows->len; i++)
        if (i != expected && change_of(ROW(rows, i)->amounts))
            return true;
    return false;
}

static void add_breakdown(Document *document, const Explanation *explanation, Breakdown by,
                          bool is_wanted, guint shown_rows)
{
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(Row));
    kinds[by].list(explanation, rows);
    Table *table = document_add_table(document, kinds[by].key);
    table->is_for_programs = !is_wanted && !is_surprising(by, rows);
    table->shown_rows = shown_rows;
    table_add_column(table, "name", kinds[by].heading, COLUMN_WORDS | COLUMN_ELASTIC);
    if (kinds[by].add_columns)
        kinds[by].add_columns(table);
    add_change_columns(table, COLUMN_SUMMED);
    if (by > BY_PHASE)
        g_array_sort(rows, by_size);
    for (guint i = 0; i < rows->len; i++) {
        const Row *row = ROW(rows, i);
        if (!change_of(row->amounts))
            continue;
        if (kinds[by].add_name_and_more)
            kinds[by].add_name_and_more(table, explanation, row);
        else
            table_add(table, text_value(row->name));
        add_change(table, row->amounts);
    }
}

void add_breakdowns(Document *document, const Explanation *explanation, unsigned wanted,
                    guint shown_rows)
{
    for (Breakdown by = 0; by < BREAKDOWN_COUNT; by++) {
        bool is_wanted = wanted >> by & 1;
        if ((by != BY_PATH || is_wanted) &&
            (by != BY_LINE || focus_has_lines(&explanation->scope->focus)))
            add_breakdown(document, explanation, by, is_wanted, shown_rows);
    }
}
