#include "core/stacks.h"

#include "core/landing.h"
#include "core/slices.h"
#include "core/stack_registry.h"

enum {
    /* A PLT's first entry pushes two words before it jumps to the resolver. */
    RESOLVER_ARGUMENT_BYTES = 2 * SLOT_BYTES,
    /* Threaded interpreters chain tail calls without end; past this many, each replaces the last.
     */
    MAX_TAIL_CALLS = 16
};

StackLoad stack_load;
uint64_t stacks_floor;

static ThreadStacks *thread;
Frame *stacks_top, *stacks_last_frame;

static void end_slice(const Stack *stack, const Frame *frame)
{
    /* A thread's first frame is its root. */
    size_t depth = (size_t)(frame - stack->frames) - !stack->frames->call;
    uint64_t start = frame->start & ~AWAITED;
    if (frame->call)
        slices_add(frame->path, depth, start > stack->running_since ? start : stack->running_since);
}

/* For a stack that has been put away, and that its thread is leaving. */
static void end_slices(const Stack *stack)
{
    if (instructions_now() - stack->running_since < slices_shortest)
        return;
    size_t count = (size_t)(stack->top - stack->frames) + 1;
    for (count = count > VGT_MAX_SLICE_DEPTH ? VGT_MAX_SLICE_DEPTH + 1 : count; count-- > 0;)
        end_slice(stack, stack->frames + count);
}

/* Leaves the current path as it is. */
static void pop_to(const Frame *frame)
{
    for (; stacks_top > frame; stacks_top--)
        if (UNLIKELY(instructions_now() - stacks_top->start >= slices_shortest))
            end_slice(thread->current, stacks_top);
}

/* For those whose frames have been popped. */
static void end_watches(uint64_t returned_slot)
{
    Stack *stack = thread->current;
    while (stack->watch_count && stack->watches[stack->watch_count - 1].slot < stacks_top->slot) {
        Watch watch = stack->watches[--stack->watch_count];
        watch.notify(watch.data, watch.slot == returned_slot);
    }
}

/* The frame that the innermost call made, before any tail calls. */
static Frame *first_with_slot(void)
{
    Frame *first = stacks_top;
    while (first > thread->current->frames && first[-1].slot == first->slot)
        first--;
    return first;
}

void stacks_watch_return(ReturnWatcher *notify, void *data)
{
    Stack *stack = thread->current;
    if (UNLIKELY(stack->watch_count == stack->watch_capacity))
        stack->watches = array_reserve(stack->watches, &stack->watch_capacity,
                                       stack->watch_count + 1, sizeof(Watch));
    /* A watcher can ask for the next frame out while others of its own frame have yet to hear. */
    size_t place = stack->watch_count++;
    for (; place && stack->watches[place - 1].slot < stacks_top->slot; place--)
        stack->watches[place] = stack->watches[place - 1];
    stack->watches[place] = (Watch){stacks_top->slot, notify, data};
    /* Tail calls come and go before the frame returns, but the first with its slot stays. */
    first_with_slot()->start |= AWAITED;
}

static void put_away(void)
{
    thread->current->top = stacks_top;
    thread->current->load = stack_load;
}

static void recompute_paths(Stack *stack)
{
    stack->root = thread->root;
    stack->frames->path = paths_under_root(stack->frames->path, stack->root);
    for (Frame *frame = stack->frames + 1; frame <= stack->top; frame++)
        frame->path = paths_child(frame[-1].path, frame->call);
}

static void take_up(Stack *stack)
{
    if (stack->root != thread->root)
        recompute_paths(stack);
    thread->current = stack;
    stack->in_use = true;
    stack_load = stack->load;
    stacks_floor = stack == thread->home ? thread->lowest_sp : 0;
    stacks_top = stack->top;
    stacks_last_frame = stack->frames + stack->capacity - 1;
    paths_make_current(stacks_top->path);
}

static OUT_OF_LINE void grow(void)
{
    Stack *stack = thread->current;
    size_t depth = stack->capacity;
    stack->frames = array_reserve(stack->frames, &stack->capacity, depth + 1, sizeof(Frame));
    stacks_top = stack->frames + depth - 1;
    stacks_last_frame = stack->frames + stack->capacity - 1;
}

static void push(Call *call, uint64_t slot, uint64_t return_address)
{
    if (UNLIKELY(stacks_top == stacks_last_frame))
        grow();
    Path *path = paths_child(stacks_top->path, call);
    *++stacks_top = (Frame){slot, return_address, path, call, instructions_now(), NULL};
    paths_make_current(path);
    path->calls++;
}

