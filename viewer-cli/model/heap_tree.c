#include "model/heap_tree.h"

#include "model/metric.h"
#include "model/system_code.h"

/* A caller is worth this much of the row that it explains, when there is no room for all. */
#define WORTH_OF_CALLER 0.4

typedef struct {
    const Balance *balance;
    GArray *frames; /* those that no row stands for yet */
    bool inherited;
} Holder;

typedef struct Node {
    HeapRow row;
    double worth;
    guint number;        /* in order of creation */
    GPtrArray *holders;  /* until it is opened */
    GPtrArray *children; /* from then on, largest first */
    bool shown;
} Node;

/* Of a runtime library, only the function that was called from outside says something. */
static bool is_system_code(const StackFrame *frame, const Object *caller)
{
    if (caller && (!frame->function || frame->function->object == caller) &&
        is_runtime_library(caller->name))
        return true;
    return (frame->location && frame->location->file->is_system) ||
           (frame->function && frame->function->kind == VGT_FUNCTION_PLT);
}

static bool is_main(const StackFrame *frame)
{
    return frame->function && !g_strcmp0(frame->function->symbol, "main");
}

GArray *heap_frames(const Heap *heap, const Account *account, bool with_system_code)
{
    GArray *frames = image_frames(heap->image, account->path);
    StackFrame *frame = (StackFrame *)frames->data;
    guint end = frames->len - (frames->len > 1 && account->kind == VGT_MEMORY_ALLOCATED);
    guint start = 0, kept = 0;
    while (start < end && !is_main(&frame[start]))
        start++;
    const Object *caller = NULL;
    for (guint i = start < end ? start : 0; i < end; i++) {
        const Function *function = frame[i].function;
        if (with_system_code || !is_system_code(&frame[i], caller) || (!kept && i + 1 == end))
            frame[kept++] = frame[i];
        caller = function ? function->object : caller;
    }
    return g_array_set_size(frames, kept);
}

/* Rows are lines: their columns and inlined copies are not told apart. */
static guint hash_row(gconstpointer data)
{
    const StackFrame *frame = &((const HeapRow *)data)->frame;
    return g_direct_hash(frame->function) + (frame->location ? frame->location->line : 0);
}

static gboolean rows_match(gconstpointer a, gconstpointer b)
{
    const HeapRow *left = a, *right = b;
    const Location *here = left->frame.location, *there = right->frame.location;
    return left->frame.function == right->frame.function && left->label == right->label &&
           (here && there ? here->file == there->file && here->line == there->line : here == there);
}

static HeapRow take_innermost(Holder *holder)
{
    if (!holder->frames->len)
        return (HeapRow){.label = holder->inherited ? "[inherited]" : "[entry]"};
    StackFrame frame = g_array_index(holder->frames, StackFrame, holder->frames->len - 1);
    g_array_set_size(holder->frames, holder->frames->len - 1);
    return (HeapRow){.frame = frame, .label = frame.function ? NULL : frame_name(&frame)};
}

static Node *add_node(GPtrArray *nodes, HeapRow row)
{
    Node *node = g_new(Node, 1);
    *node = (Node){.row = row, .number = nodes->len, .holders = g_ptr_array_new()};
    g_ptr_array_add(nodes, node);
    return node;
}

static void free_node(gpointer data)
{
    Node *node = data;
    g_clear_pointer(&node->holders, g_ptr_array_unref);
    g_clear_pointer(&node->children, g_ptr_array_unref);
    g_free(node);
}

static int worthiest_first(gconstpointer a, gconstpointer b, gpointer unused G_GNUC_UNUSED)
{
    const Node *left = a, *right = b;
    int order = (left->worth < right->worth) - (left->worth > right->worth);
    return order ? order : largest_first(right->number, left->number);
}

static int largest_child_first(gconstpointer a, gconstpointer b)
{
    return worthiest_first(*(Node *const *)a, *(Node *const *)b, NULL);
}

static bool has_callers(const Node *node)
{
    for (guint i = 0; i < node->holders->len; i++)
        if (((const Holder *)node->holders->pdata[i])->frames->len)
            return true;
    return false;
}

