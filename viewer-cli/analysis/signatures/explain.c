#include "analysis/signatures/explain.h"

enum {
    NO_NODE = G_MAXUINT
};

struct Explainer {
    guint *first_node; /* by function */
    guint *next_node;  /* of the same function */
};

typedef struct {
    const Edge *heaviest;
    uint64_t count;
} SiteTotal;

Explainer *explainer_new(const CostGraph *graph)
{
    Explainer *explainer = g_new(Explainer, 1);
    *explainer = (Explainer){g_new(guint, graph->functions->len), g_new(guint, graph->nodes->len)};
    for (guint i = 0; i < graph->functions->len; i++)
        explainer->first_node[i] = NO_NODE;
    for (guint i = graph->nodes->len; i-- > 0;) {
        guint *first = &explainer->first_node[GRAPH_NODE(graph, i)->function];
        explainer->next_node[i] = *first;
        *first = i;
    }
    return explainer;
}

void explainer_free(Explainer *explainer)
{
    g_free(explainer->first_node);
    g_free(explainer->next_node);
    g_free(explainer);
}

static uint64_t count_behind(const Closure *closure, const Node *node, const Edge *edge)
{
    return closure_follows(closure, node, edge) ? closure->counts[edge->callee] : 0;
}

/* Copies of one line count as one site, and each of its callees apart. */
static char *site_key(const CostGraph *graph, const Edge *edge)
{
    const Location *at = edge->location;
    guint callee = GRAPH_NODE(graph, edge->callee)->function;
    return at ? g_strdup_printf("%u %u %u %u", callee, at->file->index, at->line, at->column)
              : g_strdup_printf("%u", callee);
}

static SiteTotal heaviest_site(const Explainer *explainer, const Closure *closure, guint function)
{
    const CostGraph *graph = closure->graph;
    g_autoptr(GHashTable) totals = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    SiteTotal best = {0};
    for (guint at = explainer->first_node[function]; at != NO_NODE; at = explainer->next_node[at]) {
        const Node *node = GRAPH_NODE(graph, at);
        for (guint i = 0; i < node->edge_count; i++) {
            const Edge *edge = GRAPH_EDGE(graph, node->first_edge + i);
            uint64_t count = count_behind(closure, node, edge);
            if (!count || GRAPH_NODE(graph, edge->callee)->function == function)
                continue;
            g_autofree char *key = site_key(graph, edge);
            SiteTotal *total = g_hash_table_lookup(totals, key);
            if (!total)
                g_hash_table_insert(totals, g_steal_pointer(&key), total = g_new0(SiteTotal, 1));
            if (!total->heaviest || count > closure->counts[total->heaviest->callee])
                total->heaviest = edge;
            total->count = graph->is_static ? MAX(total->count, count) : total->count + count;
            if (total->count > best.count)
                best = *total;
        }
    }
    return best;
}

static Hop hop_along(const CostGraph *graph, const Edge *edge)
{
    return (Hop){GRAPH_FUNCTION(graph, GRAPH_NODE(graph, edge->callee)->function), edge->location};
}

static void follow_heaviest(const Closure *closure, const Edge *edge, GArray *hops)
{
    const CostGraph *graph = closure->graph;
    while (edge) {
        Hop hop = hop_along(graph, edge);
        g_array_append_val(hops, hop);
        const Node *node = GRAPH_NODE(graph, edge->callee);
        uint64_t most = node->own[closure->query.dimension];
        edge = NULL;
        for (guint i = 0; i < node->edge_count; i++) {
            const Edge *next = GRAPH_EDGE(graph, node->first_edge + i);
            if (count_behind(closure, node, next) > most)
                most = count_behind(closure, node, edge = next);
        }
    }
}

typedef struct {
    const Edge *edge;
    guint from; /* the step before it in the search */
} Arrival;

/* In a file's graph the heaviest way may go round in a circle, so this takes the shortest. */
static void follow_shortest(const Closure *closure, const Edge *first, GArray *hops)
{
    const CostGraph *graph = closure->graph;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(Arrival));
    g_array_append_vals(queue, &(Arrival){first, NO_NODE}, 1);
    guint at = 0;
    for (; at < queue->len; at++) {
        const Node *node = GRAPH_NODE(graph, g_array_index(queue, Arrival, at).edge->callee);
        if (node->own[closure->query.dimension])
            break;
        for (guint i = 0; i < node->edge_count; i++) {
            const Edge *edge = GRAPH_EDGE(graph, node->first_edge + i);
            if (count_behind(closure, node, edge) &&
                g_hash_table_add(seen, GUINT_TO_POINTER(edge->callee)))
                g_array_append_vals(queue, &(Arrival){edge, at}, 1);
        }
    }
    for (; at < queue->len; at = g_array_index(queue, Arrival, at).from) {
        Hop hop = hop_along(graph, g_array_index(queue, Arrival, at).edge);
        g_array_prepend_val(hops, hop);
    }
}

Cause explain(const Explainer *explainer, const Closure *closure, guint function)
{
    SiteTotal site = heaviest_site(explainer, closure, function);
    Cause cause = {g_array_new(FALSE, FALSE, sizeof(Hop)),
                   MIN(site.count, closure->amounts[function].count)};
    if (site.heaviest)
        (closure->graph->is_static ? follow_shortest : follow_heaviest)(closure, site.heaviest,
                                                                        cause.hops);
    return cause;
}
