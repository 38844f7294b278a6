/* Sends SA_RESTART signals to a busy thread and waits for each to be handled. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
static volatile long n, k, done;
static void h(int s)
{
    (void)s;
    n++;
}
static void *f(void *a)
{
    while (!done)
        k++;
    return a;
}
int main(void)
{
    pthread_t t;
    signal(SIGUSR1, h);
    pthread_create(&t, 0, f, 0);
    for (int i = 0; i < 20; i++) {
        pthread_kill(t, SIGUSR1);
        while (n <= i) {
        }
    }
    done = 1;
    pthread_join(t, 0);
    printf("k %ld\n", k);
    return 0;
}
