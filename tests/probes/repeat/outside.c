/* One thread blocks on stdin, fed from outside, while another does a fixed amount of work. */
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>
static volatile long k;
static void *w(void *a)
{
    while (k < 300000)
        k++;
    return a;
}
int main(void)
{
    pthread_t t;
    char b[64];
    pthread_create(&t, 0, w, 0);
    long n = read(0, b, sizeof b), seen = k;
    pthread_join(t, 0);
    printf("read %ld at %ld\n", n, seen);
    return 0;
}
