/* Who holds memory: a tree whose top rows are the lines that took it, with their callers below.
 * Siblings add up to their parent, and the top rows to all the balances. */
#ifndef VGT_MODEL_HEAP_TREE_H
#define VGT_MODEL_HEAP_TREE_H

#include "model/heap.h"
#include "model/stack.h"

typedef struct {
    StackFrame frame;
    const char *label; /* for a row without a function that is no remainder */
    guint depth;
    guint pruned; /* for a remainder, the number of rows that it sums */
    uint64_t bytes, blocks;
} HeapRow;

/* The StackFrames that explain an account, outermost first: without the allocator's entry point,
 * what called main and, unless `with_system_code`, functions from system headers and the inner
 * workings of the C and C++ libraries. */
GArray *heap_frames(const Heap *heap, const Account *account, bool with_system_code);

/* Returns HeapRows in preorder, largest first. Besides remainders there are at most `max_rows`,
 * unless that is 0: those that hold most and are nearest to the top. */
GArray *heap_tree_build(const Heap *heap, const GArray *balances, guint max_rows,
                        bool with_system_code);

#endif
