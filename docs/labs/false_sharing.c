/* Four threads count, each in a slot of its own. -DSPACING=N puts the slots N bytes apart. */
#include <pthread.h>

#define THREADS 4
#define ROUNDS 100000
#ifndef SPACING
#define SPACING 8
#endif

/* volatile keeps the count in memory, where an optimiser would keep it in a register. */
struct slot {
    _Alignas(SPACING) volatile long count;
};

static _Alignas(64) struct slot slots[THREADS];

static void *work(void *argument)
{
    struct slot *mine = argument;
    for (long i = 1; i <= ROUNDS; i++)
        mine->count = i;
    return NULL;
}

int main(void)
{
    pthread_t threads[THREADS];
    long total = 0;

    for (int i = 0; i < THREADS; i++)
        if (pthread_create(&threads[i], NULL, work, &slots[i]))
            return 1;
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < THREADS; i++)
        total += slots[i].count;
    return total == (long)THREADS * ROUNDS ? 0 : 1;
}
