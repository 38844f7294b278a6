/* Cachegrind's format: self costs by file, function and line. */
#include "export/common.h"
#include "export/places.h"
#include "trace/costs.h"

typedef struct {
    FILE *out;
    const Metric **metrics;
    GArray *places; /* of one function */
} Writer;

static void put_costs(const Writer *writer, const VgtCosts *costs)
{
    for (const Metric **metric = writer->metrics; *metric; metric++)
        put_number(writer->out, " ", metric_value(*metric, costs));
    putc_unlocked('\n', writer->out);
}

static guint line_of(const Place *place)
{
    return place->location ? place->location->line : 0;
}

static int compare_files(const Place *left, const Place *right)
{
    return largest_first(right->location ? right->location->file->index + 1 : 0,
                         left->location ? left->location->file->index + 1 : 0);
}

static int compare_lines(gconstpointer left, gconstpointer right)
{
    int order = compare_files(left, right);
    return order ? order : largest_first(line_of(right), line_of(left));
}

static void write_function(const Writer *writer)
{
    g_array_sort(writer->places, compare_lines);
    const Place *places = (const Place *)writer->places->data;
    for (guint first = 0, at = 0; first < writer->places->len; first = at) {
        if (first == 0 || compare_files(&places[first - 1], &places[first]))
            fprintf(writer->out, "fl=%s\nfn=%s\n", file_of(places[first].location),
                    function_signature(places[first].function));
        VgtCosts sum = {0};
        for (; at < writer->places->len && !compare_lines(&places[first], &places[at]); at++)
            costs_add(&sum, &places[at].costs);
        put_number(writer->out, "", line_of(&places[first]));
        put_costs(writer, &sum);
    }
    g_array_set_size(writer->places, 0);
}

static void add_place(const Place *place, void *data)
{
    const Writer *writer = data;
    if (writer->places->len && g_array_index(writer->places, Place, 0).function != place->function)
        write_function(writer);
    g_array_append_vals(writer->places, place, 1);
}

bool export_cachegrind(const Export *job, GError **error G_GNUC_UNUSED)
{
    g_autofree const Metric **chosen = export_metrics(job);
    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(Place));
    Writer writer = {job->out, chosen, places};
    put_description(job);
    put_event_names(job->out, chosen);
    VgtCosts total = place_walk(job, add_place, &writer);
    write_function(&writer);
    fputs("summary:", job->out);
    put_costs(&writer, &total);
    return true;
}
