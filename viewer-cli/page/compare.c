/* Two runs: the document of `vgt diff`, and their paired tree for a differential flame graph. */
#include "analysis/diff/breakdowns.h"
#include "analysis/diff/diff.h"
#include "output/numbers.h"
#include "page/documents.h"
#include "page/flame.h"
#include "page/sections.h"

enum {
    SHOWN_CAUSES = 10
};

/* The graph's widths are either run's costs, or the sums of the sizes of the changes. */
enum {
    CHANGE = SIDE_COUNT,
    WIDTH_KIND_COUNT
};

typedef struct {
    uint64_t *self, *inclusive; /* by node */
    uint64_t least;
    Series kept_self, kept_inclusive, kept_calls;
} Widths;

static Widths widths_of(const PairedTree *tree, int kind)
{
    guint count = tree->nodes->len;
    Widths widths = {.self = g_new0(uint64_t, count), .inclusive = g_new0(uint64_t, count)};
    for (guint i = count; i-- > 0;) {
        const PairedNode *node = PAIRED_NODE(tree, i);
        widths.self[i] = kind == CHANGE ? magnitude(change_of(node->self)) : node->self[kind];
        widths.inclusive[i] += widths.self[i];
        if (i)
            widths.inclusive[node->parent] += widths.inclusive[i];
    }
    widths.least = flame_least_width(widths.inclusive, count, sizeof(uint64_t));
    return widths;
}

static bool is_kept(const Widths *widths, guint node)
{
    for (int kind = 0; kind < WIDTH_KIND_COUNT; kind++)
        if (widths[kind].inclusive[node] >= widths[kind].least)
            return true;
    return node == 0;
}

static json_t *take_widths(Widths *widths, PagePart *part)
{
    json_t *json =
        PART_TAKE_SERIES(part, {"self", &widths->kept_self}, {"inclusive", &widths->kept_inclusive},
                         {"calls", &widths->kept_calls});
    json_object_set_new(json, "least", json_integer((json_int_t)widths->least));
    g_free(widths->self);
    g_free(widths->inclusive);
    return json;
}

static json_t *tree_to_json(const PairedTree *tree, PagePart *part)
{
    Widths widths[] = {widths_of(tree, OLD), widths_of(tree, NEW), widths_of(tree, CHANGE)};
    guint *kept_as = g_new0(guint, tree->nodes->len);
    Series parent = {0}, name = {0};
    Strings names = {0};
    for (guint i = 0; i < tree->nodes->len; i++) {
        const PairedNode *node = PAIRED_NODE(tree, i);
        if (!is_kept(widths, i))
            continue;
        g_autofree char *brief = brief_name(i ? node->match->name : "");
        kept_as[i] = parent.count;
        series_add(&parent, kept_as[node->parent]);
        series_add(&name, strings_index(&names, brief));
        for (int kind = 0; kind < WIDTH_KIND_COUNT; kind++) {
            series_add(&widths[kind].kept_self, widths[kind].self[i]);
            series_add(&widths[kind].kept_inclusive, widths[kind].inclusive[i]);
            if (kind != CHANGE)
                series_add(&widths[kind].kept_calls, node->calls[kind]);
        }
    }
    g_free(kept_as);
    json_t *json = PART_TAKE_SERIES(part, {"parent", &parent}, {"name", &name});
    json_object_set_new(json, "names", strings_take(&names));
    json_object_set_new(json, "old", take_widths(&widths[OLD], part));
    json_object_set_new(json, "new", take_widths(&widths[NEW], part));
    json_object_set_new(json, "change", take_widths(&widths[CHANGE], part));
    return json;
}

bool write_comparison(const PageRequest *request, FILE *out, GError **error)
{
    if (!request->baseline.model)
        return true;
    DiffQuery query = {.focus = {.selection = selection_of_everything()},
                       .has_metric = request->compared_metric != NULL,
                       .rows = SHOWN_CAUSES,
                       .breakdowns = 1 << BY_FUNCTION | 1 << BY_LINE | 1 << BY_LIBRARY};
    if (query.has_metric)
        query.focus.selection.metric = request->compared_metric;
    g_autoptr(Diff) diff =
        diff_new(request->baseline.model, request->run.model, &query, NULL, error);
    g_autoptr(Document) document = diff ? diff_document(diff, error) : NULL;
    if (!document)
        return false;
    g_autofree char *subject = g_strconcat(request->baseline.name, " ", request->run.name, NULL);
    PagePart part = {0};
    part_write(&part, "compare",
               json_pack("{s:o,s:s,s:s,s:s,s:o}", "analysis", document_to_json(document, subject),
                         "noun", diff->explanation->metric->noun, "oldName", request->baseline.name,
                         "newName", request->run.name, "tree",
                         tree_to_json(diff->explanation->tree, &part)),
               out);
    return true;
}
