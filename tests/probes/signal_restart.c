/* A blocking read interrupted by SIGALRM, first with SA_RESTART, then without;
 * then an ignored signal.
 *
 * Right result on the pipe, in order: read (interrupted, no result), SIGALRM,
 * write, rt_sigreturn, read = 1; read = EINTR, SIGALRM, write, rt_sigreturn.
 * The last kill(SIGUSR1) runs no handler.  No syscall span is left open.
 */
#include "probe.h"
#include <errno.h>
#include <signal.h>

static int fds[2];

static void on_alarm(int sig)
{
    CHECK(write(fds[1], "x", 1) == 1);
}

static ssize_t interrupted_read(int flags)
{
    char byte;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm, .sa_flags = flags}, NULL);
    ualarm(200000, 0);
    return read(fds[0], &byte, 1);
}

int main(void)
{
    CHECK(!pipe(fds));
    CHECK(interrupted_read(SA_RESTART) == 1);
    CHECK(interrupted_read(0) == -1 && errno == EINTR);
    signal(SIGUSR1, SIG_IGN);
    kill(getpid(), SIGUSR1);
}
