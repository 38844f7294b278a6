#include "analysis/data/sharing_list.h"

#include <string.h>

#include "analysis/data/shared_ranges.h"
#include "model/system_code.h"

static void clear_listed(void *data)
{
    Listed *listed = data;
    g_array_unref(listed->ranges);
    g_array_unref(listed->code);
    g_free(listed->name);
    g_free(listed->advice);
}

static const SharedUse *use_of(const Sharing *sharing, const SharedLine *line, guint index)
{
    return &g_array_index(sharing->profile->uses, SharedUse, line->first_use + index);
}

static bool is_programs_own(const DataObject *object)
{
    /* The library makes the mappings that hold its threads' own records. */
    return object->file && object->kind != VGT_DATA_MAPPING &&
           !is_runtime_library(object->file->name);
}

/* Neither the data nor the code is the program's. */
static bool is_of_runtime(const Sharing *sharing, const SharedLine *line)
{
    for (guint i = 0; i < line->use_count; i++) {
        const SharedUse *use = use_of(sharing, line, i);
        if (is_programs_own(use->object) ||
            (use->function && !is_runtime_library(use->function->object->name)))
            return false;
    }
    return !is_programs_own(line->object);
}

/* A frame's line is named after the variable that is written most. The caller frees it. */
static char *name_of_line(const Sharing *sharing, const SharedLine *line)
{
    const SharedUse *best = NULL;
    for (guint i = 0; line->object->kind == VGT_DATA_FRAME && i < line->use_count; i++) {
        const SharedUse *use = use_of(sharing, line, i);
        if (use->object == line->object && *use->field && use->kind != VGT_ACCESS_READ &&
            (!best || use->count > best->count))
            best = use;
    }
    return best ? g_strndup(best->field, strcspn(best->field, "[.")) : g_strdup(line->object->name);
}

static bool matches(const Sharing *sharing, const SharedLine *line, const char *name)
{
    const char *pattern = sharing->query->object;
    for (guint i = 0; pattern && i < line->use_count; i++) {
        const DataObject *object = use_of(sharing, line, i)->object;
        if (data_name_matches(object, object->name, pattern))
            return true;
    }
    return !pattern || data_name_matches(line->object, name, pattern);
}

static void consider(Sharing *sharing, const SharedLine *line)
{
    const SharingQuery *query = sharing->query;
    g_autofree char *name = name_of_line(sharing, line);
    if (!matches(sharing, line, name))
        return;
    sharing->any_matches = true;
    LeftOut *left_out = !query->with_runtime && !query->object && is_of_runtime(sharing, line)
                            ? &sharing->of_runtime
                        : !line->use_count || line->bounces < query->min_bounces ? &sharing->lesser
                                                                                 : NULL;
    if (left_out) {
        left_out->spells += line->use_count ? 1 : line->spells;
        left_out->bounces += line->bounces;
        return;
    }
    Listed listed = {.line = line,
                     .ranges = shared_ranges_of(sharing->model, sharing->profile, line, false),
                     .code = shared_ranges_of(sharing->model, sharing->profile, line, true),
                     .name = g_steal_pointer(&name)};
    listed.advice = sharing_advice(line, listed.ranges, listed.code, &listed.remedy);
    g_array_append_val(sharing->listed, listed);
}

/* False sharing comes first, since it is a fault of layout that can always be mended. */
static int compare_listed(gconstpointer a, gconstpointer b)
{
    const SharedLine *left = ((const Listed *)a)->line, *right = ((const Listed *)b)->line;
    return left->is_true - right->is_true
               ?: largest_first(left->bounces, right->bounces)
                      ?: largest_first(right->address, left->address);
}

void sharing_list_lines(Sharing *sharing)
{
    const GArray *lines = sharing->profile->lines;
    sharing->listed = g_array_new(FALSE, FALSE, sizeof(Listed));
    g_array_set_clear_func(sharing->listed, clear_listed);
    for (guint i = 0; i < lines->len; i++)
        consider(sharing, &g_array_index(lines, SharedLine, i));
    g_array_sort(sharing->listed, compare_listed);
}
