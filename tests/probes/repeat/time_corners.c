/* Clocks and timers in unusual company. Each mode ends with status 0, as it does natively:
 *   alarm_after_wait   time spent waiting for a child does not count towards a later alarm
 *   sleep_after_wait   the clock shows both a wait for a child and the sleep after it
 *   slow_calls         a loop of slow syscalls reaches its deadline
 *   shared_signal      two timers that share a signal and a deadline both fire, each time
 *   signalfd_ticks     a thread's timer goes on ticking when it is read through a signalfd
 *   dup_close          a timerfd fires through a duplicate after the original is closed
 *   dup_absolute       an absolute time set through a duplicate is not reached early
 *   fork_disarmed      a timerfd that the parent disarmed stays silent while a child has it,
 *   exec_disarmed      and after that child's exec
 *   past_start         a periodic timer that starts in the past counts the periods since */
#define _GNU_SOURCE
#include <fcntl.h>
#include <poll.h>
#include <semaphore.h>
#include <stdint.h>
#include <sys/socket.h>
#include <sys/timerfd.h>

#include "corners.h"

#define DELAY (200 * MILLISECOND)

static int ends[2]; /* the parent's and the child's */

static void tell(int end)
{
    CHECK(write(end, "x", 1) == 1);
}

static void hear(int end)
{
    char byte;
    CHECK(read(end, &byte, 1) == 1);
}

static pid_t start_connected_child(void (*run)(void))
{
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    return start_child(run);
}

/* ---- Time that passes outside the process ---- */

static void outlast_alarm(void)
{
    nap(1500 * MILLISECOND);
}

static void alarm_after_wait(void)
{
    reap(start_child(outlast_alarm));
    block_signal(SIGALRM);
    /* The calendar is real under the recorder, and shows whether the machine stalled for that long.
     */
    long date = now(CLOCK_REALTIME);
    alarm(1);
    now(CLOCK_MONOTONIC);
    nap(1000);
    CHECK(alarm(0) == 1 || now(CLOCK_REALTIME) - date >= SECOND);
}

static void answer_in_a_second(void)
{
    hear(ends[1]);
    await_sleep(getppid());
    nap(SECOND);
    tell(ends[1]);
}

static void sleep_after_wait(void)
{
    pid_t child = start_connected_child(answer_in_a_second);
    long start = now(CLOCK_MONOTONIC);
    tell(ends[0]);
    hear(ends[0]);
    nap(SECOND);
    CHECK(now(CLOCK_MONOTONIC) - start >= 2 * SECOND);
    reap(child);
}

static void slow_calls(void)
{
    static char large[1 << 20];
    int source = open("/dev/urandom", O_RDONLY);
    for (long deadline = now(CLOCK_MONOTONIC) + DELAY; now(CLOCK_MONOTONIC) < deadline;)
        CHECK(read(source, large, sizeof large) > 0);
}

/* ---- POSIX timers ---- */

static void post(union sigval semaphore)
{
    sem_post(semaphore.sival_ptr);
}

static void shared_signal(void)
{
    static sem_t has_fired[2];
    timer_t timers[COUNT(has_fired)];
    for (size_t i = 0; i < COUNT(timers); i++) {
        struct sigevent event = {.sigev_notify = SIGEV_THREAD,
                                 .sigev_notify_function = post,
                                 .sigev_value.sival_ptr = &has_fired[i]};
        sem_init(&has_fired[i], 0, 0);
        CHECK(timer_create(CLOCK_MONOTONIC, &event, &timers[i]) == 0);
    }
    for (int round = 0; round < 5; round++) {
        struct itimerspec setting = {.it_value = span(now(CLOCK_MONOTONIC) + 20 * MILLISECOND)};
        for (size_t i = 0; i < COUNT(timers); i++)
            CHECK(timer_settime(timers[i], TIMER_ABSTIME, &setting, NULL) == 0);
        for (size_t i = 0; i < COUNT(timers); i++)
            CHECK(sem_wait(&has_fired[i]) == 0);
    }
}

static void signalfd_ticks(void)
{
    int signals = open_signalfd(SIGUSR1);
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGUSR1};
    event._sigev_un._tid = gettid();
    struct timespec period = span(20 * MILLISECOND);
    timer_t timer;
    CHECK(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    CHECK(timer_settime(timer, 0, &(struct itimerspec){period, period}, NULL) == 0);
    for (int tick = 0; tick < 3; tick++)
        CHECK(read_signal(signals).ssi_code == SI_TIMER);
}

/* ---- Timerfds ---- */

static int new_timerfd(void)
{
    int timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC);
    CHECK(timer >= 0);
    return timer;
}

static void set_timerfd(int timer, int flags, long time, long period)
{
    CHECK(timerfd_settime(timer, flags, &(struct itimerspec){span(period), span(time)}, NULL) == 0);
}

static uint64_t expiries(int timer)
{
    uint64_t count;
    CHECK(read(timer, &count, sizeof count) == sizeof count);
    return count;
}

static void dup_close(void)
{
    int timer = new_timerfd();
    set_timerfd(timer, 0, DELAY, 0);
    int copy = dup(timer);
    CHECK(close(timer) == 0);
    CHECK(expiries(copy) == 1);
}

static void dup_absolute(void)
{
    int copy = dup(new_timerfd());
    long deadline = now(CLOCK_MONOTONIC) + DELAY;
    set_timerfd(copy, TFD_TIMER_ABSTIME, deadline, 0);
    CHECK(expiries(copy) == 1);
    CHECK(now(CLOCK_MONOTONIC) >= deadline);
}

static void outlast_timer(void)
{
    hear(ends[1]);
    nap(2 * DELAY);
}

static void exec_true(void)
{
    hear(ends[1]);
    CHECK(execlp("true", "true", NULL) == 0);
}

static void disarm_after_fork(void (*in_child)(void), long delay)
{
    int timer = new_timerfd();
    set_timerfd(timer, 0, delay, 0);
    pid_t child = start_connected_child(in_child);
    set_timerfd(timer, 0, 0, 0);
    tell(ends[0]);
    reap(child);
    CHECK(poll(&(struct pollfd){timer, POLLIN, 0}, 1, delay / MILLISECOND) == 0);
}

static void fork_disarmed(void)
{
    disarm_after_fork(outlast_timer, DELAY);
}

static void exec_disarmed(void)
{
    disarm_after_fork(exec_true, 3 * DELAY);
}

static void past_start(void)
{
    int timer = new_timerfd();
    set_timerfd(timer, TFD_TIMER_ABSTIME, now(CLOCK_MONOTONIC) - SECOND, SECOND / 10);
    CHECK(expiries(timer) >= 11);
}

static const Mode modes[] = {
    {"alarm_after_wait", alarm_after_wait},
    {"sleep_after_wait", sleep_after_wait},
    {"slow_calls", slow_calls},
    {"shared_signal", shared_signal},
    {"signalfd_ticks", signalfd_ticks},
    {"dup_close", dup_close},
    {"dup_absolute", dup_absolute},
    {"fork_disarmed", fork_disarmed},
    {"exec_disarmed", exec_disarmed},
    {"past_start", past_start},
};

int main(int argc, char **argv)
{
    return run_mode(modes, COUNT(modes), argv[1]);
}
