/* Two threads take strict turns, 1,000 each, and write one counter per turn.
 * Usage: sharing [false|true|padded]
 *
 * Right result for the lines of `counters` (the semaphores are truly shared in
 * every mode): 2,000 writes in bump, and
 *   false   bytes 0-7 and 8-15 of one line: 1,999 changes of writer, no overlap
 *   true    the same 8 bytes:               1,999 changes of writer, all overlap
 *   padded  bytes 0-7 and 128-135:          no line has two writers
 */
#include "probe.h"
#include <pthread.h>
#include <semaphore.h>

static _Alignas(128) long counters[32];
static sem_t turn[2];
static int distance;

static void bump(long *counter)
{
    ++*counter;
}

static void *worker(void *arg)
{
    long me = (long)arg;
    for (int i = 0; i < 1000; i++) {
        sem_wait(&turn[me]);
        bump(&counters[me * distance]);
        sem_post(&turn[!me]);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "false";
    pthread_t threads[2];

    distance = !strcmp(mode, "true") ? 0 : !strcmp(mode, "padded") ? 16 : 1;
    sem_init(&turn[0], 0, 1);
    sem_init(&turn[1], 0, 0);
    for (long i = 0; i < 2; i++)
        CHECK(!pthread_create(&threads[i], NULL, worker, (void *)i));
    for (int i = 0; i < 2; i++)
        pthread_join(threads[i], NULL);
    CHECK(counters[0] == (distance ? 1000 : 2000));
}
