#include "export/stacks.h"

#include "export/common.h"
#include "model/call_tree.h"
#include "output/numbers.h"
#include "trace/costs.h"

/* A node of the call tree, in preorder, so that all below it lie next to it. */
typedef struct {
    uint32_t node, function;
    uint32_t depth : 31; /* 0 for the root */
    uint32_t has_cost : 1;
    uint32_t end; /* the first row that is not below it */
    uint64_t self, inclusive;
} Row;

/* What a function spent in all the small calls below one row. */
typedef struct {
    uint32_t owner; /* 1 + that row */
    uint64_t self;
    VgtCosts costs;
} Remainder;

typedef struct {
    const Export *job;
    CostTable *costs; /* by node; NULL for one metric */
    Row *rows;
    uint32_t row_count;
    uint64_t least; /* the inclusive cost from which a call keeps its place */
    Remainder *remainders;
    GArray *remainder_functions;
    GPtrArray *frames;
    guint shared_depth;
    uint64_t shortened_cost, visited;
    StackVisitor *visit;
    void *data;
} Walk;

static VgtCosts costs_of_node(const Walk *walk, uint32_t node)
{
    VgtCosts costs = {0};
    if (walk->costs)
        cost_table_get(walk->costs, node, &costs);
    return costs;
}

static bool has_cost(const Walk *walk, const CallNode *nodes, uint32_t node)
{
    if (nodes[node].self || !walk->costs)
        return nodes[node].self != 0;
    VgtCosts costs = costs_of_node(walk, node);
    return !costs_are_zero(&costs);
}

static void list_rows(Walk *walk)
{
    g_autoptr(GArray) tree =
        call_tree_build_with_costs(walk->job->model, &walk->job->selection, walk->costs);
    const CallNode *nodes = (const CallNode *)tree->data;
    uint32_t *row_of = g_new(uint32_t, tree->len);
    walk->rows = g_new(Row, tree->len);
    uint32_t at = 0, depth = 0;
    do {
        row_of[at] = walk->row_count;
        walk->rows[walk->row_count++] = (Row){at,
                                              nodes[at].function,
                                              depth,
                                              has_cost(walk, nodes, at),
                                              tree->len,
                                              nodes[at].self,
                                              nodes[at].inclusive};
        if (nodes[at].first_child) {
            at = nodes[at].first_child;
            depth++;
            continue;
        }
        for (; at && !nodes[at].next_sibling; at = nodes[at].parent, depth--)
            walk->rows[row_of[at]].end = walk->row_count;
        walk->rows[row_of[at]].end = walk->row_count;
        at = nodes[at].next_sibling;
    } while (at);
    g_free(row_of);
}

/* The next row that keeps its place. */
static uint32_t next_kept(const Walk *walk, uint32_t row)
{
    for (row++; row < walk->row_count && walk->rows[row].inclusive < walk->least;)
        row = walk->rows[row].end;
    return row;
}

static void add_to_remainder(Walk *walk, uint32_t owner, const Row *row, bool sums_costs)
{
    Remainder *remainder = &walk->remainders[row->function];
    if (remainder->owner != owner + 1) {
        *remainder = (Remainder){.owner = owner + 1};
        g_array_append_val(walk->remainder_functions, row->function);
    }
    remainder->self += row->self;
    if (sums_costs && walk->costs) {
        VgtCosts costs = costs_of_node(walk, row->node);
        costs_add(&remainder->costs, &costs);
    }
}

static void gather_remainders(Walk *walk, uint32_t owner, bool sums_costs)
{
    const Row *rows = walk->rows;
    for (guint i = 0; i < walk->remainder_functions->len; i++)
        walk->remainders[g_array_index(walk->remainder_functions, uint32_t, i)].owner = 0;
    g_array_set_size(walk->remainder_functions, 0);
    for (uint32_t child = owner + 1; child < rows[owner].end; child = rows[child].end)
        for (uint32_t row = child; row < rows[child].end && rows[child].inclusive < walk->least;
             row++)
            if (rows[row].has_cost)
                add_to_remainder(walk, owner, &rows[row], sums_costs);
}

static bool fits(Walk *walk, uint64_t least)
{
    uint64_t count = 0, most = walk->job->max_stacks;
    walk->least = least;
    for (uint32_t row = 0; row < walk->row_count && count <= most; row = next_kept(walk, row)) {
        gather_remainders(walk, row, false);
        count += walk->rows[row].has_cost + walk->remainder_functions->len;
    }
    return count <= most;
}

