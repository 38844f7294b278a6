#include "analysis/startup/ranking.h"

#include <inttypes.h>

#include "analysis/startup/callees.h"
#include "analysis/startup/columns.h"
#include "output/fit.h"
#include "output/numbers.h"
#include "trace/costs.h"

enum {
    SHOWN_CALLEES = 2,
    CALLEE_WIDTH = 48
};

/* RANKING_COUNT if it has none. */
static RankingKind ranking_of(const Step *step)
{
    if (step->kind == VGT_STEP_CONSTRUCTOR)
        return step->stage == STAGE_STARTUP ? RANKING_CONSTRUCTORS : RANKING_LATER_CONSTRUCTORS;
    if (step->kind == VGT_STEP_EXIT_HANDLER || step->kind == VGT_STEP_DESTRUCTOR)
        return RANKING_EXIT;
    return step->kind == VGT_STEP_DLOPEN ? RANKING_DLOPENS : RANKING_COUNT;
}

static char *key_of(const Image *image, const Step *step)
{
    StackFrame origin = step_origin(image, step);
    return g_strdup_printf("%d %d %" PRIu64 " %" PRIu64 " %p %p %p %s\n%s", step->stage, step->list,
                           step->position, step->offset, (const void *)step->function,
                           (const void *)origin.function, (const void *)origin.location,
                           step->library ? step->library->file : "",
                           step->request ? step->request : "");
}

static void free_row(gpointer row)
{
    g_hash_table_unref(((Ranked *)row)->callees);
    g_free(row);
}

static Ranked *row_for(Ranking *ranking, GHashTable *by_key, const Image *image, const Step *step)
{
    g_autofree char *key = key_of(image, step);
    Ranked *row = g_hash_table_lookup(by_key, key);
    if (!row) {
        row = g_new(Ranked, 1);
        *row = (Ranked){.first = step, .image = image, .callees = g_hash_table_new(NULL, NULL)};
        g_ptr_array_add(ranking->rows, row);
        g_hash_table_insert(by_key, g_steal_pointer(&key), row);
    }
    return row;
}

/* Each step's self cost goes to the innermost step around it that belongs in this ranking. */
static void rank_image(const Audit *audit, const Steps *steps, RankingKind kind, Ranking *ranking,
                       GHashTable *by_key, CalleeSearch *search)
{
    Ranked **holders = g_new0(Ranked *, steps->steps->len + 1);
    for (guint i = 0; i < steps->steps->len; i++) {
        const Step *step = steps->steps->pdata[i];
        if (ranking_of(step) != kind) {
            holders[i] = step->parent ? holders[step->parent->index] : NULL;
        } else if (audit_has_step(audit, step)) {
            holders[i] = row_for(ranking, by_key, steps->image, step);
            holders[i]->count++;
            costs_add(&holders[i]->inclusive, &step->inclusive);
            ranking->count++;
            if (step_is_function(step))
                callee_search_add(search, steps->image, step->path, holders[i]->callees);
        }
        if (holders[i]) {
            costs_add(&holders[i]->costs, &step->self);
            costs_add(&ranking->costs, &step->self);
        }
    }
    g_free(holders);
}

static int costliest_first(gconstpointer a, gconstpointer b, gpointer audit)
{
    return largest_first(audit_value(audit, &(*(Ranked *const *)a)->costs),
                         audit_value(audit, &(*(Ranked *const *)b)->costs));
}

Rankings rankings_of(const Audit *audit)
{
    Rankings rankings = {0};
    g_autoptr(CalleeSearch) search = callee_search_new();
    for (RankingKind kind = 0; kind < RANKING_COUNT; kind++) {
        Ranking *ranking = &rankings.of[kind];
        ranking->rows = g_ptr_array_new_with_free_func(free_row);
        g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        for (guint i = 0; i < audit->images->len; i++)
            rank_image(audit, audit->images->pdata[i], kind, ranking, by_key, search);
        g_ptr_array_sort_with_data(ranking->rows, costliest_first, (gpointer)audit);
    }
    callee_search_run(search, audit->model, audit->query.selection);
    return rankings;
}

void rankings_clear(Rankings *rankings)
{
    for (RankingKind kind = 0; kind < RANKING_COUNT; kind++)
        g_clear_pointer(&rankings->of[kind].rows, g_ptr_array_unref);
}

static void add_row(Table *table, const Audit *audit, const Ranked *row)
{
    g_autofree char *name = step_name(row->first);
    g_autoptr(GPtrArray) phrases = phrases_new();
    add_step_phrases(phrases, audit->model, row->image, row->first);
    if (row->count > 1)
        phrases_add(phrases, "%s times", spell_count(row->count).text);
    uint64_t inclusive = audit_value(audit, &row->inclusive);
    if (inclusive != audit_value(audit, &row->costs))
        phrases_add(phrases, "%s with the others that it runs", spell_count(inclusive).text);

    g_autoptr(GArray) callees = callees_in_order(row->callees);
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(callees->len + 1, NULL, TRUE);
    for (guint i = 0; i < callees->len; i++) {
        const Callee *callee = &g_array_index(callees, Callee, i);
        g_ptr_array_add(names, (gpointer)function_name(callee->function));
        if (i >= SHOWN_CALLEES || !callee->cost)
            continue;
        g_autofree char *fitted = fit_name(names->pdata[i], CALLEE_WIDTH);
        phrases_add(phrases, "%s in %s", spell_count(callee->cost).text, fitted);
    }
    add_costs(table, audit, &row->costs);
    table_add(table, text_value(name));
    table_add(table, LIST_VALUE(phrases->pdata));
    add_step(table, audit->model, row->image, row->first);
    table_add(table, COUNT_VALUE(row->count));
    table_add(table, LIST_VALUE(names->pdata));
}

void add_ranking(Document *document, const Audit *audit, const Rankings *rankings, RankingKind kind)
{
    static const struct {
        const char *key, *heading;
    } names[] = {
        [RANKING_CONSTRUCTORS] = {"constructors", "constructor"},
        [RANKING_DLOPENS] = {"dlopens", "dlopen, with its constructors"},
        [RANKING_LATER_CONSTRUCTORS] = {"later_constructors", "constructor after start-up"},
        [RANKING_EXIT] = {"exit_handlers", "exit handler or destructor"},
    };
    Table *table = add_cost_table(document, audit, names[kind].key, NULL);
    table->shown_rows = audit->query.rows;
    table_add_column(table, NULL, names[kind].heading, COLUMN_WORDS | COLUMN_ELASTIC);
    table_add_column(table, NULL, NULL, COLUMN_DETAILS);
    add_step_keys(table);
    table_add_column(table, "count", NULL, 0);
    table_add_column(table, "calls", NULL, 0);
    const GPtrArray *rows = rankings->of[kind].rows;
    for (guint i = 0; i < rows->len; i++)
        add_row(table, audit, rows->pdata[i]);
}
