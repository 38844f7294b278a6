/* Both directions grow the same way. A row of the view holds samples: nodes of the merged call
 * tree, each with a cost. Opening a row moves its samples one step, to their children or to their
 * parents, and groups them by function. Only rows that are shown are ever opened. */
#include "analysis/tree.h"

#include "analysis/top.h"
#include "model/call_tree.h"
#include "output/numbers.h"

enum {
    SCREEN_ROWS = 50
};

typedef struct {
    uint32_t node;
    uint64_t cost;
} Sample;

typedef struct {
    const Function *function; /* NULL for a remainder */
    guint depth, pruned;
    uint64_t cost;
    uint32_t node;   /* top-down, where a row has only one */
    GArray *samples; /* until the row is opened */
} Branch;

typedef struct {
    uint64_t cost;
    GArray *samples; /* NULL if the function's row is pruned */
} Group;

typedef struct {
    const Model *model;
    const TreeQuery *query;
    const CallNode *nodes;
    Group *groups; /* by function; all zero between rows */
    double threshold;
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

static bool is_minor(const Grower *grower, const Group *group)
{
    return ratio_of(group->cost, grower->nodes[0].inclusive) < grower->threshold;
}

/* Groups `samples` into the rows of one level, and queues them so that the first to show is last.
 */
static void queue_branches(const Grower *grower, GArray *waiting, const GArray *samples,
                           guint depth)
{
    g_autoptr(GArray) functions = sum_groups(grower, samples);
    guint minor_count = 0;
    for (guint i = 0; i < functions->len; i++)
        minor_count += is_minor(grower, &grower->groups[g_array_index(functions, guint, i)]);
    /* A lone minor row takes no more room than its remainder would. */
    bool prunes = minor_count > 1 || minor_count == functions->len;
    g_autoptr(GArray) branches = g_array_new(FALSE, FALSE, sizeof(Branch));
    Branch remainder = {.depth = depth};
    for (guint i = 0; i < functions->len; i++) {
        guint function = g_array_index(functions, guint, i);
        Group *group = &grower->groups[function];
        if (prunes && is_minor(grower, group)) {
            remainder.cost += group->cost;
            remainder.pruned++;
            continue;
        }
        group->samples = samples_new();
        Branch branch = {grower->model->symbols->functions->pdata[function],
                         depth,
                         0,
                         group->cost,
                         0,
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
        g_array_append_val(waiting, remainder);
    g_array_sort(branches, cheapest_first);
    g_array_append_vals(waiting, branches->data, branches->len);
}

static void add_columns(Table *table, bool bottom_up)
{
    table_add_column(table, "depth", NULL, COLUMN_DEPTH);
    table_add_column(table, bottom_up ? "self" : "inclusive", bottom_up ? "self" : "inclusive",
                     COLUMN_SHARE);
    if (!bottom_up) {
        table_add_column(table, "self", "self", COLUMN_MINOR);
        add_call_columns(table, COLUMN_MINOR);
    }
    add_function_columns(table);
    table_add_column(table, "pruned", NULL, 0);
}

static void add_row(Table *table, const Grower *grower, const Branch *branch)
{
    table_add(table, COUNT_VALUE(branch->depth));
    table_add(table, COUNT_VALUE(branch->cost));
    if (!grower->query->bottom_up) {
        const CallNode *node = branch->function ? &grower->nodes[branch->node] : NULL;
        table_add(table, node ? COUNT_VALUE(node->self) : NO_VALUE);
        add_calls(table, branch->function, node ? COUNT_VALUE(node->calls) : NO_VALUE);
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

static void clear_branch(gpointer branch)
{
    g_clear_pointer(&((Branch *)branch)->samples, g_array_unref);
}

/* Returns the Branches in preorder, or NULL if there are more than `max_rows`. */
static GArray *grow(Grower *grower, const GArray *samples, double threshold, guint max_rows)
{
    grower->threshold = threshold;
    g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(Branch));
    g_autoptr(GArray) waiting = g_array_new(FALSE, FALSE, sizeof(Branch));
    g_array_set_clear_func(waiting, clear_branch);
    queue_branches(grower, waiting, samples, 0);
    while (waiting->len && rows->len + waiting->len <= max_rows) {
        Branch *next = &g_array_index(waiting, Branch, waiting->len - 1);
        next->node = next->function ? g_array_index(next->samples, Sample, 0).node : 0;
        g_autoptr(GArray) stepped =
            next->function ? take_step(grower, g_steal_pointer(&next->samples)) : NULL;
        guint depth = next->depth + 1;
        g_array_append_vals(rows, next, 1);
        g_array_set_size(waiting, waiting->len - 1);
        if (stepped && depth != grower->query->max_depth)
            queue_branches(grower, waiting, stepped, depth);
    }
    return waiting->len ? NULL : g_steal_pointer(&rows);
}

/* Finds the finest round threshold whose tree fits a screen. Coarse trees are the quick ones. */
static GArray *grow_to_fit(Grower *grower, const GArray *samples)
{
    static const double thresholds[] = {0.1, 0.05, 0.02, 0.01, 0.005, 0.002, 0.001};
    GArray *rows = grow(grower, samples, thresholds[0], G_MAXUINT);
    for (size_t i = 1; i < G_N_ELEMENTS(thresholds); i++) {
        GArray *finer = grow(grower, samples, thresholds[i], SCREEN_ROWS);
        if (!finer) {
            grower->threshold = thresholds[i - 1];
            break;
        }
        g_array_unref(rows);
        rows = finer;
    }
    return rows;
}

/* The deepest call that holds over half of the total, or else the first row. */
static const Branch *find_trunk(const Grower *grower, const GArray *rows)
{
    const Branch *trunk = (const Branch *)rows->data;
    for (guint i = 0; !grower->query->bottom_up && i < rows->len; i++) {
        const Branch *branch = &g_array_index(rows, Branch, i);
        if (branch->function && branch->cost > grower->nodes[0].inclusive / 2)
            trunk = branch;
    }
    return rows->len && trunk->function ? trunk : NULL;
}

static void conclude(Document *document, const Grower *grower, const GArray *rows)
{
    const TreeQuery *query = grower->query;
    uint64_t total = grower->nodes[0].inclusive;
    const Branch *trunk = find_trunk(grower, rows);
    if (trunk) {
        g_autofree char *name = function_in_prose(trunk->function);
        g_autofree char *where = selection_describe(query->selection);
        document_remark(document, REMARK_FINDING, "%s of the %s %s%s are %s %s.",
                        spell_share(trunk->cost, total).text, spell_count(total).text,
                        query->selection->metric->noun, where, query->bottom_up ? "in" : "under",
                        name);
        suggest_neighbours(document, query->selection, trunk->function);
    }
    if (query->bottom_up && total)
        document_remark(document, REMARK_NOTE,
                        "Below each function are its callers, with the part of its cost that each "
                        "led to.");
    if (grower->threshold * (double)total > 1)
        document_remark(document, REMARK_NOTE,
                        "Rows under %g%% are pruned; --threshold=PERCENT shows more or fewer.",
                        100 * grower->threshold);
}

Document *analyse_tree(const Model *model, const TreeQuery *query)
{
    g_autoptr(GArray) tree = call_tree_build(model, query->selection);
    Grower grower = {model, query, (const CallNode *)tree->data,
                     g_new0(Group, model->symbols->functions->len), 0};
    g_autoptr(GArray) samples = query->bottom_up ? samples_new() : children_of(&grower, 0);
    for (guint node = 1; query->bottom_up && node < tree->len; node++)
        add_sample(samples, node, grower.nodes[node].self);
    g_autoptr(GArray) rows = query->threshold < 0
                                 ? grow_to_fit(&grower, samples)
                                 : grow(&grower, samples, query->threshold, G_MAXUINT);
    g_free(grower.groups);

    Document *document = cost_document_new("tree", model, query->selection);
    document_set(document, "direction", text_value(query->bottom_up ? "bottom-up" : "top-down"));
    document_set(document, "threshold", RATIO_VALUE(grower.threshold));
    Table *table = document_add_table(document, "nodes");
    table->whole = grower.nodes[0].inclusive;
    add_columns(table, query->bottom_up);
    for (guint i = 0; i < rows->len; i++)
        add_row(table, &grower, &g_array_index(rows, Branch, i));
    conclude(document, &grower, rows);
    note_inline_shares(document, model);
    return document;
}
