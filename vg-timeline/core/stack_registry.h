/* The shadow stack's own types, and the suspended stacks in order of address. Only core/ and the
 * routines of direct/ know them. */
#ifndef VGT_CORE_STACK_REGISTRY_H
#define VGT_CORE_STACK_REGISTRY_H

#include "core/stacks.h"

/* The slot of frames that no stack pointer can pop: a stack's first, and its tail calls. */
#define NO_SLOT UINT64_MAX

typedef struct {
    uint64_t slot;
    uint64_t return_address;
    Path *path;
    Call *call;         /* NULL for a thread's first frame, whose path is the root */
    uint64_t start;     /* the instruction count when it was pushed, perhaps with AWAITED */
    const void *resume; /* the translated code for `return_address`, or NULL */
} Frame;

/* Makes a frame seem very old, so that one test on returning finds both slices and watches. */
#define AWAITED (UINT64_C(1) << 63)

typedef struct {
    uint64_t slot;
    ReturnWatcher *notify;
    void *data;
} Watch;

struct Stack {
    Frame *frames, *top; /* slots never rise from `frames` to `top` */
    size_t capacity;
    Watch *watches; /* slots never rise here either */
    size_t watch_count, watch_capacity;
    uint64_t running_since; /* the instruction count when its thread last changed to it */
    Stack *next, **link;    /* among all stacks */
    Stack *left, *right;    /* in the registry */
    uint64_t ticket;        /* its number there, from 1 in order of arrival, or 0 */
    Path *root;
    uint64_t base;         /* no stack pointer on this stack is higher */
    uint64_t suspended_sp; /* where it was when last left */
    StackLoad load;        /* what was undecided when a signal or another thread came between */
    Stack *interrupted;    /* for a running handler: what it will return to */
    unsigned signal;       /* for a running handler */
    bool in_use;           /* some thread's current stack, or interrupted by it */
    bool under_thread;     /* its paths continue those of a thread's home stack */
};

/* Copies for the current stack, whose own `top` is out of date while it runs. */
extern Frame *stacks_top, *stacks_last_frame;

Stack *stack_new(uint64_t base, Path *root, Frame first);
void stack_free(Stack *stack);
/* For a running stack, which is registered anew when it is next suspended. */
void stack_move_base(Stack *stack, uint64_t base);

/* Keeps a suspended stack until another starts in its memory. */
void registry_add(Stack *stack);
/* Frees the suspended stacks that began where a new one now begins. */
void registry_evict_at(uint64_t base);
/* The first stack whose base is at or above `sp`, and the one after `stack`. NULL if none is. */
Stack *registry_above(uint64_t sp);
Stack *registry_next(const Stack *stack);

#endif
