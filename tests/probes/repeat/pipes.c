/* Sibling threads talk through pipes: blocking read, poll, epoll, and one write larger than the
 * pipe. */
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <unistd.h>
static int a[2], b[2], ev;
static char big[300000], buf[50000];
static unsigned long h;
static void *rd(void *x)
{
    long n;
    while ((n = read(a[0], buf, sizeof buf)) > 0)
        h = h * 31 + n;
    return x;
}
static void *po(void *x)
{
    char c;
    struct pollfd p = {b[0], POLLIN, 0};
    while (poll(&p, 1, -1) == 1 && read(b[0], &c, 1) == 1)
        h = h * 31 + c;
    return x;
}
static void *ep(void *x)
{
    int e = epoll_create1(0);
    struct epoll_event v = {EPOLLIN, {0}};
    eventfd_t n, s = 0;
    epoll_ctl(e, EPOLL_CTL_ADD, ev, &v);
    while (s < 20)
        if (epoll_wait(e, &v, 1, 1) == 1) {
            eventfd_read(ev, &n);
            s += n;
            h = h * 31 + n;
        }
    return x;
}
int main(void)
{
    if (pipe(a) || pipe(b))
        return 1;
    ev = eventfd(0, 0);
    pthread_t t[3];
    pthread_create(t, 0, rd, 0);
    pthread_create(t + 1, 0, po, 0);
    pthread_create(t + 2, 0, ep, 0);
    for (char i = 0; i < 20; i++) {
        for (volatile int k = 0; k < 9000; k++) {
        }
        if (write(b[1], &i, 1) != 1 || write(a[1], big, i % 5 ? 100 : sizeof big) < 0)
            return 1;
        eventfd_write(ev, 1);
    }
    close(a[1]);
    close(b[1]);
    for (int i = 0; i < 3; i++)
        pthread_join(t[i], 0);
    printf("h %lx\n", h);
    return 0;
}
