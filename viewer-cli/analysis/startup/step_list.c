#include "analysis/startup/step_list.h"

#include "analysis/common.h"
#include "analysis/startup/columns.h"
#include "output/numbers.h"

typedef struct {
    const Audit *audit;
    guint image, next;
} StepCursor;

static const Image *image_at(const StepCursor *cursor)
{
    return ((const Steps *)cursor->audit->images->pdata[cursor->image])->image;
}

/* The next that the query asks for, or NULL. */
static const Step *next_step(StepCursor *cursor)
{
    const Audit *audit = cursor->audit;
    for (; cursor->image < audit->images->len; cursor->image++, cursor->next = 0) {
        const GPtrArray *steps = ((const Steps *)audit->images->pdata[cursor->image])->steps;
        while (cursor->next < steps->len) {
            const Step *step = steps->pdata[cursor->next++];
            if (audit->query.kinds >> step->kind & 1 && audit_has_step(audit, step))
                return step;
        }
    }
    return NULL;
}

static char *label_of(const Step *step)
{
    if (step->kind == VGT_STEP_LOOKUP)
        return g_strdup_printf("%s symbol lookup%s", spell_count(step->count).text,
                               plural(step->count));
    g_autofree char *name = step_name(step);
    return g_strdup_printf("%s %s", step_kind_name(step->kind), name);
}

void add_step_list(Document *document, const Audit *audit)
{
    bool is_whole = !audit->query.library && audit->query.kinds == ALL_STEP_KINDS;
    Table *table = document_add_table(document, NULL);
    table_add_column(table, NULL, audit->model->processes->len > 1 ? "process" : NULL, 0);
    table_add_column(table, NULL, "start", 0);
    table_add_column(table, NULL, audit->query.selection->metric->name, 0);
    table_add_column(table, NULL, "self", COLUMN_MINOR);
    table_add_column(table, NULL, NULL, COLUMN_DEPTH);
    table_add_column(table, NULL, "step", COLUMN_WORDS | COLUMN_ELASTIC);
    table_add_column(table, NULL, NULL, COLUMN_DETAILS);
    StepCursor cursor = {.audit = audit};
    for (const Step *step; (step = next_step(&cursor));) {
        g_autofree char *label = label_of(step);
        g_autoptr(GPtrArray) phrases = phrases_new();
        add_step_phrases(phrases, audit->model, image_at(&cursor), step);
        add_failed_opens(phrases, step->failed_opens);
        table_add(table, INTEGER_VALUE(image_at(&cursor)->process->number));
        table_add(table, COUNT_VALUE(step->start));
        table_add(table, COUNT_VALUE(audit_value(audit, &step->inclusive)));
        table_add(table, COUNT_VALUE(audit_value(audit, &step->self)));
        table_add(table, COUNT_VALUE(is_whole ? step->depth : 0));
        table_add(table, text_value(label));
        table_add(table, LIST_VALUE(phrases->pdata));
    }
    if (!table->cells->len)
        document_remark(document, REMARK_NOTICE, "There were no such steps.");
}

static bool add_next_row(Table *table, void *data)
{
    StepCursor *cursor = data;
    const Step *step = next_step(cursor);
    if (!step)
        return false;
    const Image *image = image_at(cursor);
    add_step(table, cursor->audit->model, image, step);
    table_add(table, INTEGER_VALUE(image->process->number));
    table_add(table, INTEGER_VALUE(image_thread_at(image, step->path)->number));
    table_add(table, COUNT_VALUE(step->depth));
    table_add(table, COUNT_VALUE(step->start));
    table_add(table, COUNT_VALUE(step->end));
    table_add(table, COUNT_VALUE(step->count));
    table_add(table, COUNT_VALUE(step->failed_opens));
    table_add(table, COUNT_VALUE(audit_value(cursor->audit, &step->inclusive)));
    add_metric_values(table, cursor->audit, &step->self);
    return true;
}

static void free_cursor(gpointer cursor)
{
    audit_free((Audit *)((StepCursor *)cursor)->audit);
    g_free(cursor);
}

void add_step_data(Document *document, Audit *audit)
{
    static const char *const keys[] = {"process", "thread", "depth",        "start",
                                       "end",     "count",  "failed_opens", "inclusive"};
    Table *table = document_add_table(document, "steps");
    table->is_for_programs = true;
    add_step_keys(table);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        table_add_column(table, keys[i], NULL, 0);
    add_metric_keys(table);
    StepCursor *cursor = g_new(StepCursor, 1);
    *cursor = (StepCursor){.audit = audit};
    table_stream_from(table, add_next_row, cursor, free_cursor);
}
