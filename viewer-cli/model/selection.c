#include "model/selection.h"

#include "model/path_walk.h"
#include "model/printable.h"

Selection selection_of_everything(void)
{
    return (Selection){.metric = metrics, .phase = VGT_PHASE_COUNT};
}

bool selection_has_process(const Selection *selection, const Process *process)
{
    return !selection->process || selection->process == process->number;
}

static bool is_inside(const Region *region, const char *name)
{
    while (region && !g_str_equal(region->name, name))
        region = region->parent;
    return region != NULL;
}

static bool has_region(const Selection *selection, const Region *region)
{
    return (!selection->region || is_inside(region, selection->region)) &&
           (!selection->within || selection->within_functions ||
            is_inside(region, selection->within));
}

bool selection_has_root(const Selection *selection, const Image *image, const TraceRoot *root)
{
    return selection_has_process(selection, image->process) &&
           (!selection->thread || selection->thread == image->threads[root->thread]->number) &&
           (selection->phase == VGT_PHASE_COUNT || selection->phase == root->phase) &&
           has_region(selection, image->regions[root->region]);
}

bool selection_has_path(const Selection *selection, const Image *image, uint64_t path_id)
{
    if (!selection_has_root(selection, image, trace_stream_root_of(image->stream, path_id)))
        return false;
    return !selection->within_functions ||
           image_path_has_function(image, path_id, selection->within_functions);
}

/* Returns the number of roots that match. */
static guint sum_roots(const Selection *selection, const Model *model, uint64_t *total)
{
    guint count = 0;
    *total = 0;
    for (guint i = 0; i < model->images->len; i++) {
        const Image *image = model->images->pdata[i];
        for (guint index = 0; index < image->stream->roots->len; index++) {
            const TraceRoot *root = STREAM_ROOT(image->stream, index);
            if (!selection_has_root(selection, image, root))
                continue;
            VgtCosts costs = root_costs(root);
            *total += selection->metric == &wall_metric ? root->wall_nanoseconds
                                                        : metric_value(selection->metric, &costs);
            count++;
        }
    }
    return count;
}

bool selection_check(const Selection *selection, const Model *model, GError **error)
{
    if (selection->metric == &wall_metric && !model->has_wall_time)
        return set_error(error, "the trace has no %s; record it with " WALL_TIME_OPTION,
                         wall_metric.name);
    if (metric_uses(selection->metric, model->wholly_unseen))
        return set_error(error, "the trace has no %s: %s", selection->metric->name,
                         unseen_reason(selection->metric));
    uint64_t total;
    if (sum_roots(selection, model, &total))
        return true;
    g_autofree char *where = selection_describe(selection);
    return set_error(
        error, "nothing was recorded%s; `vgt report` lists processes, threads and phases", where);
}

static void add_self(const PathStep *step, void *total)
{
    *(uint64_t *)total += step->self;
}

uint64_t selection_total(const Selection *selection, const Model *model)
{
    uint64_t total = 0;
    if (selection->within_functions)
        path_walk(model, selection, add_self, NULL, &total);
    else
        sum_roots(selection, model, &total);
    return total;
}

char *selection_describe(const Selection *selection)
{
    GString *text = g_string_new(NULL);
    if (selection->process)
        g_string_append_printf(text, " in process %u", selection->process);
    if (selection->thread)
        g_string_append_printf(text, "%s thread %u", text->len ? "," : " in", selection->thread);
    if (selection->phase != VGT_PHASE_COUNT)
        g_string_append_printf(text, "%s phase %s", text->len ? "," : " in",
                               phase_name(selection->phase));
    if (selection->region)
        g_string_append_printf(text, "%s region %s", text->len ? "," : " in", selection->region);
    if (selection->within)
        g_string_append_printf(text, " within %s", selection->within);
    return g_string_free(text, FALSE);
}

char *selection_options(const Selection *selection)
{
    GString *text = g_string_new(NULL);
    if (selection->metric != metrics)
        g_string_append_printf(text, "--metric=%s ", selection->metric->name);
    if (selection->process)
        g_string_append_printf(text, "--process=%u ", selection->process);
    if (selection->thread)
        g_string_append_printf(text, "--thread=%u ", selection->thread);
    if (selection->phase != VGT_PHASE_COUNT)
        g_string_append_printf(text, "--phase=%s ", phase_name(selection->phase));
    if (selection->within) {
        g_autofree char *word = shell_word(selection->within);
        g_string_append_printf(text, "--within=%s ", word);
    }
    return g_string_free(text, FALSE);
}

bool selection_splits_processes(const Selection *selection)
{
    return selection->thread || selection->phase != VGT_PHASE_COUNT || selection->within ||
           selection->region;
}
