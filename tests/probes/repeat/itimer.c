/* Counts loop turns until five SIGALRMs arrive, then takes one more in pause() and one in read().
 */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <unistd.h>
static volatile sig_atomic_t n;
static void h(int s)
{
    (void)s;
    n++;
}
int main(void)
{
    struct sigaction sa = {.sa_handler = h};
    sigaction(SIGALRM, &sa, 0);
    int p[2];
    char c;
    if (pipe(p))
        return 1;
    struct itimerval it = {{0, 2000}, {0, 2000}};
    setitimer(ITIMER_REAL, &it, 0);
    unsigned long k = 0;
    while (n < 5)
        k++;
    pause();
    long r = read(p[0], &c, 1);
    int e = errno;
    setitimer(ITIMER_REAL, &(struct itimerval){0}, 0);
    printf("turns %lu signals %d read %ld errno %d\n", k, n, r, e);
    return 0;
}
