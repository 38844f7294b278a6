#include "model/tally.h"

#include "model/path_walk.h"

#define NO_ROW G_MAXUINT

typedef guint RowOf(const PathStep *step, const bool *focus);

typedef struct {
    TallyRow row;
    guint times_on_path;
} Counter;

typedef struct {
    RowOf *row_of;
    const bool *focus;
    bool counts_inner_calls;
    Counter *counters;
} Tally;

static void enter(const PathStep *step, void *data)
{
    const Tally *tally = data;
    guint row = tally->row_of(step, tally->focus);
    if (row == NO_ROW)
        return;
    Counter *counter = &tally->counters[row];
    counter->times_on_path++;
    counter->row.self += step->self;
    if (tally->counts_inner_calls || step->caller->object != step->function->object)
        counter->row.calls += step->calls;
}

static void leave(const PathStep *step, void *data)
{
    const Tally *tally = data;
    guint row = tally->row_of(step, tally->focus);
    if (row != NO_ROW && --tally->counters[row].times_on_path == 0)
        tally->counters[row].row.inclusive += step->inclusive;
}

static GArray *run_tally(const Model *model, const Selection *selection, Tally tally, guint size)
{
    tally.counters = g_new0(Counter, size);
    path_walk(model, selection, enter, leave, &tally);
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(TallyRow));
    for (guint index = 0; index < size; index++) {
        TallyRow row = tally.counters[index].row;
        row.index = index;
        if (row.inclusive || row.calls)
            g_array_append_val(rows, row);
    }
    g_free(tally.counters);
    return rows;
}

static GArray *tally_by_function(const Model *model, const Selection *selection, RowOf *row_of,
                                 const bool *focus)
{
    Tally tally = {.row_of = row_of, .focus = focus, .counts_inner_calls = true};
    return run_tally(model, selection, tally, model->symbols->functions->len);
}

static guint function_row(const PathStep *step, const bool *focus G_GNUC_UNUSED)
{
    return step->function->index;
}

GArray *tally_functions(const Model *model, const Selection *selection)
{
    return tally_by_function(model, selection, function_row, NULL);
}

static guint object_row(const PathStep *step, const bool *focus G_GNUC_UNUSED)
{
    const Object *object = step->function->object;
    return *object->file || step->self ? object->index : NO_ROW;
}

GArray *tally_objects(const Model *model, const Selection *selection)
{
    return run_tally(model, selection, (Tally){.row_of = object_row}, model->symbols->objects->len);
}

static guint caller_row(const PathStep *step, const bool *focus)
{
    return focus[step->function->index] ? step->caller->index : NO_ROW;
}

GArray *tally_callers(const Model *model, const Selection *selection, const bool *focus)
{
    return tally_by_function(model, selection, caller_row, focus);
}

static guint callee_row(const PathStep *step, const bool *focus)
{
    return focus[step->caller->index] ? step->function->index : NO_ROW;
}

GArray *tally_callees(const Model *model, const Selection *selection, const bool *focus)
{
    return tally_by_function(model, selection, callee_row, focus);
}

static guint focus_row(const PathStep *step, const bool *focus)
{
    return focus[step->function->index] ? 0 : NO_ROW;
}

TallyRow tally_focus(const Model *model, const Selection *selection, const bool *focus)
{
    g_autoptr(GArray) rows = tally_by_function(model, selection, focus_row, focus);
    return rows->len ? g_array_index(rows, TallyRow, 0) : (TallyRow){0};
}

static int compare_self(gconstpointer a, gconstpointer b)
{
    return largest_first(((const TallyRow *)a)->self, ((const TallyRow *)b)->self);
}

static int compare_inclusive(gconstpointer a, gconstpointer b)
{
    return largest_first(((const TallyRow *)a)->inclusive, ((const TallyRow *)b)->inclusive);
}

/* GLib's sort is stable, so the first of two sorts breaks the second's ties. */
void tally_sort_by_self(GArray *rows)
{
    g_array_sort(rows, compare_inclusive);
    g_array_sort(rows, compare_self);
}

void tally_sort_by_inclusive(GArray *rows)
{
    g_array_sort(rows, compare_self);
    g_array_sort(rows, compare_inclusive);
}
