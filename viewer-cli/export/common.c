#include "export/common.h"

enum {
    MAX_DIGITS = 20
};

Escapes xml_escapes = {['&'] = "&amp;", ['<'] = "&lt;", ['>'] = "&gt;", ['"'] = "&quot;"};

void put_escaped(FILE *out, const char *text, Escapes escapes)
{
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (*at < sizeof(Escapes) / sizeof *escapes && escapes[*at])
            fputs_unlocked(escapes[*at], out);
        else
            putc_unlocked(*at, out);
    }
}

void put_json_string(FILE *out, const char *before, const char *text)
{
    static Escapes escapes = {['"'] = "\\\"", ['\\'] = "\\\\"};
    fputs_unlocked(before, out);
    putc_unlocked('"', out);
    put_escaped(out, text, escapes);
    putc_unlocked('"', out);
}

void put_number(FILE *out, const char *before, uint64_t number)
{
    for (; *before; before++)
        putc_unlocked(*before, out);
    char digits[MAX_DIGITS];
    int count = 0;
    for (; count == 0 || number; number /= 10)
        digits[count++] = (char)('0' + number % 10);
    while (count > 0)
        putc_unlocked(digits[--count], out);
}

const char *export_function_name(const Export *job, const Function *function)
{
    return job->full_names ? function_signature(function) : function_name(function);
}

const Metric **export_metrics(const Export *job)
{
    GPtrArray *chosen = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    g_ptr_array_add(chosen, (gpointer)job->selection.metric);
    for (const Metric *metric = metrics; metric->name; metric++)
        if (metric != job->selection.metric && metric_value(metric, &job->model->totals))
            g_ptr_array_add(chosen, (gpointer)metric);
    return (const Metric **)g_ptr_array_free(chosen, FALSE);
}

const char *unit_of(const Metric *metric, const char *count)
{
    if (metric == &wall_metric)
        return "nanoseconds";
    return metric->weights.of[VGT_ALLOC_BYTES] ? "bytes" : count;
}

char *describe_thread(const Thread *thread)
{
    return thread->name ? g_strdup_printf("thread %u (%s)", thread->number, thread->name)
                        : g_strdup_printf("thread %u", thread->number);
}
