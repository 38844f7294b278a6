/* Both directions grow the same way. A row of the view holds samples: nodes of the merged call
 * tree, each with a cost. Opening a row moves its samples one step, to their children or to their
 * parents, and groups them by function. Only rows that are shown are ever opened. */
#include "analysis/tree.h"

#include "model/call_tree.h"
#include "output/numbers.h"

typedef struct {
    uint32_t node;
    uint64_t cost;
} Sample;

typedef struct {
    const Function *function; /* NULL for a remainder */
    guint depth, pruned;
    uint64_t cost;
    GArray *samples;
} Branch;

typedef struct {
    uint64_t cost;
    GArray *samples; /* NULL if the function's row is pruned */
} Group;

typedef struct {
    const Model *model;
    const TreeQuery *query;
    const CallNode *nodes;
    Group *groups;   /* by function; all zero between rows */
    GArray *waiting; /* Branches, the next to show last */
    Table *table;
} Grower;

static GArray *samples_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(Sample));
}

static void add_sample(GArray *samples, uint32_t node, uint64_t cost)
{
    Sample sample = {node, cost};
    if (cost)
        g_array_append_val(samples, sample);
}

static GArray *children_of(const Grower *grower, uint32_t node)
{
    GArray *samples = samples_new();
    for (node = grower->nodes[node].first_child; node; node = grower->nodes[node].next_sibling)
        add_sample(samples, node, grower->nodes[node].inclusive);
    return samples;
}

/* Takes over `samples`. A sample that reaches the root stays, so that callers add up. */
static GArray *take_step(const Grower *grower, GArray *samples)
{
    Sample *sample = (Sample *)samples->data;
    if (!grower->query->bottom_up) {
        GArray *children = children_of(grower, sample->node);
        g_array_unref(samples);
        return children;
    }
    bool any_has_caller = false;
    for (guint i = 0; i < samples->len; i++) {
        sample[i].node = grower->nodes[sample[i].node].parent;
        any_has_caller |= sample[i].node != 0;
    }
    return any_has_caller ? samples : g_array_set_size(samples, 0);
}

static guint function_of(const Grower *grower, const Sample *sample)
{
    return sample->node ? grower->nodes[sample->node].function
                        : grower->model->symbols->entry->index;
}

static int cheapest_first(gconstpointer a, gconstpointer b)
{
    const Branch *left = a, *right = b;
    int order = largest_first(right->cost, left->cost);
    return order ? order : largest_first(left->function->index, right->function->index);
}

/* Returns the functions that occur. */
static GArray *sum_groups(const Grower *grower, const GArray *samples)
{
    GArray *functions = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < samples->len; i++) {
        const Sample *sample = &g_array_index(samples, Sample, i);
        guint function = function_of(grower, sample);
        if (!grower->groups[function].cost)
            g_array_append_val(functions, function);
        grower->groups[function].cost += sample->cost;
    }
    return functions;
}

/* Groups `samples` into the rows of one level, and queues them. */
static void queue_branches(const Grower *grower, const GArray *samples, guint depth)
{
    const TreeQuery *query = grower->query;
    bool too_deep = query->max_depth && depth >= query->max_depth;
    g_autoptr(GArray) functions = sum_groups(grower, samples);
    g_autoptr(GArray) branches = g_array_new(FALSE, FALSE, sizeof(Branch));
    Branch remainder = {.depth = depth};
    for (guint i = 0; i < functions->len; i++) {
        guint function = g_array_index(functions, guint, i);
        Group *group = &grower->groups[function];
        if (too_deep || ratio_of(group->cost, grower->table->whole) < query->threshold) {
            remainder.cost += group->cost;
            remainder.pruned++;
            continue;
        }
        group->samples = samples_new();
        Branch branch = {grower->model->symbols->functions->pdata[function], depth, 0, group->cost,
                         group->samples};
        g_array_append_val(branches, branch);
    }
    for (guint i = 0; i < samples->len; i++) {
        const Sample *sample = &g_array_index(samples, Sample, i);
        GArray *group = grower->groups[function_of(grower, sample)].samples;
        if (group)
            add_sample(group, sample->node, sample->cost);
    }
    for (guint i = 0; i < functions->len; i++)
        grower->groups[g_array_index(functions, guint, i)] = (Group){0};

    /* Under a row with nothing else shown, a remainder would only repeat that row's figures. */
    if (remainder.pruned && (branches->len || depth == 0))
        g_array_append_val(grower->waiting, remainder);
    g_array_sort(branches, cheapest_first);
    g_array_append_vals(grower->waiting, branches->data, branches->len);
}

