#include "analysis/diff/scope.h"

#include "analysis/find_function.h"
#include "model/entry_points.h"
#include "model/printable.h"
#include "trace/costs.h"

enum {
    REQUESTS = ALLOCATION_METRICS | 1 << VGT_SYSCALLS | 1 << VGT_SIGNALS | 1 << VGT_LOCKS |
               1 << VGT_CONTENDED_LOCKS
};

/* For each owner, the stored metrics that are the program's though they arise in its code. */
static const uint64_t passed_on[OWNER_COUNT] = {
    [OWNER_ALLOCATOR] = ALLOCATION_METRICS, [OWNER_SYSTEM] = REQUESTS};

Owner charged_owner(Owner owner, const Metric *metric)
{
    return metric_uses(metric, passed_on[owner]) ? OWNER_PROGRAM : owner;
}

/* ---- Walking ---- */

typedef struct {
    const Scope *scope;
    Side side;
    ScopeVisitor *enter;
    PathVisitor *leave;
    void *data;
    uint64_t allocator_depth;
} Walk;

static void enter_step(const PathStep *step, void *data)
{
    Walk *walk = data;
    Owner owner = match_of(walk->scope->comparison, walk->side, step->function)->owner;
    if (walk->allocator_depth || owner == OWNER_ALLOCATOR) {
        walk->allocator_depth++;
        owner = OWNER_ALLOCATOR;
    }
    if (!(walk->scope->focus.excluded >> owner & 1)) {
        walk->enter(step, owner, &step->costs, walk->data);
        return;
    }
    VgtCosts kept;
    for (int metric = 0; metric < VGT_STORED_METRIC_COUNT; metric++)
        kept.of[metric] = passed_on[owner] >> metric & 1 ? step->costs.of[metric] : 0;
    walk->enter(step, owner, &kept, walk->data);
}

static void leave_step(const PathStep *step, void *data)
{
    Walk *walk = data;
    walk->allocator_depth -= walk->allocator_depth > 0;
    if (walk->leave)
        walk->leave(step, walk->data);
}

void scope_walk(const Scope *scope, Side side, ScopeVisitor *enter, PathVisitor *leave, void *data)
{
    Walk walk = {scope, side, enter, leave, data, 0};
    path_walk_all_metrics(scope->comparison->models[side], &scope->selections[side], enter_step,
                          leave_step, &walk);
}

static void add_costs(const PathStep *step G_GNUC_UNUSED, Owner owner G_GNUC_UNUSED,
                      const VgtCosts *costs, void *total)
{
    costs_add(total, costs);
}

static VgtCosts sum_costs(const Scope *scope, Side side)
{
    const Selection *selection = &scope->selections[side];
    const GPtrArray *images = scope->comparison->models[side]->images;
    VgtCosts total = {0};
    if (scope->focus.excluded || selection->within_functions) {
        scope_walk(scope, side, add_costs, NULL, &total);
        return total;
    }
    for (guint i = 0; i < images->len; i++) {
        const Image *image = images->pdata[i];
        for (guint index = 0; index < image->stream->roots->len; index++) {
            const TraceRoot *root = STREAM_ROOT(image->stream, index);
            VgtCosts costs = root_costs(root);
            if (selection_has_root(selection, image, root))
                costs_add(&total, &costs);
        }
    }
    return total;
}

int64_t scope_change(const Scope *scope, const Metric *metric)
{
    return (int64_t)(metric_value(metric, &scope->totals[NEW]) -
                     metric_value(metric, &scope->totals[OLD]));
}

/* ---- Resolving ---- */

/* A name from either run selects the function in both, with all its clones. */
static bool select_functions(Scope *scope, const char *name, GError **error)
{
    const Comparison *comparison = scope->comparison;
    bool *named = g_new0(bool, comparison->matches->len);
    g_autoptr(GError) not_found = NULL;
    bool any = false;
    for (Side side = OLD; side < SIDE_COUNT; side++) {
        const Model *model = comparison->models[side];
        g_autoptr(GArray) found = find_functions(model, name, side == NEW ? &not_found : NULL);
        for (guint i = 0; i < model->symbols->functions->len; i++) {
            const Match *match = comparison->match_of[side][i];
            if (match->kind != MATCHED_BY_OBJECT &&
                ((found && g_array_index(found, bool, i)) || g_str_equal(match->name, name)))
                any = named[match->index] = true;
        }
    }
    for (Side side = OLD; side < SIDE_COUNT; side++) {
        guint count = comparison->models[side]->symbols->functions->len;
        bool *flags = g_new(bool, count);
        for (guint i = 0; i < count; i++)
            flags[i] = named[comparison->match_of[side][i]->index];
        scope->selections[side].within_functions = flags;
    }
    g_free(named);
    return any ||
           set_error(error, "%s", not_found ? not_found->message : "one of the builds is stripped");
}

