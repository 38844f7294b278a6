/* deadline child|pipe|socket ticks|answer|silence: a loop on the monotonic clock that waits for
 * another process, and prints how it ended.
 *
 *   ticks    blocks for one tick after another, 20 ms apart, until 0.3 s are over: "deadline".
 *            If outside waits did not move the clock, that would take over half an hour.
 *   answer   polls for up to a minute for what comes after 0.2 s: "answer".
 *            If idle time were skipped without sleeping, the minute would pass first.
 *   silence  polls for 0.3 s for what never comes: "deadline". */
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/wait.h>

#include "loopback.h"
#include "timing.h"

static int ends[2] = {-1, -1};
static pid_t peer;

/* It exits after `delay`, or writes a byte that often if there is a descriptor. */
static void start_peer(long delay)
{
    peer = fork();
    if (peer != 0)
        return;
    close(ends[0]);
    do
        nap(delay);
    while (ends[1] >= 0 && write(ends[1], "x", 1) == 1);
    _exit(0);
}

static void await_tick(long delay)
{
    char byte;
    if (ends[0] >= 0) {
        CHECK(read(ends[0], &byte, 1) == 1);
    } else {
        CHECK(waitpid(peer, NULL, 0) == peer);
        start_peer(delay);
    }
}

static bool poll_for_answer(void)
{
    if (ends[0] >= 0)
        return poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, 10) == 1;
    siginfo_t info = {0};
    nap(10 * MILLISECOND);
    CHECK(waitid(P_PID, peer, &info, WEXITED | WNOHANG | WNOWAIT) == 0);
    return info.si_pid == peer;
}

int main(int argc, char **argv)
{
    CHECK(argc == 3);
    if (!strcmp(argv[1], "pipe"))
        CHECK(pipe(ends) == 0);
    if (!strcmp(argv[1], "socket")) {
        int listener = listen_on_loopback();
        ends[1] = connect_to(listener);
        ends[0] = accept(listener, NULL, NULL);
    }
    bool ticks = !strcmp(argv[2], "ticks"), answers = !strcmp(argv[2], "answer"), answered = false;
    long delay = ticks ? 20 * MILLISECOND : answers ? 200 * MILLISECOND : 600 * SECOND;
    start_peer(delay);
    long deadline = now(CLOCK_MONOTONIC) + (answers ? 60 * SECOND : 300 * MILLISECOND);
    while (!answered && now(CLOCK_MONOTONIC) < deadline) {
        if (ticks)
            await_tick(delay);
        else
            answered = poll_for_answer();
    }
    CHECK(kill(peer, SIGTERM) == 0 && waitpid(peer, NULL, 0) == peer);
    puts(answered ? "answer" : "deadline");
    return 0;
}
