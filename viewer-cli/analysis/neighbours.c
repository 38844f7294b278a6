#include "analysis/neighbours.h"

#include "analysis/find_function.h"
#include "model/path_walk.h"
#include "model/printable.h"
#include "output/numbers.h"

typedef struct {
    const Model *model;
    const TopQuery *query;
    Document *document;
    const bool *focus;
    const Function *leader; /* the costliest in the focus */
    bool has_several_sites;
} Neighbourhood;

/* Finds the costliest call site for each caller of the focus, or for each callee. */
typedef struct {
    const bool *focus;
    bool of_callers;
    GHashTable *cost_of_site; /* by the site's index and the neighbour's */
    const Location **sites;   /* these two by neighbour */
    uint64_t *costs;
    bool any, several;
} SiteSearch;

static void weigh_site(const PathStep *step, void *data)
{
    SiteSearch *search = data;
    if (!step->site || !search->focus[(search->of_callers ? step->function : step->caller)->index])
        return;
    guint row = (search->of_callers ? step->caller : step->function)->index;
    gpointer key = pair_key(step->site->index, row);
    uint64_t cost =
        GPOINTER_TO_SIZE(g_hash_table_lookup(search->cost_of_site, key)) + step->inclusive;
    g_hash_table_insert(search->cost_of_site, key, GSIZE_TO_POINTER(cost));
    search->any = true;
    search->several |= search->sites[row] && search->sites[row]->line != step->site->line;
    if (cost >= search->costs[row]) {
        search->sites[row] = step->site;
        search->costs[row] = cost;
    }
}

static void pass_by(const PathStep *step G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
}

/* A Location for each function, or NULL if there is none at all. The caller frees the array. */
static const Location **find_sites(Neighbourhood *view, bool of_callers)
{
    guint count = view->model->symbols->functions->len;
    g_autoptr(GHashTable) cost_of_site = g_hash_table_new(hash_packed_pair, NULL);
    g_autofree uint64_t *costs = g_new0(uint64_t, count);
    SiteSearch search = {.focus = view->focus,
                         .of_callers = of_callers,
                         .cost_of_site = cost_of_site,
                         .sites = g_new0(const Location *, count),
                         .costs = costs};
    path_walk(view->model, view->query->selection, pass_by, weigh_site, &search);
    view->has_several_sites |= search.several;
    if (!search.any)
        g_clear_pointer(&search.sites, g_free);
    return search.sites;
}

/* Returns the costliest neighbour outside the focus, if any, and adds the rows'
 * costs to `sum`. */
static const Function *add_neighbours(Neighbourhood *view, bool callers, uint64_t *sum)
{
    g_autoptr(GArray) rows =
        (callers ? tally_callers : tally_callees)(view->model, view->query->selection, view->focus);
    g_autofree const Location **sites = find_sites(view, callers);
    tally_sort_by_inclusive(rows);
    Table *table = document_add_table(view->document, callers ? "callers" : "callees");
    table->title = g_strdup(callers ? "Called by:" : "Calls:");
    table->whole = selection_total(view->query->selection, view->model);
    table->shown_rows = view->query->shown_rows;
    table_add_column(table, "inclusive", "inclusive", COLUMN_SHARE | COLUMN_SUMMED);
    add_call_columns(table, 0);
    add_function_columns(table);
    if (sites)
        add_line_columns(table);
    const Function *costliest = NULL;
    for (guint i = 0; i < rows->len; i++) {
        const TallyRow *row = &g_array_index(rows, TallyRow, i);
        const Function *function = view->model->symbols->functions->pdata[row->index];
        table_add(table, COUNT_VALUE(row->inclusive));
        add_calls(table, callers ? view->leader : function, COUNT_VALUE(row->calls));
        add_function(table, function);
        if (sites)
            add_line(table, sites[row->index]);
        *sum += row->inclusive;
        if (!costliest && !view->focus[row->index] && function != view->model->symbols->entry)
            costliest = function;
    }
    return costliest;
}

