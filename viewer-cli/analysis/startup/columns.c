#include "analysis/startup/columns.h"

#include <inttypes.h>

#include "analysis/common.h"
#include "analysis/startup/callees.h"
#include "output/numbers.h"

enum {
    /* glibc links atexit into each program, as a few instructions that jump to __cxa_atexit. */
    MAX_STUB_BYTES = 32
};

typedef struct {
    const char *heading;
    VgtMetric metric;
    bool without_file_pages;
} Companion;

static const Companion companions[] = {
    {"misses", VGT_LL_MISSES, false}, {"sys", VGT_SYSCALLS, false}, {"allocs", VGT_ALLOCS, false},
    {"file", VGT_FILE_PAGES, false},  {"anon", VGT_PAGES, true},
};

static uint64_t anonymous_pages(const VgtCosts *costs)
{
    return costs->of[VGT_PAGES] - MIN(costs->of[VGT_PAGES], costs->of[VGT_FILE_PAGES]);
}

static bool is_seen(const Audit *audit, const Companion *companion)
{
    return !(audit->model->wholly_unseen >> companion->metric & 1);
}

void add_metric_keys(Table *table)
{
    for (const Metric *metric = metrics; metric->name; metric++)
        table_add_column(table, metric->name, NULL, 0);
    table_add_column(table, "anonymous_pages", NULL, 0);
}

void add_metric_values(Table *table, const Audit *audit, const VgtCosts *costs)
{
    add_metrics(table, audit->model, costs);
    table_add(table, COUNT_VALUE(anonymous_pages(costs)));
}

void add_cost_headings(Table *table, const Audit *audit)
{
    const Metric *metric = audit->query.selection->metric;
    table->whole = audit_value(audit, &audit->total);
    table_add_column(table, NULL, metric == metrics ? "instr." : metric->name,
                     COLUMN_SUMMED | COLUMN_SHARE | COLUMN_RANK);
    for (size_t i = 0; i < G_N_ELEMENTS(companions); i++)
        if (is_seen(audit, &companions[i]))
            table_add_column(table, NULL, companions[i].heading, COLUMN_SUMMED);
}

void add_shown_costs(Table *table, const Audit *audit, const VgtCosts *costs)
{
    table_add(table, COUNT_VALUE(audit_value(audit, costs)));
    for (const Companion *shown = companions; shown < companions + G_N_ELEMENTS(companions);
         shown++)
        if (is_seen(audit, shown))
            table_add(table, COUNT_VALUE(shown->without_file_pages ? anonymous_pages(costs)
                                                                   : costs->of[shown->metric]));
}

Table *add_cost_table(Document *document, const Audit *audit, const char *key, const char *title)
{
    Table *table = document_add_table(document, key);
    table->title = g_strdup(title);
    add_cost_headings(table, audit);
    add_metric_keys(table);
    return table;
}

void add_costs(Table *table, const Audit *audit, const VgtCosts *costs)
{
    add_shown_costs(table, audit, costs);
    add_metric_values(table, audit, costs);
}

GPtrArray *phrases_new(void)
{
    return g_ptr_array_new_null_terminated(1, g_free, TRUE);
}

