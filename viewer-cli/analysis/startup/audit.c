#include "analysis/startup/audit.h"

#include <string.h>

#include "analysis/find_function.h"
#include "model/printable.h"
#include "trace/costs.h"

uint64_t audit_value(const Audit *audit, const VgtCosts *costs)
{
    return metric_value(audit->query.selection->metric, costs);
}

void part_add(Part *sum, const Part *more)
{
    costs_add(&sum->costs, &more->costs);
    sum->count += more->count;
    sum->failed_opens += more->failed_opens;
}

static void add_to_parts(Parts *parts, const Step *step)
{
    for (Stage stage = 0; stage < STAGE_COUNT; stage++)
        costs_add(&parts->of[stage][step->kind].costs, &step->self_in[stage]);
    part_add(&parts->of[step->stage][step->kind],
             &(Part){.count = step->count, .failed_opens = step->failed_opens});
}

static LibrarySum *sum_of(const Audit *audit, const Library *library)
{
    return g_hash_table_lookup(audit->library_by_file, library->file);
}

bool audit_has_step(const Audit *audit, const Step *step)
{
    return !audit->query.library || (step->library && sum_of(audit, step->library)->is_chosen);
}

static void add_libraries(Audit *audit, const Steps *steps)
{
    for (guint i = 0; i < steps->libraries->len; i++) {
        const Library *library = steps->libraries->pdata[i];
        LibrarySum *sum = sum_of(audit, library);
        if (!sum) {
            sum = g_new0(LibrarySum, 1);
            sum->first = library;
            sum->image = steps->image;
            g_ptr_array_add(audit->libraries, sum);
            g_hash_table_insert(audit->library_by_file, library->file, sum);
        }
        sum->used |= library->used;
        costs_add(&sum->costs, &library->costs);
    }
}

static void add_image(Audit *audit, Steps *steps)
{
    g_ptr_array_add(audit->images, steps);
    add_libraries(audit, steps);
    for (guint i = 0; i < steps->steps->len; i++) {
        const Step *step = steps->steps->pdata[i];
        LibrarySum *library = step->library ? sum_of(audit, step->library) : NULL;
        add_to_parts(&audit->parts, step);
        if (library)
            add_to_parts(&library->parts, step);
        for (Stage stage = 0; library && stage < STAGE_COUNT; stage++)
            costs_add(&library->stages[stage], &step->self_in[stage]);
    }
    for (Stage stage = 0; stage < STAGE_COUNT; stage++) {
        costs_add(&audit->stages[stage], &steps->stages[stage]);
        costs_add(&audit->total, &steps->stages[stage]);
        for (VgtPhase phase = 0; phase < VGT_PHASE_COUNT; phase++)
            costs_add(&audit->rest[stage][phase], &steps->rest[stage][phase]);
    }
    const GArray *roots = steps->image->stream->roots;
    for (guint i = 0; i < roots->len; i++) {
        VgtCosts costs = root_costs(&g_array_index(roots, TraceRoot, i));
        costs_add(&audit->phases[g_array_index(roots, TraceRoot, i).phase], &costs);
    }
}

static GPtrArray *selected_images(const Audit *audit)
{
    GPtrArray *selected = g_ptr_array_new();
    for (guint i = 0; i < audit->model->images->len; i++) {
        Image *image = audit->model->images->pdata[i];
        if (selection_has_process(audit->query.selection, image->process))
            g_ptr_array_add(selected, image);
    }
    return selected;
}

/* Sets `ends[i]` for each image that reached the query's mark or, if none did, its function. */
static bool find_until(Audit *audit, const GPtrArray *images, GPtrArray *ends, GError **error)
{
    const char *name = audit->query.until;
    VgtCosts spent;
    for (guint i = 0; i < images->len; i++)
        if (steps_find_mark(audit->model, images->pdata[i], name, &spent)) {
            ends->pdata[i] = g_memdup2(&spent, sizeof spent);
            audit->images_with_until++;
        }
    if (audit->images_with_until)
        return true;
    g_autoptr(GArray) functions = find_functions(audit->model, name, error);
    if (!functions) {
        g_prefix_error(error, "there is no such mark, and ");
        return false;
    }
    const bool *flags = (const bool *)functions->data;
    for (guint i = 0; i < functions->len; i++) {
        const Function *function = audit->model->symbols->functions->pdata[i];
        audit->until_is_inlined |= flags[i] && function->inlining != INLINED_NEVER;
    }
    for (guint i = 0; i < images->len; i++)
        if ((audit->until_is_inlined ? steps_find_first_sign : steps_find_first_call)(
                audit->model, images->pdata[i], flags, &spent)) {
            ends->pdata[i] = g_memdup2(&spent, sizeof spent);
            audit->images_with_until++;
        }
    g_autofree char *shown = printable_string(name);
    return audit->images_with_until ||
           set_error(
               error,
               "no first call of '%s' was seen: it is inlined and calls nothing of its own, or "
               "first ran in another process; a mark from vgtimeline.h works anywhere",
               shown);
}

