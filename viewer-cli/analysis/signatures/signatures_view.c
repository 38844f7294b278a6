#include <math.h>

#include "analysis/common.h"
#include "analysis/signatures/views.h"
#include "model/printable.h"
#include "output/numbers.h"

enum {
    BUCKETS = 21, /* of whole complexities; 64 bits have 20 digits */
    BAR_WIDTH = 24,
    SUGGESTED_NAME_BYTES = 40
};

static const struct {
    const char *complexity, *sites, *class, *set_aside;
} keys[CLASSED_DIMENSIONS] = {
    {"allocs_complexity", "allocs_sites", "allocs_class", "allocs_set_aside"},
    {"locks_complexity", "locks_sites", "locks_class", "locks_set_aside"},
    {"syscalls_complexity", "syscalls_sites", "syscalls_class", "syscalls_set_aside"},
};

typedef struct {
    const CostGraph *graph;
    const Signature *signatures;
    const Signature *whole; /* with the work that is set aside */
    bool *is_own;           /* by function; filled in for the rows */
    GArray *rows;           /* indexes of functions */
} Listing;

#define ROW(listing, index) g_array_index((listing)->rows, guint, index)

static double total_complexity(const Signature *signature)
{
    double total = 0;
    for (Dimension dimension = 0; dimension < CLASSED_DIMENSIONS; dimension++)
        total += complexity_of(signature->of[dimension].count);
    return total;
}

static bool is_own_code(const Listing *listing, guint function)
{
    const Location *definition = GRAPH_FUNCTION(listing->graph, function)->definition;
    return definition && !definition->file->is_system;
}

static int costliest_first(gconstpointer left, gconstpointer right, gpointer data)
{
    const Listing *listing = data;
    guint one = *(const guint *)left, other = *(const guint *)right;
    const Signature *a = &listing->signatures[one], *b = &listing->signatures[other];
    if (listing->is_own[one] != listing->is_own[other])
        return largest_first(listing->is_own[one], listing->is_own[other]);
    if (a->class != b->class)
        return largest_first(a->class, b->class);
    double difference = total_complexity(b) - total_complexity(a);
    return difference != 0 ? (difference > 0) - (difference < 0)
                           : strcmp(GRAPH_FUNCTION(listing->graph, one)->plain_names[0],
                                    GRAPH_FUNCTION(listing->graph, other)->plain_names[0]);
}

static GArray *choose_rows(const Listing *listing, const SignaturesQuery *query, GError **error)
{
    g_autoptr(Pattern) all = pattern_new("*");
    g_autoptr(GArray) matches = cost_graph_find(listing->graph, query->pattern ?: all, error);
    if (!matches)
        return NULL;
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < matches->len; i++) {
        guint function = g_array_index(matches, guint, i);
        listing->is_own[function] = is_own_code(listing, function);
        if (query->class == CLASS_COUNT || listing->signatures[function].class == query->class)
            g_array_append_val(rows, function);
    }
    g_array_sort_with_data(rows, costliest_first, (gpointer)listing);
    return rows;
}

static void add_columns(Table *table, bool is_static)
{
    table_add_column(table, "class", NULL, 0);
    table_add_column(table, NULL, "class", 0);
    for (Dimension dimension = 0; dimension < CLASSED_DIMENSIONS; dimension++) {
        table_add_column(table, NULL, dimension_name(dimension), 0);
        table_add_column(table, dimension_name(dimension), NULL, 0);
        table_add_column(table, keys[dimension].complexity, NULL, 0);
        table_add_column(table, keys[dimension].sites, NULL, 0);
        table_add_column(table, keys[dimension].class, NULL, 0);
        table_add_column(table, keys[dimension].set_aside, NULL, 0);
    }
    table_add_column(table, "unknown_calls", NULL, 0);
    table_add_column(table, "cycles_magnitude", NULL, 0);
    table_add_column(table, NULL, is_static ? NULL : "cycles/call", 0);
    table_add_column(table, "calls", is_static ? NULL : "calls", COLUMN_MINOR);
    add_function_columns(table);
}

