/* A made-up machine makes random control transfers and tells the shadow stack only what generated
 * code would. It knows its true stacks, and the current path must be theirs after every step. */
#include "core/stacks.h"
#include "core_host.h"

enum {
    /* The program's functions come first. Few, so that recursion and loops of jumps are common. */
    FUNCTIONS = 7,
    SWITCH = FUNCTIONS,
    LONGJMP,
    SIGSETJMP,
    RESTORER,
    FIRST_COLD_PART,

    THREADS = 2,
    COROUTINES = 6,
    MAX_HANDLERS = 3,
    MAX_FRAMES = 24,
    WORD = 8,
    STACK_BYTES = 1 << 20,
    SIGNAL_FRAME_BYTES = 3584,
    BODY_OFFSET = 64, /* an address inside a function that is not its entry */
    STEPS = 200000
};

typedef struct {
    Call *call;
    uint64_t slot, return_address;
    uint64_t sp; /* in its body */
} TrueFrame;

typedef struct {
    Call *marker; /* NULL for a thread's own stack */
    TrueFrame frames[MAX_FRAMES + 2];
    unsigned depth; /* 0 for a coroutine that has not started */
    bool running;
} Context;

typedef struct {
    ThreadStacks stacks;
    Context home, handlers[MAX_HANDLERS], *current;
    unsigned handler_count;
} Thread;

static Thread threads[THREADS], *thread;
static Context coroutines[COROUTINES];
static unsigned expected_handlers_left[2];

static Context *running(void)
{
    return thread->handler_count ? &thread->handlers[thread->handler_count - 1] : thread->current;
}

static TrueFrame *top_of(Context *context)
{
    return &context->frames[context->depth - 1];
}

static TrueFrame *top(void)
{
    return top_of(running());
}

static uint64_t body_of(const TrueFrame *frame)
{
    return frame->call->callee->address + BODY_OFFSET;
}

static Site *site_in(Function *function, VgtCallKind kind)
{
    return code_site(function, function->address + BODY_OFFSET, TEST_CALL_BYTES, kind);
}

static Function *random_function(void)
{
    return test_function(random_below(FUNCTIONS));
}

/* Stacks lie in no order: coroutines and alternate stacks both above and below the threads'. */
static uint64_t stack_top(uint64_t number)
{
    return UINT64_C(0x7f0000000000) + number * 5 % 13 * STACK_BYTES;
}

static void assert_true_path(void)
{
    const Context *context = running();
    Path *path = thread->stacks.root;
    if (context->marker)
        path = paths_child(path, context->marker);
    for (unsigned i = 0; i < context->depth; i++)
        path = paths_child(path, context->frames[i].call);
    assert_int_equal(spending.current->id, path->id);
    assert_memory_equal(test_handlers_left, expected_handlers_left, sizeof test_handlers_left);
}

static void push(Context *context, Call *call, uint64_t slot, uint64_t return_address)
{
    uint64_t frame_bytes = WORD + 16 * random_below(random_below(4) ? 4 : 400);
    context->frames[context->depth++] = (TrueFrame){call, slot, return_address, slot - frame_bytes};
}

static void load_sp(uint64_t old_sp, uint64_t new_sp)
{
    stack_load = (StackLoad){old_sp, new_sp};
}

static void call_function(Function *callee)
{
    Site *site = site_in(top()->call->callee, VGT_CALL_PLAIN);
    uint64_t slot = top()->sp - WORD;
    if (random_below(4)) {
        stacks_call_indirect(site, slot, callee->address);
    } else {
        Function *plt = test_function(TEST_PLT);
        stacks_call(code_call(site, plt), slot);
        stacks_jump(site_in(plt, VGT_CALL_JUMP), slot, callee->address);
    }
    push(running(), code_call(site, callee), slot, body_of(top()) + TEST_CALL_BYTES);
}

static void pop_machine_frame(Context *context)
{
    uint64_t slot = top_of(context)->slot;
    while (context->depth && top_of(context)->slot == slot)
        context->depth--;
}

static void return_to_caller(void)
{
    TrueFrame frame = *top();
    if (frame.slot == running()->frames[0].slot)
        return;
    if (random_below(2))
        load_sp(frame.sp, frame.slot - WORD); /* leave */
    stacks_return(body_of(&frame), frame.slot + WORD, frame.return_address);
    pop_machine_frame(running());
}