/* The rows of the functions in the focus that ran. */
static GArray *tally_matches(const Model *model, const Selection *selection, const bool *focus)
{
    g_autoptr(GArray) all = tally_functions(model, selection);
    GArray *matches = g_array_new(FALSE, FALSE, sizeof(TallyRow));
    for (guint i = 0; i < all->len; i++)
        if (focus[g_array_index(all, TallyRow, i).index])
            g_array_append_vals(matches, &g_array_index(all, TallyRow, i), 1);
    tally_sort_by_inclusive(matches);
    return matches;
}

static char *describe_calls(const Model *model, const GArray *matches, uint64_t calls)
{
    bool inlined = false;
    for (guint i = 0; i < matches->len; i++) {
        const Function *function =
            model->symbols->functions->pdata[g_array_index(matches, TallyRow, i).index];
        inlined |= function->inlining != INLINED_NEVER;
    }
    if (inlined && !calls)
        return g_strdup("which is inlined");
    return g_strdup_printf("called %s time%s%s", spell_count(calls).text, plural(calls),
                           inlined ? " and also inlined" : "");
}

static TallyRow add_summary(const Neighbourhood *view, const GArray *matches)
{
    const Selection *selection = view->query->selection;
    const TallyRow *first = &g_array_index(matches, TallyRow, 0);
    TallyRow sum = matches->len == 1 ? *first : tally_focus(view->model, selection, view->focus);
    uint64_t total = selection_total(selection, view->model);
    g_autofree char *name = function_in_prose(view->leader);
    g_autofree char *where = selection_describe(selection);
    g_autofree char *how = describe_calls(view->model, matches, sum.calls);
    document_remark(view->document, REMARK_FINDING,
                    "%s, %s, has %s of the %s %s%s: %s itself, and %s in what it "
                    "calls.",
                    name, how, spell_share(sum.inclusive, total).text, spell_count(total).text,
                    selection->metric->noun, where, spell_count(sum.self).text,
                    spell_count(sum.inclusive - sum.self).text);
    document_set(view->document, "self", COUNT_VALUE(sum.self));
    document_set(view->document, "inclusive", COUNT_VALUE(sum.inclusive));
    document_set(view->document, "calls", COUNT_VALUE(sum.calls));

    Table *table = add_function_ranking(view->document, view->model, selection, matches);
    table->is_for_programs = matches->len == 1;
    table->shown_rows = view->query->shown_rows;
    table->title = g_strdup_printf("%u functions have this name; --full-names tells them apart:",
                                   matches->len);
    return sum;
}

Document *analyse_neighbours(const Model *model, const TopQuery *query, const char *name,
                             GError **error)
{
    const Selection *selection = query->selection;
    g_autoptr(GArray) flags = find_functions(model, name, error);
    if (!flags)
        return NULL;
    const bool *focus = (const bool *)flags->data;
    g_autoptr(GArray) matches = tally_matches(model, selection, focus);
    if (matches->len == 0) {
        g_autofree char *shown = printable_string(name);
        g_autofree char *where = selection_describe(selection);
        set_error(error, "'%s' has no calls and no %s%s", shown, selection->metric->noun, where);
        return NULL;
    }

    Neighbourhood view = {
        model,
        query,
        cost_document_new("top", model, selection),
        focus,
        model->symbols->functions->pdata[g_array_index(matches, TallyRow, 0).index],
        false};
    TallyRow sum = add_summary(&view, matches);
    uint64_t from_callers = 0, in_callees = 0;
    const Function *caller = add_neighbours(&view, true, &from_callers);
    add_neighbours(&view, false, &in_callees);
    if (view.has_several_sites)
        document_remark(view.document, REMARK_NOTE,
                        "Where a row has calls on several lines, it names the costliest.");
    note_inline_shares(view.document, model);
    if (from_callers > sum.inclusive || in_callees > sum.inclusive - sum.self)
        document_remark(
            view.document, REMARK_NOTE,
            "The function is recursive, so these rows overlap: each counts all that ran "
            "while such a call was on the stack.");
    if (caller)
        suggest_neighbours(view.document, selection, caller);
    return view.document;
}