static void add_dimension(Table *table, const Listing *listing, guint function, Dimension dimension)
{
    const Signature *signature = &listing->signatures[function];
    Amount amount = signature->of[dimension];
    bool is_seen = amount.count || !metric_uses(dimension_metric(dimension),
                                                GRAPH_FUNCTION(listing->graph, function)->unseen);
    uint64_t whole = listing->whole[function].of[dimension].count;
    char complexity[G_ASCII_DTOSTR_BUF_SIZE] = "0";
    if (amount.count)
        g_ascii_formatd(complexity, sizeof complexity, "%.1f", complexity_of(amount.count));
    table_add(table, text_value(is_seen ? complexity : "?"));
    const Value values[] = {COUNT_VALUE(amount.count), RATIO_VALUE(complexity_of(amount.count)),
                            COUNT_VALUE(amount.sites),
                            text_value(class_name(signature->classes[dimension])),
                            COUNT_VALUE(whole - MIN(whole, amount.count))};
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++)
        table_add(table, is_seen ? values[i] : NO_VALUE);
}

static void add_row(Table *table, const Listing *listing, guint index, const Metric *cycles)
{
    const GraphFunction *function = GRAPH_FUNCTION(listing->graph, index);
    const Signature *signature = &listing->signatures[index];
    table_add(table, text_value(signature_class_name(signature)));
    table_add_printf(table, "%s%s", signature_class_name(signature),
                     signature->is_lower_bound && signature->class == CLASS_MEDIUM ? "+" : "");
    for (Dimension dimension = 0; dimension < CLASSED_DIMENSIONS; dimension++)
        add_dimension(table, listing, index, dimension);
    table_add(table, COUNT_VALUE(signature->of[DIMENSION_UNKNOWN].count));
    if (function->calls) {
        double per_call = ratio_of(metric_value(cycles, &function->costs), function->calls);
        int magnitude = (int)log10(MAX(per_call, 1));
        table_add(table, INTEGER_VALUE(magnitude));
        table_add_printf(table, "10^%d", magnitude);
    } else {
        table_add(table, NO_VALUE);
        table_add(table, NO_VALUE);
    }
    table_add(table, function->calls ? COUNT_VALUE(function->calls) : NO_VALUE);
    add_function(table, function->function);
}

static void add_histogram(Document *document, const Listing *listing)
{
    uint64_t counts[BUCKETS][CLASSED_DIMENSIONS] = {0};
    guint last = 0;
    for (guint i = 0; i < listing->rows->len; i++)
        for (Dimension dimension = 0; dimension < CLASSED_DIMENSIONS; dimension++) {
            guint bucket = complexity_of(listing->signatures[ROW(listing, i)].of[dimension].count);
            counts[bucket][dimension]++;
            last = MAX(last, bucket);
        }
    Table *table = document_add_table(document, "histogram");
    table->title = g_strdup("Functions by complexity, with a bar for allocation:");
    table_add_column(table, "complexity", NULL, 0);
    table_add_column(table, NULL, "complexity", 0);
    for (Dimension dimension = 0; dimension < CLASSED_DIMENSIONS; dimension++)
        table_add_column(table, dimension_name(dimension), dimension_name(dimension), 0);
    table_add_column(table, NULL, "", COLUMN_WORDS);
    for (guint bucket = 0; bucket <= last && listing->rows->len; bucket++) {
        table_add(table, INTEGER_VALUE(bucket));
        table_add_printf(table, bucket ? "%u.0 to %u.9" : "%u", bucket, bucket);
        for (Dimension dimension = 0; dimension < CLASSED_DIMENSIONS; dimension++)
            table_add(table, COUNT_VALUE(counts[bucket][dimension]));
        g_autofree char *bar = g_strnfill(
            ceil(BAR_WIDTH * ratio_of(counts[bucket][DIMENSION_ALLOCS], listing->rows->len)), '#');
        table_add(table, text_value(bar));
    }
}