/* A jump to a function that has already run in this machine frame goes back to it. */
static void jump(Function *callee, uint64_t sp, uint64_t target)
{
    Context *context = running();
    TrueFrame from = *top();
    Site *site = site_in(from.call->callee, VGT_CALL_JUMP);
    stacks_jump(site, sp, target);
    for (unsigned i = 0; i < context->depth; i++)
        if (context->frames[i].slot == from.slot && context->frames[i].call->callee == callee) {
            context->depth = i + 1;
            return;
        }
    push(context, code_call(site, callee), from.slot, from.return_address);
}

static void tail_call(void)
{
    Function *callee = random_function();
    if (callee == top()->call->callee || top()->slot == running()->frames[0].slot)
        return;
    if (random_below(2))
        load_sp(top()->sp, top()->slot - WORD);
    jump(callee, top()->slot, callee->address);
}

/* The end of an array's scope loads the stack pointer. The compiler may have moved the code that
 * follows to a cold part, which is a function of its own. */
static void end_variable_length_array(void)
{
    uint64_t sp = top()->sp;
    load_sp(sp - 16 * (1 + random_below(300)), sp);
    if (random_below(2) || top()->slot == running()->frames[0].slot) {
        call_function(random_function());
        return;
    }
    Function *cold = test_function(FIRST_COLD_PART + random_below(2));
    jump(cold, sp, cold->address + (random_below(2) ? BODY_OFFSET : 0));
    top()->sp = sp;
}

/* musl's sigsetjmp pops its return address, calls, and pushes the address back to return. */
static void leave_sigsetjmp(void)
{
    stacks_return(test_function(SIGSETJMP)->address + BODY_OFFSET, top()->sp, body_of(top()));
}

static void call_without_return_address(void)
{
    call_function(test_function(SIGSETJMP));
    top()->sp = top()->slot + WORD;
    top()->slot = top()[-1].slot;
    Path *path = spending.current;
    uint32_t calls = path->calls;
    call_function(random_function());
    assert_true_path();
    return_to_caller();
    assert_true_path();
    assert_int_equal(path->calls, calls);
    running()->depth--;
    leave_sigsetjmp();
}

static void long_jump(void)
{
    unsigned handlers = (unsigned)random_below(thread->handler_count + 1);
    Context *target = handlers ? &thread->handlers[handlers - 1] : thread->current;
    unsigned depth = 1 + (unsigned)random_below(target->depth);
    /* A function that has made a tail call is no longer there to jump to. */
    while (depth < target->depth && target->frames[depth].slot == target->frames[depth - 1].slot)
        depth++;
    const TrueFrame *frame = &target->frames[depth - 1];
    bool by_sigsetjmp = !random_below(4);

    call_function(test_function(LONGJMP));
    load_sp(top()->slot, frame->sp);
    stacks_jump(site_in(test_function(LONGJMP), VGT_CALL_JUMP), frame->sp,
                by_sigsetjmp ? test_function(SIGSETJMP)->address + BODY_OFFSET : body_of(frame));
    expected_handlers_left[false] += thread->handler_count - handlers;
    thread->handler_count = handlers;
    target->depth = depth;
    if (by_sigsetjmp)
        leave_sigsetjmp();
}

/* Ends in a return, as swapcontext does, or in a jump, as Boost.Context does. */
static void leave_switch(uint64_t old_sp, uint64_t sp, uint64_t target)
{
    Function *routine = test_function(SWITCH);
    load_sp(old_sp, sp - 7 * WORD);
    if (random_below(2))
        stacks_return(routine->address + BODY_OFFSET, sp, target);
    else
        stacks_jump(site_in(routine, VGT_CALL_JUMP), sp, target);
}

static void switch_context(void)
{
    uint64_t index = random_below(COROUTINES + 1);
    Context *next = index < COROUTINES ? &coroutines[index] : &thread->home;
    if (next->running || thread->handler_count)
        return;
    call_function(test_function(SWITCH));
    uint64_t old_sp = top()->slot - 6 * WORD;
    running()->running = false;
    next->running = true;
    thread->current = next;

    if (next != &thread->home && (!next->depth || !random_below(10))) {
        /* Possibly in the memory of one that never finished. */
        Function *entry = random_function();
        *next = (Context){.marker = code_marker(VGT_FUNCTION_COROUTINE, 0), .running = true};
        push(next, code_entry(entry), stack_top(index) - WORD, 0);
        leave_switch(old_sp, top()->slot, entry->address);
    } else if (!random_below(4)) {
        /* Boost.Context's ontop_fcontext runs a function that returns for the suspended call. */
        load_sp(old_sp, top()->slot - 6 * WORD);
        Function *callee = random_function();
        jump(callee, top()->slot, callee->address);
    } else {
        leave_switch(old_sp, top()->slot + WORD, top()->return_address);
        pop_machine_frame(next);
    }
}