/* Divides a node's holders among its children, which become candidates for showing. */
static void open_node(Node *node, guint depth, GPtrArray *nodes, GSequence *candidates)
{
    g_autoptr(GHashTable) by_row = g_hash_table_new(hash_row, rows_match);
    g_autoptr(GPtrArray) holders = g_steal_pointer(&node->holders);
    node->children = g_ptr_array_new();
    for (guint i = 0; i < holders->len; i++) {
        Holder *holder = holders->pdata[i];
        HeapRow row = take_innermost(holder);
        Node *child = g_hash_table_lookup(by_row, &row);
        if (!child) {
            row.depth = depth;
            g_ptr_array_add(node->children, child = add_node(nodes, row));
            g_hash_table_add(by_row, child);
        }
        child->row.bytes += holder->balance->bytes;
        child->row.blocks += holder->balance->blocks;
        g_ptr_array_add(child->holders, holder);
    }
    for (guint i = 0; i < node->children->len; i++) {
        Node *child = node->children->pdata[i];
        double share = (double)child->row.bytes / (double)MAX(node->row.bytes, 1);
        child->worth = node->worth * WORTH_OF_CALLER * share;
        g_sequence_insert_sorted(candidates, child, worthiest_first, NULL);
    }
    g_ptr_array_sort(node->children, largest_child_first);
}

/* Queues what stands below a node, so that the first to show is last. */
static void queue_children(GPtrArray *waiting, const Node *node, GPtrArray *nodes)
{
    guint count = node->children ? node->children->len : 0, shown = 0;
    Node **children = count ? (Node **)node->children->pdata : NULL;
    while (shown < count && children[shown]->shown)
        shown++;
    /* Alone, a remainder would only repeat its parent. And one row is as short as its sum. */
    if (!shown)
        return;
    if (count - shown > 1) {
        HeapRow rest = {.depth = children[0]->row.depth, .pruned = count - shown};
        for (; count > shown; count--) {
            rest.bytes += children[count - 1]->row.bytes;
            rest.blocks += children[count - 1]->row.blocks;
        }
        g_ptr_array_add(waiting, add_node(nodes, rest));
    }
    while (count)
        g_ptr_array_add(waiting, children[--count]);
}

static GArray *rows_in_preorder(const Node *root, GPtrArray *nodes)
{
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(HeapRow));
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    for (queue_children(waiting, root, nodes); waiting->len;) {
        const Node *node = g_ptr_array_remove_index(waiting, waiting->len - 1);
        g_array_append_vals(rows, &node->row, 1);
        queue_children(waiting, node, nodes);
    }
    return rows;
}

static void show_worthiest(Node *root, GPtrArray *nodes, guint max_rows)
{
    g_autoptr(GSequence) candidates = g_sequence_new(NULL);
    open_node(root, 0, nodes, candidates);
    for (guint shown = 0; !g_sequence_is_empty(candidates) && (!max_rows || shown < max_rows);
         shown++) {
        GSequenceIter *first = g_sequence_get_begin_iter(candidates);
        Node *node = g_sequence_get(first);
        g_sequence_remove(first);
        node->shown = true;
        if (has_callers(node))
            open_node(node, node->row.depth + 1, nodes, candidates);
    }
}

GArray *heap_tree_build(const Heap *heap, const GArray *balances, guint max_rows,
                        bool with_system_code)
{
    g_autoptr(GPtrArray) nodes = g_ptr_array_new_with_free_func(free_node);
    g_autofree Holder *holders = g_new(Holder, balances->len);
    Node *root = add_node(nodes, (HeapRow){0});
    root->worth = 1;
    for (guint i = 0; i < balances->len; i++) {
        const Balance *balance = &g_array_index(balances, Balance, i);
        const Account *account = HEAP_ACCOUNT(heap, balance->account);
        holders[i] =
            (Holder){balance, heap_frames(heap, account, with_system_code), !account->path};
        root->row.bytes += balance->bytes;
        g_ptr_array_add(root->holders, &holders[i]);
    }
    show_worthiest(root, nodes, max_rows);
    for (guint i = 0; i < balances->len; i++)
        g_array_unref(holders[i].frames);
    return rows_in_preorder(root, nodes);
}
