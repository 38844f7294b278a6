#include "analysis/diff/causes.h"

#include "analysis/diff/blame.h"
#include "output/numbers.h"

/* A function itself has changed, rather than what its callers ask of it, if this much of its old
 * cost is affected, and no caller's cost grows more than this many times as fast as another's. */
static const double most_of_the_cost = 0.9, similar_growth = 1.5;

/* All the paths on which one function calls another. */
typedef struct {
    Cause cause;
    const Match *callee;
    uint64_t old_cost;
    uint32_t gainer, loser; /* the nodes with the largest change each way */
} Group;

typedef struct {
    const PairedNode *nodes;
    const Blame *blames;
    GArray *groups;
} Grouping;

static int64_t amount_at(const Grouping *grouping, uint32_t index)
{
    return grouping->blames[index].more_calls + grouping->blames[index].per_call;
}

static void lead_if_larger(const Grouping *grouping, Group *group, uint32_t index)
{
    uint32_t *leader = amount_at(grouping, index) > 0 ? &group->gainer : &group->loser;
    if (index && (!*leader ||
                  magnitude(amount_at(grouping, index)) > magnitude(amount_at(grouping, *leader))))
        *leader = index;
}

static void add_to_group(const Grouping *grouping, Group *group, uint32_t index)
{
    const PairedNode *node = &grouping->nodes[index];
    group->cause.paths++;
    group->cause.more_calls += grouping->blames[index].more_calls;
    group->cause.per_call += grouping->blames[index].per_call;
    for (Side side = OLD; side < SIDE_COUNT; side++)
        group->cause.calls[side] += node->calls[side];
    group->old_cost += node->self[OLD];
    lead_if_larger(grouping, group, index);
}

static void group_by_call(const Grouping *grouping, uint32_t count)
{
    g_autoptr(GHashTable) by_call = g_hash_table_new(hash_packed_pair, NULL);
    for (uint32_t index = 1; index < count; index++) {
        const Blame *blame = &grouping->blames[index];
        if (blame->is_inside || (!blame->more_calls && !blame->per_call))
            continue;
        const Match *callee = grouping->nodes[index].match;
        gpointer key = pair_key(grouping->nodes[blame->caller].match->index, callee->index);
        guint number = GPOINTER_TO_UINT(g_hash_table_lookup(by_call, key));
        if (!number) {
            number = g_array_append_vals(grouping->groups, &(Group){.callee = callee}, 1)->len;
            g_hash_table_insert(by_call, key, GUINT_TO_POINTER(number));
        }
        add_to_group(grouping, &g_array_index(grouping->groups, Group, number - 1), index);
    }
}

/* ---- One function's calls from several callers ---- */

static void absorb(const Grouping *grouping, Group *heir, Group *group)
{
    heir->cause.paths += group->cause.paths;
    heir->cause.more_calls += group->cause.more_calls;
    heir->cause.per_call += group->cause.per_call;
    for (Side side = OLD; side < SIDE_COUNT; side++)
        heir->cause.calls[side] += group->cause.calls[side];
    lead_if_larger(grouping, heir, group->gainer);
    lead_if_larger(grouping, heir, group->loser);
    *group = (Group){.callee = group->callee};
}

static bool is_per_call(const Group *group)
{
    return magnitude(group->cause.per_call) > magnitude(group->cause.more_calls);
}

static bool grows_evenly(const Group *groups, guint count, uint64_t old_cost)
{
    double affected = 0, lowest = G_MAXDOUBLE, highest = -G_MAXDOUBLE;
    for (const Group *group = groups; group < groups + count; group++) {
        if (!is_per_call(group))
            continue;
        double growth = (double)group->cause.per_call / (double)MAX(group->old_cost, 1);
        affected += (double)group->old_cost;
        lowest = MIN(lowest, growth);
        highest = MAX(highest, growth);
    }
    return affected >= most_of_the_cost * (double)old_cost &&
           (lowest > 0 ? highest <= lowest * similar_growth : lowest >= highest * similar_growth);
}

