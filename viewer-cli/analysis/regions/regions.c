#include "analysis/regions/regions.h"

#include <inttypes.h>
#include <math.h>

#include "analysis/regions/outlier.h"
#include "model/printable.h"
#include "model/timeline.h"
#include "output/numbers.h"
#include "trace/costs.h"

enum {
    BUCKETS = 8,
    BAR_WIDTH = 30,
    SHOWN_ROWS = 20,
    DETAILED_REGIONS = 3,
    SHOWN_EXCESSES = 5,
    /* Costs further apart than this factor get buckets that grow. */
    EVEN_BUCKETS_RANGE = 8
};
/* An instance this much above the median is worth explaining unasked. */
#define NOTABLE_RATIO 1.1

typedef struct {
    GArray *costs; /* of each instance; sorted once all are known */
    uint64_t total, unfinished, waited_nanoseconds;
    VgtCosts sum, slowest_costs;
    RegionInstance slowest;
} Summary;

typedef struct {
    const char *only;
    GHashTable *by_name;
    GPtrArray *summaries;
} Gathering;

static void free_summary(gpointer data)
{
    g_array_unref(((Summary *)data)->costs);
    g_free(data);
}

static void gather(const RegionInstance *instance, const VgtCosts *costs, void *data)
{
    const Gathering *gathering = data;
    if (gathering->only && !g_str_equal(gathering->only, instance->name))
        return;
    Summary *summary = g_hash_table_lookup(gathering->by_name, instance->name);
    if (!summary) {
        summary = g_new0(Summary, 1);
        summary->costs = g_array_new(FALSE, FALSE, sizeof(uint64_t));
        g_hash_table_insert(gathering->by_name, (gpointer)instance->name, summary);
        g_ptr_array_add(gathering->summaries, summary);
    }
    if (!summary->costs->len || instance->cost > summary->slowest.cost) {
        summary->slowest = *instance;
        summary->slowest_costs = *costs;
    }
    g_array_append_vals(summary->costs, &instance->cost, 1);
    summary->total += instance->is_inner ? 0 : instance->cost;
    summary->unfinished += instance->unfinished;
    summary->waited_nanoseconds += instance->waited_nanoseconds;
    costs_add(&summary->sum, costs);
}

static int costliest_first(gconstpointer a, gconstpointer b)
{
    return largest_first((*(Summary *const *)a)->total, (*(Summary *const *)b)->total);
}

/* By nearest rank, so that it is the cost of a real instance. */
static uint64_t percentile(const Summary *summary, uint64_t percent)
{
    uint64_t rank = (summary->costs->len * percent + 99) / 100;
    return g_array_index(summary->costs, uint64_t, rank ? rank - 1 : 0);
}

