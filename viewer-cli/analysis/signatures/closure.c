#include "analysis/signatures/closure.h"

/* A set of sites is the place in `pool` of its size, which its sorted members follow. */
enum {
    NO_SITES = 0,
    MANY_SITES = G_MAXUINT32
};

#define OWN_SITE (UINT64_C(3) << 62)

typedef struct {
    uint64_t count;
    uint32_t sites;
    bool is_indirect; /* the opposite of Amount's is_direct, so that nothing is all zeros */
} Reach;

typedef struct {
    Closure *closure;
    const CostGraph *graph;
    Reach *reaches; /* by node */
    GArray *pool;
    uint64_t *scratch;
} Work;

/* ---- Sets of sites ---- */

static const uint64_t *members_of(const Work *work, uint32_t set)
{
    return &g_array_index(work->pool, uint64_t, set + 1);
}

static guint size_of(const Work *work, uint32_t set)
{
    return set == MANY_SITES ? work->closure->query.most_sites
                             : g_array_index(work->pool, uint64_t, set);
}

/* `other` is the set that holds exactly `more`, or NO_SITES. Sets are shared where they can be. */
static uint32_t with_sites(Work *work, uint32_t set, const uint64_t *more, guint count,
                           uint32_t other)
{
    if (set == MANY_SITES)
        return set;
    const uint64_t *old = members_of(work, set), *old_end = old + size_of(work, set);
    const uint64_t *more_end = more + count;
    uint64_t size = 0;
    while (old < old_end || more < more_end) {
        uint64_t next = more == more_end || (old < old_end && *old < *more) ? *old : *more;
        old += old < old_end && *old == next;
        more += more < more_end && *more == next;
        work->scratch[size++] = next;
        if (size == work->closure->query.most_sites)
            return MANY_SITES;
    }
    if (size == size_of(work, set))
        return set;
    if (size == count && other != NO_SITES)
        return other;
    uint32_t place = work->pool->len;
    g_array_append_vals(g_array_append_val(work->pool, size), work->scratch, size);
    return place;
}

static uint32_t unite(Work *work, uint32_t set, uint32_t other)
{
    if (set == NO_SITES || set == other || other == MANY_SITES)
        return other;
    return with_sites(work, set, members_of(work, other), size_of(work, other), other);
}

static void add_count(const Work *work, Reach *reach, uint64_t count)
{
    uint64_t most = work->graph->is_static ? MAX_STATIC_COUNT : G_MAXINT64;
    reach->count = MIN(reach->count + MIN(count, most), most);
}

/* ---- Nodes ---- */

bool closure_follows(const Closure *closure, const Node *node, const Edge *edge)
{
    const ClosureQuery *query = &closure->query;
    return !edge_is_set_aside(edge, query->set_aside, query->dimension) &&
           !(GRAPH_FUNCTION(closure->graph, node->function)->declared >> query->dimension & 1) &&
           !(query->cut && query->cut[GRAPH_NODE(closure->graph, edge->callee)->function]);
}

static void add_own(Work *work, const Node *node, Reach *reach)
{
    Dimension dimension = work->closure->query.dimension;
    const GraphFunction *function = GRAPH_FUNCTION(work->graph, node->function);
    Amount shape = function->declared >> dimension & 1 ? function->declarations[dimension]
                                                       : (Amount){.sites = 1, .is_direct = true};
    uint64_t sites[MAX_SITES];
    guint count = MIN(shape.sites, work->closure->query.most_sites);
    for (guint i = 0; i < count; i++)
        sites[i] = OWN_SITE + (uint64_t)node->function * MAX_SITES + i;
    add_count(work, reach, node->own[dimension]);
    reach->sites = with_sites(work, reach->sites, sites, count, NO_SITES);
    reach->is_indirect |= !shape.is_direct;
}

static void add_node(Work *work, guint index, Reach *reach)
{
    const Node *node = GRAPH_NODE(work->graph, index);
    Dimension dimension = work->closure->query.dimension;
    unsigned hands_on = dimension == DIMENSION_ALLOCS ? EDGE_WITHIN | EDGE_RETURNED : EDGE_WITHIN;
    if (node->own[dimension])
        add_own(work, node, reach);
    for (guint i = 0; i < node->edge_count; i++) {
        const Edge *edge = GRAPH_EDGE(work->graph, node->first_edge + i);
        const Reach *callee = &work->reaches[edge->callee];
        if (!callee->count || !closure_follows(work->closure, node, edge))
            continue;
        add_count(work, reach, callee->count);
        reach->is_indirect |= callee->is_indirect || !(edge->facts & hands_on);
        bool is_site = !callee->is_indirect && !(edge->facts & EDGE_WITHIN &&
                                                 GRAPH_NODE(work->graph, edge->callee)->edge_count);
        reach->sites = is_site ? with_sites(work, reach->sites, &edge->site, 1, NO_SITES)
                               : unite(work, reach->sites, callee->sites);
    }
    /* A call returns one block. */
    reach->is_indirect |=
        dimension == DIMENSION_ALLOCS && node->calls && reach->count > node->calls;
}

/* ---- Tarjan's search, which gives each cycle after all that it leads to ---- */

typedef struct {
    guint node, next_edge;
} Visit;

typedef struct {
    guint *order, *lowest; /* by node; the order starts at 1 */
    GArray *visits, *open;
    guint visited;
} Search;

enum {
    FINISHED = G_MAXUINT
};

static void begin_visit(Search *search, guint node)
{
    search->order[node] = search->lowest[node] = ++search->visited;
    g_array_append_vals(search->visits, &(Visit){node, 0}, 1);
    g_array_append_val(search->open, node);
}

