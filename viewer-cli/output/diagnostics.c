/* One line for each verdict, as GCC writes its warnings. */
#include "output/diagnostics.h"

const char *verdict_level(const Verdict *verdict)
{
    if (verdict->outcome == OUTCOME_PASSED)
        return verdict->subject ? "note" : NULL;
    return verdict->outcome == OUTCOME_BROKEN ? "warning" : "error";
}

void render_diagnostics(const Document *document, const TextStyle *style G_GNUC_UNUSED, FILE *out)
{
    for (guint i = 0; i < document->verdicts->len; i++) {
        const Verdict *verdict = &g_array_index(document->verdicts, Verdict, i);
        if (!verdict_level(verdict))
            continue;
        /* Problem matchers want all three parts. */
        if (verdict->file)
            fprintf(out, "%s:%u:%u: ", verdict->file, MAX(verdict->line, 1),
                    MAX(verdict->column, 1));
        else
            fputs("vgt: ", out);
        fprintf(out, "%s: %s [%s]\n", verdict_level(verdict), verdict->message, verdict->rule);
    }
    const GPtrArray *notices = document->remarks[REMARK_NOTICE];
    for (guint i = 0; i < notices->len; i++)
        fprintf(out, "vgt: note: %s\n", (const char *)notices->pdata[i]);
}
