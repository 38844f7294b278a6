#include "analysis/diff/comparison.h"

#include <inttypes.h>

#include "analysis/diff/linked_libc.h"
#include "analysis/diff/modules.h"
#include "analysis/diff/renames.h"
#include "model/entry_points.h"
#include "model/source.h"
#include "model/stable_names.h"
#include "model/system_code.h"

const char *const owner_names[OWNER_COUNT] = {"program", "allocator", "loader", "system"};
const char *const side_names[SIDE_COUNT] = {"old", "new"};

static void free_match(gpointer data)
{
    g_free(((Match *)data)->name);
    g_free(data);
}

static const GPtrArray *functions_of(const Comparison *comparison, Side side)
{
    return comparison->models[side]->symbols->functions;
}

static bool is_unnamed(const Function *function)
{
    return function->kind == VGT_FUNCTION_UNNAMED && function->object->build_id;
}

static bool is_allocator(const Function *function)
{
    Role role = function_role(function);
    return role == ROLE_ALLOCATES || role == ROLE_FREES;
}

static char *function_key(const Function *function, const Module *module, const char *name)
{
    if (function->kind == VGT_FUNCTION_PLT)
        return g_strdup_printf("%u\nplt", module->index);
    if (is_unnamed(function))
        return g_strdup_printf("%u\n%" PRIx64, module->index,
                               module->rebuilt ? 0 : function->offset);
    return g_strdup_printf("%u %s", module->index, name);
}

static Match *add_match(Comparison *comparison, const Function *function, const Module *module,
                        const char *name, bool is_linked_libc)
{
    bool falls_back = is_unnamed(function) && module->rebuilt;
    Match *match = g_new(Match, 1);
    *match =
        (Match){.index = comparison->matches->len,
                .kind = falls_back ? MATCHED_BY_OBJECT : MATCHED_BY_NAME,
                .module = module,
                .name = falls_back ? g_strdup_printf("[%s]", module_name(module)) : g_strdup(name),
                .owner = is_allocator(function) ? OWNER_ALLOCATOR
                         : is_linked_libc       ? OWNER_SYSTEM
                                                : module->owner};
    /* Whoever rebuilds a system library wants to see inside it. */
    bool is_opened = match->owner == OWNER_SYSTEM && !is_linked_libc && module->rebuilt &&
                     module->objects[OLD] && module->objects[NEW];
    match->is_opaque =
        (match->owner != OWNER_PROGRAM && !is_opened) || is_standard_library_name(name);
    g_ptr_array_add(comparison->matches, match);
    return match;
}

static void add_functions(Comparison *comparison, Side side, GHashTable *by_key)
{
    const GPtrArray *functions = functions_of(comparison, side);
    g_autofree LinkedLibc *libcs = find_linked_libcs(comparison->models[side]);
    comparison->match_of[side] = g_new(Match *, functions->len);
    for (guint i = 0; i < functions->len; i++) {
        const Function *function = functions->pdata[i];
        Module *module = comparison->module_of[side][function->object->index];
        g_autofree char *name = without_clone_suffixes(function_name(function));
        g_autofree char *key = function_key(function, module, name);
        const LinkedLibc *libc = &libcs[function->object->index];
        bool is_libc = function->symbol && function->offset >= libc->start;
        Match *match = g_hash_table_lookup(by_key, key);
        if (!match) {
            match = add_match(comparison, function, module, name, is_libc);
            match->is_opaque |= libc->is_there && is_reserved_name(name) &&
                                !source_definition(comparison->models[side], function);
            g_hash_table_insert(by_key, g_steal_pointer(&key), match);
        }
        /* A name that the program has too is the program's, so that no limit passes over it. */
        if (!is_libc && match->owner == OWNER_SYSTEM && module->owner == OWNER_PROGRAM) {
            match->owner = OWNER_PROGRAM;
            match->is_opaque = false;
        }
        if (!match->functions[side])
            match->functions[side] = function;
        comparison->match_of[side][i] = match;
    }
}

static void add_sizes(Comparison *comparison, Side side)
{
    const Model *model = comparison->models[side];
    bool *counted = g_new0(bool, model->symbols->functions->len);
    for (guint i = 0; i < model->images->len; i++) {
        const Image *image = model->images->pdata[i];
        for (uint32_t index = 1; index <= image->stream->functions.ids.count; index++) {
            guint function = image->functions[index]->index;
            if (!counted[function])
                comparison->match_of[side][function]->bytes[side] +=
                    STREAM_FUNCTION(image->stream, index)->size;
            counted[function] = true;
        }
    }
    g_free(counted);
}

