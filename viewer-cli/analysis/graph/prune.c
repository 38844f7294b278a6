#include "analysis/graph/prune.h"

#include "output/numbers.h"

/* Shares of the largest inclusive cost. */
#define LEAST_VERTEX_SHARE 0.005
#define LEAST_ARC_SHARE 0.002
/* Of the callee's inclusive cost, for an arc that is not needed to reach it. */
#define LEAST_SHARE_OF_CALLEE 0.1
/* How much a cost counts that a function only passes on to its main callee. */
#define PASSED_ON_WEIGHT 0.04
#define OWN_CODE_WEIGHT 10.0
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

/* For each vertex, what it passes on along its heaviest arc. */
static int64_t *find_passed_on(const Weights *weights)
{
    int64_t *passed_on = g_new0(int64_t, weights->vertex_count);
    for (guint i = 0; i < weights->arcs->len; i++) {
        const Arc *arc = &g_array_index(weights->arcs, Arc, i);
        if (arc->from != arc->to && magnitude(growth(arc->cost)) > magnitude(passed_on[arc->from]))
            passed_on[arc->from] = growth(arc->cost);
    }
    return passed_on;
}

/* The costliest functions are mostly chains of wrappers. Those that do work, or at which the work
 * branches, say more, and an arrow can stand for the chain between them. */
bool *choose_vertices(const Weights *weights, const bool *is_own, guint most)
{
    g_autofree int64_t *passed_on = find_passed_on(weights);
    g_autoptr(GArray) candidates = g_array_new(FALSE, FALSE, sizeof(Candidate));
    double least = most ? LEAST_VERTEX_SHARE * largest_growth(weights) : 0;
    bool *kept = g_new0(bool, weights->vertex_count);
    for (guint i = 0; i < weights->vertex_count; i++) {
        const Vertex *vertex = &weights->vertices[i];
        int64_t inclusive = growth(vertex->inclusive), self = growth(vertex->self);
        double boost = is_own[i] ? OWN_CODE_WEIGHT : 1;
        double size = MAX(magnitude(inclusive), magnitude(self));
        kept[i] = i == weights->root || vertex->is_focus;
        if (kept[i] || size == 0 || vertex->function->kind == VGT_FUNCTION_PLT)
            continue;
        double added = MAX(magnitude(inclusive - passed_on[i]), magnitude(self));
        Candidate candidate = {i, boost * (added + PASSED_ON_WEIGHT * size)};
        if (is_own[i] && g_strcmp0(vertex->function->symbol, "main") == 0)
            candidate.score = G_MAXDOUBLE;
        else if (boost * size < least)
            continue;
        g_array_append_val(candidates, candidate);
    }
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
    g_autofree bool *reached = g_new0(bool, weights->vertex_count);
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
    return count;
}

void prune_arcs(Weights *weights, bool keeps_all)
{
    g_array_sort(weights->arcs, compare_arcs);
    Arc *arcs = (Arc *)weights->arcs->data;
    g_autofree bool *spans = g_new0(bool, weights->arcs->len + 1);
    guint spare =
        keeps_all ? G_MAXUINT : 1 + SPARE_ARCS_PER_VERTEX * mark_spanning_arcs(weights, spans);
    double least = LEAST_ARC_SHARE * largest_growth(weights);
    guint count = 0;
    for (guint i = 0; i < weights->arcs->len; i++) {
        double size = magnitude(growth(arcs[i].cost));
        double callee = magnitude(growth(weights->vertices[arcs[i].to].inclusive));
        bool is_heavy = keeps_all || (size >= least && size >= LEAST_SHARE_OF_CALLEE * callee);
        bool is_loop = arcs[i].from == arcs[i].to;
        bool is_spare = !is_loop && !spans[i] && spare && size > 0 && is_heavy;
        spare -= is_spare;
        if (spans[i] || is_spare || (is_loop && arcs[i].calls[AFTER]))
            arcs[count++] = arcs[i];
    }
    g_array_set_size(weights->arcs, count);
}