static void add_columns(Table *table, bool bottom_up)
{
    table_add_column(table, "depth", NULL, COLUMN_DEPTH);
    table_add_column(table, bottom_up ? "self" : "inclusive", bottom_up ? "self" : "inclusive",
                     COLUMN_SHARE);
    if (!bottom_up) {
        table_add_column(table, "self", "self", COLUMN_MINOR);
        table_add_column(table, "calls", "calls", COLUMN_MINOR);
    }
    add_function_columns(table);
    table_add_column(table, "pruned", NULL, 0);
}

static void add_row(const Grower *grower, const Branch *branch)
{
    Table *table = grower->table;
    table_add(table, COUNT_VALUE(branch->depth));
    table_add(table, COUNT_VALUE(branch->cost));
    if (!grower->query->bottom_up) {
        const CallNode *node = branch->function
                                   ? &grower->nodes[g_array_index(branch->samples, Sample, 0).node]
                                   : NULL;
        table_add(table, node ? COUNT_VALUE(node->self) : NO_VALUE);
        table_add(table, node ? COUNT_VALUE(node->calls) : NO_VALUE);
    }
    if (branch->function) {
        add_function(table, branch->function);
        table_add(table, NO_VALUE);
    } else {
        g_autofree char *label = g_strdup_printf("(%s more)", spell_count(branch->pruned).text);
        add_function_label(table, label);
        table_add(table, COUNT_VALUE(branch->pruned));
    }
}

/* The end of the chain of first rows that each hold over half of the total. If there is no such
 * chain, the first row. */
typedef struct {
    const Function *function;
    uint64_t cost;
    guint rows_seen;
} Trunk;

static void follow_trunk(Trunk *trunk, const Grower *grower, const Branch *branch)
{
    bool is_first = trunk->rows_seen++ == 0;
    bool holds_most = !grower->query->bottom_up && branch->cost > grower->table->whole / 2;
    if (branch->function && (is_first || holds_most)) {
        trunk->function = branch->function;
        trunk->cost = branch->cost;
    }
}

static Trunk grow(const Grower *grower, GArray *samples)
{
    Trunk trunk = {0};
    queue_branches(grower, samples, 0);
    while (grower->waiting->len) {
        Branch branch = g_array_index(grower->waiting, Branch, grower->waiting->len - 1);
        g_array_set_size(grower->waiting, grower->waiting->len - 1);
        add_row(grower, &branch);
        follow_trunk(&trunk, grower, &branch);
        if (branch.function) {
            g_autoptr(GArray) next = take_step(grower, branch.samples);
            queue_branches(grower, next, branch.depth + 1);
        }
    }
    return trunk;
}

static void conclude(Document *document, const TreeQuery *query, Trunk trunk, uint64_t total)
{
    g_autofree char *name = function_in_prose(trunk.function);
    g_autofree char *where = selection_describe(&query->selection);
    document_remark(document, REMARK_FINDING, "%s of the %s %s%s are %s %s.",
                    spell_share(trunk.cost, total).text, spell_count(total).text,
                    query->selection.metric->noun, where, query->bottom_up ? "in" : "under", name);
    if (query->bottom_up)
        document_remark(document, REMARK_NOTE,
                        "Below each function are its callers, with the part of its cost that each "
                        "led to.");
    if (query->threshold > 0)
        document_remark(document, REMARK_NOTE,
                        "Rows under %g%% are pruned; --threshold=PERCENT shows more or fewer.",
                        100 * query->threshold);
    suggest_neighbours(document, &query->selection, trunk.function);
}

Document *analyse_tree(const Model *model, const TreeQuery *query)
{
    Document *document = cost_document_new("tree", model, &query->selection);
    document_set(document, "direction", text_value(query->bottom_up ? "bottom-up" : "top-down"));
    g_autoptr(GArray) tree = call_tree_build(model, &query->selection);
    g_autoptr(GArray) waiting = g_array_new(FALSE, FALSE, sizeof(Branch));
    Grower grower = {model,
                     query,
                     (const CallNode *)tree->data,
                     g_new0(Group, model->symbols->functions->len),
                     waiting,
                     document_add_table(document, "nodes")};
    grower.table->whole = grower.nodes[0].inclusive;
    add_columns(grower.table, query->bottom_up);

    g_autoptr(GArray) samples = query->bottom_up ? samples_new() : children_of(&grower, 0);
    for (guint node = 1; query->bottom_up && node < tree->len; node++)
        add_sample(samples, node, grower.nodes[node].self);
    Trunk trunk = grow(&grower, samples);
    if (trunk.function)
        conclude(document, query, trunk, grower.table->whole);
    g_free(grower.groups);
    return document;
}
