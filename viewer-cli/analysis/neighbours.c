#include "analysis/neighbours.h"

#include "analysis/find_function.h"
#include "model/printable.h"
#include "output/numbers.h"

typedef struct {
    const Model *model;
    const TopQuery *query;
    Document *document;
    const bool *focus;
} Neighbourhood;

/* Takes over `rows`. Returns the costliest neighbour outside the focus, if any, and adds the rows'
 * costs to `sum`. */
static const Function *add_neighbours(const Neighbourhood *view, const char *key, const char *title,
                                      GArray *rows, uint64_t *sum)
{
    tally_sort_by_inclusive(rows);
    Table *table = document_add_table(view->document, key);
    table->title = g_strdup(title);
    table->whole = selection_total(&view->query->selection, view->model);
    table->shown_rows = view->query->shown_rows;
    table_add_column(table, "inclusive", "inclusive", COLUMN_SHARE | COLUMN_SUMMED);
    table_add_column(table, "calls", "calls", COLUMN_SUMMED);
    add_function_columns(table);
    const Function *costliest = NULL;
    for (guint i = 0; i < rows->len; i++) {
        const TallyRow *row = &g_array_index(rows, TallyRow, i);
        const Function *function = view->model->symbols->functions->pdata[row->index];
        table_add(table, COUNT_VALUE(row->inclusive));
        table_add(table, COUNT_VALUE(row->calls));
        add_function(table, function);
        *sum += row->inclusive;
        if (!costliest && !view->focus[row->index] && function != view->model->symbols->entry)
            costliest = function;
    }
    g_array_unref(rows);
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

static TallyRow add_summary(const Neighbourhood *view, const GArray *matches)
{
    const Selection *selection = &view->query->selection;
    const TallyRow *first = &g_array_index(matches, TallyRow, 0);
    TallyRow sum = matches->len == 1 ? *first : tally_focus(view->model, selection, view->focus);
    uint64_t total = selection_total(selection, view->model);
    g_autofree char *name = function_in_prose(view->model->symbols->functions->pdata[first->index]);
    g_autofree char *where = selection_describe(selection);
    document_remark(view->document, REMARK_FINDING,
                    "%s, called %s time%s, has %s of the %s %s%s: %s itself, and %s in what it "
                    "calls.",
                    name, spell_count(sum.calls).text, plural(sum.calls),
                    spell_share(sum.inclusive, total).text, spell_count(total).text,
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
    const Selection *selection = &query->selection;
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

    Neighbourhood view = {model, query, cost_document_new("top", model, selection), focus};
    TallyRow sum = add_summary(&view, matches);
    uint64_t from_callers = 0, in_callees = 0;
    const Function *caller = add_neighbours(
        &view, "callers", "Called by:", tally_callers(model, selection, focus), &from_callers);
    add_neighbours(&view, "callees", "Calls:", tally_callees(model, selection, focus), &in_callees);
    if (from_callers > sum.inclusive || in_callees > sum.inclusive - sum.self)
        document_remark(
            view.document, REMARK_NOTE,
            "The function is recursive, so these rows overlap: each counts all that ran "
            "while such a call was on the stack.");
    if (caller)
        suggest_neighbours(view.document, selection, caller);
    return view.document;
}