static void deliver_signal(void)
{
    if (thread->handler_count == MAX_HANDLERS)
        return;
    unsigned signal = 1 + (unsigned)random_below(3);
    uint64_t interrupted_sp = top()->sp, sp = interrupted_sp - SIGNAL_FRAME_BYTES - WORD;
    if (!thread->handler_count && random_below(2))
        sp = stack_top(COROUTINES + THREADS + (uint64_t)(thread - threads)) - WORD;
    Function *handler = random_function();
    stacks_enter_handler(signal, interrupted_sp, sp, handler->address);
    thread->handlers[thread->handler_count++] =
        (Context){.marker = code_marker(VGT_FUNCTION_SIGNAL, signal)};
    push(running(), code_entry(handler), sp, test_function(RESTORER)->address);
}

static void finish_handler(void)
{
    if (!thread->handler_count)
        return;
    while (top()->slot != running()->frames[0].slot)
        return_to_caller();
    stacks_return(body_of(top()), top()->slot + WORD, top()->return_address);
    thread->handler_count--;
    expected_handlers_left[true]++;
    stacks_return_from_handler(top()->sp, body_of(top()));
}

static void switch_thread(void)
{
    thread = &threads[random_below(THREADS)];
    stacks_select(&thread->stacks);
}

static void change_phase(void)
{
    if (!random_below(100))
        stacks_change_root(paths_add_root(1, VGT_PHASE_EXIT, 0), false);
}

static void call_any_function(void)
{
    call_function(random_function());
}

static void start_thread(uint64_t index)
{
    thread = &threads[index];
    *thread = (Thread){.stacks.root = paths_add_root((uint32_t)index + 1, VGT_PHASE_MAIN, 0),
                       .home.running = true,
                       .current = &thread->home};
    push(&thread->home, code_entry(test_function(0)), stack_top(COROUTINES + index) - WORD, 0);
    stacks_select(&thread->stacks);
    stacks_start(top()->slot, test_function(0)->address);
}

static void path_follows_every_kind_of_transfer(void **state)
{
    (void)state;
    static void (*const transfers[])(void) = {call_any_function,
                                              call_any_function,
                                              call_any_function,
                                              call_any_function,
                                              return_to_caller,
                                              return_to_caller,
                                              tail_call,
                                              end_variable_length_array,
                                              long_jump,
                                              switch_context,
                                              switch_context,
                                              deliver_signal,
                                              finish_handler,
                                              finish_handler,
                                              switch_thread,
                                              change_phase,
                                              call_without_return_address};
    for (uint64_t index = 0; index < THREADS; index++)
        start_thread(index);
    for (int step = 0; step < STEPS; step++) {
        if (running()->depth >= MAX_FRAMES)
            return_to_caller();
        else
            transfers[random_below(COUNT_OF(transfers))]();
        assert_true_path();
    }
    for (uint64_t index = 0; index < THREADS; index++)
        stacks_finish(&threads[index].stacks);
}

static void endless_tail_calls_keep_the_path_short(void **state)
{
    (void)state;
    start_thread(0);
    call_function(test_function(1));
    for (uint64_t index = 2; index < TEST_PLT; index++) {
        stacks_jump(site_in(test_function(index - 1), VGT_CALL_JUMP), top()->slot,
                    test_function(index)->address);
        assert_ptr_equal(code_call_by_id(spending.current->call)->callee, test_function(index));
    }
    assert_in_range(spending.current->depth, 3, TEST_FUNCTIONS / 2);
    return_to_caller();
    assert_true_path();
    stacks_finish(&thread->stacks);
}

static void assert_path_is_coroutine_in(Function *function)
{
    Path *marker = paths_child(thread->stacks.root, code_marker(VGT_FUNCTION_COROUTINE, 0));
    assert_ptr_equal(spending.current, paths_child(marker, code_entry(function)));
}