static void replace_top(Call *call)
{
    Frame old = *stacks_top;
    pop_to(stacks_top - 1);
    push(call, old.slot, old.return_address);
    stacks_top->start |= old.start & AWAITED;
    stacks_top->resume = old.resume;
}

static void suspend(Stack *stack)
{
    stack->in_use = false;
    stack->interrupted = NULL;
    stack->signal = 0;
    if (stack == thread->home)
        return;
    if (stack->top == stack->frames)
        stack_free(stack);
    else
        registry_add(stack);
}

/* Leaves the current stack, which has been put away, and any handlers on the way to `next`. */
static __attribute__((nonnull)) void switch_to(Stack *next)
{
    if (next != thread->current) {
        end_slices(thread->current);
        next->running_since = instructions_now();
    }
    bool unwinds = false;
    for (const Stack *stack = thread->current; stack; stack = stack->interrupted)
        unwinds |= stack == next;

    for (Stack *stack = thread->current, *outer; stack && stack != next; stack = outer) {
        outer = stack->interrupted;
        if (stack->signal)
            host_handler_left(stack->signal, false);
        /* A handler that switches elsewhere may be a scheduler's, and be resumed. */
        if (unwinds)
            stack_free(stack);
        else
            suspend(stack);
    }
    next->load.old_sp = 0;
    take_up(next);
}

static Stack *new_marked_stack(uint64_t base, Call *marker)
{
    return stack_new(base, thread->root,
                     (Frame){NO_SLOT, 0, paths_child(thread->root, marker), marker, 0, NULL});
}

static void start_coroutine(Landing landing)
{
    uint64_t base = landing.sp + SLOT_BYTES;
    registry_evict_at(base);
    /* Calling on another stack is still a call, but one coroutine is not another's caller. */
    if (landing.how == MAKES_CALL && thread->current->under_thread) {
        Stack *stack = stack_new(base, thread->root,
                                 (Frame){NO_SLOT, 0, stacks_top->path, stacks_top->call, 0, NULL});
        stack->under_thread = true;
        switch_to(stack);
        return;
    }
    switch_to(new_marked_stack(base, code_marker(VGT_FUNCTION_COROUTINE, 0)));
    push(code_entry((Function *)landing.function),
         landing.how == ENTERS_FUNCTION ? landing.sp : NO_SLOT, 0);
}

/* Most loads of the stack pointer are a `leave`, or the end of a variable-length array. */
static bool stays_in_frame(Landing landing, StackLoad load)
{
    if (landing.sp >= stacks_top->slot)
        return landing.sp - stacks_top->slot <= SLOT_BYTES;
    if (load.new_sp + SWITCH_SLACK_BYTES < load.old_sp || landing.sp > thread->current->base)
        return false;
    return load.new_sp < load.old_sp + SWITCH_SLACK_BYTES ||
           sharing_slot(thread->current, stacks_top, landing.function);
}

/* Makes current the stack and frame that a transfer continues. */
static OUT_OF_LINE void settle(Landing landing)
{
    StackLoad load = stack_load;
    stack_load.old_sp = 0;
    Stack *stack = thread->current;
    if (load.old_sp ? !stays_in_frame(landing, load) : landing.sp > stack->base) {
        put_away();
        stack->suspended_sp = load.old_sp ? load.old_sp : landing.sp;
        Stack *found = landing_find_stack(thread, landing);
        if (found)
            switch_to(found);
        else if (!load.old_sp) /* It has returned past the point where it was first seen. */
            stack_move_base(stack, landing.sp);
        else if (!landing_reshapes(stack, landing, load))
            start_coroutine(landing);
    }
    while (stacks_top->slot < landing.sp)
        pop_to(stacks_top - 1);
    paths_make_current(stacks_top->path);
    end_watches(0);
}

static inline bool is_unsettled(uint64_t sp)
{
    return UNLIKELY(stack_load.old_sp || sp > stacks_top->slot);
}

/* Goes on in the callee of `jump`, without a new machine frame. */
static void tail_call(Call *jump, uint64_t sp, uint64_t target)
{
    Function *callee = jump->callee;
    Call *pending = stacks_top->call;
    if (pending && pending->callee->forwards && pending->callee != callee &&
        stacks_top != thread->current->frames) {
        if (sp + RESOLVER_ARGUMENT_BYTES == stacks_top->slot)
            callee->forwards = true;
        if (!pending->last_forward || pending->last_forward->callee != callee)
            pending->last_forward = code_call(pending->site, callee);
        jump = pending->last_forward;
        pending->forward_target = function_lasting_target(callee, target);
        if (stacks_top[-1].slot != stacks_top->slot) {
            replace_top(jump);
            return;
        }
        pop_to(stacks_top - 1);
    }
    Frame *earlier = sharing_slot(thread->current, stacks_top, callee);
    if (earlier) {
        pop_to(earlier);
        paths_make_current(stacks_top->path);
        stacks_top->path->calls += target == callee->address;
    } else if (stacks_top - thread->current->frames > MAX_TAIL_CALLS &&
               stacks_top[-MAX_TAIL_CALLS].slot == stacks_top->slot) {
        replace_top(jump);
    } else {
        push(jump, stacks_top->slot, stacks_top->return_address);
    }
}

