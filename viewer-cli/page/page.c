#include "page/page.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/regions/regions.h"
#include "analysis/report.h"
#include "output/render.h"
#include "page/documents.h"
#include "page/sections.h"

enum {
    PLAIN_TEXT_WIDTH = 100
};

#define PARTS_MARKER "<!-- parts -->\n"

/* web/page.html with its styles and its script: see viewer.am. */
static const unsigned char shell[] = {
#include "page_shell.inc"
    0};

/* Servers of CI artifacts often forbid scripts. */
static void write_without_script(const Document *report, FILE *out)
{
    g_autofree char *text = NULL;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    render_text(report, &(TextStyle){.width = PLAIN_TEXT_WIDTH}, stream);
    fclose(stream);
    g_autofree char *escaped = g_markup_escape_text(text, -1);
    fprintf(out,
            "<noscript><p>The timeline needs JavaScript. If this site forbids it, save the page "
            "and open the file.</p>\n<pre>%s</pre></noscript>\n",
            escaped);
}

static bool write_summary(const PageRun *run, Document *report, FILE *out, GError **error)
{
    const Model *model = run->model;
    Selection everything = selection_of_everything();
    g_autoptr(Document) regions = NULL;
    if (model->regions->len && !(regions = analyse_regions(model, &everything, NULL, error)))
        return false;
    part_write(&(PagePart){0}, "summary",
               json_pack("[oo*]", document_to_json(report, run->name),
                         regions ? document_to_json(regions, run->name) : NULL),
               out);
    return true;
}

bool page_write(const PageRequest *request, FILE *out, GError **error)
{
    static Section *const sections[] = {write_timeline,  write_startup, write_flame_graphs,
                                        write_functions, write_lines,   write_memory,
                                        write_comparison};
    const Model *model = request->run.model;
    g_autoptr(Document) report = analyse_report(model, error);
    if (!report)
        return false;

    const char *marker = strstr((const char *)shell, PARTS_MARKER);
    fwrite(shell, 1, marker - (const char *)shell, out);
    if (!write_summary(&request->run, report, out, error))
        return false;
    write_without_script(report, out);
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++)
        if (!sections[i](request, out, error))
            return false;
    write_run(model, report, out); /* last, because the others may add inlined functions */
    fputs(marker + strlen(PARTS_MARKER), out);
    return true;
}
