/* Two producers and two consumers on a small queue. The printed value depends on the interleaving.
 */
#include <pthread.h>
#include <stdio.h>
enum {
    CAP = 8,
    N = 2000
};
static pthread_mutex_t m = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t ne = PTHREAD_COND_INITIALIZER, nf = PTHREAD_COND_INITIALIZER;
static unsigned q[CAP], head, tail;
static unsigned long order;
static void work(int n)
{
    for (volatile int i = 0; i < n; i++) {
    }
}
static void *prod(void *a)
{
    for (int i = 0; i < N; i++) {
        work(200);
        pthread_mutex_lock(&m);
        while (tail - head == CAP)
            pthread_cond_wait(&nf, &m);
        q[tail++ % CAP] = i * 2 + (long)a;
        pthread_cond_signal(&ne);
        pthread_mutex_unlock(&m);
    }
    return 0;
}
static void *cons(void *a)
{
    for (int i = 0; i < N; i++) {
        pthread_mutex_lock(&m);
        while (tail == head)
            pthread_cond_wait(&ne, &m);
        order = order * 31 + q[head++ % CAP] * (long)a;
        pthread_cond_broadcast(&nf);
        pthread_mutex_unlock(&m);
        work(300);
    }
    return 0;
}
int main(void)
{
    pthread_t t[4];
    for (long i = 0; i < 4; i++)
        pthread_create(&t[i], 0, i < 2 ? prod : cons, (void *)i);
    for (int i = 0; i < 4; i++)
        pthread_join(t[i], 0);
    printf("order %lx\n", order);
    return 0;
}
