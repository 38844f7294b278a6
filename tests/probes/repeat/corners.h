/* Shared by the *_corners probes. Each runs the mode that its argument names, checks the result
 * itself, and prints the mode's name. */
#ifndef CORNERS_H
#define CORNERS_H

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/time.h>
#include <sys/wait.h>

#include "../asleep.h"
#include "timing.h"

typedef struct {
    const char *name;
    void (*run)(void);
} Mode;

static inline int run_mode(const Mode *modes, size_t count, const char *name)
{
    for (size_t i = 0; name && i < count; i++)
        if (!strcmp(name, modes[i].name)) {
            modes[i].run();
            puts(name);
            return 0;
        }
    fputs("no such mode\n", stderr);
    return 2;
}

/* ---- Threads and children ---- */

static inline pthread_t start_thread(void *(*run)(void *))
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, run, NULL) == 0);
    return thread;
}

static inline void join(pthread_t thread)
{
    CHECK(pthread_join(thread, NULL) == 0);
}

static inline void *idle(void *unused)
{
    for (;;)
        pause();
    return NULL;
}

static inline pid_t start_child(void (*run)(void))
{
    pid_t child = fork();
    CHECK(child >= 0);
    if (child == 0) {
        run();
        _exit(0);
    }
    return child;
}

static inline void nothing(void)
{
}

static inline void reap(pid_t child)
{
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static inline void kill_and_reap(pid_t child)
{
    CHECK(kill(child, SIGKILL) == 0 && waitpid(child, NULL, 0) == child);
}

/* ---- Signals ---- */

static volatile sig_atomic_t was_handled;

static inline void note_signal(int number)
{
    was_handled = 1;
}

/* Without SA_RESTART. */
static inline void handle(int number)
{
    CHECK(sigaction(number, &(struct sigaction){.sa_handler = note_signal}, NULL) == 0);
}

static inline sigset_t block_signal(int number)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, number);
    CHECK(pthread_sigmask(SIG_BLOCK, &set, NULL) == 0);
    return set;
}

static inline int open_signalfd(int number)
{
    sigset_t set = block_signal(number);
    int descriptor = signalfd(-1, &set, 0);
    CHECK(descriptor >= 0);
    return descriptor;
}

static inline struct signalfd_siginfo read_signal(int descriptor)
{
    struct signalfd_siginfo info;
    CHECK(read(descriptor, &info, sizeof info) == sizeof info);
    return info;
}

/* They repeat, so it does no harm if one comes before the call that it should interrupt. */
static inline void start_alarms(void)
{
    const struct timeval period = {0, 200000};
    handle(SIGALRM);
    CHECK(setitimer(ITIMER_REAL, &(struct itimerval){period, period}, NULL) == 0);
}

static inline void stop_alarms(void)
{
    CHECK(setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL) == 0);
}

#endif