void phrases_add(GPtrArray *phrases, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(phrases, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void add_failed_opens(GPtrArray *phrases, uint64_t count)
{
    if (count)
        phrases_add(phrases, "%s failed open%s", spell_count(count).text, plural(count));
}

const char *stage_name(Stage stage)
{
    static const char *const names[] = {"startup", "main", "exit"};
    return names[stage];
}

/* The id of the path that a stripped program's atexit stub lies on, or else `path_id`. */
static uint64_t without_stub(const Image *image, uint64_t path_id)
{
    const TraceStream *stream = image->stream;
    const TracePath *path = STREAM_PATH(stream, id_map_find(&stream->paths.ids, path_id));
    const TraceCall *call = STREAM_CALL(stream, path->call);
    const TraceFunction *caller = STREAM_FUNCTION(stream, call->caller);
    const TracePath *outer = STREAM_PATH(stream, path->parent);
    const TraceFunction *user = STREAM_FUNCTION(stream, STREAM_CALL(stream, outer->call)->caller);
    bool is_stub = call->kind == VGT_CALL_JUMP && caller->kind == VGT_FUNCTION_UNNAMED &&
                   caller->size <= MAX_STUB_BYTES && user->object == caller->object;
    return is_stub ? outer->id : path_id;
}

StackFrame step_origin(const Image *image, const Step *step)
{
    bool is_called = step->kind == VGT_STEP_DLOPEN || step->kind == VGT_STEP_DLCLOSE;
    if (!is_called && !step->registration)
        return (StackFrame){0};
    g_autoptr(GArray) frames =
        image_frames(image, is_called ? step->path : without_stub(image, step->registration));
    return frames->len > 1 ? g_array_index(frames, StackFrame, frames->len - 2) : (StackFrame){0};
}

char *describe_origin(StackFrame origin)
{
    const char *name = origin.function ? function_name(origin.function) : "[...]";
    if (!origin.location)
        return g_strdup_printf("by %s", name);
    g_autofree char *line = location_text(origin.location);
    return origin.function && is_initialiser_helper(origin.function)
               ? g_strdup_printf("at %s", line)
               : g_strdup_printf("by %s at %s", name, line);
}

void add_step_keys(Table *table)
{
    static const char *const keys[] = {"kind",    "stage",   "name",        "function",   "offset",
                                       "request", "library", "list",        "position",   "file",
                                       "line",    "origin",  "origin_file", "origin_line"};
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        table_add_column(table, keys[i], NULL, 0);
}

static const Location *definition_of(const Model *model, const Step *step)
{
    return step_is_function(step) && step->function ? source_definition(model, step->function)
                                                    : NULL;
}

void add_step(Table *table, const Model *model, const Image *image, const Step *step)
{
    g_autofree char *name = step_name(step);
    StackFrame origin = step_origin(image, step);
    table_add(table, text_value(step_kind_name(step->kind)));
    table_add(table, text_value(stage_name(step->stage)));
    table_add(table, text_value(name));
    table_add(table, text_value(step->function ? function_name(step->function) : NULL));
    table_add(table, step->function ? INTEGER_VALUE(step->offset) : NO_VALUE);
    table_add(table, text_value(step->request));
    table_add(table, text_value(step->library ? step->library->name : NULL));
    table_add(table, text_value(step_list_name(step->list)));
    table_add(table, step_list_is_array(step->list) ? INTEGER_VALUE(step->position) : NO_VALUE);
    add_file_and_line(table, definition_of(model, step));
    table_add(table, text_value(origin.function ? function_name(origin.function) : NULL));
    add_file_and_line(table, origin.location);
}

/* Says what step_name does not. */
static void add_place(GPtrArray *phrases, const Step *step)
{
    const char *library = step->library ? step->library->name : "[unknown]";
    const char *list = step_list_name(step->list);
    if (step_is_named_by_place(step))
        phrases_add(phrases, "at 0x%" PRIx64, step->offset);
    else if (step_list_is_array(step->list))
        phrases_add(phrases, "%s %s[%" PRIu64 "]", library, list, step->position);
    else
        phrases_add(phrases, "%s%s%s", library, list ? " " : "", list ? list : "");
}

void add_step_phrases(GPtrArray *phrases, const Model *model, const Image *image, const Step *step)
{
    if (step_is_function(step) && step->kind != VGT_STEP_IFUNC)
        add_place(phrases, step);
    const Location *definition = step->kind == VGT_STEP_IFUNC ? NULL : definition_of(model, step);
    if (definition)
        g_ptr_array_add(phrases, location_text(definition));
    if (step->request && !step->library)
        phrases_add(phrases, "not loaded");
    StackFrame origin = step_origin(image, step);
    if (origin.function) {
        g_autofree char *text = describe_origin(origin);
        phrases_add(phrases, "%s %s", step->registration ? "registered" : "called", text);
    }
}
