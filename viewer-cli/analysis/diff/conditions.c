#include "analysis/diff/conditions.h"

#include <inttypes.h>
#include <string.h>

#include "analysis/common.h"
#include "analysis/settings.h"
#include "analysis/sound_run.h"
#include "model/entry_points.h"
#include "model/names.h"
#include "model/printable.h"
#include "output/numbers.h"
#include "trace/cursor.h"

enum {
    SHOWN_BUILD_ID_DIGITS = 12,
    /* The last level sees only what the first levels miss. */
    NEEDS_I1 = 1 << VGT_I1_MISSES | 1 << VGT_LL_MISSES,
    NEEDS_D1 = 1 << VGT_D1_MISSES | 1 << VGT_LL_MISSES,
    NEEDS_LL = 1 << VGT_LL_MISSES
};

/* ---- Settings ---- */

static const Image *first_image(const Comparison *comparison, Side side)
{
    return comparison->models[side]->images->pdata[0];
}

static char *spell_arguments(const Image *image)
{
    VgtBytes command = image->stream->image.image.command;
    size_t program = strnlen((const char *)command.data, command.size) + 1;
    return program < command.size
               ? printable_command(command.data + program, command.size - program)
               : g_strdup("none");
}

static char *spell_environment(const Image *image)
{
    const VgtRecord *record = &image->stream->image;
    return g_strdup_printf(
        "%s variable%s, %s bytes", spell_count(record->image.variable_count).text,
        plural(record->image.variable_count), spell_count(record->image.variable_bytes).text);
}

unsigned unpinned_inputs(const Model *model)
{
    unsigned inputs = 0;
    for (guint i = 0; i < model->images->len; i++) {
        const Image *image = model->images->pdata[i];
        g_autoptr(RecordCursor) cursor =
            record_cursor_new(model->file, image->stream->name, VGT_SECTION_TIMELINE);
        for (VgtRecord record; record_cursor_next(cursor, &record);)
            if (record.kind == VGT_RECORD_INPUT)
                inputs |= 1U << record.input.kind;
    }
    return inputs;
}

char *spell_inputs(unsigned inputs)
{
    GString *text = g_string_new(inputs ? NULL : "none");
    for (VgtInputKind kind = 0; kind < VGT_INPUT_KIND_COUNT; kind++)
        if (inputs >> kind & 1)
            g_string_append_printf(text, "%s%s", text->len ? ", " : "", input_kinds[kind].name);
    return g_string_free(text, FALSE);
}

static const struct {
    const char *name;
    SettingSpeller *spell;
    uint64_t changed_metrics; /* the stored ones whose very meaning depends on it */
} settings[] = {
    {"Valgrind", spell_valgrind, 0},
    {"arguments", spell_arguments, 0},
    {ENVIRONMENT_CONDITION, spell_environment, 0},
    {"--env", spell_environment_mode, 0},
    {"--seed", spell_seed, 0},
    {"--max-paths", spell_max_paths, 0},
    {"I1 cache", spell_i1, NEEDS_I1},
    {"D1 cache", spell_d1, NEEDS_D1},
    {"LL cache", spell_ll, NEEDS_LL},
};

static void clear_condition(gpointer data)
{
    Condition *condition = data;
    g_free(condition->name);
    g_free(condition->values[OLD]);
    g_free(condition->values[NEW]);
}

/* Takes over the values. */
static void add_if_different(GArray *conditions, const char *name, char *old, char *new)
{
    Condition condition = {g_strdup(name), {old, new}};
    if (g_str_equal(old, new))
        clear_condition(&condition);
    else
        g_array_append_val(conditions, condition);
}

static char *spell_build(const Object *object)
{
    return g_strdup_printf("build-id %.*s", SHOWN_BUILD_ID_DIGITS,
                           *object->build_id ? object->build_id : "missing");
}

