#include "model/symbols.h"

#include <inttypes.h>
#include <string.h>

#include "model/demangle.h"
#include "model/names.h"
#include "model/printable.h"
#include "trace/object_files.h"

#define GENERATED_NAME "[generated code]"

static void free_object(gpointer data)
{
    Object *object = data;
    g_free(object->file);
    g_free(object->name);
    g_free(object->build_id);
    g_free(object->raw_file);
    g_free(object);
}

static void free_function(gpointer data)
{
    Function *function = data;
    g_free(function->symbol);
    g_free(function->name);
    g_free(function->signature);
    g_strfreev(function->aliases);
    g_free(function);
}

static Object *add_object(Symbols *symbols, const char *file)
{
    const char *slash = strrchr(file, '/');
    Object *object = g_new(Object, 1);
    *object = (Object){.index = symbols->objects->len,
                       .file = g_strdup(file),
                       .name = g_strdup(slash ? slash + 1 : file)};
    g_ptr_array_add(symbols->objects, object);
    return object;
}

/* Takes over `name`. */
static Function *add_function(Symbols *symbols, VgtFunctionKind kind, const Object *object,
                              char *name)
{
    Function *function = g_new(Function, 1);
    *function =
        (Function){.index = symbols->functions->len, .kind = kind, .object = object, .name = name};
    g_ptr_array_add(symbols->functions, function);
    return function;
}

Symbols *symbols_new(void)
{
    Symbols *symbols = g_new(Symbols, 1);
    symbols->objects = g_ptr_array_new_with_free_func(free_object);
    symbols->functions = g_ptr_array_new_with_free_func(free_function);
    symbols->by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    symbols->no_object = add_object(symbols, "");
    symbols->cut_short = add_function(symbols, VGT_FUNCTION_UNNAMED,
                                      add_object(symbols, "[cut short]"), g_strdup("[cut short]"));
    symbols->entry =
        add_function(symbols, VGT_FUNCTION_UNNAMED, symbols->no_object, g_strdup("[entry]"));
    return symbols;
}

void symbols_free(Symbols *symbols)
{
    g_hash_table_unref(symbols->by_key);
    g_ptr_array_unref(symbols->functions);
    g_ptr_array_unref(symbols->objects);
    g_free(symbols);
}

/* The build id keeps apart two programs that were built at one path during the run. */
static char *key_of_object(VgtBytes file, VgtBytes build_id)
{
    g_autofree char *key = object_key(file, build_id);
    return g_strconcat("object ", key, NULL);
}

Object *symbols_find_object(const Symbols *symbols, VgtBytes file, VgtBytes build_id)
{
    g_autofree char *key = key_of_object(file, build_id);
    return g_hash_table_lookup(symbols->by_key, key);
}

const Object *symbols_add_object(Symbols *symbols, const TraceObject *source)
{
    const Object *known = symbols_find_object(symbols, source->file, source->build_id);
    if (known)
        return known;
    bool is_file = source->kind != VGT_OBJECT_GENERATED;
    g_autofree char *file = printable(source->file.data, source->file.size);
    Object *object = add_object(symbols, is_file ? file : GENERATED_NAME);
    if (is_file) {
        object->build_id = hexadecimal(source->build_id.data, source->build_id.size);
        object->raw_file = g_strdup((const char *)source->file.data);
    }
    g_hash_table_insert(symbols->by_key, key_of_object(source->file, source->build_id), object);
    return object;
}

/* NULL for a function that has a symbol. */
static char *invented_name(const TraceFunction *source, const Object *object)
{
    switch (source->kind) {
    case VGT_FUNCTION_PLT:
        return g_strdup_printf("[plt %s]", object->name);
    case VGT_FUNCTION_GENERATED:
        return g_strdup(GENERATED_NAME);
    case VGT_FUNCTION_SIGNAL:
        return g_strdup_printf("[signal %s]", signal_name(source->offset));
    case VGT_FUNCTION_COROUTINE:
        return g_strdup("[coroutine]");
    case VGT_FUNCTION_PATH_LIMIT:
        return g_strdup("[path limit]");
    default:
        if (source->kind == VGT_FUNCTION_NAMED && source->name.data[0])
            return NULL;
        return g_strdup_printf("%s+0x%" PRIx64, object->name, source->offset);
    }
}

static char **split_aliases(VgtBytes aliases)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (size_t at = 0; at < aliases.size; at += strlen((const char *)aliases.data + at) + 1)
        g_strv_builder_add(names, (const char *)aliases.data + at);
    return g_strv_builder_end(names);
}

const Function *symbols_add_function(Symbols *symbols, const TraceFunction *source,
                                     const Object *object)
{
    /* An object's several PLT sections make one function. */
    uint64_t offset = source->kind == VGT_FUNCTION_PLT ? 0 : source->offset;
    const char *symbol = source->kind == VGT_FUNCTION_NAMED ? (const char *)source->name.data : "";
    g_autofree char *key =
        g_strdup_printf("%u %u %" PRIx64 " %s", object->index, source->kind, offset, symbol);
    Function *function = g_hash_table_lookup(symbols->by_key, key);
    if (!function) {
        function = add_function(symbols, source->kind, object, invented_name(source, object));
        function->offset = source->offset;
        function->symbol = function->name ? NULL : g_strdup(symbol);
        function->aliases = source->aliases.size ? split_aliases(source->aliases) : NULL;
        g_hash_table_insert(symbols->by_key, g_steal_pointer(&key), function);
    }
    function->offset = MIN(function->offset, source->offset);
    return function;
}

const Function **symbols_add_stream(Symbols *symbols, const TraceStream *stream)
{
    /* In order of id, so that sealing does not change the order of rows that tie. */
    const Object **objects = g_new(const Object *, stream->objects.ids.count + 1);
    g_autofree uint32_t *object_order = id_map_sorted(&stream->objects.ids);
    objects[0] = symbols->no_object;
    for (const uint32_t *index = object_order; *index; index++)
        objects[*index] = symbols_add_object(symbols, STREAM_OBJECT(stream, *index));

    const Function **functions = g_new0(const Function *, stream->functions.ids.count + 1);
    g_autofree uint32_t *function_order = id_map_sorted(&stream->functions.ids);
    for (const uint32_t *index = function_order; *index; index++) {
        const TraceFunction *source = STREAM_FUNCTION(stream, *index);
        functions[*index] = symbols_add_function(symbols, source, objects[source->object]);
    }
    g_free(objects);
    return functions;
}

const Function *symbols_add_inlined(Symbols *symbols, const Object *object, const char *symbol)
{
    Function *function = add_function(symbols, VGT_FUNCTION_NAMED, object, NULL);
    function->symbol = g_strdup(symbol);
    function->inlining = INLINED_ALWAYS;
    return function;
}

static const char *remembered(char *const *slot, const char *symbol, char *(*spell)(const char *))
{
    if (!*slot) {
        g_autofree char *text = spell(symbol);
        *(char **)slot = printable_string(text);
    }
    return *slot;
}

const char *function_name(const Function *function)
{
    return remembered(&function->name, function->symbol, demangle_name);
}

const char *function_signature(const Function *function)
{
    if (!function->symbol)
        return function->name;
    return remembered(&function->signature, function->symbol, demangle_signature);
}
