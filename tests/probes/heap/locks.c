/* Takes every kind of lock.
 *
 *   alone       14 acquisitions, none contended; the attempts that fail count for nothing
 *   signalled   2: one of the mutex, and one more when its wait for a condition times out
 *   latecomer   4, each of which the first thread holds until this one waits for it
 *   straggler   1, which it waits for from the phase main until the phase exit */
#define _GNU_SOURCE
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <threads.h>
#include <time.h>
#include <unistd.h>

#include "../probe.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t rwlock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_spinlock_t spin;
static sem_t semaphore;
static const struct timespec long_ago = {1, 0};

static void alone(void)
{
    CHECK(!pthread_mutex_lock(&mutex) && pthread_mutex_trylock(&mutex));
    CHECK(pthread_mutex_timedlock(&mutex, &long_ago) && !pthread_mutex_unlock(&mutex));
    CHECK(!pthread_mutex_trylock(&mutex) && !pthread_mutex_unlock(&mutex));
    CHECK(!pthread_mutex_timedlock(&mutex, &long_ago) && !pthread_mutex_unlock(&mutex));

    CHECK(!pthread_rwlock_rdlock(&rwlock) && !pthread_rwlock_tryrdlock(&rwlock));
    CHECK(pthread_rwlock_trywrlock(&rwlock));
    CHECK(!pthread_rwlock_unlock(&rwlock) && !pthread_rwlock_unlock(&rwlock));
    CHECK(!pthread_rwlock_wrlock(&rwlock) && !pthread_rwlock_unlock(&rwlock));
    CHECK(!pthread_rwlock_timedwrlock(&rwlock, &long_ago) && !pthread_rwlock_unlock(&rwlock));

    CHECK(!pthread_spin_lock(&spin) && pthread_spin_trylock(&spin) && !pthread_spin_unlock(&spin));
    CHECK(!pthread_spin_trylock(&spin) && !pthread_spin_unlock(&spin));

    CHECK(!sem_init(&semaphore, 0, 3) && !sem_wait(&semaphore) && !sem_trywait(&semaphore));
    CHECK(!sem_timedwait(&semaphore, &long_ago) && sem_trywait(&semaphore));

    mtx_t standard;
    mtx_init(&standard, mtx_plain);
    CHECK(!mtx_lock(&standard) && mtx_trylock(&standard) && !mtx_unlock(&standard));
    CHECK(!mtx_trylock(&standard) && !mtx_unlock(&standard));
}

static void signalled(void)
{
    pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
    struct timespec soon;
    clock_gettime(CLOCK_REALTIME, &soon);
    soon.tv_sec += (soon.tv_nsec + 5000000) / 1000000000;
    soon.tv_nsec = (soon.tv_nsec + 5000000) % 1000000000;
    pthread_mutex_lock(&mutex);
    CHECK(pthread_cond_timedwait(&condition, &mutex, &soon));
    pthread_mutex_unlock(&mutex);
}

static void *latecomer(void *unused)
{
    pthread_mutex_lock(&mutex);
    pthread_rwlock_rdlock(&rwlock);
    pthread_spin_lock(&spin);
    sem_wait(&semaphore);
    return unused;
}

/* Under the recorder's clock, a sleep ends only after the other thread has had its turn. */
static void hold_and_release(void)
{
    pthread_mutex_lock(&mutex);
    pthread_rwlock_wrlock(&rwlock);
    pthread_spin_lock(&spin);
    pthread_t thread;
    CHECK(!pthread_create(&thread, NULL, latecomer, NULL));
    CHECK(!usleep(2000) && !pthread_mutex_unlock(&mutex));
    CHECK(!usleep(2000) && !pthread_rwlock_unlock(&rwlock));
    CHECK(!usleep(2000) && !pthread_spin_unlock(&spin));
    CHECK(!usleep(2000) && !sem_post(&semaphore));
    pthread_join(thread, NULL);
}

static pthread_t last_thread;

static void *straggler(void *unused)
{
    sem_wait(&semaphore);
    return unused;
}

static void release_at_exit(void)
{
    CHECK(!sem_post(&semaphore) && !pthread_join(last_thread, NULL));
}

int main(void)
{
    pthread_spin_init(&spin, PTHREAD_PROCESS_PRIVATE);
    alone();
    signalled();
    hold_and_release();
    CHECK(!pthread_create(&last_thread, NULL, straggler, NULL) && !usleep(2000));
    atexit(release_at_exit);
}
