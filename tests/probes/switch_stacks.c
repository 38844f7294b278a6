/* Two coroutines on adjacent 16 KiB stacks, switched by hand and resumed 100 times each.
 * Usage: switch_stacks STYLE PLACE
 *   ret    the switch swaps %rsp and returns, also into a new coroutine
 *   jmp    it pops the address and jumps to it
 *   call   as ret, but a coroutine starts with a call on its new stack
 *   static, heap, inside   where the stacks lie; `inside` is main's own frame
 *
 * Right result:
 *   body_a > step_a > work_a      100 x 1,000
 *   body_b > step_b > work_b      100 x 2,000
 *   main > schedule > work_main   100 x 4,000
 * Neither body is an ancestor of the other or of work_main.
 */
#include "probe.h"

LEAF(work_a, 1000);
LEAF(work_b, 2000);
LEAF(work_main, 4000);

#define SAVE_AND_LOAD                                                    \
    "push %rbx; push %rbp; push %r12; push %r13; push %r14; push %r15\n" \
    "mov %rsp, (%rdi); mov %rsi, %rsp\n"
#define RESTORE "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbp; pop %rbx\n"

ASSEMBLY(switch_by_ret, SAVE_AND_LOAD RESTORE "ret");
ASSEMBLY(switch_by_jmp, SAVE_AND_LOAD RESTORE "pop %rax; jmp *%rax");
ASSEMBLY(call_on_stack, SAVE_AND_LOAD "call *%rdx; ud2");
void switch_by_ret(void **save, void *load);
void switch_by_jmp(void **save, void *load);
void call_on_stack(void **save, void *top, void (*body)(void));

enum {
    STACK_WORDS = 2048,
    SAVED_REGISTERS = 6
};

static void (*switch_to)(void **save, void *load);
static void *scheduler, *suspended[2];

static void step_a(void)
{
    switch_to(&suspended[0], scheduler);
    work_a();
}
static void step_b(void)
{
    switch_to(&suspended[1], scheduler);
    work_b();
}
static void body_a(void)
{
    for (;;)
        step_a();
}
static void body_b(void)
{
    for (;;)
        step_b();
}

static void start(void **top, void (*body)(void), int by_call)
{
    if (by_call) {
        call_on_stack(&scheduler, top, body);
    } else {
        top[-2] = (void *)body;
        switch_to(&scheduler, top - 2 - SAVED_REGISTERS);
    }
}

static void schedule(void)
{
    for (int i = 0; i < 100; i++) {
        switch_to(&scheduler, suspended[0]);
        switch_to(&scheduler, suspended[1]);
        work_main();
    }
}

int main(int argc, char **argv)
{
    static _Alignas(16) void *in_data[2 * STACK_WORDS];
    _Alignas(16) void *in_frame[2 * STACK_WORDS];

    CHECK(argc == 3);
    void **stacks = !strcmp(argv[2], "static") ? in_data
                    : !strcmp(argv[2], "heap") ? malloc(sizeof in_data)
                                               : in_frame;
    switch_to = !strcmp(argv[1], "jmp") ? switch_by_jmp : switch_by_ret;
    start(stacks + STACK_WORDS, body_a, !strcmp(argv[1], "call"));
    start(stacks + 2 * STACK_WORDS, body_b, !strcmp(argv[1], "call"));
    schedule();
}
