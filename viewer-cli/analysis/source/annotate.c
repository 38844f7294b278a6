#include "analysis/source/annotate.h"

#include "analysis/find_function.h"
#include "analysis/source/listing.h"
#include "analysis/source/top_lines.h"
#include "model/printable.h"
#include "output/fit.h"

enum {
    MAX_NAMED_FILES = 5,
    MAX_TYPED_WIDTH = 60
};

/* By its whole path, or by any end of that. */
static bool file_has_name(const SourceFile *file, const char *typed)
{
    g_autofree char *whole = g_canonicalize_filename(typed, NULL);
    g_autofree char *end =
        g_strconcat("/", g_str_has_prefix(typed, "./") ? typed + 2 : typed, NULL);
    return g_str_equal(file->raw_path, typed) || g_str_equal(file->raw_path, whole) ||
           g_str_has_suffix(file->raw_path, end);
}

static bool refuse_file(GArray *lines, const char *typed, GError **error)
{
    line_costs_sort_by_self(lines);
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    for (int own = 1; own >= 0; own--)
        for (guint i = 0; i < lines->len && names->len < MAX_NAMED_FILES; i++) {
            const LineCost *line = &g_array_index(lines, LineCost, i);
            if (line->location && line_is_own(line) == own &&
                !g_ptr_array_find(names, line->location->file->name, NULL))
                g_ptr_array_add(names, line->location->file->name);
        }
    g_autofree char *shown = printable_string(typed);
    g_autofree char *list = g_strjoinv(", ", (char **)names->pdata);
    return set_error(error, "no line of a file named '%s' has any cost; %s%s", shown,
                     *list ? "some that do: " : "build the program with -g", list);
}

static void clear_listing(gpointer listing)
{
    g_array_unref(((Listing *)listing)->lines);
    g_array_unref(((Listing *)listing)->wanted);
}

/* Sorts `lines`, and gives a Listing for each file among them that the query allows. */
static GArray *split_by_file(GArray *lines, const AnnotateQuery *query)
{
    line_costs_sort_by_position(lines);
    GArray *listings = g_array_new(FALSE, FALSE, sizeof(Listing));
    g_array_set_clear_func(listings, clear_listing);
    const LineCost *line = (const LineCost *)lines->data;
    for (guint first = 0, end = 0; first < lines->len && line[first].location; first = end) {
        const SourceFile *file = line[first].location->file;
        while (end < lines->len && line[end].location && line[end].location->file == file)
            end++;
        if (query->file && !file_has_name(file, query->file))
            continue;
        Listing listing = {file, g_array_new(FALSE, FALSE, sizeof(LineCost)),
                           g_array_new(FALSE, FALSE, sizeof(guint)), 0};
        g_array_append_vals(listing.lines, &line[first], end - first);
        g_array_append_val(listings, listing);
    }
    return listings;
}

/* The lines among which the hottest are sought: the user's own if any has a cost. */
static GArray *candidates_in(const GArray *listings)
{
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(LineCost));
    for (int system = 0; system <= 1 && !lines->len; system++)
        for (guint i = 0; i < listings->len; i++) {
            const Listing *listing = &g_array_index(listings, Listing, i);
            for (guint at = 0; listing->file->is_system == system && at < listing->lines->len; at++)
                if (g_array_index(listing->lines, LineCost, at).inclusive)
                    g_array_append_vals(lines, &g_array_index(listing->lines, LineCost, at), 1);
        }
    return lines;
}

/* Adds the first `count` lines' locations to the set, unless they hardly matter beside the first.
 */
static void choose_first(GHashTable *chosen, const GArray *lines, guint count, bool by_self)
{
    const LineCost *line = (const LineCost *)lines->data;
    for (guint i = 0; i < lines->len && (!count || i < count); i++)
        if (!count || (by_self ? line[i].self > line[0].self / 100
                               : line[i].inclusive > line[0].inclusive / 100))
            g_hash_table_add(chosen, (gpointer)line[i].location);
}

/* The hottest by self cost, and perhaps the calls that lead to them. Leaves the leader first. */
static GHashTable *choose_hottest(GArray *lines, guint count, bool with_calls)
{
    GHashTable *chosen = g_hash_table_new(NULL, NULL);
    line_costs_sort_by_self(lines);
    choose_first(chosen, lines, count, true);
    if (with_calls) {
        line_costs_sort_by_inclusive(lines);
        choose_first(chosen, lines, count, false);
    }
    return chosen;
}

static int compare_numbers(gconstpointer a, gconstpointer b)
{
    return largest_first(*(const guint *)b, *(const guint *)a);
}

