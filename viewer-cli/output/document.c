#include "output/document.h"

enum {
    TEXT_BLOCK_BYTES = 4096
};

static void clear_next_step(gpointer step)
{
    g_free(((NextStep *)step)->arguments);
}

Document *document_new(const char *view)
{
    Document *document = g_new0(Document, 1);
    document->view = view;
    document->subject = g_strdup("FILE");
    for (int kind = 0; kind < REMARK_KIND_COUNT; kind++)
        document->remarks[kind] = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    document->fields = table_new(NULL);
    document->tables = g_ptr_array_new_with_free_func((GDestroyNotify)table_free);
    document->next_steps = g_array_new(FALSE, FALSE, sizeof(NextStep));
    g_array_set_clear_func(document->next_steps, clear_next_step);
    document->verdicts = g_array_new(FALSE, FALSE, sizeof(Verdict));
    document->text = g_string_chunk_new(TEXT_BLOCK_BYTES);
    return document;
}

void document_free(Document *document)
{
    if (!document)
        return;
    g_free(document->subject);
    for (int kind = 0; kind < REMARK_KIND_COUNT; kind++)
        g_ptr_array_unref(document->remarks[kind]);
    table_free(document->fields);
    g_ptr_array_unref(document->tables);
    g_array_unref(document->next_steps);
    g_array_unref(document->verdicts);
    g_string_chunk_free(document->text);
    g_free(document);
}

void document_remark(Document *document, RemarkKind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_ptr_array_add(document->remarks[kind], g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void document_set_subject(Document *document, char *subject)
{
    g_free(document->subject);
    document->subject = subject;
}

void document_set(Document *document, const char *key, Value value)
{
    table_add_field(document->fields, key, NULL, value);
}

Table *document_add_table(Document *document, const char *key)
{
    Table *table = table_new(key);
    g_ptr_array_add(document->tables, table);
    return table;
}

void document_suggest(Document *document, const char *purpose, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    NextStep step = {g_strdup_vprintf(format, arguments), purpose};
    va_end(arguments);
    g_array_append_val(document->next_steps, step);
}

void document_add_verdict(Document *document, Verdict verdict)
{
    const char **texts[] = {&verdict.rule, &verdict.subject, &verdict.message, &verdict.file};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
        if (*texts[i])
            *texts[i] = g_string_chunk_insert(document->text, *texts[i]);
    g_array_append_val(document->verdicts, verdict);
}

Outcome document_outcome(const Document *document)
{
    Outcome worst = OUTCOME_PASSED;
    for (guint i = 0; i < document->verdicts->len; i++)
        worst = MAX(worst, g_array_index(document->verdicts, Verdict, i).outcome);
    return worst;
}

char *document_next_command(const Document *document, const NextStep *step)
{
    g_autofree char *arguments = g_strchomp(g_strdup(step->arguments));
    return g_strdup_printf("vgt %s %s", arguments, document->subject);
}
