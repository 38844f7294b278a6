/* 1,000 short threads, at most 10 at a time, so Valgrind reuses its ThreadIds.
 *
 * Right result: 1,001 distinct threads.  Each worker has worker > thread_work,
 * exactly 1,000, and inherits no frames from the previous owner of its ThreadId.
 */
#include "probe.h"
#include <pthread.h>

LEAF(thread_work, 1000);

static void *worker(void *unused)
{
    thread_work();
    return NULL;
}

int main(void)
{
    pthread_t threads[10];

    for (int round = 0; round < 100; round++) {
        for (int i = 0; i < 10; i++)
            CHECK(!pthread_create(&threads[i], NULL, worker, NULL));
        for (int i = 0; i < 10; i++)
            pthread_join(threads[i], NULL);
    }
}