static void add_summaries(Document *document, const GPtrArray *summaries, uint64_t whole)
{
    Table *table = document_add_table(document, "regions");
    table->whole = whole;
    table->shown_rows = SHOWN_ROWS;
    table_add_column(table, "name", "region", COLUMN_WORDS | COLUMN_ELASTIC);
    table_add_column(table, "count", "count", 0);
    table_add_column(table, "total", "total", COLUMN_SHARE);
    table_add_column(table, "minimum", NULL, 0);
    table_add_column(table, "median", "median", 0);
    table_add_column(table, "p99", "99th", COLUMN_MINOR);
    table_add_column(table, "maximum", "maximum", 0);
    const char *keys[] = {"unfinished", "slowest_process", "slowest_thread", "slowest_start",
                          "slowest_request"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        table_add_column(table, keys[i], NULL, 0);
    for (guint i = 0; i < summaries->len; i++) {
        const Summary *summary = summaries->pdata[i];
        const RegionInstance *slowest = &summary->slowest;
        table_add(table, text_value(slowest->name));
        uint64_t counts[] = {summary->costs->len,     summary->total,
                             percentile(summary, 0),  percentile(summary, 50),
                             percentile(summary, 99), slowest->cost,
                             summary->unfinished,     slowest->image->process->number,
                             slowest->thread->number, slowest->start};
        for (size_t count = 0; count < G_N_ELEMENTS(counts); count++)
            table_add(table, COUNT_VALUE(counts[count]));
        table_add(table, slowest->has_request ? COUNT_VALUE(slowest->request) : NO_VALUE);
    }
}

/* The highest cost that falls in bucket `number`, from 1. */
static uint64_t bucket_end(uint64_t lowest, uint64_t highest, int number)
{
    if (number == BUCKETS)
        return highest;
    double part = (double)number / BUCKETS, base = (double)MAX(lowest, 1);
    if (highest / EVEN_BUCKETS_RANGE > lowest)
        return (uint64_t)(base * pow((double)highest / base, part));
    return lowest + (uint64_t)((double)(highest - lowest) * part);
}

static Table *add_histogram_table(Document *document, const char *key)
{
    Table *table = document_add_table(document, key);
    table_add_column(table, "region", NULL, COLUMN_WORDS);
    table_add_column(table, "from", "from", 0);
    table_add_column(table, "to", "to", 0);
    table_add_column(table, "count", "instances", 0);
    table_add_column(table, NULL, "", COLUMN_WORDS | COLUMN_MINOR);
    return table;
}

static void add_histogram(Table *table, const Summary *summary)
{
    const uint64_t *costs = (const uint64_t *)summary->costs->data;
    guint count = summary->costs->len, next = 0;
    uint64_t from = costs[0];
    for (int number = 1; number <= BUCKETS && next < count; number++) {
        uint64_t to = bucket_end(costs[0], costs[count - 1], number);
        if (to < from)
            continue;
        guint first = next;
        while (next < count && costs[next] <= to)
            next++;
        g_autofree char *bar =
            g_strnfill(((uint64_t)(next - first) * BAR_WIDTH + count - 1) / count, '#');
        table_add(table, text_value(summary->slowest.name));
        table_add(table, COUNT_VALUE(from));
        table_add(table, COUNT_VALUE(to));
        table_add(table, COUNT_VALUE(next - first));
        table_add(table, text_value(bar));
        from = to + 1;
    }
}

static char *describe_instance(const Model *model, const RegionInstance *instance)
{
    GString *text = g_string_new(NULL);
    if (instance->has_request)
        g_string_append_printf(text, "id %" PRIu64 ", ", instance->request);
    if (model->processes->len > 1)
        g_string_append_printf(text, "process %u, ", instance->image->process->number);
    if (is_threaded(model))
        g_string_append_printf(text, "thread %u, ", instance->thread->number);
    g_string_append_printf(text, "from instruction %s", spell_count(instance->start).text);
    return g_string_free(text, FALSE);
}

static Table *add_excess_table(Document *document, const char *key)
{
    Table *table = document_add_table(document, key);
    table->shown_rows = SHOWN_EXCESSES;
    table_add_column(table, "region", NULL, COLUMN_WORDS);
    table_add_column(table, "cost", "slowest", 0);
    table_add_column(table, "typical_cost", "others", 0);
    table_add_column(table, "calls", NULL, 0);
    table_add_column(table, "typical_calls", NULL, 0);
    table_add_column(table, "self", NULL, 0);
    table_add_column(table, NULL, "calls", COLUMN_MINOR);
    table_add_column(table, NULL, "cost of", COLUMN_WORDS | COLUMN_MINOR);
    add_call_path_columns(table, "path", "call path");
    return table;
}

static void add_excess(Table *table, const RegionInstance *slowest, const Excess *excess)
{
    g_autoptr(GPtrArray) stack = image_stack(slowest->image, excess->path);

    table_add(table, text_value(slowest->name));
    table_add(table, COUNT_VALUE(excess->cost));
    table_add(table, COUNT_VALUE((uint64_t)llround(excess->typical_cost)));
    table_add(table, COUNT_VALUE(excess->calls));
    table_add(table, RATIO_VALUE(excess->typical_calls));
    table_add(table, FLAG_VALUE(excess->is_self));
    table_add_printf(table, "%s vs %.*f", spell_count(excess->calls).text,
                     excess->typical_calls == floor(excess->typical_calls) ? 0 : 2,
                     excess->typical_calls);
    table_add(table, text_value(excess->is_self ? "itself" : "the call"));
    add_call_path(table, stack);
}

/* " It also had more syscalls (3 against 0.2).", for each rare thing that it had far more of. */
static char *unusual_counts(const Summary *summary, const Metric *chosen)
{
    static const char *const rare[] = {"pages", "syscalls", "signals", "allocs", "locks", NULL};
    GString *text = g_string_new(NULL);
    double others = summary->costs->len - 1;
    for (const Metric *metric = metrics; metric->name; metric++) {
        uint64_t own = metric_value(metric, &summary->slowest_costs);
        double usual = (double)(metric_value(metric, &summary->sum) - own) / others;
        if (metric != chosen && g_strv_contains(rare, metric->name) && (double)own > 2 * usual)
            g_string_append_printf(text, "%s%s (%s against %.1f)", text->len ? ", " : "",
                                   metric->name, spell_count(own).text, usual);
    }
    uint64_t waited = summary->slowest.waited_nanoseconds;
    double usual = (double)(summary->waited_nanoseconds - waited) / others;
    if ((double)waited > 2 * usual)
        g_string_append_printf(text, "%swaiting (%s against %s)", text->len ? ", " : "",
                               spell_duration(waited).text, spell_duration((uint64_t)usual).text);
    if (text->len)
        g_string_append_c(g_string_prepend(text, " It also had more "), '.');
    return g_string_free(text, FALSE);
}

static bool explain_slowest(Document *document, Table *for_programs, const Model *model,
                            const Selection *selection, const Summary *summary, GError **error)
{
    const RegionInstance *slowest = &summary->slowest;
    g_autoptr(GArray) excesses =
        outlier_explain(model, selection, slowest, summary->costs->len - 1, error);
    if (!excesses)
        return false;
    g_autofree char *which = describe_instance(model, slowest),
                    *counts = unusual_counts(summary, selection->metric);
    g_autofree char *cause = NULL;
    if (excesses->len) {
        Table *table = add_excess_table(document, NULL);
        table->title =
            g_strdup_printf("The slowest %s, against the average of the others:", slowest->name);
        for (guint i = 0; i < excesses->len; i++) {
            add_excess(table, slowest, &g_array_index(excesses, Excess, i));
            add_excess(for_programs, slowest, &g_array_index(excesses, Excess, i));
        }
        g_autofree char *name = function_in_prose(
            image_function_at(slowest->image, g_array_index(excesses, Excess, 0).path));
        cause = g_strdup_printf(", with the most extra in %s", name);
    } else if (selection->metric != metrics) {
        document_remark(document, REMARK_NOTE,
                        "Call paths are kept only for the %s with the most instructions.",
                        slowest->name);
    }
    document_remark(document, REMARK_FINDING,
                    "The slowest %s (%s) had %s %s against a median of %s%s.%s", slowest->name,
                    which, spell_count(slowest->cost).text, selection->metric->noun,
                    spell_count(percentile(summary, 50)).text, cause ? cause : "", counts);
    return true;
}

static bool add_details(Document *document, const Model *model, const Selection *selection,
                        const GPtrArray *summaries, GError **error)
{
    Table *histograms = add_histogram_table(document, "histogram"),
          *excesses = add_excess_table(document, "slowest");
    histograms->is_for_programs = excesses->is_for_programs = true;
    guint detailed = 0;
    for (guint i = 0; i < summaries->len; i++) {
        const Summary *summary = summaries->pdata[i];
        add_histogram(histograms, summary);
        if (percentile(summary, 0) == summary->slowest.cost || detailed++ >= DETAILED_REGIONS)
            continue;
        Table *table = add_histogram_table(document, NULL);
        table->title =
            g_strdup_printf("%s, by %s:", summary->slowest.name, selection->metric->noun);
        add_histogram(table, summary);
        bool notable = summaries->len == 1 || (double)summary->slowest.cost >
                                                  NOTABLE_RATIO * (double)percentile(summary, 50);
        if (notable && !explain_slowest(document, excesses, model, selection, summary, error))
            return false;
    }
    if (detailed > DETAILED_REGIONS)
        document_suggest(document, "another region in detail", "regions --region=NAME");
    return true;
}

/* Returns how many there are. */
static uint64_t add_marks(Document *document, const Model *model, const Selection *selection)
{
    Table *table = document_add_table(document, "marks");
    table->shown_rows = SHOWN_ROWS;
    table_add_column(table, "name", "mark", COLUMN_WORDS | COLUMN_ELASTIC);
    table_add_column(table, "process", model->processes->len > 1 ? "process" : NULL, 0);
    table_add_column(table, "thread", is_threaded(model) ? "thread" : NULL, 0);
    table_add_column(table, "instruction", "at instruction", 0);
    uint64_t count = 0;
    g_autoptr(Timeline) timeline = timeline_new(model, selection);
    for (const Event *event; (event = timeline_next(timeline));) {
        if (event->record.kind != VGT_RECORD_MARK)
            continue;
        g_autofree char *name =
            printable(event->record.mark.name.data, event->record.mark.name.size);
        if (g_str_equal(name, VGT_STRAY_END_MARK))
            document_remark(document, REMARK_NOTICE,
                            "Process %u ended a region when its thread had none open.",
                            event->image->process->number);
        table_add(table, text_value(name));
        table_add(table, INTEGER_VALUE(event->image->process->number));
        table_add(table, INTEGER_VALUE(event->thread->number));
        table_add(table, COUNT_VALUE(event->time.of[VGT_INSTRUCTIONS]));
        count++;
    }
    table->is_for_programs = !count;
    return count;
}

static void find_costliest(Document *document, const Selection *selection,
                           const GPtrArray *summaries, uint64_t whole)
{
    const Summary *first = summaries->pdata[0];
    document_remark(document, REMARK_FINDING, "%s has %s of the %s %s, in %s instance%s.",
                    first->slowest.name, spell_share(first->total, whole).text,
                    spell_count(whole).text, selection->metric->noun,
                    spell_count(first->costs->len).text, plural(first->costs->len));
    uint64_t unfinished = 0;
    for (guint i = 0; i < summaries->len; i++)
        unfinished += ((const Summary *)summaries->pdata[i])->unfinished;
    if (unfinished)
        document_remark(document, REMARK_NOTICE,
                        "%s instance%s never ended, and count%s until the end of the thread.",
                        spell_count(unfinished).text, plural(unfinished),
                        unfinished == 1 ? "s" : "");
    Selection region = *selection;
    region.within = first->slowest.name;
    g_autofree char *options = selection_options(&region);
    document_suggest(document, "where its work goes", "tree %s", options);
}

static bool refuse_name(const Model *model, const char *name, GError **error)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    for (guint i = 0; i < model->regions->len && names->len < SHOWN_ROWS; i++)
        add_distinct(names, g_strdup(((const Region *)model->regions->pdata[i])->name));
    g_autofree char *shown = printable_string(name),
                    *list = g_strjoinv(", ", (char **)names->pdata);
    return set_error(error, "no instance of a region '%s' is selected; the run has %s", shown,
                     names->len ? list : "no regions");
}