static void finish_component(Work *work, Search *search, guint root)
{
    const guint *open = (const guint *)search->open->data;
    guint first = search->open->len - 1;
    while (open[first] != root)
        first--;
    Reach reach = {0};
    for (guint i = first; i < search->open->len; i++)
        add_node(work, open[i], &reach);
    reach.is_indirect |= reach.count && search->open->len - first > 1;
    for (guint i = first; i < search->open->len; i++) {
        work->reaches[open[i]] = reach;
        search->lowest[open[i]] = FINISHED;
    }
    g_array_set_size(search->open, first);
}

static void search_from(Work *work, Search *search, guint start)
{
    for (begin_visit(search, start); search->visits->len;) {
        Visit *visit = &g_array_index(search->visits, Visit, search->visits->len - 1);
        guint index = visit->node;
        const Node *node = GRAPH_NODE(work->graph, index);
        if (visit->next_edge == node->edge_count) {
            g_array_set_size(search->visits, search->visits->len - 1);
            if (search->lowest[index] == search->order[index])
                finish_component(work, search, index);
            continue;
        }
        const Edge *edge = GRAPH_EDGE(work->graph, node->first_edge + visit->next_edge);
        bool follows = closure_follows(work->closure, node, edge);
        if (follows && !search->order[edge->callee]) {
            begin_visit(search, edge->callee);
            continue;
        }
        if (follows)
            search->lowest[index] = MIN(search->lowest[index], search->lowest[edge->callee]);
        visit->next_edge++;
    }
}

static void reach_through_cycles(Work *work)
{
    guint count = work->graph->nodes->len;
    g_autofree guint *order = g_new0(guint, count), *lowest = g_new0(guint, count);
    g_autoptr(GArray) visits = g_array_new(FALSE, FALSE, sizeof(Visit));
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(guint));
    Search search = {order, lowest, visits, open, 0};
    for (guint node = 0; node < count; node++)
        if (!order[node])
            search_from(work, &search, node);
}

/* ---- Functions ---- */

/* A function's nodes are copies of the same code, so it could do what the worst of them could. */
static void take_worst_copies(Work *work, Reach *totals)
{
    for (guint i = 0; i < work->graph->nodes->len; i++) {
        const Reach *reach = &work->reaches[i];
        Reach *total = &totals[GRAPH_NODE(work->graph, i)->function];
        total->count = MAX(total->count, reach->count);
        total->is_indirect |= reach->is_indirect;
        if (size_of(work, reach->sites) > size_of(work, total->sites))
            total->sites = reach->sites;
    }
}

/* A call counts towards a function unless a call further out, of the same function, has counted it
 * already. Read backwards, the nodes come in preorder. */
static void sum_outermost_calls(Work *work, const guint *groups, Reach *totals)
{
    const CostGraph *graph = work->graph;
    const bool *cut = work->closure->query.cut;
    g_autofree guint *open = g_new0(guint, 2 * graph->functions->len);
    g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = graph->nodes->len; i-- > 0;) {
        const Node *node = GRAPH_NODE(graph, i);
        for (; stack->len >= node->depth; g_array_set_size(stack, stack->len - 1))
            open[g_array_index(stack, guint, stack->len - 1)]--;
        guint group = groups[node->function];
        g_array_append_val(stack, group);
        const Reach *reach = &work->reaches[i];
        if ((open[group]++ && !(cut && cut[node->function])) || !reach->count)
            continue;
        add_count(work, &totals[group], reach->count);
        totals[group].sites = unite(work, totals[group].sites, reach->sites);
        totals[group].is_indirect |= reach->is_indirect;
    }
}

static void sum_functions(Work *work)
{
    const CostGraph *graph = work->graph;
    guint count = graph->functions->len;
    g_autofree Reach *totals = g_new0(Reach, 2 * count); /* of functions, then of cycles */
    g_autofree guint *groups = g_new(guint, count);
    bool shares = work->closure->query.shares_cycles && !graph->is_static;
    for (guint i = 0; i < count; i++)
        groups[i] = shares && !GRAPH_FUNCTION(graph, i)->declared
                        ? count + cost_graph_group(graph, GROUP_CYCLE, i)
                        : i;
    if (graph->is_static)
        take_worst_copies(work, totals);
    else
        sum_outermost_calls(work, groups, totals);
    for (guint i = 0; i < count; i++) {
        const Reach *total = &totals[groups[i]];
        work->closure->amounts[i] = (Amount){total->count, size_of(work, total->sites),
                                             total->count && !total->is_indirect};
    }
}

Closure *closure_new(const CostGraph *graph, ClosureQuery query)
{
    guint count = graph->nodes->len;
    Closure *closure = g_new(Closure, 1);
    *closure =
        (Closure){graph, query, g_new(uint64_t, count), g_new(Amount, graph->functions->len)};
    g_autofree Reach *reaches = g_new0(Reach, count);
    g_autoptr(GArray) pool = g_array_set_size(g_array_new(TRUE, TRUE, sizeof(uint64_t)), 1);
    g_autofree uint64_t *scratch = g_new(uint64_t, query.most_sites);
    Work work = {closure, graph, reaches, pool, scratch};
    if (graph->is_static)
        reach_through_cycles(&work);
    for (guint i = 0; i < count; i++) {
        /* In a trace's trees, callees come first. */
        if (!graph->is_static)
            add_node(&work, i, &reaches[i]);
        closure->counts[i] = reaches[i].count;
    }
    sum_functions(&work);
    return closure;
}

void closure_free(Closure *closure)
{
    if (!closure)
        return;
    g_free(closure->counts);
    g_free(closure->amounts);
    g_free(closure);
}
