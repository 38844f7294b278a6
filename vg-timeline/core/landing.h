/* Decides which stack and frame a jump, return or call continues when the stack pointer has moved
 * by more than a call's worth. It changes nothing. For stacks.c. */
#ifndef VGT_CORE_LANDING_H
#define VGT_CORE_LANDING_H

#include "core/stack_registry.h"

enum {
    SLOT_BYTES = 8,
    /* How far a switching routine may be below the point where its stack was left. */
    SWITCH_SLACK_BYTES = 512
};

/* Where a transfer leads, for finding the frame that it continues. */
typedef struct {
    uint64_t sp;
    const Function *function;
    enum {
        RESUMES,
        ENTERS_FUNCTION,
        MAKES_CALL
    } how;
} Landing;

static inline const Function *function_of(const Frame *frame)
{
    return frame->call ? frame->call->callee : NULL;
}

/* Among `frame` and the frames that it was tail-called from, the one that runs `function`. */
static inline Frame *sharing_slot(const Stack *stack, Frame *frame, const Function *function)
{
    for (; function_of(frame) != function; frame--)
        if (frame == stack->frames || frame[-1].slot != frame->slot)
            return NULL;
    return frame;
}

/* The thread's or the suspended stack that goes on there, or NULL. The current one must have been
 * put away, as for the next function. */
Stack *landing_find_stack(const ThreadStacks *thread, Landing landing);

/* For a load of the stack pointer that continues no stack: whether it only reshapes the frames of
 * the current one, rather than starting a coroutine. */
bool landing_reshapes(const Stack *current, Landing landing, StackLoad load);

#endif