static void moved_stack_is_followed_outwards(void **state)
{
    (void)state;
    Function *routine = test_function(SWITCH), *inner = test_function(1);
    uint64_t sp = stack_top(COROUTINES + THREADS) - STACK_BYTES / 2;
    start_thread(0);
    call_function(routine);
    leave_switch(top()->slot, sp, inner->address + BODY_OFFSET);
    for (uint64_t index = 2; index < FUNCTIONS; index++) {
        Function *outer = test_function(index);
        sp += 1024;
        stacks_return(inner->address + BODY_OFFSET, sp, outer->address + BODY_OFFSET);
        assert_path_is_coroutine_in(outer);
        inner = outer;

        /* It keeps the frames that it has made since, while the thread's own stack runs. */
        Function *callee = test_function(0);
        stacks_call_indirect(site_in(outer, VGT_CALL_PLAIN), sp - WORD, callee->address);
        Path *path = spending.current;
        stacks_call_indirect(site_in(callee, VGT_CALL_PLAIN), sp - 3 * WORD, routine->address);
        leave_switch(sp - 3 * WORD, top()->slot + WORD, top()->return_address);
        pop_machine_frame(running());
        assert_true_path();
        call_function(routine);
        leave_switch(top()->slot, sp - 2 * WORD, callee->address + BODY_OFFSET);
        assert_ptr_equal(spending.current, path);
        stacks_return(callee->address + BODY_OFFSET, sp,
                      site_in(outer, VGT_CALL_PLAIN)->return_address);
    }
    stacks_finish(&thread->stacks);
}

/* V8 drops an optimized function's frame, pushes an interpreter's, and returns into that. */
static void rebuilt_frames_stay_on_their_stack(void **state)
{
    (void)state;
    Function *builder = test_function(2), *interpreter = test_function(3);
    for (int round = 0; round < 100; round++) {
        start_thread(0);
        call_function(test_function(1));
        TrueFrame optimized = *top();
        call_function(builder);
        if (round % 2)
            load_sp(top()->sp, optimized.slot + WORD * (1 + random_below(8)));
        else /* It undoes an alignment, and then pops the frames. */
            load_sp(top()->sp - WORD, top()->sp);
        stacks_return(body_of(top()), optimized.slot - WORD, interpreter->address);
        assert_ptr_equal(code_call_by_id(spending.current->call)->callee, interpreter);
        assert_int_equal(stacks_return_address(), optimized.return_address);

        stacks_return(interpreter->address, optimized.slot + WORD, optimized.return_address);
        running()->depth = 1;
        assert_true_path();
        stacks_finish(&thread->stacks);
    }
}

/* As the loader's _start does: its only call is followed at once by the next function. */
static void return_into_the_next_function_is_the_callers_jump(void **state)
{
    (void)state;
    Function *caller = test_function(1), *next = test_function(3);
    start_thread(0);
    call_function(caller);
    Path *path_of_caller = spending.current;
    call_function(test_function(2));
    stacks_return(body_of(top()), top()->slot + WORD, next->address);
    Call *jump = code_call(site_in(caller, VGT_CALL_JUMP), next);
    assert_ptr_equal(spending.current, paths_child(path_of_caller, jump));
    stacks_finish(&thread->stacks);
}

/* With the switch inlined, a coroutine is suspended at the very slot where the next one starts. */
static void new_coroutine_replaces_one_suspended_in_its_first_frame(void **state)
{
    (void)state;
    uint64_t slot = stack_top(COROUTINES + THREADS + 1) - WORD;
    start_thread(0);
    for (uint64_t index = 1; index < FUNCTIONS; index++) {
        Function *entry = test_function(index);
        call_function(test_function(SWITCH));
        leave_switch(top()->slot, slot, entry->address);
        assert_path_is_coroutine_in(entry);
        leave_switch(slot - WORD, top()->slot + WORD, top()->return_address);
        pop_machine_frame(running());
        assert_true_path();
    }
    stacks_finish(&thread->stacks);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(path_follows_every_kind_of_transfer),
        cmocka_unit_test(endless_tail_calls_keep_the_path_short),
        cmocka_unit_test(moved_stack_is_followed_outwards),
        cmocka_unit_test(rebuilt_frames_stay_on_their_stack),
        cmocka_unit_test(return_into_the_next_function_is_the_callers_jump),
        cmocka_unit_test(new_coroutine_replaces_one_suspended_in_its_first_frame),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
