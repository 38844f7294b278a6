#include "analysis/startup/callees.h"

#include "model/path_walk.h"

struct CalleeSearch {
    GHashTable *by_path; /* from TracePath to a table of callees, or to NULL if several share it */
    bool phases[VGT_PHASE_COUNT];
    GPtrArray *stack; /* for each frame of the walk, the table that its callees go to, or NULL */
};

CalleeSearch *callee_search_new(void)
{
    CalleeSearch *search = g_new(CalleeSearch, 1);
    *search = (CalleeSearch){.by_path = g_hash_table_new(NULL, NULL), .stack = g_ptr_array_new()};
    g_ptr_array_add(search->stack, NULL);
    return search;
}

void callee_search_free(CalleeSearch *search)
{
    g_hash_table_unref(search->by_path);
    g_ptr_array_unref(search->stack);
    g_free(search);
}

void callee_search_add(CalleeSearch *search, const Image *image, uint64_t path_id,
                       GHashTable *callees)
{
    const TraceStream *stream = image->stream;
    TracePath *path = STREAM_PATH(stream, id_map_find(&stream->paths.ids, path_id));
    /* One destructor that was registered in two places has two rows but one path, whose callees
     * cannot be divided between them. */
    gpointer earlier;
    bool is_shared =
        g_hash_table_lookup_extended(search->by_path, path, NULL, &earlier) && earlier != callees;
    g_hash_table_insert(search->by_path, path, is_shared ? NULL : callees);
    search->phases[STREAM_ROOT(stream, path->root)->phase] = true;
}

bool is_initialiser_helper(const Function *function)
{
    const char *name = function_name(function);
    return g_str_has_prefix(name, "__static_initialization_and_destruction") ||
           g_str_has_prefix(name, "__cxx_global_var_init");
}

static GHashTable *innermost(const CalleeSearch *search)
{
    return search->stack->pdata[search->stack->len - 1];
}

static void enter(const PathStep *step, void *data)
{
    CalleeSearch *search = data;
    GHashTable *callees = NULL;
    if (!step->inlined)
        callees =
            g_hash_table_lookup(search->by_path, STREAM_PATH(step->image->stream, step->path));
    if (!callees && innermost(search) && is_initialiser_helper(step->function))
        callees = innermost(search);
    g_ptr_array_add(search->stack, callees);
}

static void leave(const PathStep *step, void *data)
{
    CalleeSearch *search = data;
    g_ptr_array_set_size(search->stack, (int)search->stack->len - 1);
    GHashTable *callees = innermost(search);
    if (!callees || step->function->kind == VGT_FUNCTION_PLT ||
        is_initialiser_helper(step->function))
        return;
    gsize cost = GPOINTER_TO_SIZE(g_hash_table_lookup(callees, step->function));
    g_hash_table_insert(callees, (gpointer)step->function,
                        GSIZE_TO_POINTER(cost + step->inclusive));
}

void callee_search_run(CalleeSearch *search, const Model *model, const Selection *selection)
{
    Selection part = *selection;
    for (part.phase = 0; part.phase < VGT_PHASE_COUNT; part.phase++)
        if (search->phases[part.phase])
            path_walk(model, &part, enter, leave, search);
}

static int costliest_first(gconstpointer a, gconstpointer b)
{
    const Callee *left = a, *right = b;
    int order = largest_first(left->cost, right->cost);
    return order ? order : largest_first(right->function->index, left->function->index);
}

GArray *callees_in_order(GHashTable *callees)
{
    GArray *ordered = g_array_new(FALSE, FALSE, sizeof(Callee));
    GHashTableIter each;
    g_hash_table_iter_init(&each, callees);
    for (gpointer function, cost; g_hash_table_iter_next(&each, &function, &cost);) {
        Callee callee = {function, GPOINTER_TO_SIZE(cost)};
        g_array_append_val(ordered, callee);
    }
    g_array_sort(ordered, costliest_first);
    return ordered;
}
