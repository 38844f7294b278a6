/* Prints "NAME VALUE" lines about clocks or timers. An instruction takes 1 ns and a syscall 1 us.
 */
#define _GNU_SOURCE
#include <semaphore.h>
#include <signal.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <x86intrin.h>

#include "timing.h"

LEAF(one_millisecond, 1000000);
LEAF(ten_and_a_half_milliseconds, 10500000);

static const struct itimerspec each_millisecond = {{0, MILLISECOND}, {0, MILLISECOND}};
static volatile sig_atomic_t ticks;
static sem_t has_fired;

static void show(const char *name, long value)
{
    printf("%s %ld\n", name, value);
}

/* Each clock advances by 1,000,000 and a little, and the time stamp counter in proportion. */
static void measure_work(void)
{
    static const struct {
        const char *name;
        clockid_t id;
    } clocks[] = {{"monotonic", CLOCK_MONOTONIC},
                  {"raw", CLOCK_MONOTONIC_RAW},
                  {"boottime", CLOCK_BOOTTIME},
                  {"process", CLOCK_PROCESS_CPUTIME_ID},
                  {"thread", CLOCK_THREAD_CPUTIME_ID}};
    for (size_t i = 0; i < COUNT(clocks); i++) {
        long start = now(clocks[i].id);
        one_millisecond();
        show(clocks[i].name, now(clocks[i].id) - start);
    }
    unsigned processor;
    unsigned long start = __rdtsc();
    one_millisecond();
    unsigned long middle = __rdtscp(&processor);
    ten_and_a_half_milliseconds();
    show("tsc_permille", (long)((__rdtsc() - middle) * 1000 / (middle - start)));
    show("tsc", (long)start);
}

static void measure_sleep(void)
{
    long real = now(CLOCK_REALTIME), cpu = now(CLOCK_PROCESS_CPUTIME_ID),
         start = now(CLOCK_MONOTONIC);
    nap(300 * MILLISECOND);
    show("monotonic", now(CLOCK_MONOTONIC) - start);
    show("process", now(CLOCK_PROCESS_CPUTIME_ID) - cpu);
    show("calendar", now(CLOCK_REALTIME) - real);
}

static void tick(int number)
{
    ticks++;
}

static void count_ticks(const char *name)
{
    ticks = 0;
    ten_and_a_half_milliseconds();
    show(name, ticks);
}

static timer_t start_timer(clockid_t clock, struct sigevent event, const struct itimerspec *setting)
{
    timer_t timer;
    CHECK(timer_create(clock, &event, &timer) == 0);
    CHECK(timer_settime(timer, 0, setting, NULL) == 0);
    return timer;
}

/* A timer of 1 ms fires ten times in 10.5 ms. */
static void count_signals(void)
{
    const char *const names[] = {
        [ITIMER_REAL] = "real", [ITIMER_VIRTUAL] = "virtual", [ITIMER_PROF] = "prof"};
    signal(SIGALRM, tick);
    signal(SIGVTALRM, tick);
    signal(SIGPROF, tick);
    for (size_t which = 0; which < COUNT(names); which++) {
        CHECK(setitimer(which, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL) == 0);
        count_ticks(names[which]);
        CHECK(setitimer(which, &(struct itimerval){0}, NULL) == 0);
    }
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGALRM};
    timer_t timer = start_timer(CLOCK_MONOTONIC, event, &each_millisecond);
    count_ticks("posix");
    timer_delete(timer);
    timer = start_timer(CLOCK_PROCESS_CPUTIME_ID, event, &each_millisecond);
    count_ticks("posix_cpu");
    timer_delete(timer);
    count_ticks("deleted");
}

static void post(union sigval value)
{
    sem_post(&has_fired);
}

/* The same ten expirations, while nobody looks. */
static void count_expirations(void)
{
    int descriptor = timerfd_create(CLOCK_MONOTONIC, 0);
    unsigned long expirations;
    struct itimerspec left;
    CHECK(timerfd_settime(descriptor, 0, &each_millisecond, NULL) == 0);
    nap(10 * MILLISECOND + MILLISECOND / 2);
    CHECK(read(descriptor, &expirations, sizeof expirations) == sizeof expirations);
    CHECK(timerfd_gettime(descriptor, &left) == 0);
    close(descriptor);
    show("timerfd", (long)expirations);
    show("timerfd_left", left.it_value.tv_nsec);

    sigset_t set;
    siginfo_t info;
    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    sigprocmask(SIG_BLOCK, &set, NULL);
    struct sigevent event = {
        .sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGUSR1, .sigev_value.sival_int = 42};
    timer_t timer = start_timer(CLOCK_MONOTONIC, event, &each_millisecond);
    nap(10 * MILLISECOND + MILLISECOND / 2);
    CHECK(sigwaitinfo(&set, &info) == SIGUSR1);
    CHECK(info.si_code == SI_TIMER && info.si_value.sival_int == 42);
    CHECK(timer_gettime(timer, &left) == 0);
    show("overruns", timer_getoverrun(timer));
    show("posix_left", left.it_value.tv_nsec);
    timer_delete(timer);

    sem_init(&has_fired, 0, 0);
    long start = now(CLOCK_MONOTONIC);
    event = (struct sigevent){.sigev_notify = SIGEV_THREAD, .sigev_notify_function = post};
    start_timer(CLOCK_MONOTONIC, event, &(struct itimerspec){.it_value = span(50 * MILLISECOND)});
    sem_wait(&has_fired);
    show("in_thread", now(CLOCK_MONOTONIC) - start);
}

/* A child, and then the program that it becomes, say how far the clock is ahead of its reading in
 * the parent. The alarm must outlive the exec. */
static void hand_down(char *program)
{
    char reading[32];
    nap(200 * MILLISECOND);
    long start = now(CLOCK_MONOTONIC);
    snprintf(reading, sizeof reading, "%ld", start);
    if (fork() == 0) {
        nap(100 * MILLISECOND);
        show("fork", now(CLOCK_MONOTONIC) - start);
        fflush(stdout);
        alarm(100);
        execl(program, program, "inherit", reading, NULL);
        _exit(99);
    }
    CHECK(wait(NULL) > 0);
}

int main(int argc, char **argv)
{
    CHECK(argc > 1);
    if (!strcmp(argv[1], "work"))
        measure_work();
    if (!strcmp(argv[1], "sleep"))
        measure_sleep();
    if (!strcmp(argv[1], "signals"))
        count_signals();
    if (!strcmp(argv[1], "expirations"))
        count_expirations();
    if (!strcmp(argv[1], "hand_down"))
        hand_down(argv[0]);
    if (!strcmp(argv[1], "inherit")) {
        show("exec", now(CLOCK_MONOTONIC) - atol(argv[2]));
        show("alarm", alarm(0));
    }
    return 0;
}
