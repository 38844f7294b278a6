#include "analysis/signatures/observed_calls.h"

typedef struct Call {
    const Function *caller, *callee;
    const struct Call *next; /* from the same address, in any object */
} Call;

struct ObservedCalls {
    Program *program;
    const GPtrArray *described;
    GPtrArray *calls;
    GHashTable *by_address;
    GHashTable *binaries; /* by Object; NULL for one that is gone */
};

static bool is_build_of(const Object *object, const Binary *binary)
{
    VgtBytes id = elf_build_id(binary->functions);
    g_autofree char *build_id = hexadecimal(id.data, id.size);
    g_autofree char *name = g_path_get_basename(binary->path);
    return g_strcmp0(object->build_id, build_id) == 0 &&
           (id.size || g_str_equal(object->name, name));
}

static bool has_loaded(const Model *model, const Binary *binary)
{
    for (guint i = 0; i < model->symbols->objects->len; i++)
        if (is_build_of(model->symbols->objects->pdata[i], binary))
            return true;
    return false;
}

static void add_image(ObservedCalls *calls, const Image *image)
{
    const TraceStream *stream = image->stream;
    for (uint32_t index = 1; index <= stream->calls.ids.count; index++) {
        const TraceCall *seen = STREAM_CALL(stream, index);
        const Function *callee = image->functions[seen->callee];
        if (!seen->caller || callee->kind == VGT_FUNCTION_PLT)
            continue;
        gpointer address =
            GSIZE_TO_POINTER(STREAM_FUNCTION(stream, seen->caller)->offset + seen->site);
        Call call = {image->functions[seen->caller], callee,
                     g_hash_table_lookup(calls->by_address, address)};
        Call *kept = g_memdup2(&call, sizeof call);
        g_ptr_array_add(calls->calls, kept);
        g_hash_table_insert(calls->by_address, address, kept);
    }
}

ObservedCalls *observed_calls_new(Program *program, const GPtrArray *models,
                                  const GPtrArray *described, GError **error)
{
    g_autoptr(ObservedCalls) calls = g_new(ObservedCalls, 1);
    *calls = (ObservedCalls){program, described, g_ptr_array_new_with_free_func(g_free),
                             g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)};
    for (guint i = 0; i < models->len; i++) {
        const Model *model = models->pdata[i];
        if (!has_loaded(model, program->binaries->pdata[0])) {
            set_error(error, "this build of the file did not run in the trace; record it again");
            return NULL;
        }
        for (guint image = 0; image < model->images->len; image++)
            add_image(calls, model->images->pdata[image]);
    }
    return g_steal_pointer(&calls);
}

void observed_calls_free(ObservedCalls *calls)
{
    if (!calls)
        return;
    g_ptr_array_unref(calls->calls);
    g_hash_table_unref(calls->by_address);
    g_hash_table_unref(calls->binaries);
    g_free(calls);
}

static const Binary *loaded_binary(const ObservedCalls *calls, const Object *object)
{
    const GPtrArray *binaries = calls->program->binaries;
    const Binary *found = g_hash_table_lookup(calls->binaries, object);
    for (guint i = 0; !found && i < binaries->len; i++)
        if (is_build_of(object, binaries->pdata[i]))
            g_hash_table_insert(calls->binaries, (gpointer)object,
                                (gpointer)(found = binaries->pdata[i]));
    return found;
}

static Routine *routine_of(ObservedCalls *calls, const Function *function)
{
    const Object *object = function->object;
    const Binary *binary = loaded_binary(calls, object);
    if (!binary && find_described_library(calls->described, object->name))
        return function->symbol
                   ? program_routine_of(calls->program, NULL, (Pointer){.symbol = function->symbol})
                   : NULL;
    if (!binary && object->build_id && !g_hash_table_contains(calls->binaries, object)) {
        Binary *opened =
            binary_new(debug_file_open(object->raw_file, object->build_id, DEBUG_SEARCH_SYSTEM),
                       object->raw_file, BINARY_WHOLE);
        g_hash_table_insert(calls->binaries, (gpointer)object, opened);
        if (opened) {
            program_add(calls->program, opened);
            program_add_needed(calls->program, calls->described);
        }
        binary = opened;
    }
    return binary ? program_routine_at(calls->program, binary, function->offset) : NULL;
}

void observed_calls_find(ObservedCalls *calls, const Binary *binary, uint64_t address,
                         GPtrArray *routines)
{
    for (const Call *call = g_hash_table_lookup(calls->by_address, GSIZE_TO_POINTER(address)); call;
         call = call->next) {
        if (loaded_binary(calls, call->caller->object) != binary)
            continue;
        Routine *routine = routine_of(calls, call->callee);
        if (!g_ptr_array_find(routines, routine, NULL))
            g_ptr_array_add(routines, routine);
    }
}
