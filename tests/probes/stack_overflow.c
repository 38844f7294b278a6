/* Recurses until the stack is full.
 * Usage: stack_overflow [fatal|handled]
 *
 * Right result: death by SIGSEGV in main > descend, or one delivery on an alternate stack, left by
 * a jump, and then main > recovered, 2,000.
 */
#include "probe.h"
#include <setjmp.h>
#include <signal.h>

LEAF(recovered, 2000);

static sigjmp_buf target;
static volatile int forever = 1;

static void on_overflow(int sig)
{
    siglongjmp(target, 1);
}
static void descend(void)
{
    if (forever)
        descend();
}

int main(int argc, char **argv)
{
    static char stack[65536];

    if (argc > 1 && !strcmp(argv[1], "handled")) {
        CHECK(!sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL));
        sigaction(SIGSEGV, &(struct sigaction){.sa_handler = on_overflow, .sa_flags = SA_ONSTACK},
                  NULL);
    }
    if (!sigsetjmp(target, 1))
        descend();
    recovered();
}
