/* The documents of `vgt heap`, `vgt memory` and `vgt sharing`. */

#include "analysis/heap/heap.h"
#include "page/documents.h"
#include "page/sections.h"

enum {
    SHOWN_HEAP_ROWS = 30
};

/* A view that this trace cannot give still gets its tab, which says why. */
static void write_view(const PageRun *run, const char *name, Document *made, GError **refusal,
                       FILE *out)
{
    g_autoptr(Document) document = made ? made : document_new(name);
    if (!made)
        document_remark(document, REMARK_NOTICE, "Nothing to show: %s.", (*refusal)->message);
    g_clear_error(refusal);
    part_write(&(PagePart){0}, name, json_pack("[o]", document_to_json(document, run->name)), out);
}

bool write_memory(const PageRequest *request, FILE *out, GError **error G_GNUC_UNUSED)
{
    const PageRun *run = &request->run;
    Selection everything = selection_of_everything();
    GError *refusal = NULL;
    HeapQuery heap = {everything, .parts = HEAP_OVERVIEW & ~HEAP_PART_GRAPH,
                      .rows = SHOWN_HEAP_ROWS};
    write_view(run, "heap", analyse_heap(run->model, &heap, &refusal), &refusal, out);
    return true;
}
