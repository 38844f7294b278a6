/* Two makecontext coroutines on adjacent 64 KiB stacks, resumed 100 times each.
 *
 * Right result: each coroutine keeps its own stack across switches.
 *   body_a > step_a > work_a   100 x 1,000, all after a resume
 *   body_b > step_b > work_b   100 x 2,000, all after a resume
 *   main > schedule > work_main  100 x 4,000
 * body_a and body_b are entered once, and neither is an ancestor of the other
 * or of work_main.
 */
#include "probe.h"
#include <ucontext.h>

LEAF(work_a, 1000);
LEAF(work_b, 2000);
LEAF(work_main, 4000);

static ucontext_t scheduler, contexts[2];
static char stacks[2][65536];

static void step_a(void)
{
    swapcontext(&contexts[0], &scheduler);
    work_a();
}
static void step_b(void)
{
    swapcontext(&contexts[1], &contexts[0]);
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

static void schedule(void)
{
    swapcontext(&scheduler, &contexts[1]); /* main -> b -> a -> main */
    for (int i = 0; i < 100; i++) {
        swapcontext(&scheduler, &contexts[1]);
        work_main();
    }
}

int main(void)
{
    for (int i = 0; i < 2; i++) {
        getcontext(&contexts[i]);
        contexts[i].uc_stack = (stack_t){.ss_sp = stacks[i], .ss_size = sizeof stacks[i]};
        makecontext(&contexts[i], i ? body_b : body_a, 0);
    }
    schedule();
}
