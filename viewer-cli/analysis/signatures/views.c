#include "analysis/signatures/views.h"

#include "analysis/common.h"
#include "analysis/signatures/roles.h"

enum {
    SHOWN_METHODS = 12
};

static void notice_stale_libraries(Document *document, const CostGraph *graph, const Model *model)
{
    for (guint i = 0; i < model->symbols->objects->len; i++) {
        const Object *object = model->symbols->objects->pdata[i];
        const DescribedLibrary *library =
            find_described_library(graph->rules->libraries, object->name);
        if (library && library->build_id && g_strcmp0(library->build_id, object->build_id) != 0)
            document_remark(document, REMARK_NOTICE,
                            "The signatures of %s were written for another build of it.",
                            object->name);
    }
}

/* That of the first run that is not complete, since it has the most to say. */
static const Model *least_complete(const CostGraph *graph)
{
    for (guint i = 0; i < graph->models->len; i++)
        if (!((const Model *)graph->models->pdata[i])->complete)
            return graph->models->pdata[i];
    return graph->models->pdata[0];
}

Document *graph_document_new(const char *view, const CostGraph *graph)
{
    Document *document =
        graph->is_static ? document_new(view) : view_document_new(view, least_complete(graph));
    document_set(document, "source", text_value(graph->is_static ? "elf" : "trace"));
    for (guint i = 0; i < graph->notices->len; i++)
        document_remark(document, REMARK_NOTICE, "%s", (char *)graph->notices->pdata[i]);
    for (guint i = 0; i < graph->models->len; i++)
        notice_stale_libraries(document, graph, graph->models->pdata[i]);
    for (guint i = 0; i < graph->rules->overrides->len; i++) {
        const Override *override = graph->rules->overrides->pdata[i];
        if (!graph->used_overrides[i])
            document_remark(document, REMARK_NOTICE, "%s:%u: the override of '%s' matches nothing.",
                            override->origin.file, override->origin.line,
                            pattern_text(override->pattern));
    }
    return document;
}

bool has_virtual_methods(const CostGraph *graph)
{
    for (guint i = 0; i < graph->functions->len; i++)
        if (GRAPH_FUNCTION(graph, i)->family != i)
            return true;
    return false;
}

typedef struct {
    guint lowest, highest; /* implementations */
    bool is_wanted;
    GArray *members; /* NULL for one that stands alone */
} Family;

static Family *gather_families(const CostGraph *graph, const Signature *signatures,
                               const bool *wanted)
{
    Family *families = g_new0(Family, graph->functions->len);
    for (guint i = 0; i < graph->functions->len; i++) {
        guint first = cost_graph_group(graph, GROUP_FAMILY, i);
        Family *family = &families[first];
        family->is_wanted |= !wanted || wanted[i];
        if (first == i) {
            family->lowest = family->highest = i;
            continue;
        }
        if (!family->members)
            family->members = g_array_append_val(g_array_new(FALSE, FALSE, sizeof first), first);
        g_array_append_val(family->members, i);
        if (signatures[i].class < signatures[family->lowest].class)
            family->lowest = i;
        if (signatures[i].class > signatures[family->highest].class)
            family->highest = i;
    }
    return families;
}

static void add_family(Document *document, Table *table, const CostGraph *graph,
                       const Signature *signatures, const Family *family)
{
    const GraphFunction *highest = GRAPH_FUNCTION(graph, family->highest);
    for (guint i = 0; i < family->members->len; i++) {
        guint member = g_array_index(family->members, guint, i);
        table_add(table, text_value(signature_class_name(&signatures[member])));
        add_function(table, GRAPH_FUNCTION(graph, member)->function);
        table_add(table, text_value(method_of(highest)));
        add_line(table, GRAPH_FUNCTION(graph, member)->definition);
    }
    g_autofree char *high = function_in_prose(highest->function);
    g_autofree char *low = function_in_prose(GRAPH_FUNCTION(graph, family->lowest)->function);
    g_autofree char *message =
        g_strdup_printf("%s is %s, but %s, which implements the same virtual method, is %s.", high,
                        class_name(signatures[family->highest].class), low,
                        signature_class_name(&signatures[family->lowest]));
    const Location *place = highest->definition;
    document_add_verdict(
        document, (Verdict){OUTCOME_PASSED, "virtual-method", function_name(highest->function),
                            message, place ? place->file->path : NULL, place ? place->line : 0, 0});
}

void add_virtual_methods(Document *document, const CostGraph *graph, const Signature *signatures,
                         const bool *wanted)
{
    Table *table = document_add_table(document, "virtual_methods");
    table->title = g_strdup("Implementations of one virtual method that differ in class:");
    table->shown_rows = SHOWN_METHODS;
    table_add_column(table, "class", "class", 0);
    add_function_columns(table);
    table_add_column(table, "method", NULL, COLUMN_WORDS);
    add_line_columns(table);
    g_autofree Family *families = gather_families(graph, signatures, wanted);
    for (guint i = 0; i < graph->functions->len; i++) {
        g_autoptr(GArray) members = families[i].members;
        if (members && families[i].is_wanted &&
            signatures[families[i].lowest].class != signatures[families[i].highest].class)
            add_family(document, table, graph, signatures, &families[i]);
    }
}