static Landing landing_at(uint64_t sp, const Function *function, uint64_t target)
{
    bool enters = target == function->address && function->kind != VGT_FUNCTION_GENERATED;
    return (Landing){sp, function, enters ? ENTERS_FUNCTION : RESUMES};
}

/* A caller that has popped its own return address, as musl's sigsetjmp does, still runs. It goes on
 * in the machine frame of the function that called it. */
static OUT_OF_LINE void settle_before_call(Function *caller, uint64_t sp)
{
    Call *running = function_of(stacks_top) == caller ? stacks_top->call : code_entry(caller);
    settle((Landing){sp, caller, MAKES_CALL});
    Frame *frame = sharing_slot(thread->current, stacks_top, caller);
    if (frame) {
        pop_to(frame);
    } else {
        push(running, stacks_top->slot, stacks_top->return_address);
        stacks_top->path->calls--;
    }
}

void stacks_lower_floor(uint64_t sp)
{
    /* After a load it may be on another stack. */
    if (stack_load.old_sp)
        return;
    stacks_floor = thread->lowest_sp = sp;
    thread->deepest = spending.current;
}

void stacks_call(Call *call, uint64_t sp)
{
    if (is_unsettled(sp + SLOT_BYTES))
        settle_before_call(call->site->function, sp + SLOT_BYTES);
    push(call, sp, call->return_address);
    if (UNLIKELY(sp < stacks_floor))
        stacks_lower_floor(sp);
}

void stacks_call_indirect(Site *site, uint64_t sp, uint64_t target)
{
    Call *call = site->last_target == target ? site->last_call : code_call_to(site, target);
    stacks_call(call, sp);
    if (UNLIKELY(call->callee->watched))
        host_watched_entry(call->callee, target);
}

void stacks_jump(Site *site, uint64_t sp, uint64_t target)
{
    Call *jump = site->last_target == target ? site->last_call : code_call_to(site, target);
    if (is_unsettled(sp)) {
        settle(landing_at(sp, jump->callee, target));
        if (function_of(stacks_top) == jump->callee)
            return;
    }
    tail_call(jump, sp, target);
    if (UNLIKELY(jump->callee->watched))
        host_watched_entry(jump->callee, target);
}

/* A coroutine whose stack was moved, as Go's are when they grow, is first seen in mid-call. What it
 * returns to is its new outermost function, not a callee. */
static bool reaches_unseen_caller(Landing landing)
{
    return landing.how == RESUMES && stacks_top->slot == NO_SLOT &&
           !thread->current->under_thread &&
           !sharing_slot(thread->current, stacks_top, landing.function);
}

/* A return can lead on to another function than the caller, as after a call that is its function's
 * last instruction. It is then the caller that goes there, from its call. */
static Site *site_of_return(uint64_t from, const Call *ended)
{
    Function *function = host_function_at(from);
    const Site *site = ended ? ended->site : NULL;
    if (function != function_of(stacks_top) && site && site->function &&
        site->function == function_of(stacks_top)) {
        function = site->function;
        from = site->start + function->object->bias + function->offset;
    }
    return code_site(function, from, 1, VGT_CALL_JUMP);
}

static OUT_OF_LINE void return_elsewhere(uint64_t from, uint64_t sp, uint64_t target)
{
    const Call *ended = first_with_slot()->call;
    Function *function = host_function_at(target);
    Landing landing = landing_at(sp, function, target);
    settle(landing);
    if (function_of(stacks_top) == function)
        return;
    if (reaches_unseen_caller(landing))
        stacks_restart(target);
    else
        tail_call(code_call(site_of_return(from, ended), function), sp, target);
}

void stacks_return(uint64_t from, uint64_t sp, uint64_t target)
{
    uint64_t slot = sp - SLOT_BYTES;
    if (UNLIKELY(stacks_top->slot != slot || stacks_top->return_address != target)) {
        return_elsewhere(from, sp, target);
        return;
    }
    stack_load.old_sp = 0;
    while (stacks_top->slot == slot)
        pop_to(stacks_top - 1);
    paths_make_current(stacks_top->path);
    end_watches(slot);
}

