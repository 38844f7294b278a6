#include "analysis/signatures/classes.h"

#include "analysis/signatures/from_trace.h"
#include "analysis/signatures/signature.h"

const char **model_class_names(const Model *model, const Selection *selection, GError **error)
{
    g_autoptr(Rules) rules = rules_new();
    g_autoptr(CostGraph) graph = cost_graph_new(rules, EDGES_SET_ASIDE);
    if (!cost_graph_add_trace(graph, model, selection, error))
        return NULL;
    g_autofree Signature *signatures = cost_graph_signatures(graph, true, 0);
    const GPtrArray *functions = model->symbols->functions;
    const char **names = g_new(const char *, functions->len);
    for (guint i = 0; i < functions->len; i++) {
        const GraphFunction *function = cost_graph_function(
            graph, functions->pdata[i], source_definition(model, functions->pdata[i]), "");
        names[i] = function->is_subject ? signature_class_name(&signatures[function->index]) : NULL;
    }
    return names;
}