static bool names_function(const Comparison *comparison, const Focus *focus)
{
    const char *name = focus->selection.within;
    if (!name || focus->is_within_function)
        return name != NULL;
    return !names_region(comparison->models[OLD], name) &&
           !names_region(comparison->models[NEW], name);
}

static bool check_totals(const Scope *scope, bool *is_absent, GError **error)
{
    bool ran[SIDE_COUNT] = {scope->totals[OLD].of[VGT_INSTRUCTIONS],
                            scope->totals[NEW].of[VGT_INSTRUCTIONS]};
    if (ran[OLD] && ran[NEW])
        return true;
    g_autofree char *where = focus_describe(&scope->focus);
    *is_absent = !ran[OLD] && !ran[NEW];
    if (*is_absent)
        return set_error(error, "nothing ran%s in either run", where);
    return set_error(
        error, "nothing ran%s in the %s run%s", where, side_names[ran[OLD] ? NEW : OLD],
        scope->selections[OLD].within_functions ? "; if it was inlined there, build with -g" : "");
}

static bool resolve(Scope *scope, bool *is_absent, GError **error)
{
    *is_absent = names_function(scope->comparison, &scope->focus) &&
                 !select_functions(scope, scope->focus.selection.within, error);
    if (*is_absent)
        return false;
    for (Side side = OLD; side < SIDE_COUNT; side++)
        scope->totals[side] = sum_costs(scope, side);
    return check_totals(scope, is_absent, error);
}

Scope *scope_new(const Comparison *comparison, const Focus *focus, bool *is_absent, GError **error)
{
    Scope *scope = g_new(Scope, 1);
    *scope = (Scope){.comparison = comparison,
                     .focus = *focus,
                     .selections = {focus->selection, focus->selection}};
    scope->selections[OLD].within_functions = scope->selections[NEW].within_functions = NULL;
    if (resolve(scope, is_absent ? is_absent : &(bool){false}, error))
        return scope;
    scope_free(scope);
    return NULL;
}

void scope_free(Scope *scope)
{
    if (!scope)
        return;
    g_free((gpointer)scope->selections[OLD].within_functions);
    g_free((gpointer)scope->selections[NEW].within_functions);
    g_free(scope);
}

/* ---- In words ---- */

static void append_excluded(GString *text, const char *before, unsigned excluded)
{
    for (Owner owner = 0; owner < OWNER_COUNT; owner++) {
        if (excluded >> owner & 1) {
            g_string_append_printf(text, "%s%s", before, owner_names[owner]);
            before = ",";
        }
    }
}

char *focus_describe(const Focus *focus)
{
    Selection selection = focus->selection;
    g_autofree char *within = selection.within ? printable_string(selection.within) : NULL;
    g_autofree char *region = selection.region ? printable_string(selection.region) : NULL;
    selection.within = within;
    selection.region = region;
    g_autofree char *where = selection_describe(&selection);
    GString *text = g_string_new(where);
    append_excluded(text, " without ", focus->excluded);
    return g_string_free(text, FALSE);
}

char *focus_options(const Focus *focus)
{
    g_autofree char *options = selection_options(&focus->selection);
    GString *text = g_string_new(options);
    if (focus->selection.region) {
        g_autofree char *word = shell_word(focus->selection.region);
        g_string_append_printf(text, "--region=%s ", word);
    }
    append_excluded(text, "--exclude=", focus->excluded);
    return g_string_free(g_string_append(text, focus->excluded ? " " : ""), FALSE);
}

bool parse_excluded(const char *text, unsigned *excluded, GError **error)
{
    g_auto(GStrv) words = g_strsplit_set(text, ",+ \t\r\n", 0);
    for (char **word = words; *word; word++) {
        Owner owner = OWNER_PROGRAM + 1;
        while (owner < OWNER_COUNT && g_ascii_strcasecmp(*word, owner_names[owner]) != 0)
            owner++;
        if (owner < OWNER_COUNT) {
            *excluded |= 1 << owner;
        } else if (**word) {
            g_autofree char *shown = printable_string(*word);
            return set_error(error, "only allocator, loader and system can be excluded, not '%s'",
                             shown);
        }
    }
    return true;
}
