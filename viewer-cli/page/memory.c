/* The documents of `vgt heap`, `vgt memory` and `vgt sharing`. */

#include "analysis/data/memory.h"

#include "analysis/data/sharing.h"
#include "analysis/heap/heap.h"
#include "page/documents.h"
#include "page/sections.h"

enum {
    SHOWN_ROWS = 15,
    SHOWN_HEAP_ROWS = 30
};

/* Frees the document. */
static bool write_view(const PageRun *run, const char *name, Document *document, FILE *out)
{
    if (!document)
        return false;
    part_write(&(PagePart){0}, name, json_pack("[o]", document_to_json(document, run->name)), out);
    document_free(document);
    return true;
}

/* A view for which the trace has nothing still gets its tab, which says why. */
static Document *or_refusal(Document *document, GError **refusal)
{
    if (document)
        return document;
    document = document_new("html");
    document_remark(document, REMARK_NOTICE, "Nothing to show: %s.", (*refusal)->message);
    g_clear_error(refusal);
    return document;
}

bool write_memory(const PageRequest *request, FILE *out, GError **error)
{
    const PageRun *run = &request->run;
    const Model *model = run->model;
    Selection everything = selection_of_everything();
    HeapQuery heap = {&everything, .parts = HEAP_OVERVIEW & ~HEAP_PART_GRAPH,
                      .rows = SHOWN_HEAP_ROWS};
    MemoryQuery memory = {&everything, .shown_rows = SHOWN_ROWS};
    SharingQuery sharing = {&everything, .min_bounces = SHARING_DEFAULT_MIN_BOUNCES,
                            .shown_rows = SHOWN_ROWS};
    GError *refusal = NULL;
    write_view(run, "heap", or_refusal(analyse_heap(model, &heap, &refusal), &refusal), out);
    if (!((const Image *)model->images->pdata[0])->stream->image.image.data)
        return write_view(run, "sharing",
                          or_refusal(analyse_sharing(model, &sharing, &refusal), &refusal), out);
    return write_view(run, "memory", analyse_memory(model, &memory, error), out) &&
           write_view(run, "sharing", analyse_sharing(model, &sharing, error), out);
}