/* Wants the lines in `chosen`, or without that all lines and their functions' definitions. */
static void mark_wanted(const Model *model, Listing *listing, GHashTable *chosen)
{
    for (guint i = 0; i < listing->lines->len; i++) {
        const LineCost *line = &g_array_index(listing->lines, LineCost, i);
        if (chosen && !g_hash_table_contains(chosen, line->location))
            continue;
        const Location *definition = chosen ? NULL : source_definition(model, line->function);
        if (definition && definition->file == listing->file && definition->line)
            g_array_append_vals(listing->wanted, &definition->line, 1);
        g_array_append_vals(listing->wanted, &line->location->line, 1);
        listing->rank = MAX(listing->rank, line->inclusive);
    }
    g_array_sort(listing->wanted, compare_numbers);
}

static int compare_ranks(gconstpointer a, gconstpointer b)
{
    return largest_first(((const Listing *)a)->rank, ((const Listing *)b)->rank);
}

static void suggest_next(Document *document, const AnnotateQuery *query, const Function *function)
{
    Selection whole = selection_of_everything();
    whole.metric =
        query->selection->metric == &wall_metric ? whole.metric : query->selection->metric;
    whole.process = query->selection->process;
    g_autofree char *options = selection_options(query->function ? &whole : query->selection);
    g_autofree char *name = query->function ? printable_string(query->function)
                                            : drop_templates(function_name(function), 0);
    g_autofree char *word = shell_word(text_width(name) <= MAX_TYPED_WIDTH ? name : "NAME");
    document_suggest(document, query->function ? "its machine code" : "all of that function",
                     "annotate %s%s--function=%s", options,
                     query->function ? "--by=instruction " : "", word);
}

static Document *annotate(const Model *model, const AnnotateQuery *query, const GArray *lines,
                          GArray *listings)
{
    g_autoptr(GArray) candidates = candidates_in(listings);
    /* Among system lines, the costliest calls are only those that start the program. */
    bool with_calls = query->function || query->file ||
                      (candidates->len && line_is_own((const LineCost *)candidates->data));
    g_autoptr(GHashTable) hottest = choose_hottest(candidates, query->hottest, with_calls);
    for (guint i = 0; i < listings->len; i++)
        mark_wanted(model, &g_array_index(listings, Listing, i),
                    query->function || query->file ? NULL : hottest);
    g_array_sort(listings, compare_ranks);

    Document *document = cost_document_new("annotate", model, query->selection);
    uint64_t total = selection_total(query->selection, model);
    add_listings(document, query, listings, total);
    remark_on_lines(document, model, query->selection, lines, total);
    if (candidates->len) {
        const LineCost *leader = (const LineCost *)candidates->data;
        find_line(document, query->selection, leader, total);
        suggest_next(document, query, leader->function);
    }
    return document;
}

static bool has_instruction_costs(const Selection *selection)
{
    return !selection_splits_processes(selection) && selection->metric != &wall_metric;
}

/* With no lines to show, the machine code is the next best. */
static Document *annotate_without_lines(const Model *model, const AnnotateQuery *query,
                                        const GArray *lines, GError **error)
{
    const Selection *selection = query->selection;
    g_autofree char *subject = printable_string(query->function ?: "the run");
    g_autofree char *where = selection_describe(selection);
    if (!lines->len) {
        set_error(error, "%s has no %s%s", subject, selection->metric->noun, where);
        return NULL;
    }
    if (!has_instruction_costs(selection)) {
        set_error(error, "%s has no source lines%s; build with -g, or try --by=instruction",
                  subject, where);
        return NULL;
    }
    Document *document = analyse_annotate_instructions(model, query, error);
    if (document)
        document_remark(document, REMARK_NOTICE,
                        "There are no source lines, so these are instructions. Build with -g and "
                        "record again, or install a library's debug symbols.");
    return document;
}

/* The lines of its libraries say less about such a program than its own machine code. */
static Document *annotate_program_without_lines(const Model *model, const AnnotateQuery *query,
                                                const LineCost *costliest, GError **error)
{
    AnnotateQuery narrowed = *query;
    narrowed.code = costliest->function;
    return analyse_annotate_instructions(model, &narrowed, error);
}

Document *analyse_annotate_lines(const Model *model, const AnnotateQuery *query, GError **error)
{
    g_autoptr(GArray) focus =
        query->function ? find_functions(model, query->function, error) : NULL;
    if (query->function && !focus)
        return NULL;
    const bool *flags = focus ? (const bool *)focus->data : NULL;
    source_add_system_lines(model);
    g_autoptr(GArray) lines = line_costs(model, query->selection, flags);
    g_autoptr(GArray) listings = split_by_file(lines, query);
    const LineCost *lineless = query->function || query->file
                                   ? NULL
                                   : program_without_lines(model, query->selection, lines);
    Document *document = NULL;
    if (lineless && lineless->self && has_instruction_costs(query->selection))
        document = annotate_program_without_lines(model, query, lineless, error);
    else if (listings->len)
        document = annotate(model, query, lines, listings);
    else if (!query->file)
        document = annotate_without_lines(model, query, lines, error);
    else
        refuse_file(lines, query->file, error);
    if (document && lineless)
        find_lack_of_lines(document, lineless->function->object);
    return document;
}