static void merge_if_callee_changed(const Grouping *grouping, Group *groups, guint count,
                                    uint64_t old_cost)
{
    const Match *callee = groups->callee;
    bool is_resized = callee->module->rebuilt && callee->bytes[OLD] != callee->bytes[NEW];
    if (callee->is_opaque || (!is_resized && !grows_evenly(groups, count, old_cost)))
        return;
    Group *heir = NULL;
    for (Group *group = groups; group < groups + count; group++) {
        if (is_per_call(group) && heir)
            absorb(grouping, heir, group);
        else if (is_per_call(group))
            heir = group;
    }
}

/* As many calls vanish from some callers as are new in others. */
static void merge_if_moved(const Grouping *grouping, Group *groups, guint count)
{
    uint64_t calls[SIDE_COUNT] = {0};
    Group *heir = NULL;
    for (Group *group = groups; group < groups + count; group++) {
        for (Side side = OLD; side < SIDE_COUNT; side++)
            calls[side] += group->cause.calls[other_side(side)] ? 0 : group->cause.calls[side];
        if (!group->cause.calls[OLD] && group->cause.calls[NEW] &&
            (!heir || group->cause.more_calls > heir->cause.more_calls))
            heir = group;
    }
    if (!heir || calls[OLD] != calls[NEW])
        return;
    for (Group *group = groups; group < groups + count; group++)
        if (group != heir && !group->cause.calls[OLD] != !group->cause.calls[NEW])
            absorb(grouping, heir, group);
    heir->cause.kind = CAUSE_MOVED_CALL;
}

static int by_callee(gconstpointer a, gconstpointer b)
{
    return largest_first(((const Group *)b)->callee->index, ((const Group *)a)->callee->index);
}

static void merge_callers(const Grouping *grouping, const PairedTree *tree)
{
    if (grouping->groups->len < 2)
        return;
    uint64_t *old_costs = g_new0(uint64_t, tree->comparison->matches->len);
    for (uint32_t index = 1; index < tree->nodes->len; index++)
        old_costs[grouping->nodes[index].match->index] += grouping->nodes[index].self[OLD];
    g_array_sort(grouping->groups, by_callee);
    Group *groups = (Group *)grouping->groups->data;
    for (guint first = 0, end = 0; first < grouping->groups->len; first = end) {
        while (end < grouping->groups->len && groups[end].callee == groups[first].callee)
            end++;
        merge_if_callee_changed(grouping, groups + first, end - first,
                                old_costs[groups[first].callee->index]);
        merge_if_moved(grouping, groups + first, end - first);
    }
    g_free(old_costs);
}

/* ---- From groups to causes ---- */

/* The program makes no call into the loader or libc's start-up code that it could be blamed for, so
 * there the path goes on to the deepest call that has most of the change. */
static uint32_t deepest_inside(const Grouping *grouping, uint32_t index)
{
    const PairedNode *nodes = grouping->nodes;
    bool is_start =
        !nodes[index].parent || g_str_equal(nodes[index].match->name, "__libc_start_main");
    double whole = (double)amount_at(grouping, index);
    for (uint32_t child = is_start ? nodes[index].first_child : 0; child;) {
        bool has_most =
            grouping->blames[child].is_inside && (double)amount_at(grouping, child) / whole > 0.5;
        index = has_most ? child : index;
        child = has_most ? nodes[child].first_child : nodes[child].next_sibling;
    }
    return index;
}

/* Inlining can only be the reason if the side that inlines more is the cheaper. It also changes how
 * all that was already inlined into the function is compiled. */
static bool is_due_to_inlining(const Grouping *grouping, const Cause *cause)
{
    unsigned cheaper = 1 << (cause->change < 0 ? NEW : OLD);
    const PairedNode *node = &grouping->nodes[cause->node];
    if (grouping->blames[cause->node].is_inlining || node->inlines_more == cheaper)
        return true;
    while (node->inlined == BOTH_SIDES)
        node = &grouping->nodes[node->parent];
    return node->inlined == cheaper;
}

