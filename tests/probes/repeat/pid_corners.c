/* Ids that pass to and from the kernel in memory. Each mode ends with status 0, with and without
 * --seed:
 *   signalfd_pid   a signalfd names a child by the id that fork returned
 *   shared_mutex   a priority-inheriting mutex passes from a parent to the child that waits */
#define _GNU_SOURCE
#include <sys/mman.h>

#include "corners.h"

static pthread_mutex_t *mutex;
static int ends[2];

static void signalfd_pid(void)
{
    int signals = open_signalfd(SIGCHLD);
    pid_t child = start_child(nothing);
    CHECK((pid_t)read_signal(signals).ssi_pid == child);
    reap(child);
}

static void pass_mutex(void)
{
    CHECK(write(ends[1], "x", 1) == 1);
    CHECK(pthread_mutex_lock(mutex) == 0);
    CHECK(pthread_mutex_unlock(mutex) == 0);
}

static void shared_mutex(void)
{
    mutex = mmap(NULL, sizeof(pthread_mutex_t), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS,
                 -1, 0);
    CHECK(mutex != MAP_FAILED && pipe(ends) == 0);
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setprotocol(&attributes, PTHREAD_PRIO_INHERIT);
    CHECK(pthread_mutex_init(mutex, &attributes) == 0 && pthread_mutex_lock(mutex) == 0);
    pid_t child = start_child(pass_mutex);
    CHECK(read(ends[0], &(char){0}, 1) == 1);
    nap(200 * MILLISECOND);
    CHECK(pthread_mutex_unlock(mutex) == 0);
    reap(child);
}

static const Mode modes[] = {
    {"signalfd_pid", signalfd_pid},
    {"shared_mutex", shared_mutex},
};

int main(int argc, char **argv)
{
    return run_mode(modes, COUNT(modes), argv[1]);
}
