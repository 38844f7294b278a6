/* Two threads pass a flag by spinning, with no system call and no pause instruction. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
static atomic_int turn;
static unsigned long spins[2];
static void *f(void *a)
{
    long me = (long)a;
    for (int i = 0; i < 5; i++) {
        while (turn != me)
            spins[me]++;
        turn = !me;
    }
    return 0;
}
int main(void)
{
    pthread_t t;
    pthread_create(&t, 0, f, (void *)1);
    f(0);
    pthread_join(t, 0);
    printf("spins %lu %lu\n", spins[0], spins[1]);
    return 0;
}
