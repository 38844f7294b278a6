/* Ways to hang a token scheduler. The argument picks one. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/select.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>
static int p[2];
static pthread_mutex_t m;
static void *nap(void *a)
{
    for (;;)
        pause();
    return a;
}
static void *feed(void *a)
{
    usleep(1000);
    return write(p[1], "x", 1) == 1 ? a : 0;
}
static void *lock(void *a)
{
    pthread_mutex_lock(&m);
    if (!a)
        pthread_mutex_unlock(&m);
    return a;
}
static void *die(void *a)
{
    pthread_mutex_lock(&m);
    usleep(2000);
    return a;
}
static void *last(void *a)
{
    pthread_join((pthread_t)a, 0);
    puts("ok");
    return 0;
}
static void h(int s)
{
    (void)s;
}
#define IS(s) (!strcmp(argv[1], s))
int main(int argc, char **argv)
{
    pthread_t t;
    pthread_mutexattr_t ma;
    pthread_mutexattr_init(&ma);
    if (argc < 2 || pipe(p))
        return 2;
    if (IS("select")) {
        fd_set s;
        FD_ZERO(&s);
        FD_SET(p[0], &s);
        pthread_create(&t, 0, feed, 0);
        select(p[0] + 1, &s, 0, 0, 0);
        pthread_join(t, 0);
    }
    if (IS("abort")) {
        pthread_create(&t, 0, nap, 0);
        usleep(1000);
        abort();
    }
    if (IS("segv")) {
        pthread_create(&t, 0, nap, 0);
        usleep(1000);
        *(volatile int *)8 = 1;
    }
    if (IS("exec")) {
        pthread_create(&t, 0, nap, 0);
        usleep(1000);
        execl("/bin/echo", "echo", "ok", NULL);
    }
    if (IS("fork")) {
        pthread_create(&t, 0, nap, 0);
        usleep(1000);
        if (!fork())
            _exit(0);
        wait(0);
    }
    if (IS("leader")) {
        pthread_create(&t, 0, last, (void *)pthread_self());
        pthread_exit(0);
    }
    if (IS("hang")) {
        pthread_create(&t, 0, nap, 0);
        pthread_join(t, 0);
    }
    if (IS("pi")) {
        pthread_mutexattr_setprotocol(&ma, PTHREAD_PRIO_INHERIT);
        pthread_mutex_init(&m, &ma);
        pthread_mutex_lock(&m);
        pthread_create(&t, 0, lock, 0);
        usleep(1000);
        pthread_mutex_unlock(&m);
        pthread_join(t, 0);
    }
    if (IS("robust")) {
        pthread_mutexattr_setrobust(&ma, PTHREAD_MUTEX_ROBUST);
        pthread_mutex_init(&m, &ma);
        pthread_create(&t, 0, die, 0);
        usleep(1000);
        pthread_mutex_lock(&m);
    }
    if (IS("pshared")) {
        sem_t *s = mmap(0, 4096, 3, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
        sem_init(s, 1, 0);
        if (!fork()) {
            usleep(100000);
            sem_post(s);
            _exit(0);
        }
        sem_wait(s);
    }
    if (IS("sigsuspend")) {
        sigset_t s;
        sigemptyset(&s);
        signal(SIGALRM, h);
        ualarm(50000, 0);
        sigsuspend(&s);
    }
    if (IS("sigsuspend-blocked")) {
        sigset_t s, o;
        sigemptyset(&s);
        sigaddset(&s, SIGALRM);
        sigprocmask(SIG_BLOCK, &s, &o);
        signal(SIGALRM, h);
        ualarm(50000, 0);
        sigsuspend(&o);
    }
    puts("ok");
    return 0;
}
