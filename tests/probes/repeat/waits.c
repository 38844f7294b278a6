/* Timed waits, requeue, yield, cancellation, thread signals, and exit while threads are blocked. */
#define _GNU_SOURCE
#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>
#include <x86intrin.h>
static long now(int c)
{
    struct timespec t;
    clock_gettime(c, &t);
    return t.tv_sec * 1000000000L + t.tv_nsec;
}
static struct timespec at(int c, long d)
{
    d += now(c);
    return (struct timespec){d / 1000000000, d % 1000000000};
}
static int f1, f2;
static volatile int flag, got;
static long order;
static void *fw(void *a)
{
    syscall(SYS_futex, &f1, FUTEX_WAIT_PRIVATE, 0, 0);
    order = order * 10 + (long)a;
    return 0;
}
static void *sl(void *a)
{
    usleep(1000 * (long)a);
    order = order * 10 + (long)a;
    flag++;
    return 0;
}
static void *forever(void *a)
{
    int z = 0;
    for (;;)
        a ? sleep(100) : syscall(SYS_futex, &z, FUTEX_WAIT_PRIVATE, 0, 0);
    return 0;
}
static void h(int s)
{
    got = s;
}
static void cond(int c)
{
    pthread_mutex_t m = PTHREAD_MUTEX_INITIALIZER;
    pthread_cond_t v = PTHREAD_COND_INITIALIZER;
    long t = now(c);
    struct timespec d = at(c, 5000000);
    pthread_mutex_lock(&m);
    int r = pthread_cond_clockwait(&v, &m, c, &d);
    printf("cond clock %d: timeout %d late enough %d\n", c, r == ETIMEDOUT, now(c) - t >= 5000000);
}
int main(void)
{
    pthread_t t[3];
    cond(CLOCK_MONOTONIC);
    cond(CLOCK_REALTIME);
    long t0 = now(CLOCK_MONOTONIC);
    struct timespec d = at(CLOCK_MONOTONIC, 3000000);
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &d, 0);
    printf("abs sleep %ld\n", now(CLOCK_MONOTONIC) - t0);
    int fd = timerfd_create(CLOCK_MONOTONIC, 0);
    unsigned long x = 0;
    t0 = now(CLOCK_MONOTONIC);
    timerfd_settime(fd, TFD_TIMER_ABSTIME,
                    &(struct itimerspec){{0, 0}, at(CLOCK_MONOTONIC, 4000000)}, 0);
    if (read(fd, &x, 8) != 8)
        return 1;
    printf("timerfd %lu after %ld\n", x, now(CLOCK_MONOTONIC) - t0);
    for (long i = 0; i < 3; i++)
        pthread_create(t + i, 0, fw, (void *)(i + 1));
    long moved = 0;
    while (moved < 3) {
        usleep(1000);
        moved += syscall(SYS_futex, &f1, FUTEX_CMP_REQUEUE_PRIVATE, 0, 9, &f2, 0);
    }
    printf("woken %ld\n", syscall(SYS_futex, &f2, FUTEX_WAKE_PRIVATE, 9));
    for (int i = 0; i < 3; i++)
        pthread_join(t[i], 0);
    for (long i = 0; i < 3; i++)
        pthread_create(t + i, 0, sl, (void *)(3 - i));
    long y = 0;
    while (flag < 3) {
        sched_yield();
        y++;
    }
    for (int i = 0; i < 3; i++)
        pthread_join(t[i], 0);
    signal(SIGUSR1, h);
    pthread_create(t, 0, forever, 0);
    pthread_create(t + 1, 0, forever, t);
    pthread_create(t + 2, 0, forever, t);
    usleep(1000);
    pthread_kill(t[0], SIGUSR1);
    while (!got) {
    }
    pthread_cancel(t[1]);
    pthread_join(t[1], 0);
    printf("order %ld yields %ld tsc %llu cpu %ld\n", order, y, __rdtsc(),
           now(CLOCK_PROCESS_CPUTIME_ID));
    return 0;
}
