#include "analysis/graph/prune.h"

#include "output/numbers.h"

/* Shares of the largest inclusive cost. The first is divided by the number of vertices wanted. */
#define LEAST_VERTEX_SHARE 0.2
#define LEAST_ARC_SHARE 0.002
/* An arc that is not needed to reach its callee must have one of these shares of its ends. */
#define LEAST_SHARE_OF_CALLEE 0.1
#define LEAST_SHARE_OF_CALLER 0.5
/* The user's own functions count more, and so do those that they call, such as printf. The insides
 * of inlined library code count less. */
#define OWN_CODE_WEIGHT 10.0
#define OWN_WRAPPER_WEIGHT 0.25
#define INLINED_LIBRARY_WEIGHT 0.25
#define SPARE_ARCS_PER_VERTEX 0.5

typedef struct {
    guint vertex;
    double score;
} Candidate;

static int compare_candidates(gconstpointer a, gconstpointer b)
{
    double left = ((const Candidate *)a)->score, right = ((const Candidate *)b)->score;
    return (left < right) - (left > right);
}

static uint64_t largest_growth(const Weights *weights)
{
    uint64_t largest = 0;
    for (guint i = 0; i < weights->vertex_count; i++)
        largest = MAX(largest, magnitude(growth(weights->vertices[i].inclusive)));
    return largest;
}

typedef struct {
    int64_t passed_on;  /* along its heaviest arc */
    uint64_t at_border; /* along its heaviest arc from the user's code, or to or from the focus */
} Flow;

static Flow *find_flows(const Weights *weights, const bool *is_own)
{
    Flow *flows = g_new0(Flow, weights->vertex_count);
    for (guint i = 0; i < weights->arcs->len; i++) {
        const Arc *arc = &g_array_index(weights->arcs, Arc, i);
        uint64_t size = arc->from == arc->to ? 0 : magnitude(growth(arc->cost));
        if (size > magnitude(flows[arc->from].passed_on))
            flows[arc->from].passed_on = growth(arc->cost);
        if ((is_own[arc->from] && !is_own[arc->to]) || weights->vertices[arc->from].is_focus)
            flows[arc->to].at_border = MAX(flows[arc->to].at_border, size);
        if (weights->vertices[arc->to].is_focus)
            flows[arc->from].at_border = MAX(flows[arc->from].at_border, size);
    }
    return flows;
}

/* The costliest functions are mostly chains of wrappers. Those that do work, or at which the work
 * branches, say more, and an arrow can stand for the chain between them. */
static double score_of(const Vertex *vertex, const Flow *flow, bool is_own)
{
    int64_t inclusive = growth(vertex->inclusive);
    double added = MAX(magnitude(inclusive - flow->passed_on), magnitude(growth(vertex->self)));
    if (is_own && g_strcmp0(vertex->function->symbol, "main") == 0)
        return G_MAXDOUBLE;
    if (is_own)
        return OWN_CODE_WEIGHT * added + OWN_WRAPPER_WEIGHT * magnitude(inclusive) +
               flow->at_border;
    return (vertex->is_inlined ? INLINED_LIBRARY_WEIGHT : 1) * added + flow->at_border;
}

bool *choose_vertices(const Weights *weights, const bool *is_own, guint most)
{
    Flow *flows = find_flows(weights, is_own);
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
    double least = most ? LEAST_VERTEX_SHARE * largest_growth(weights) / most : 0;
    bool *kept = g_new0(bool, weights->vertex_count);
    for (guint i = 0; i < weights->vertex_count; i++) {
        const Vertex *vertex = &weights->vertices[i];
        kept[i] = i == weights->root || vertex->is_focus;
        if (kept[i] || (!growth(vertex->inclusive) && !growth(vertex->self)) ||
            vertex->function->kind == VGT_FUNCTION_PLT)
            continue;
        Candidate candidate = {i, score_of(vertex, &flows[i], is_own[i])};
        if (candidate.score >= least)
            g_array_append_val(candidates, candidate);
    }
    g_free(flows);
    g_array_sort(candidates, compare_candidates);
    for (guint i = 0; i < candidates->len && (!most || i < most); i++)
        kept[g_array_index(candidates, Candidate, i).vertex] = true;
    return kept;
}

static int compare_arcs(gconstpointer a, gconstpointer b)
{
    const Arc *left = a, *right = b;
    int order = largest_first(magnitude(growth(left->cost)), magnitude(growth(right->cost)));
    return order ? order : largest_first(left->cost[AFTER], right->cost[AFTER]);
}

/* Again and again takes the heaviest arc to a vertex not yet reached. Returns how many it took. */
static guint mark_spanning_arcs(const Weights *weights, bool *kept)
{
    bool *reached = g_new0(bool, weights->vertex_count);
    reached[weights->root] = true;
    guint count = 0;
    for (guint i = 0; i < weights->arcs->len;) {
        const Arc *arc = &g_array_index(weights->arcs, Arc, i++);
        if (reached[arc->from] && !reached[arc->to]) {
            reached[arc->to] = kept[i - 1] = true;
            count++;
            i = 0;
        }
    }
    g_free(reached);
    return count;
}

void prune_arcs(Weights *weights, bool keeps_all)
{
    g_array_sort(weights->arcs, compare_arcs);
    Arc *arcs = (Arc *)weights->arcs->data;
    bool *spans = g_new0(bool, weights->arcs->len + 1);
    guint spare =
        keeps_all ? G_MAXUINT : 1 + SPARE_ARCS_PER_VERTEX * mark_spanning_arcs(weights, spans);
    double least = LEAST_ARC_SHARE * largest_growth(weights);
    guint count = 0;
    for (guint i = 0; i < weights->arcs->len; i++) {
        double size = magnitude(growth(arcs[i].cost));
        double callee = magnitude(growth(weights->vertices[arcs[i].to].inclusive));
        double caller = magnitude(growth(weights->vertices[arcs[i].from].inclusive));
        bool is_heavy = keeps_all || (size >= least && size >= MIN(LEAST_SHARE_OF_CALLEE * callee,
                                                                   LEAST_SHARE_OF_CALLER * caller));
        bool is_loop = arcs[i].from == arcs[i].to;
        bool is_spare = !is_loop && !spans[i] && spare && size > 0 && is_heavy;
        spare -= is_spare;
        if (spans[i] || is_spare || (is_loop && arcs[i].calls[AFTER]))
            arcs[count++] = arcs[i];
    }
    g_free(spans);
    g_array_set_size(weights->arcs, count);
}