void stacks_enter_handler(unsigned signal, uint64_t interrupted_sp, uint64_t sp, uint64_t ip)
{
    put_away();
    end_slices(thread->current);
    thread->current->suspended_sp = interrupted_sp;
    registry_evict_at(sp + SLOT_BYTES);
    Stack *handler = new_marked_stack(sp + SLOT_BYTES, code_marker(VGT_FUNCTION_SIGNAL, signal));
    handler->interrupted = thread->current;
    handler->signal = signal;
    handler->running_since = instructions_now();
    take_up(handler);
    push(code_entry(host_function_at(ip)), sp, 0);
}

void stacks_return_from_handler(uint64_t sp, uint64_t ip)
{
    Stack *handler = thread->current;
    bool same_sp = false;
    if (handler->signal) {
        host_handler_left(handler->signal, true);
        put_away();
        end_slices(handler);
        handler->interrupted->running_since = instructions_now();
        take_up(handler->interrupted);
        stack_free(handler);
        same_sp = sp == thread->current->suspended_sp;
    }
    /* A handler can send the thread anywhere by changing the saved registers. */
    if (!same_sp) {
        stack_load = (StackLoad){thread->current->suspended_sp | 1, sp};
        settle((Landing){sp, host_function_at(ip), RESUMES});
    }
    stacks_resume(sp, ip);
}

void stacks_resume(uint64_t sp, uint64_t ip)
{
    if (LIKELY(stacks_top->call && function_holds(stacks_top->call->callee, ip)))
        return;
    Function *function = host_function_at(ip);
    if (function_of(stacks_top) != function)
        tail_call(code_entry(function), sp, ip);
}

void stacks_select(ThreadStacks *next)
{
    if (thread && thread->current)
        put_away();
    thread = next;
    if (thread->current)
        take_up(thread->current);
    else
        paths_make_current(thread->root);
}

void stacks_start(uint64_t sp, uint64_t ip)
{
    /* Start-up code pops its arguments. */
    thread->home = stack_new(sp + SWITCH_SLACK_BYTES, thread->root,
                             (Frame){NO_SLOT, 0, thread->root, NULL, 0, NULL});
    thread->home->under_thread = true;
    thread->first_sp = thread->lowest_sp = sp;
    take_up(thread->home);
    stacks_restart(ip);
    thread->deepest = spending.current;
}

void stacks_restart(uint64_t ip)
{
    pop_to(thread->current->frames);
    end_watches(0);
    push(code_entry(host_function_at(ip)), NO_SLOT, 0);
}

static void forget_starts(Stack *stack)
{
    stack->running_since = 0;
    for (Frame *frame = stack->frames; frame <= stack->top; frame++)
        frame->start &= AWAITED;
}

void stacks_restart_slices(void)
{
    put_away();
    thread->lowest_sp = thread->first_sp;
    thread->deepest = NULL;
    forget_starts(thread->home);
    for (Stack *stack = thread->current; stack; stack = stack->interrupted)
        forget_starts(stack);
    for (Stack *stack = registry_above(0); stack; stack = registry_next(stack))
        forget_starts(stack);
}

void stacks_end_slices(ThreadStacks *ending)
{
    if (!ending->current)
        return;
    if (ending == thread)
        put_away();
    end_slices(ending->current);
}

void stacks_finish(ThreadStacks *finished)
{
    for (Stack *stack = finished->current, *outer; stack; stack = outer) {
        outer = stack->interrupted;
        if (stack != finished->home)
            stack_free(stack);
    }
    if (finished->home)
        stack_free(finished->home);
    if (thread == finished)
        thread = NULL;
}

Path *stacks_path_of(const ThreadStacks *other)
{
    if (other == thread)
        return spending.current;
    Path *path = other->current ? other->current->top->path : other->root;
    return other->current && other->current->root != other->root
               ? paths_under_root(path, other->root)
               : path;
}

void stacks_change_root(Path *root, bool just_called)
{
    /* The count may already have been written, in which case it stays where it is. */
    uint32_t moved_calls = just_called && stacks_top->path->calls && !stacks_top->path->in_region;
    stacks_top->path->calls -= moved_calls;
    put_away();
    thread->root = root;
    take_up(thread->current);
    stacks_top->path->calls += moved_calls;
}

uint64_t stacks_return_slot(void)
{
    return stacks_top->slot;
}

uint64_t stacks_return_address(void)
{
    return stacks_top->return_address;
}