Document *analyse_regions(const Model *model, const Selection *selection, const char *name,
                          GError **error)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GPtrArray) summaries = g_ptr_array_new_with_free_func(free_summary);
    region_instances_walk(model, selection, gather, &(Gathering){name, by_name, summaries});
    if (name && !summaries->len) {
        refuse_name(model, name, error);
        return NULL;
    }
    for (guint i = 0; i < summaries->len; i++)
        g_array_sort(((Summary *)summaries->pdata[i])->costs, compare_integers);
    g_ptr_array_sort(summaries, costliest_first);

    g_autoptr(Document) document = cost_document_new("regions", model, selection);
    uint64_t whole = selection_total(selection, model);
    if (summaries->len)
        find_costliest(document, selection, summaries, whole);
    else
        document_remark(document, REMARK_FINDING, "There are marks, but no regions.");
    add_summaries(document, summaries, whole);
    if (!add_details(document, model, selection, summaries, error))
        return NULL;
    if (!name && !add_marks(document, model, selection) && !summaries->len) {
        g_autofree char *where = selection_describe(selection);
        set_error(error,
                  "there are no regions or marks%s; a program makes them with <vgtimeline.h>, or "
                  "with Callgrind's client requests",
                  where);
        return NULL;
    }
    return g_steal_pointer(&document);
}
