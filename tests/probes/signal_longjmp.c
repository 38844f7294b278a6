/* Leaves a handler by siglongjmp, 100 times.
 * Usage: signal_longjmp [same|low|high]   the handler runs on the same stack, or
 *                                         on an alternate one below or above it
 *
 * Right result: 100 deliveries and no rt_sigreturn.  on_usr1 > in_handler,
 * 100 x 1,000; main > loop > recovered, 100 x 2,000, outside any signal's span.
 */
#include "probe.h"
#include <setjmp.h>
#include <signal.h>

LEAF(in_handler, 1000);
LEAF(recovered, 2000);

static sigjmp_buf target;

static void on_usr1(int sig)
{
    in_handler();
    siglongjmp(target, 1);
}
static void risky(void)
{
    raise(SIGUSR1);
}

static void loop(void)
{
    for (volatile int i = 0; i < 100; i++) {
        if (!sigsetjmp(target, 1))
            risky();
        recovered();
    }
}

int main(int argc, char **argv)
{
    static char low[65536];
    char high[65536];
    const char *where = argc > 1 ? argv[1] : "same";

    /* Valgrind does not grow the main stack for a handler that asked for another one. */
    int flags = strcmp(where, "same") ? SA_ONSTACK : 0;

    if (flags)
        CHECK(!sigaltstack(
            &(stack_t){.ss_sp = strcmp(where, "high") ? low : high, .ss_size = 65536}, NULL));
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_usr1, .sa_flags = flags}, NULL);
    loop();
}
