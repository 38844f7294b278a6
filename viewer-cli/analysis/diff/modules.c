#include "analysis/diff/modules.h"

#include "model/source.h"
#include "model/stable_names.h"
#include "model/system_code.h"

/* By object index. */
static VgtObjectKind *object_kinds(const Model *model)
{
    VgtObjectKind *kinds = g_new0(VgtObjectKind, model->symbols->objects->len);
    for (guint i = 0; i < model->images->len; i++) {
        const Image *image = model->images->pdata[i];
        for (uint32_t index = 1; index <= image->stream->functions.ids.count; index++) {
            uint32_t object = STREAM_FUNCTION(image->stream, index)->object;
            kinds[image->functions[index]->object->index] =
                STREAM_OBJECT(image->stream, object)->kind;
        }
    }
    return kinds;
}

static GHashTable *program_names(const Model *model, const VgtObjectKind *kinds)
{
    GHashTable *names = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < model->symbols->objects->len; i++)
        if (kinds[i] == VGT_OBJECT_PROGRAM)
            g_hash_table_add(names, ((const Object *)model->symbols->objects->pdata[i])->name);
    return names;
}

/* Two builds of a program often have two names, so programs that the other run has no namesake for
 * are paired in order. */
static char *module_key(const Object *object, VgtObjectKind kind, GHashTable *other_programs,
                        guint *unpaired_programs)
{
    if (kind == VGT_OBJECT_LOADER)
        return g_strdup("/loader");
    if (kind != VGT_OBJECT_PROGRAM)
        return library_stem(object->name);
    if (g_hash_table_contains(other_programs, object->name))
        return g_strconcat("/program/", object->name, NULL);
    return g_strdup_printf("/unpaired/%u", ++*unpaired_programs);
}

static Owner owner_of(const Object *object, VgtObjectKind kind)
{
    if (kind == VGT_OBJECT_LOADER)
        return OWNER_LOADER;
    return kind == VGT_OBJECT_LIBRARY && is_system_library(object->file) ? OWNER_SYSTEM
                                                                         : OWNER_PROGRAM;
}

static bool is_rebuilt(const Module *module)
{
    const Object *old = module->objects[OLD], *new = module->objects[NEW];
    if (!old || !new)
        return true;
    return g_strcmp0(old->build_id, new->build_id) != 0 || (old->build_id && !*old->build_id);
}

static void add_objects(Comparison *comparison, Side side, const VgtObjectKind *kinds,
                        GHashTable *other_programs, GHashTable *by_key)
{
    const GPtrArray *objects = comparison->models[side]->symbols->objects;
    comparison->module_of[side] = g_new(Module *, objects->len);
    guint unpaired_programs = 0;
    for (guint i = 0; i < objects->len; i++) {
        const Object *object = objects->pdata[i];
        g_autofree char *key = module_key(object, kinds[i], other_programs, &unpaired_programs);
        Module *module = g_hash_table_lookup(by_key, key);
        if (!module) {
            module = g_new(Module, 1);
            *module =
                (Module){.index = comparison->modules->len, .owner = owner_of(object, kinds[i])};
            g_ptr_array_add(comparison->modules, module);
            g_hash_table_insert(by_key, g_steal_pointer(&key), module);
        }
        if (!module->objects[side])
            module->objects[side] = object;
        module->rebuilt = is_rebuilt(module);
        module->has_lines[side] |= source_has_lines(comparison->models[side], object);
        comparison->module_of[side][i] = module;
    }
}

void match_modules(Comparison *comparison)
{
    VgtObjectKind *kinds[SIDE_COUNT] = {object_kinds(comparison->models[OLD]),
                                        object_kinds(comparison->models[NEW])};
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (Side side = OLD; side < SIDE_COUNT; side++) {
        Side other = other_side(side);
        g_autoptr(GHashTable) others = program_names(comparison->models[other], kinds[other]);
        add_objects(comparison, side, kinds[side], others, by_key);
    }
    g_free(kinds[OLD]);
    g_free(kinds[NEW]);
}

const char *module_name(const Module *module)
{
    return module->objects[module->objects[NEW] ? NEW : OLD]->name;
}
