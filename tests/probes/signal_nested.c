/* A SIGUSR2 handler nested in a SIGUSR1 handler on an alternate stack, 10 times.
 * Usage: signal_nested [low|high]    the alternate stack lies below (static) or
 *                                    above (in main's frame) the interrupted code
 *
 * Right result, either way: 10 deliveries of each signal, 20 rt_sigreturns.
 *   on_usr1 > outer_work                   10 x 1,000
 *   on_usr2 > inner_work                   10 x 2,000, inside on_usr1's span
 *   main > caller > interrupted > resumed  10 x 4,000
 */
#include "probe.h"
#include <signal.h>

LEAF(outer_work, 1000);
LEAF(inner_work, 2000);
LEAF(resumed, 4000);

static void on_usr2(int sig)
{
    inner_work();
}
static void on_usr1(int sig)
{
    raise(SIGUSR2);
    outer_work();
}
static void interrupted(void)
{
    raise(SIGUSR1);
    resumed();
}
static void caller(void)
{
    interrupted();
}

int main(int argc, char **argv)
{
    static char low[65536];
    char high[65536];
    stack_t stack = {.ss_sp = argc > 1 && !strcmp(argv[1], "high") ? high : low, .ss_size = 65536};

    CHECK(!sigaltstack(&stack, NULL));
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_usr1, .sa_flags = SA_ONSTACK}, NULL);
    sigaction(SIGUSR2, &(struct sigaction){.sa_handler = on_usr2, .sa_flags = SA_ONSTACK}, NULL);
    for (int i = 0; i < 10; i++)
        caller();
    CHECK(!sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL));
}
