#include "model/libraries.h"

#include "base/huge_pages.h"
#include <string.h>

#include "model/printable.h"
#include "trace/costs.h"

static const char *without_folder(const char *file)
{
    const char *slash = strrchr(file, '/');
    return slash ? slash + 1 : file;
}

static char **split_names(VgtBytes bytes)
{
    GPtrArray *names = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    for (size_t start = 0, end = 0; end < bytes.size; end++)
        if (!bytes.data[end]) {
            g_ptr_array_add(names, printable(bytes.data + start, end - start));
            start = end + 1;
        }
    return (char **)g_ptr_array_free(names, FALSE);
}

Library *library_new(const VgtRecord *record, guint index)
{
    VgtBytes soname = record->library.soname;
    Library *library = g_new(Library, 1);
    *library = (Library){.index = index,
                         .kind = record->library.kind,
                         .file = printable(record->library.file.data, record->library.file.size),
                         .needed_names = split_names(record->library.needs),
                         .needs = g_ptr_array_new(),
                         .inherited = record->library.inherited};
    library->name =
        soname.size ? printable(soname.data, soname.size) : g_strdup(without_folder(library->file));
    return library;
}

void library_free(Library *library)
{
    g_free(library->file);
    g_free(library->name);
    g_strfreev(library->needed_names);
    g_ptr_array_unref(library->needs);
    g_free(library);
}

/* For changing a library that a step or another library points to. */
static Library *own(Steps *steps, const Library *library)
{
    return steps->libraries->pdata[library->index];
}

static void add_steps(Steps *steps)
{
    for (guint i = 0; i < steps->steps->len; i++) {
        const Step *step = steps->steps->pdata[i];
        if (!step->library)
            continue;
        Library *library = own(steps, step->library);
        costs_add(&library->costs, &step->self);
        if (step->kind == VGT_STEP_DLOPEN && !library->opened_by && !library->inherited &&
            library->kind == VGT_OBJECT_LIBRARY && library->load_time >= step->start)
            library->opened_by = step;
    }
}

/* ---- Who needs whom ---- */

static void add_name(GHashTable *by_name, const char *name, const Library *library)
{
    GPtrArray *loads = g_hash_table_lookup(by_name, name);
    if (!loads)
        g_hash_table_insert(by_name, (gpointer)name, loads = g_ptr_array_new());
    if (!loads->len || ((const Library *)loads->pdata[loads->len - 1])->index < library->index)
        g_ptr_array_add(loads, (gpointer)library);
}

/* Maps each name to the loads that answer to it, in order. */
static GHashTable *libraries_by_name(const Steps *steps)
{
    GHashTable *by_name =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < steps->libraries->len; i++) {
        const Library *library = steps->libraries->pdata[i];
        add_name(by_name, library->name, library);
        add_name(by_name, library->file, library);
        add_name(by_name, without_folder(library->file), library);
    }
    /* A library without a soname may have been found through a link. */
    for (guint i = 0; i < steps->steps->len; i++) {
        const Step *step = steps->steps->pdata[i];
        if (step->kind == VGT_STEP_SEARCH && step->library && step->request)
            add_name(by_name, step->request, step->library);
    }
    return by_name;
}

/* Of a file that was loaded several times: the first load after the asker's, or else the last. */
static const Library *load_for(const GPtrArray *loads, const Library *asker)
{
    guint low = 0, high = loads->len - 1;
    while (low < high) {
        guint middle = (low + high) / 2;
        if (((const Library *)loads->pdata[middle])->index > asker->index)
            high = middle;
        else
            low = middle + 1;
    }
    return loads->pdata[low];
}

static void add_needs(Steps *steps)
{
    g_autoptr(GHashTable) by_name = libraries_by_name(steps);
    for (guint i = 0; i < steps->libraries->len; i++) {
        Library *asker = steps->libraries->pdata[i];
        for (char **name = asker->needed_names; *name; name++) {
            const GPtrArray *loads = g_hash_table_lookup(by_name, *name);
            Library *needed = loads ? own(steps, load_for(loads, asker)) : NULL;
            if (!needed)
                continue;
            g_ptr_array_add(asker->needs, needed);
            if (!needed->needed_by && !needed->opened_by && needed->index > i)
                needed->needed_by = asker;
        }
    }
}