/* Finds a cost that fits, within an eighth of one that does not. */
static uint64_t choose_least(Walk *walk)
{
    if (!walk->job->max_stacks || fits(walk, 0))
        return 0;
    uint64_t low = 0, high = walk->rows[0].inclusive + 1;
    while (high - low > 1 + high / 8) {
        uint64_t middle = high / 4 > low ? high / 4 : low + (high - low) / 2;
        *(fits(walk, middle) ? &high : &low) = middle;
    }
    return high;
}

static void set_frame(Walk *walk, guint depth, const Function *function)
{
    g_ptr_array_set_size(walk->frames, depth);
    walk->frames->pdata[depth - 1] = (gpointer)function;
    walk->shared_depth = MIN(walk->shared_depth, depth - 1);
}

static void visit_stack(Walk *walk, uint64_t self, VgtCosts costs)
{
    walk->visit(&(Stack){(const Function *const *)walk->frames->pdata, walk->frames->len,
                         walk->shared_depth, self, costs},
                walk->data);
    walk->shared_depth = walk->frames->len;
    walk->visited++;
}

static void visit_row(Walk *walk, uint32_t index)
{
    const Row *row = &walk->rows[index];
    gpointer *functions = walk->job->model->symbols->functions->pdata;
    if (row->depth)
        set_frame(walk, row->depth, functions[row->function]);
    if (row->has_cost)
        visit_stack(walk, row->self, costs_of_node(walk, row->node));
    gather_remainders(walk, index, true);
    set_frame(walk, row->depth + 1, NULL);
    for (guint i = 0; i < walk->remainder_functions->len; i++) {
        uint32_t function = g_array_index(walk->remainder_functions, uint32_t, i);
        set_frame(walk, row->depth + 2, functions[function]);
        visit_stack(walk, walk->remainders[function].self, walk->remainders[function].costs);
        walk->shortened_cost += walk->remainders[function].self;
    }
}

static void notice_shortening(const Walk *walk)
{
    document_remark(walk->job->document, REMARK_NOTICE,
                    "The run has more than %s stacks, so calls of under %s %s (together %s) are "
                    "shortened to `[...]` and the function that did the work. Totals and self "
                    "costs are exact. --max-stacks=0 writes them all.",
                    spell_count(walk->job->max_stacks).text, spell_count(walk->least).text,
                    walk->job->selection.metric->noun,
                    spell_share(walk->shortened_cost, walk->rows[0].inclusive).text);
}

void stack_walk(const Export *job, bool all_metrics, StackVisitor *visit, void *data)
{
    Walk walk = {.job = job,
                 .costs = all_metrics ? cost_table_new() : NULL,
                 .remainder_functions = g_array_new(FALSE, FALSE, sizeof(uint32_t)),
                 .frames = g_ptr_array_new(),
                 .visit = visit,
                 .data = data};
    list_rows(&walk);
    walk.remainders = g_new0(Remainder, job->model->symbols->functions->len);
    walk.least = choose_least(&walk);
    for (uint32_t row = 0; row < walk.row_count && !ferror(job->out); row = next_kept(&walk, row))
        visit_row(&walk, row);
    if (walk.least)
        notice_shortening(&walk);
    else if (!job->max_stacks && walk.visited > MANY_STACKS)
        document_remark(job->document, REMARK_NOTICE,
                        "The run has %s stacks. If that is too many for your tool, "
                        "--max-stacks=%d shortens the cheapest.",
                        spell_count(walk.visited).text, MANY_STACKS);
    g_clear_pointer(&walk.costs, cost_table_free);
    g_free(walk.rows);
    g_free(walk.remainders);
    g_array_unref(walk.remainder_functions);
    g_ptr_array_unref(walk.frames);
}

const char *stack_frame_name(const Export *job, const Function *frame)
{
    return frame ? export_function_name(job, frame) : "[...]";
}

FrameTable frame_table_new(const Model *model)
{
    return (FrameTable){g_new0(guint, model->symbols->functions->len + 1), g_ptr_array_new()};
}

void frame_table_clear(FrameTable *table)
{
    g_free(table->numbers);
    g_ptr_array_unref(table->frames);
}

guint frame_table_number(FrameTable *table, const Function *frame)
{
    guint *known = &table->numbers[frame ? frame->index + 1 : 0];
    if (!*known) {
        g_ptr_array_add(table->frames, (gpointer)frame);
        *known = table->frames->len;
    }
    return *known - 1;
}