/* `heirs` has, by index, the Match that takes over another's functions, or NULL. */
static void merge_matches(Comparison *comparison, Match *const *heirs)
{
    for (Side side = OLD; side < SIDE_COUNT; side++) {
        for (guint i = 0; i < functions_of(comparison, side)->len; i++) {
            Match *match = comparison->match_of[side][i], *heir = heirs[match->index];
            if (!heir)
                continue;
            if (!heir->functions[side])
                heir->functions[side] = match->functions[side];
            heir->bytes[side] += match->bytes[side];
            match->functions[side] = NULL;
            match->bytes[side] = 0;
            comparison->match_of[side][i] = heir;
        }
    }
}

static bool has_only_name(const Match *match, Side side)
{
    const Function *function = match->functions[side];
    return function && function->symbol && !match->functions[other_side(side)];
}

/* If only one build is stripped, the names of the other have nothing to match either. */
static void find_stripped(const Comparison *comparison, Match **heirs)
{
    Match **fallbacks = g_new0(Match *, comparison->modules->len);
    for (guint i = 0; i < comparison->matches->len; i++) {
        Match *match = comparison->matches->pdata[i];
        if (match->kind == MATCHED_BY_OBJECT)
            fallbacks[match->module->index] = match;
    }
    uint64_t(*bytes)[SIDE_COUNT] = g_malloc0_n(comparison->modules->len, sizeof *bytes);
    for (guint i = 0; i < comparison->matches->len; i++) {
        const Match *match = comparison->matches->pdata[i];
        for (Side side = OLD; side < SIDE_COUNT; side++)
            if (has_only_name(match, side))
                bytes[match->module->index][side] += match->bytes[side];
    }
    for (guint i = 0; i < comparison->matches->len; i++) {
        const Match *match = comparison->matches->pdata[i];
        Match *fallback = fallbacks[match->module->index];
        Side side = match->functions[OLD] ? OLD : NEW, other = other_side(side);
        /* The other build has no names of its own, and much more code without any. */
        if (fallback && has_only_name(match, side) && !bytes[match->module->index][other] &&
            fallback->bytes[other] > 2 * fallback->bytes[side])
            heirs[i] = fallback;
    }
    g_free(fallbacks);
    g_free(bytes);
}

static void find_moved(const Comparison *comparison, Match **heirs)
{
    g_autoptr(GHashTable) vanished = g_hash_table_new(g_str_hash, g_str_equal);
    /* The old run's matches were made first. */
    for (guint i = 0; i < comparison->matches->len; i++) {
        Match *match = comparison->matches->pdata[i];
        if (!is_unmatched(match))
            continue;
        const Match *old;
        if (match->functions[OLD]) {
            g_hash_table_insert(vanished, match->name, match);
        } else if (g_hash_table_steal_extended(vanished, match->name, NULL, (gpointer *)&old)) {
            heirs[old->index] = match;
            match->kind = MATCHED_AS_MOVED;
        }
    }
}

Comparison *comparison_new(const Model *old, const Model *new)
{
    Comparison *comparison = g_new(Comparison, 1);
    *comparison = (Comparison){.models = {old, new},
                               .modules = g_ptr_array_new_with_free_func(g_free),
                               .matches = g_ptr_array_new_with_free_func(free_match)};
    match_modules(comparison);
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (Side side = OLD; side < SIDE_COUNT; side++) {
        add_functions(comparison, side, by_key);
        add_sizes(comparison, side);
    }
    void (*const inferences[])(const Comparison *, Match **) = {find_stripped, find_moved,
                                                                find_renames};
    for (size_t i = 0; i < G_N_ELEMENTS(inferences); i++) {
        Match **heirs = g_new0(Match *, comparison->matches->len);
        inferences[i](comparison, heirs);
        merge_matches(comparison, heirs);
        g_free(heirs);
    }
    return comparison;
}

void comparison_free(Comparison *comparison)
{
    if (!comparison)
        return;
    for (Side side = OLD; side < SIDE_COUNT; side++) {
        g_free(comparison->module_of[side]);
        g_free(comparison->match_of[side]);
    }
    g_ptr_array_unref(comparison->matches);
    g_ptr_array_unref(comparison->modules);
    g_free(comparison);
}