static CauseKind kind_of(const Grouping *grouping, const Cause *cause)
{
    const PairedNode *node = &grouping->nodes[cause->node];
    if (magnitude(cause->more_calls) > magnitude(cause->per_call)) {
        if (node->ran == 1 << NEW && !cause->calls[OLD])
            return CAUSE_NEW_CALL;
        return node->ran == 1 << OLD && !cause->calls[NEW] ? CAUSE_VANISHED_CALL : CAUSE_CALL_COUNT;
    }
    return is_due_to_inlining(grouping, cause) ? CAUSE_INLINING : CAUSE_PER_CALL;
}

static Cause cause_of(const Grouping *grouping, const Group *group)
{
    Cause cause = group->cause;
    cause.change = cause.more_calls + cause.per_call;
    cause.node = cause.change > 0 || cause.kind == CAUSE_MOVED_CALL ? group->gainer : group->loser;
    cause.node = deepest_inside(grouping, cause.node ? cause.node : group->loser);
    if (cause.kind != CAUSE_MOVED_CALL)
        cause.kind = kind_of(grouping, &cause);
    return cause;
}

static int by_size(gconstpointer a, gconstpointer b)
{
    return largest_first(magnitude(((const Cause *)a)->change),
                         magnitude(((const Cause *)b)->change));
}

static int rises_first(gconstpointer a, gconstpointer b)
{
    return (((const Cause *)b)->change > 0) - (((const Cause *)a)->change > 0);
}

static int falls_first(gconstpointer a, gconstpointer b)
{
    return rises_first(b, a);
}

/* What inlining happens to save must not hide a regression. */
static bool is_regression(const GArray *causes)
{
    int64_t change = 0, saved = 0;
    for (guint i = 0; i < causes->len; i++) {
        const Cause *cause = &g_array_index(causes, Cause, i);
        change += cause->change;
        saved -= cause->kind == CAUSE_INLINING && cause->change < 0 ? cause->change : 0;
    }
    return change >= 0 || change + saved > saved / 10;
}

GArray *find_causes(const PairedTree *tree, guint most)
{
    g_autofree Blame *blames = assign_blame(tree);
    g_autoptr(GArray) groups = g_array_new(FALSE, FALSE, sizeof(Group));
    Grouping grouping = {PAIRED_NODE(tree, 0), blames, groups};
    group_by_call(&grouping, tree->nodes->len);
    merge_callers(&grouping, tree);
    GArray *causes = g_array_new(FALSE, FALSE, sizeof(Cause));
    for (guint i = 0; i < groups->len; i++) {
        const Group *group = &g_array_index(groups, Group, i);
        if (group->cause.more_calls + group->cause.per_call) {
            Cause cause = cause_of(&grouping, group);
            g_array_append_val(causes, cause);
        }
    }
    /* GLib's sort is stable. The first cause is always kept, however large those against it are. */
    GCompareFunc direction = is_regression(causes) ? rises_first : falls_first;
    g_array_sort(causes, by_size);
    if (causes->len > most) {
        g_array_sort(causes, direction);
        Cause first = g_array_index(causes, Cause, 0);
        g_array_sort(g_array_remove_index(causes, 0), by_size);
        g_array_prepend_val(causes, first);
        g_array_set_size(causes, most);
    }
    g_array_sort(causes, direction);
    return causes;
}

static bool is_main(const Match *match)
{
    return g_str_equal(match->name, "main") || g_str_has_suffix(match->name, "::main");
}

GPtrArray *node_path(const PairedTree *tree, uint32_t node)
{
    guint depth = 0;
    for (uint32_t index = node; index; index = PAIRED_NODE(tree, index)->parent) {
        depth++;
        if (is_main(PAIRED_NODE(tree, index)->match))
            break;
    }
    GPtrArray *names = g_ptr_array_new_null_terminated(depth + 1, NULL, TRUE);
    g_ptr_array_set_size(names, depth);
    for (; depth-- > 0; node = PAIRED_NODE(tree, node)->parent)
        names->pdata[depth] = PAIRED_NODE(tree, node)->match->name;
    return names;
}
