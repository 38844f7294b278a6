/* Costs by source line, which lines each function has, and on request their text. */
#include "model/instructions.h"
#include "model/line_costs.h"
#include "model/source_text.h"
#include "page/sections.h"

enum {
    CONTEXT_LINES = 3,
    /* Each metric takes a walk of all paths, so a run with more gets lines for the first only. */
    MOST_PATHS_FOR_ALL_METRICS = 500000
};

typedef struct {
    const Function *function;
    const SourceFile *file;
    guint first, last;
} Extent;

static guint hash_extent(gconstpointer data)
{
    const Extent *extent = data;
    return extent->function->index * 0x9e3779b1U + extent->file->index;
}

static gboolean extents_equal(gconstpointer a, gconstpointer b)
{
    const Extent *left = a, *right = b;
    return left->function == right->function && left->file == right->file;
}

static void extend(GHashTable *known, GPtrArray *extents, const Location *location)
{
    Extent key = {location->function, location->file, location->line, location->line};
    Extent *extent = g_hash_table_lookup(known, &key);
    if (!extent) {
        extent = g_memdup2(&key, sizeof key);
        g_hash_table_add(known, extent);
        g_ptr_array_add(extents, extent);
    }
    extent->first = MIN(extent->first, location->line);
    extent->last = MAX(extent->last, location->line);
}

/* The stretch of each file in which each function ran. */
static GPtrArray *find_extents(const Model *model)
{
    GPtrArray *extents = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) known = g_hash_table_new(hash_extent, extents_equal);
    Selection everything = selection_of_everything();
    g_autoptr(GArray) instructions = instruction_costs(model, &everything);
    for (guint i = 0; i < instructions->len; i++) {
        const InstructionCost *row = &g_array_index(instructions, InstructionCost, i);
        for (const Location *at = source_locate(model, row->function, row->address); at;
             at = at->inlined_at)
            extend(known, extents, at);
    }
    return extents;
}

static json_t *extents_to_json(const GPtrArray *extents, PagePart *part)
{
    Series function = {0}, file = {0}, first = {0}, last = {0};
    for (guint i = 0; i < extents->len; i++) {
        const Extent *extent = extents->pdata[i];
        series_add(&function, extent->function->index);
        series_add(&file, extent->file->index);
        series_add(&first, extent->first);
        series_add(&last, extent->last);
    }
    return PART_TAKE_SERIES(part, {"function", &function}, {"file", &file}, {"first", &first},
                            {"last", &last});
}

static GArray *placed_lines(const Model *model, const Metric *metric)
{
    Selection selection = selection_of_everything();
    selection.metric = metric;
    GArray *lines = line_costs(model, &selection, NULL);
    line_costs_sort_by_position(lines);
    while (lines->len && !g_array_index(lines, LineCost, lines->len - 1).location)
        g_array_set_size(lines, lines->len - 1);
    return lines;
}

static json_t *costs_to_json(const GArray *lines, PagePart *part)
{
    Series file = {0}, line = {0}, self = {0}, inclusive = {0}, calls = {0};
    for (guint i = 0; i < lines->len; i++) {
        const LineCost *cost = &g_array_index(lines, LineCost, i);
        series_add(&file, cost->location->file->index);
        series_add(&line, cost->location->line);
        series_add(&self, cost->self);
        series_add(&inclusive, cost->inclusive);
        series_add(&calls, cost->calls);
    }
    return PART_TAKE_SERIES(part, {"file", &file}, {"line", &line}, {"self", &self},
                            {"inclusive", &inclusive}, {"calls", &calls});
}

static void add_text_around(json_t *by_number, const SourceText *text, guint line)
{
    guint last = MIN(MIN(line, text->lines->len) + CONTEXT_LINES, text->lines->len);
    for (guint number = MAX(line, CONTEXT_LINES + 1) - CONTEXT_LINES; number <= last; number++) {
        g_autofree char *key = g_strdup_printf("%u", number);
        json_object_set_new(by_number, key, json_string(text->lines->pdata[number - 1]));
    }
}

/* For the `count` lines that ran in one file. */
static json_t *file_to_json(const PageRequest *request, const LineCost *lines, guint count)
{
    const SourceFile *file = lines->location->file;
    if (!request->embeds_source)
        return json_pack("{s:s}", "path", file->path);
    g_autoptr(SourceText) text = source_text_read(file, request->source_maps);
    g_autofree char *notice = source_text_notice(file, text);
    json_t *by_number = json_object();
    for (guint i = 0; i < count; i++)
        add_text_around(by_number, text, lines[i].location->line);
    return json_pack("{s:s,s:s*,s:o}", "path", file->path, "notice", notice, "text", by_number);
}

static json_t *files_to_json(const PageRequest *request, const GArray *lines)
{
    json_t *by_index = json_object();
    const LineCost *line = (const LineCost *)lines->data;
    for (guint first = 0, next = 0; first < lines->len; first = next) {
        while (next < lines->len && line[next].location->file == line[first].location->file)
            next++;
        g_autofree char *key = g_strdup_printf("%u", line[first].location->file->index);
        json_object_set_new(by_index, key, file_to_json(request, &line[first], next - first));
    }
    return by_index;
}

static bool has_any_lines(const Model *model)
{
    for (guint i = 0; i < model->symbols->objects->len; i++)
        if (source_has_lines(model, model->symbols->objects->pdata[i]))
            return true;
    return false;
}

static uint64_t count_paths(const Model *model)
{
    uint64_t count = 0;
    for (guint i = 0; i < model->images->len; i++)
        count += ((const Image *)model->images->pdata[i])->stream->paths.ids.count;
    return count;
}

bool write_lines(const PageRequest *request, FILE *out, GError **error G_GNUC_UNUSED)
{
    const Model *model = request->run.model;
    if (!has_any_lines(model))
        return true;
    g_autoptr(GPtrArray) shown = page_metrics(model);
    g_ptr_array_remove(shown, (gpointer)&wall_metric);
    if (count_paths(model) > MOST_PATHS_FOR_ALL_METRICS)
        g_ptr_array_set_size(shown, 1);
    PagePart part = {0};
    json_t *by_metric = json_object(), *files = NULL;
    for (guint i = 0; i < shown->len; i++) {
        const Metric *metric = shown->pdata[i];
        g_autoptr(GArray) lines = placed_lines(model, metric);
        json_object_set_new(by_metric, metric->name, costs_to_json(lines, &part));
        if (!files)
            files = files_to_json(request, lines);
    }
    g_autoptr(GPtrArray) extents = find_extents(model);
    part_write(&part, "lines",
               json_pack("{s:o,s:o,s:o}", "files", files, "costs", by_metric, "extents",
                         extents_to_json(extents, &part)),
               out);
    return true;
}
