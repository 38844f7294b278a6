/* Signals that must find the right thread. Each mode ends with status 0, as it does natively:
 *   ignored          sigsuspend lets a pending, ignored signal through, and waits for the next
 *   from_child       another process's tgkill wakes a second thread
 *   first_thread     an alarm interrupts the first thread's flock, though another would take it
 *   signalfd_spin    pthread_kill reaches a thread in a signalfd while the sender spins
 *   blocked_again    a signal that ppoll's thread blocks before taking it goes to another thread
 *   across_exec      a pending, blocked signal is still pending after exec (in after_exec) */
#define _GNU_SOURCE
#include <fcntl.h>
#include <poll.h>
#include <stdatomic.h>
#include <sys/file.h>

#include "corners.h"

/* Long enough for another thread to start waiting. The result is the same if it has not. */
#define HEAD_START (20 * MILLISECOND)

static const char *program;
static sigset_t no_signals, user_signal;
static atomic_int second_thread_id, is_done;
static int ends[2];

static void ignored(void)
{
    block_signal(SIGCHLD);
    block_signal(SIGALRM);
    pid_t child = start_child(nothing);
    CHECK(waitid(P_PID, child, &(siginfo_t){0}, WEXITED | WNOWAIT) == 0);
    start_alarms();
    CHECK(sigsuspend(&no_signals) == -1 && errno == EINTR && was_handled);
    reap(child);
}

static void *pause_once(void *unused)
{
    second_thread_id = gettid();
    CHECK(pause() == -1 && errno == EINTR);
    return NULL;
}

static void signal_until_gone(void)
{
    do
        nap(5 * HEAD_START);
    while (tgkill(getppid(), second_thread_id, SIGUSR1) == 0);
}

static void from_child(void)
{
    handle(SIGUSR1);
    pthread_t thread = start_thread(pause_once);
    while (!second_thread_id)
        nap(HEAD_START);
    pid_t child = start_child(signal_until_gone);
    join(thread);
    reap(child);
}

static int lock_file(void)
{
    return flock(open("lock", O_RDWR | O_CREAT, 0600), LOCK_EX);
}

static void first_thread(void)
{
    CHECK(lock_file() == 0);
    start_thread(idle);
    start_alarms();
    CHECK(lock_file() == -1 && errno == EINTR);
    stop_alarms();
}

static void *read_signalfd(void *unused)
{
    CHECK(read_signal(open_signalfd(SIGUSR1)).ssi_signo == SIGUSR1);
    is_done = 1;
    return NULL;
}

static void signalfd_spin(void)
{
    block_signal(SIGUSR1);
    pthread_t thread = start_thread(read_signalfd);
    nap(HEAD_START);
    CHECK(pthread_kill(thread, SIGUSR1) == 0);
    while (!is_done)
        continue;
    join(thread);
}

static void *await_signal(void *unused)
{
    int number;
    CHECK(sigwait(&user_signal, &number) == 0 && number == SIGUSR1);
    return NULL;
}

static void *signal_then_write(void *unused)
{
    nap(HEAD_START);
    CHECK(kill(getpid(), SIGUSR1) == 0);
    CHECK(write(ends[1], "x", 1) == 1);
    return NULL;
}

static void blocked_again(void)
{
    user_signal = block_signal(SIGUSR1);
    handle(SIGUSR1);
    CHECK(pipe(ends) == 0);
    pthread_t waiter = start_thread(await_signal);
    pthread_t sender = start_thread(signal_then_write);
    CHECK(ppoll(&(struct pollfd){ends[0], POLLIN, 0}, 1, NULL, &no_signals) == 1 || errno == EINTR);
    join(sender);
    if (!was_handled)
        join(waiter);
}

static void across_exec(void)
{
    block_signal(SIGUSR1);
    block_signal(SIGUSR2);
    CHECK(kill(getpid(), SIGUSR1) == 0 && raise(SIGUSR2) == 0);
    CHECK(execl(program, program, "after_exec", NULL) == 0);
}

static void take_pending(int number)
{
    sigset_t set;
    CHECK(sigpending(&set) == 0 && sigismember(&set, number));
    set = block_signal(number);
    CHECK(sigtimedwait(&set, NULL, &(struct timespec){0}) == number);
}

static void after_exec(void)
{
    take_pending(SIGUSR1);
    take_pending(SIGUSR2);
}

static const Mode modes[] = {
    {"ignored", ignored},
    {"from_child", from_child},
    {"first_thread", first_thread},
    {"signalfd_spin", signalfd_spin},
    {"blocked_again", blocked_again},
    {"across_exec", across_exec},
    {"after_exec", after_exec},
};

int main(int argc, char **argv)
{
    program = argv[0];
    return run_mode(modes, COUNT(modes), argv[1]);
}