/* A name may stop before a dot or a dash: libz for libz.so.1, and libLLVM for libLLVM-14.so.1. */
static bool answers_to(const Library *library, const char *name, bool exactly)
{
    if (g_str_equal(library->name, name) || g_str_equal(library->file, name))
        return true;
    return !exactly && g_str_has_prefix(library->name, name) &&
           strchr(".-", library->name[strlen(name)]);
}

static bool choose_library(Audit *audit, GError **error)
{
    g_autofree char *name = printable_string(audit->query.library);
    for (int exactly = true; exactly >= 0; exactly--) {
        bool found = false;
        for (guint i = 0; i < audit->libraries->len; i++) {
            LibrarySum *library = audit->libraries->pdata[i];
            found |= library->is_chosen = answers_to(library->first, name, exactly);
        }
        if (found)
            return true;
    }
    return set_error(error, "no library named '%s' was loaded; `vgt startup -n 0` lists them all",
                     name);
}

static int costliest_in_startup_first(gconstpointer a, gconstpointer b, gpointer audit)
{
    const LibrarySum *left = *(LibrarySum *const *)a, *right = *(LibrarySum *const *)b;
    return largest_first(audit_value(audit, &left->stages[STAGE_STARTUP]),
                         audit_value(audit, &right->stages[STAGE_STARTUP]));
}

static int costliest_first(gconstpointer a, gconstpointer b, gpointer audit)
{
    return largest_first(audit_value(audit, &(*(LibrarySum *const *)a)->costs),
                         audit_value(audit, &(*(LibrarySum *const *)b)->costs));
}

static void rank_libraries(Audit *audit)
{
    g_ptr_array_sort_with_data(audit->libraries, costliest_in_startup_first, audit);
    for (guint i = 0; i < audit->libraries->len; i++)
        if (!((const LibrarySum *)audit->libraries->pdata[i])->used)
            g_ptr_array_add(audit->unused, audit->libraries->pdata[i]);
    g_ptr_array_sort_with_data(audit->unused, costliest_first, audit);
}

static bool add_images(Audit *audit, GError **error)
{
    g_autoptr(GPtrArray) images = selected_images(audit);
    g_autoptr(GPtrArray) ends = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_set_size(ends, (int)images->len);
    if (audit->query.until && !find_until(audit, images, ends, error))
        return false;
    for (guint i = 0; i < images->len; i++) {
        Steps *steps = steps_load(audit->model, images->pdata[i], ends->pdata[i], error);
        if (!steps)
            return false;
        add_image(audit, steps);
    }
    rank_libraries(audit);
    return true;
}

Audit *audit_new(const Model *model, const StartupQuery *query, GError **error)
{
    Audit *audit = g_new(Audit, 1);
    *audit = (Audit){.model = model,
                     .query = *query,
                     .images = g_ptr_array_new_with_free_func((GDestroyNotify)steps_free),
                     .libraries = g_ptr_array_new_with_free_func(g_free),
                     .unused = g_ptr_array_new(),
                     .library_by_file = g_hash_table_new(g_str_hash, g_str_equal)};
    if (add_images(audit, error) && (!query->library || choose_library(audit, error)))
        return audit;
    audit_free(audit);
    return NULL;
}

void audit_free(Audit *audit)
{
    if (!audit)
        return;
    g_hash_table_unref(audit->library_by_file);
    g_ptr_array_unref(audit->unused);
    g_ptr_array_unref(audit->libraries);
    g_ptr_array_unref(audit->images);
    g_free(audit);
}
