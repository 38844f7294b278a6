/* Calls on descriptors for which poll is a poor guide. Each mode ends with status 0, as it does
 * natively:
 *   small_writes     writes that fit in a pipe return without a reader: 64 of 1,000 bytes,
 *   uneven_writes    or 100 and then 65,000
 *   full_queue       sendto waits for the thread that empties a datagram socket's queue
 *   select_error     select times out on an error that only poll would report
 *   recv_on_pipe     ENOTSOCK, at once
 *   no_wait          preadv2 with RWF_NOWAIT fails at once
 *   unopened_fifo    a FIFO that never had a writer is at its end
 *   slow_reader      an alarm cuts short a write to a child that reads slowly
 *   low_water        an alarm ends a read that has less than SO_RCVLOWAT
 *   closed_read      a waiting read keeps its file when another thread closes the descriptor,
 *   closed_write     and so does a waiting write, whose reader then sees the end */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdatomic.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/un.h>

#include "corners.h"

enum {
    PIPE_BYTES = 65536,
    DATAGRAMS = 2000
};

static int ends[2];
static char byte, large[1 << 20];

static void make_pipe(void)
{
    CHECK(pipe(ends) == 0 && fcntl(ends[1], F_SETPIPE_SZ, PIPE_BYTES) == PIPE_BYTES);
}

static void make_sockets(void)
{
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
}

static void write_bytes(ssize_t size)
{
    CHECK(write(ends[1], large, size) == size);
}

static void small_writes(void)
{
    make_pipe();
    for (int i = 0; i < 64; i++)
        write_bytes(1000);
}

static void uneven_writes(void)
{
    make_pipe();
    write_bytes(100);
    write_bytes(65000);
}

static void *receive_datagrams(void *unused)
{
    for (int i = 0; i < DATAGRAMS; i++)
        CHECK(read(ends[0], &byte, 1) == 1);
    return NULL;
}

static void full_queue(void)
{
    const struct sockaddr_un name = {AF_UNIX, "socket"};
    const struct sockaddr *address = (const struct sockaddr *)&name;
    for (int i = 0; i < 2; i++)
        ends[i] = socket(AF_UNIX, SOCK_DGRAM, 0);
    CHECK(bind(ends[0], address, sizeof name) == 0);
    pthread_t receiver = start_thread(receive_datagrams);
    for (int i = 0; i < DATAGRAMS; i++)
        CHECK(sendto(ends[1], "x", 1, 0, address, sizeof name) == 1);
    join(receiver);
    CHECK(unlink(name.sun_path) == 0);
}

static void select_error(void)
{
    make_pipe();
    CHECK(close(ends[0]) == 0);
    fd_set exceptional;
    FD_ZERO(&exceptional);
    FD_SET(ends[1], &exceptional);
    CHECK(select(ends[1] + 1, NULL, NULL, &exceptional, &(struct timeval){0, 20000}) == 0);
}

static void recv_on_pipe(void)
{
    make_pipe();
    CHECK(recv(ends[0], &byte, 1, 0) == -1 && errno == ENOTSOCK);
}

static void no_wait(void)
{
    make_sockets();
    CHECK(preadv2(ends[0], &(struct iovec){&byte, 1}, 1, -1, RWF_NOWAIT) == -1);
    CHECK(errno == EAGAIN || errno == EOPNOTSUPP); /* the latter from older kernels */
}

static void unopened_fifo(void)
{
    CHECK(mkfifo("fifo", 0600) == 0);
    int fifo = open("fifo", O_RDONLY | O_NONBLOCK);
    CHECK(fcntl(fifo, F_SETFL, 0) == 0);
    start_thread(idle);
    CHECK(read(fifo, &byte, 1) == 0);
    CHECK(unlink("fifo") == 0);
}

/* Would need 25 s for all of `large`. */
static void read_slowly(void)
{
    CHECK(close(ends[1]) == 0);
    while (read(ends[0], large, 4096) > 0)
        nap(100 * MILLISECOND);
}

static void slow_reader(void)
{
    make_pipe();
    pid_t reader = start_child(read_slowly);
    start_alarms();
    ssize_t written = write(ends[1], large, sizeof large);
    stop_alarms();
    CHECK(was_handled && written > 0 && written < (ssize_t)sizeof large);
    kill_and_reap(reader);
}

static void low_water(void)
{
    const int least = 10;
    make_sockets();
    CHECK(setsockopt(ends[0], SOL_SOCKET, SO_RCVLOWAT, &least, sizeof least) == 0);
    write_bytes(1);
    start_alarms();
    CHECK(read(ends[0], large, sizeof large) == 1);
    stop_alarms();
}

static atomic_int waiter_id;

static pthread_t start_waiter(void *(*wait)(void *))
{
    pthread_t waiter = start_thread(wait);
    while (!waiter_id)
        nap(MILLISECOND);
    await_sleep(waiter_id);
    return waiter;
}

static void *read_byte(void *unused)
{
    waiter_id = gettid();
    CHECK(read(ends[0], &byte, 1) == 1);
    return NULL;
}

static void closed_read(void)
{
    make_pipe();
    pthread_t reader = start_waiter(read_byte);
    CHECK(close(ends[0]) == 0);
    nap(MILLISECOND);
    write_bytes(1);
    join(reader);
    block_signal(SIGPIPE);
    CHECK(write(ends[1], large, 1) == -1 && errno == EPIPE);
}

static void *write_large(void *unused)
{
    waiter_id = gettid();
    write_bytes(sizeof large);
    return NULL;
}

static void closed_write(void)
{
    static char piece[PIPE_BYTES];
    make_pipe();
    pthread_t writer = start_waiter(write_large);
    CHECK(close(ends[1]) == 0);
    size_t total = 0;
    for (ssize_t size; (size = read(ends[0], piece, sizeof piece)) > 0;)
        total += (size_t)size;
    CHECK(total == sizeof large);
    join(writer);
}

static const Mode modes[] = {
    {"small_writes", small_writes},   {"uneven_writes", uneven_writes}, {"full_queue", full_queue},
    {"select_error", select_error},   {"recv_on_pipe", recv_on_pipe},   {"no_wait", no_wait},
    {"unopened_fifo", unopened_fifo}, {"slow_reader", slow_reader},     {"low_water", low_water},
    {"closed_read", closed_read},     {"closed_write", closed_write},
};

int main(int argc, char **argv)
{
    return run_mode(modes, COUNT(modes), argv[1]);
}
