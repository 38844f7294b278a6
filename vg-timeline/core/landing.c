#include "core/landing.h"

enum {
    STACK_ALIGNMENT = 16,
    /* Stacks can lie inside the frames of other stacks, so the nearest may not be the one. */
    NEAR_STACKS = 3
};

/* The innermost frame that is still there when the stack pointer is `sp`. */
static Frame *owner_of(const Stack *stack, uint64_t sp)
{
    Frame *outer = stack->frames, *inner = stack->top;
    while (outer < inner) {
        Frame *middle = inner - (inner - outer) / 2;
        if (middle->slot >= sp)
            outer = middle;
        else
            inner = middle - 1;
    }
    return outer;
}

/* A function can be entered in place of a suspended stack's innermost call, and return for it.
 * A stack's outermost call does not count: a new coroutine in the same memory starts just there. */
static bool enters_on_top(const Stack *stack, uint64_t sp)
{
    return stack->top->slot == sp && sp + SLOT_BYTES < stack->base;
}

/* An exact match is a stack pointer just as one of the stack's pending calls will leave it, or
 * just as the stack was left. */
static bool continues(const Stack *stack, Landing landing, bool exact)
{
    if (landing.sp > stack->base)
        return false;
    if (landing.how == ENTERS_FUNCTION)
        return enters_on_top(stack, landing.sp);
    if (landing.how == RESUMES && landing.sp == stack->suspended_sp)
        return true;
    Frame *owner = owner_of(stack, landing.sp);
    if (exact)
        return owner < stack->top && owner[1].slot + SLOT_BYTES == landing.sp &&
               (landing.how != MAKES_CALL || sharing_slot(stack, owner, landing.function));
    return landing.sp + SWITCH_SLACK_BYTES >= stack->suspended_sp &&
           sharing_slot(stack, owner, landing.function);
}

static Stack *find_stack(const ThreadStacks *thread, Landing landing, bool exact)
{
    for (Stack *stack = thread->current; stack; stack = stack->interrupted)
        if (continues(stack, landing, exact))
            return stack;
    Stack *near = registry_above(landing.sp);
    for (int rank = 0; near && rank < NEAR_STACKS; rank++, near = registry_next(near))
        if (!near->in_use && continues(near, landing, exact))
            return near;
    return continues(thread->home, landing, exact) ? thread->home : NULL;
}

/* A large array's scope can end just before a jump to the function's cold part. A stack that lay
 * inside the frame would instead be entered as functions are, one word off the ABI's alignment. */
static bool shrinks_frame(const Frame *top, Landing landing, StackLoad load)
{
    return landing.how != MAKES_CALL && landing.sp % STACK_ALIGNMENT == 0 &&
           load.old_sp < landing.sp && landing.sp < top->slot && top->slot != NO_SLOT;
}

/* Just above one of the current stack's slots there is no room for another stack. A JIT compiler
 * goes there to rebuild the frames of code that it has given up. */
static bool rebuilds_frames(const Stack *stack, Landing landing, StackLoad load)
{
    const Frame *owner = owner_of(stack, load.new_sp);
    bool barely_moved = load.new_sp - load.old_sp + SWITCH_SLACK_BYTES < 2 * SWITCH_SLACK_BYTES;
    return landing.sp <= stack->base &&
           (barely_moved ||
            (owner < stack->top && load.new_sp - owner[1].slot < SWITCH_SLACK_BYTES));
}

Stack *landing_find_stack(const ThreadStacks *thread, Landing landing)
{
    Stack *exact = find_stack(thread, landing, true);
    return exact ? exact : find_stack(thread, landing, false);
}

bool landing_reshapes(const Stack *current, Landing landing, StackLoad load)
{
    return shrinks_frame(current->top, landing, load) || rebuilds_frames(current, landing, load);
}