/* ---- Which are used ----
 * Files are numbered from 1, and 0 stands for the program. Code that runs below a library's own
 * step runs for that library's sake, and makes its file used only if that library is. */

typedef struct {
    GHashTable *numbers; /* by file */
    GHashTable *calls;   /* a set of pairs of numbers */
    GPtrArray *callees;  /* a GArray of numbers for each number */
} Uses;

static guint number_of(const Uses *uses, const char *file)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(uses->numbers, file));
}

static void number_files(Uses *uses, const Steps *steps)
{
    g_ptr_array_add(uses->callees, g_array_new(FALSE, FALSE, sizeof(guint)));
    for (guint i = 0; i < steps->libraries->len; i++) {
        const Library *library = steps->libraries->pdata[i];
        if (library->kind != VGT_OBJECT_LIBRARY || number_of(uses, library->file))
            continue;
        g_hash_table_insert(uses->numbers, library->file, GUINT_TO_POINTER(uses->callees->len));
        g_ptr_array_add(uses->callees, g_array_new(FALSE, FALSE, sizeof(guint)));
    }
}

static void add_calls(Uses *uses, const Steps *steps)
{
    const Image *image = steps->image;
    const TraceStream *stream = image->stream;
    guint *file_of = g_new0(guint, (size_t)stream->functions.ids.count + 1);
    for (uint32_t index = 1; index <= stream->functions.ids.count; index++)
        file_of[index] = number_of(uses, image->functions[index]->object->file);

    /* A number plus 1 for each path that begins a step, and then for every path. */
    guint *sake = prefer_huge_pages(g_new0(guint, (size_t)stream->paths.ids.count + 1));
    for (guint i = 0; i < steps->steps->len; i++) {
        const Step *step = steps->steps->pdata[i];
        if (step_is_function(step) && step->library)
            sake[id_map_find(&stream->paths.ids, step->path)] =
                number_of(uses, step->library->file) + 1;
    }
    for (uint32_t index = 1; index <= stream->paths.ids.count; index++) {
        const TracePath *path = STREAM_PATH(stream, index);
        if (!sake[index])
            sake[index] = path->call ? sake[path->parent] : 1;
        guint callee = file_of[STREAM_CALL(stream, path->call)->callee];
        gsize pair = (gsize)sake[index] << 32 | callee;
        if (!callee || g_hash_table_contains(uses->calls, GSIZE_TO_POINTER(pair)))
            continue;
        /* A forked child also names paths that only its parent ran. */
        VgtCosts costs;
        cost_table_get(stream->path_costs, index, &costs);
        if (costs_are_zero(&costs))
            continue;
        g_hash_table_add(uses->calls, GSIZE_TO_POINTER(pair));
        g_array_append_val(uses->callees->pdata[sake[index] - 1], callee);
    }
    g_free(sake);
    g_free(file_of);
}

static void mark_used(Steps *steps)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) calls = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) callees = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    Uses uses = {numbers, calls, callees};
    number_files(&uses, steps);
    add_calls(&uses, steps);

    bool *used = g_new0(bool, callees->len);
    guint *queue = g_new0(guint, callees->len);
    used[0] = true;
    for (guint next = 0, end = 1; next < end; next++) {
        const GArray *reached = callees->pdata[queue[next]];
        for (guint i = 0; i < reached->len; i++) {
            guint callee = g_array_index(reached, guint, i);
            if (!used[callee])
                queue[end++] = callee;
            used[callee] = true;
        }
    }
    for (guint i = 0; i < steps->libraries->len; i++) {
        Library *library = steps->libraries->pdata[i];
        library->used = used[number_of(&uses, library->file)];
    }
    g_free(queue);
    g_free(used);
}

void libraries_link(Steps *steps)
{
    add_steps(steps);
    add_needs(steps);
    mark_used(steps);
}
