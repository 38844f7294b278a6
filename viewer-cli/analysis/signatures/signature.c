#include "analysis/signatures/signature.h"

#include <math.h>

#include "analysis/signatures/closure.h"
#include "rules/library_file.h"

Class classify(const CostGraph *graph, Dimension dimension, Amount amount)
{
    if (!amount.count || (dimension == DIMENSION_ALLOCS && amount.is_direct))
        return CLASS_LOW;
    return amount.sites < graph->rules->thresholds[dimension] ? CLASS_MEDIUM : CLASS_HIGH;
}

double complexity_of(uint64_t count)
{
    return count ? round(10 * (1 + log10((double)count))) / 10 : 0;
}

const char *signature_class_name(const Signature *signature)
{
    return signature->is_lower_bound && signature->class == CLASS_LOW
               ? "unknown"
               : class_name(signature->class);
}

static void settle(const CostGraph *graph, const GraphFunction *function, Signature *signature,
                   const Metric *const *counted)
{
    signature->is_lower_bound = signature->of[DIMENSION_UNKNOWN].count;
    for (Dimension dimension = 0; dimension < CLASSED_DIMENSIONS; dimension++) {
        signature->classes[dimension] = classify(graph, dimension, signature->of[dimension]);
        signature->class = MAX(signature->class, signature->classes[dimension]);
        signature->is_lower_bound |= metric_uses(counted[dimension], function->unseen);
    }
}

Signature *cost_graph_signatures(const CostGraph *graph, bool shares_cycles, guint most_sites)
{
    Signature *signatures = g_new0(Signature, graph->functions->len + 1);
    const Metric *counted[CLASSED_DIMENSIONS];
    for (Dimension dimension = 0; dimension < DIMENSION_COUNT; dimension++) {
        guint threshold = 1;
        if (dimension < CLASSED_DIMENSIONS) {
            threshold = MAX(graph->rules->thresholds[dimension], most_sites);
            counted[dimension] = dimension_metric(dimension);
        }
        g_autoptr(Closure) closure = closure_new(
            graph, (ClosureQuery){dimension, graph->set_aside, threshold, shares_cycles, NULL});
        for (guint i = 0; i < graph->functions->len; i++)
            signatures[i].of[dimension] = closure->amounts[i];
    }
    for (guint i = 0; i < graph->functions->len; i++)
        settle(graph, GRAPH_FUNCTION(graph, i), &signatures[i], counted);
    return signatures;
}

DescribedLibrary *describe_library(const CostGraph *graph)
{
    DescribedLibrary *library =
        described_library_new(graph->library->name, graph->library->build_id);
    g_autofree Signature *signatures = cost_graph_signatures(graph, false, MAX_SITES);
    GHashTableIter exports;
    g_hash_table_iter_init(&exports, graph->exports);
    for (gpointer symbol, found; g_hash_table_iter_next(&exports, &symbol, &found);) {
        const GraphFunction *function = found;
        DescribedFunction entry = {.fails = function->fails};
        memcpy(entry.of, signatures[function->index].of, sizeof entry.of);
        described_library_add(library, symbol, &entry);
    }
    return library;
}
