/* Calls of entry points that have yet to return. They are kept for each shadow stack, so threads,
 * signal handlers and coroutines that interrupt one are not taken for its inner workings. */
#ifndef VGT_HEAP_CALLS_H
#define VGT_HEAP_CALLS_H

#include "format/entry_points.h"
#include "heap/blocks.h"
#include "tool/observers.h"

/* An entry point in a loaded object. */
typedef struct {
    VgtEntryPoint point;
    Function *function;
} Entry;

typedef struct {
    const Entry *entry; /* NULL between calls */
    Path *path, *root;
    Addr subject;
    uint64_t bytes;
    Block *resized; /* out of the table, since another thread may get its address at any moment */
} AllocatorCall;

typedef struct {
    const Entry *entry; /* likewise */
    Path *path, *root;
    Addr subject;
    int32_t spin_word; /* as it was found */
    bool waited;
} LockCall;

/* Only the outermost of each kind. */
typedef struct {
    AllocatorCall allocator;
    LockCall lock;
    unsigned frees; /* counted only for a HeapListener */
} OpenCalls;

/* Those of the running stack. */
OpenCalls *calls_open(void);

/* Whether the running code works for an allocator's entry point. Too slow for every access. */
bool calls_serve_allocator(void);

/* NULL unless an entry point starts at `address`, and takes locks or not as asked. */
const Entry *calls_entry_at(Function *function, Addr address, bool takes_lock);
/* Looks out for glibc's loader, whose own small allocator is no part of the heap. */
void calls_object_found(const Object *object, const ElfFile *elf);

/* At a function's start. `position` counts from 1. */
uint64_t calls_argument(unsigned position);
/* Just after a return. */
uint64_t calls_result(void);

/* A call counts when it returns, by which time another thread may have begun a phase or region. */
static inline Path *calls_path_now(Path *path, const Path *root_then)
{
    Path *root = threads_active()->stacks.root;
    return root == root_then ? path : paths_under_root(path, root);
}

/* Adds to a metric, for a path and for the instruction at `address` in its last function. */
void calls_spend(Path *path, Function *function, Addr address, VgtMetric metric, uint64_t amount);
void calls_count_allocation(Path *path, Function *function, Addr address, uint64_t bytes);

#endif
