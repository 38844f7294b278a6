/* What every tab needs: the heading, the metrics, and the names of functions and objects. */
#include "model/programs.h"
#include "model/stable_names.h"
#include "model/tally.h"
#include "output/fit.h"
#include "page/documents.h"
#include "page/sections.h"

enum {
    TITLE_WIDTH = 60,
    LONGEST_WHOLE_NAME = 40
};

char *brief_name(const char *name)
{
    return text_width(name) > LONGEST_WHOLE_NAME ? drop_templates(name, 0) : g_strdup(name);
}

static uint64_t total_of(const Model *model, const Metric *metric)
{
    if (metric == &wall_metric)
        return model->has_wall_time ? model->wall_nanoseconds : 0;
    return metric_value(metric, &model->totals);
}

GPtrArray *page_metrics(const Model *model)
{
    GPtrArray *shown = g_ptr_array_new();
    for (const Metric *metric = metrics; metric->name; metric++)
        if (metric == metrics || total_of(model, metric))
            g_ptr_array_add(shown, (gpointer)metric);
    if (total_of(model, &wall_metric))
        g_ptr_array_add(shown, (gpointer)&wall_metric);
    return shown;
}

static json_t *metrics_to_json(const Model *model)
{
    g_autoptr(GPtrArray) shown = page_metrics(model);
    json_t *list = json_array();
    for (guint i = 0; i < shown->len; i++) {
        const Metric *metric = shown->pdata[i];
        json_array_append_new(list,
                              json_pack("{s:s,s:s,s:I}", "name", metric->name, "noun", metric->noun,
                                        "total", (json_int_t)total_of(model, metric)));
    }
    return list;
}

/* The script gives its few colours to the first names: the run's program, and then the costliest.
 */
static void name_used_objects(const Model *model, Strings *names)
{
    Selection selection = selection_of_everything();
    g_autoptr(GArray) rows = tally_objects(model, &selection);
    tally_sort_by_inclusive(rows);
    selection.process = 1;
    g_autofree bool *is_program = find_programs(model, &selection);
    for (int pass = 0; pass < 2; pass++)
        for (guint i = 0; i < rows->len; i++) {
            guint index = g_array_index(rows, TallyRow, i).index;
            if (pass || is_program[index])
                strings_index(names, ((const Object *)model->symbols->objects->pdata[index])->name);
        }
}

/* Functions without a symbol differ only at the end, so their library's version makes way. */
static char *brief_name_of(const Function *function)
{
    const char *name = function_name(function);
    if (function->kind != VGT_FUNCTION_UNNAMED || !g_str_has_prefix(name, function->object->name))
        return brief_name(name);
    g_autofree char *stem = library_stem(function->object->name);
    return g_strconcat(stem, name + strlen(function->object->name), NULL);
}

static json_t *functions_to_json(const Model *model, Strings *object_names, PagePart *part)
{
    json_t *names = json_array(), *briefs = json_array(), *signatures = json_array();
    Series objects = {0};
    for (guint i = 0; i < model->symbols->functions->len; i++) {
        const Function *function = model->symbols->functions->pdata[i];
        g_autofree char *brief = brief_name_of(function);
        json_array_append_new(names, json_string(function_name(function)));
        json_array_append_new(briefs, json_string(brief));
        json_array_append_new(signatures, json_string(function_signature(function)));
        series_add(&objects, strings_index(object_names, function->object->name));
    }
    return json_pack("{s:o,s:o,s:o,s:o}", "name", names, "brief", briefs, "signature", signatures,
                     "object", part_take_series(part, &objects));
}

void write_run(const Model *model, const Document *report, FILE *out)
{
    PagePart part = {0};
    Strings object_names = {0};
    name_used_objects(model, &object_names);
    int used_objects = (int)json_array_size(object_names.list);
    json_t *functions = functions_to_json(model, &object_names, &part);
    g_autofree char *title =
        fit_command(((const Image *)model->images->pdata[0])->command, TITLE_WIDTH);
    part_write(&part, "run",
               json_pack("{s:i,s:s,s:s,s:o,s:o,s:o,s:o}", "usedObjects", used_objects, "title",
                         title, "finding", report->remarks[REMARK_FINDING]->pdata[0], "notices",
                         remarks_to_json(report, REMARK_NOTICE), "metrics", metrics_to_json(model),
                         "objects", strings_take(&object_names), "functions", functions),
               out);
}
