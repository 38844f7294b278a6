#include "analysis/repeat.h"

#include "analysis/parting_view.h"
#include "output/numbers.h"
#include "trace/canonical.h"

typedef struct {
    char *digest;
    uint64_t instructions;
} Summary;

struct Repetition {
    GArray *summaries;
    /* The first run, and the first that differs from it. */
    Model *models[2];
    TraceDigests *digests[2];
    guint numbers[2];
};

static void clear_summary(gpointer summary)
{
    g_free(((Summary *)summary)->digest);
}

Repetition *repetition_new(void)
{
    Repetition *repetition = g_new0(Repetition, 1);
    repetition->summaries = g_array_new(FALSE, FALSE, sizeof(Summary));
    g_array_set_clear_func(repetition->summaries, clear_summary);
    return repetition;
}

void repetition_free(Repetition *repetition)
{
    for (int side = 0; side < 2; side++) {
        model_free(repetition->models[side]);
        g_clear_pointer(&repetition->digests[side], trace_digests_unref);
    }
    g_array_unref(repetition->summaries);
    g_free(repetition);
}

static const Summary *summary_of(const Repetition *repetition, guint index)
{
    return &g_array_index(repetition->summaries, Summary, index);
}

bool repetition_add(Repetition *repetition, TraceFile *file, GError **error)
{
    g_autoptr(Model) model = model_load(file, TRACE_DETAIL_PATH_COSTS, error);
    if (!model)
        return false;
    if (!model->complete)
        return set_error(error, "the trace is cut short, because a process was killed or is still "
                                "running, so it cannot be compared");
    g_autoptr(TraceDigests) digests = trace_digests(model->file, error);
    if (!digests)
        return false;
    Summary summary = {trace_digest_text(&digests->run), model->totals.of[VGT_INSTRUCTIONS]};
    guint number = g_array_append_val(repetition->summaries, summary)->len;
    int side = !g_str_equal(summary.digest, summary_of(repetition, 0)->digest);
    if (!repetition->models[side]) {
        repetition->models[side] = g_steal_pointer(&model);
        repetition->digests[side] = g_steal_pointer(&digests);
        repetition->numbers[side] = number;
    }
    return true;
}

bool repetition_differs(const Repetition *repetition)
{
    return repetition->models[1] != NULL;
}

static void add_runs(Document *document, const Repetition *repetition)
{
    Table *table = document_add_table(document, "runs");
    table->is_for_programs = true;
    table_add_column(table, "run", NULL, 0);
    table_add_column(table, "digest", NULL, COLUMN_WORDS);
    table_add_column(table, "instructions", NULL, 0);
    for (guint i = 0; i < repetition->summaries->len; i++) {
        table_add(table, INTEGER_VALUE(i + 1));
        table_add(table, text_value(summary_of(repetition, i)->digest));
        table_add(table, COUNT_VALUE(summary_of(repetition, i)->instructions));
    }
}

static void find_identical(Document *document, const Repetition *repetition)
{
    const Summary *first = summary_of(repetition, 0);
    g_autofree char *ending = describe_ending(repetition->models[0]->processes->pdata[0]);
    document_set(document, "digest", text_value(first->digest));
    document_remark(document, REMARK_FINDING, "All %u runs are identical, with digest %s.",
                    repetition->summaries->len, first->digest);
    document_remark(document, REMARK_FINDING, "Each ran %s instruction%s %s.",
                    spell_count(first->instructions).text, plural(first->instructions), ending);
}

static void find_spread(Document *document, const Repetition *repetition)
{
    g_autoptr(GHashTable) distinct = g_hash_table_new(g_str_hash, g_str_equal);
    uint64_t fewest = UINT64_MAX, most = 0;
    for (guint i = 0; i < repetition->summaries->len; i++) {
        const Summary *summary = summary_of(repetition, i);
        g_hash_table_add(distinct, summary->digest);
        fewest = MIN(fewest, summary->instructions);
        most = MAX(most, summary->instructions);
    }
    g_autofree char *range =
        g_strdup_printf("%s to %s instructions (%s apart)", spell_count(fewest).text,
                        spell_count(most).text, spell_share(most - fewest, most).text);
    document_remark(document, REMARK_FINDING, "The %u runs differ: they gave %u digests, with %s.",
                    repetition->summaries->len, g_hash_table_size(distinct),
                    fewest == most ? "equal instruction counts" : range);
}

Document *analyse_repetition(const Repetition *repetition, const char **option)
{
    Document *document = view_document_new("repeat", repetition->models[0]);
    document_set(document, "identical", FLAG_VALUE(!repetition_differs(repetition)));
    add_runs(document, repetition);
    *option = NULL;
    if (!repetition_differs(repetition)) {
        find_identical(document, repetition);
        return document;
    }
    find_spread(document, repetition);
    const Run runs[] = {{repetition->models[0], repetition->digests[0]},
                        {repetition->models[1], repetition->digests[1]}};
    *option = add_parting(document, runs, repetition->numbers);
    return document;
}