GArray *differing_conditions(const Comparison *comparison, const unsigned inputs[SIDE_COUNT])
{
    GArray *conditions = g_array_new(FALSE, FALSE, sizeof(Condition));
    g_array_set_clear_func(conditions, clear_condition);
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        add_if_different(conditions, settings[i].name,
                         settings[i].spell(first_image(comparison, OLD)),
                         settings[i].spell(first_image(comparison, NEW)));
    for (guint i = 0; i < comparison->modules->len; i++) {
        const Module *module = comparison->modules->pdata[i];
        if (module->owner != OWNER_PROGRAM && module->objects[OLD] && module->objects[NEW])
            add_if_different(conditions, module_name(module), spell_build(module->objects[OLD]),
                             spell_build(module->objects[NEW]));
    }
    add_if_different(conditions, "unpinned inputs", spell_inputs(inputs[OLD]),
                     spell_inputs(inputs[NEW]));
    return conditions;
}

/* ---- Metrics ---- */

bool has_all_paths(const Comparison *comparison)
{
    for (Side side = OLD; side < SIDE_COUNT; side++) {
        const GPtrArray *functions = comparison->models[side]->symbols->functions;
        for (guint i = 0; i < functions->len; i++)
            if (((const Function *)functions->pdata[i])->kind == VGT_FUNCTION_PATH_LIMIT)
                return false;
    }
    return true;
}

bool check_recorded(const Comparison *comparison, const Metric *metric, GError **error)
{
    if (metric == &wall_metric)
        return set_error(error, "%s is real time, which differs in every run", metric->name);
    for (Side side = OLD; side < SIDE_COUNT; side++)
        if (metric_uses(metric, comparison->models[side]->wholly_unseen))
            return set_error(error, "the %s run has no %s: %s", side_names[side], metric->name,
                             unseen_reason(metric));
    return true;
}

bool check_comparable(const Comparison *comparison, const Metric *metric, GError **error)
{
    if (!check_recorded(comparison, metric, error))
        return false;
    for (Side side = OLD; side < SIDE_COUNT; side++) {
        if (metric_uses(metric, comparison->models[side]->partly_unseen))
            return set_error(error, "the %s run lacks some programs' %s: %s", side_names[side],
                             metric->name, unseen_reason(metric));
        if (own_rust_allocator_hides(comparison->models[side], metric))
            return set_error(error, "the %s program " OWN_RUST_ALLOCATOR, side_names[side]);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        if (!metric_uses(metric, settings[i].changed_metrics))
            continue;
        g_autofree char *old = settings[i].spell(first_image(comparison, OLD));
        g_autofree char *new = settings[i].spell(first_image(comparison, NEW));
        if (!g_str_equal(old, new))
            return set_error(error, "%s cannot be compared, because the %s was %s and is %s",
                             metric->name, settings[i].name, old, new);
    }
    return true;
}

/* ---- Endings ---- */

static uint64_t exit_status(const Process *process)
{
    return process_last_image(process)->stream->end.exit.status;
}

/* A sound run may have children that fail or go untraced too. */
static guint count_mishaps(const Model *model)
{
    guint mishaps = 0;
    for (guint i = 0; i < model->processes->len; i++) {
        const Process *process = model->processes->pdata[i];
        mishaps += process->ending != ENDING_EXITED || exit_status(process) != 0;
    }
    return mishaps;
}

bool check_endings(const Comparison *comparison, GError **error)
{
    const Model *old = comparison->models[OLD], *new = comparison->models[NEW];
    if (!check_run_is_sound(old, "the old run", error) ||
        !check_run_is_sound(new, "the new run", error))
        return false;
    uint64_t statuses[SIDE_COUNT] = {exit_status(old->processes->pdata[0]),
                                     exit_status(new->processes->pdata[0])};
    guint mishaps[SIDE_COUNT] = {count_mishaps(old), count_mishaps(new)};
    if (statuses[OLD] != statuses[NEW])
        return set_error(error,
                         "the old run exited with status %" PRIu64 " and the new one with %" PRIu64,
                         statuses[OLD], statuses[NEW]);
    if (mishaps[NEW] > mishaps[OLD])
        return set_error(
            error,
            "more of the new run's processes failed, were killed or went untraced: %u against %u",
            mishaps[NEW], mishaps[OLD]);
    return true;
}