static void add_finding(Document *document, const Listing *listing)
{
    uint64_t counts[CLASS_COUNT] = {0}, unknown = 0, set_aside = 0;
    for (guint i = 0; i < listing->rows->len; i++) {
        const Signature *signature = &listing->signatures[ROW(listing, i)];
        if (signature->is_lower_bound && signature->class == CLASS_LOW)
            unknown++;
        else
            counts[signature->class]++;
        set_aside += listing->whole[ROW(listing, i)].class > signature->class;
    }
    for (Class class = 0; class < CLASS_COUNT; class ++)
        document_set(document, class_name(class), COUNT_VALUE(counts[class]));
    document_set(document, "unknown", COUNT_VALUE(unknown));
    g_autofree char *rest =
        unknown ? g_strdup_printf(", and %s unknown", spell_count(unknown).text) : g_strdup("");
    document_remark(document, REMARK_FINDING,
                    "%s function%s, by what %s: %s low, %s medium, %s high%s.",
                    spell_count(listing->rows->len).text, plural(listing->rows->len),
                    listing->graph->is_static ? "could happen" : "happened",
                    spell_count(counts[CLASS_LOW]).text, spell_count(counts[CLASS_MEDIUM]).text,
                    spell_count(counts[CLASS_HIGH]).text, rest);
    document_remark(document, REMARK_NOTE,
                    "A complexity is 1 + log10 of the %s, over all that a function calls.",
                    listing->graph->is_static ? "ways to get there" : "count");
    if (unknown)
        document_remark(
            document, REMARK_NOTE, "%s",
            listing->graph->is_static
                ? "Unknown, and + after a class, mark calls that cannot be followed. Name a "
                  "trace after the file to fill them in."
                : "The program's allocator or locks could not be observed.");
    if (set_aside)
        document_remark(document, REMARK_NOTE,
                        "%s would be in a higher class with one-time work, failing paths and the "
                        "allocator's own syscalls, which --count=all includes.",
                        spell_count(set_aside).text);
}

static void suggest_check(Document *document, const Listing *listing)
{
    for (guint i = 0; i < listing->rows->len; i++) {
        const GraphFunction *function = GRAPH_FUNCTION(listing->graph, ROW(listing, i));
        const char *name = function->plain_names[0];
        if (listing->signatures[function->index].class == CLASS_LOW || *name == '_' ||
            g_str_equal(name, "main") || strlen(name) > SUGGESTED_NAME_BYTES)
            continue;
        g_autofree char *word = shell_word(name);
        document_suggest(document, "why it is not low", "check --in=%s --class=low", word);
        return;
    }
    document_suggest(document, "the built-in rules", "check");
}

Document *analyse_signatures(const CostGraph *graph, const SignaturesQuery *query, GError **error)
{
    CostGraph everything = *graph;
    everything.set_aside = 0;
    g_autofree Signature *signatures = cost_graph_signatures(graph, true, 0),
                         *whole = cost_graph_signatures(&everything, true, 0);
    g_autofree bool *is_own = g_new0(bool, graph->functions->len);
    Listing listing = {graph, signatures, whole, is_own, NULL};
    g_autoptr(GArray) rows = listing.rows = choose_rows(&listing, query, error);
    if (!rows)
        return NULL;
    Document *document = graph_document_new("signatures", graph);
    add_finding(document, &listing);
    Table *table = document_add_table(document, "functions");
    table->shown_rows = query->shown_rows;
    if (rows->len && is_own[ROW(&listing, 0)] && !is_own[ROW(&listing, rows->len - 1)])
        table->title = g_strdup("The program's own functions first:");
    add_columns(table, graph->is_static);
    const Metric *cycles = metric_find("cycles", NULL);
    g_autofree bool *listed = g_new0(bool, graph->functions->len);
    for (guint i = 0; i < rows->len; i++) {
        add_row(table, &listing, ROW(&listing, i), cycles);
        listed[ROW(&listing, i)] = true;
    }
    add_histogram(document, &listing);
    add_virtual_methods(document, graph, signatures, listed);
    suggest_check(document, &listing);
    return document;
}
