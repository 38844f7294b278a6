/* Two coroutines that makecontext starts, and that _setjmp and _longjmp switch from then on. A
 * switch thus resumes at a call that has already returned once.
 *
 * Right result: as switch_stacks.c.
 */
#undef _FORTIFY_SOURCE /* which forbids jumps between stacks */
#include "probe.h"
#include <setjmp.h>
#include <ucontext.h>

LEAF(work_a, 1000);
LEAF(work_b, 2000);
LEAF(work_main, 4000);

static jmp_buf scheduler, suspended[2];
static char stacks[2][65536];

static void switch_to(jmp_buf save, jmp_buf load)
{
    if (!_setjmp(save))
        _longjmp(load, 1);
}
static void step_a(void)
{
    switch_to(suspended[0], scheduler);
    work_a();
}
static void step_b(void)
{
    switch_to(suspended[1], scheduler);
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

static void start(int index, void (*body)(void))
{
    ucontext_t context;

    getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = stacks[index], .ss_size = sizeof stacks[index]};
    context.uc_link = NULL;
    makecontext(&context, body, 0);
    if (!_setjmp(scheduler))
        setcontext(&context);
}

static void schedule(void)
{
    for (int i = 0; i < 100; i++) {
        switch_to(scheduler, suspended[0]);
        switch_to(scheduler, suspended[1]);
        work_main();
    }
}

int main(void)
{
    start(0, body_a);
    start(1, body_b);
    schedule();
}
