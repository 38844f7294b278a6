/* Blocks the first thread, under `block`, in the way that the argument names; without one, in each
 * way that needs no other process. A second thread naps for 2 ms and then ends the wait, under
 * `wake`. Where there is no such thread, the wait ends after 5 ms. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <sys/uio.h>
#include <sys/wait.h>

#include "loopback.h"
#include "timing.h"

enum {
    TIMEOUT_MS = 5
};

static const struct timespec timeout = {0, TIMEOUT_MS *MILLISECOND};
static pthread_t first_thread, second_thread;
static int ends[2], word, other_word;
static char byte, large[1 << 20];
static sigset_t no_signals, user_signal;
static pthread_mutex_t mutex;
static pthread_cond_t condition = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t barrier;
static sem_t semaphore, is_ready;

/* ---- Futexes ---- */

static long futex(int *address, int operation, long value, const void *extra, int last)
{
    return syscall(SYS_futex, address, operation | FUTEX_PRIVATE_FLAG, value, extra, &other_word,
                   last);
}

static void futex_wait(void)
{
    CHECK(futex(&word, FUTEX_WAIT, 0, NULL, 0) == 0);
}
static void futex_wake(void)
{
    CHECK(futex(&word, FUTEX_WAKE, 1, NULL, 0) == 1);
}
static void futex_wait_bits(void)
{
    CHECK(futex(&word, FUTEX_WAIT_BITSET, 0, NULL, 1) == 0);
}

static void futex_wake_bits(void)
{
    CHECK(futex(&word, FUTEX_WAKE_BITSET, 1, NULL, 2) == 0);
    CHECK(futex(&word, FUTEX_WAKE_BITSET, 1, NULL, 3) == 1);
}

static void futex_requeue(void)
{
    CHECK(futex(&word, FUTEX_CMP_REQUEUE, 0, (void *)1, 0) == 1);
    CHECK(futex(&word, FUTEX_WAKE, 1, NULL, 0) == 0);
    CHECK(futex(&other_word, FUTEX_WAKE, 1, NULL, 0) == 1);
}

static void futex_wake_op(void)
{
    CHECK(futex(&word, FUTEX_WAKE_OP, 1, (void *)1,
                FUTEX_OP(FUTEX_OP_SET, 7, FUTEX_OP_CMP_EQ, 0)) == 1);
    CHECK(other_word == 7);
}

static void futex_time_out(void)
{
    CHECK(futex(&word, FUTEX_WAIT, 0, &timeout, 0) == -1 && errno == ETIMEDOUT);
}

static void hold_mutex_with(int protocol)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setprotocol(&attributes, protocol);
    pthread_mutex_init(&mutex, &attributes);
    pthread_mutex_lock(&mutex);
}

static void hold_mutex(void)
{
    hold_mutex_with(PTHREAD_PRIO_NONE);
}
static void hold_inheriting_mutex(void)
{
    hold_mutex_with(PTHREAD_PRIO_INHERIT);
}
static void unlock_mutex(void)
{
    CHECK(pthread_mutex_unlock(&mutex) == 0);
}

static void pass_mutex(void)
{
    CHECK(pthread_mutex_lock(&mutex) == 0);
    unlock_mutex();
}

static void condition_wait(void)
{
    hold_mutex();
    CHECK(pthread_cond_wait(&condition, &mutex) == 0);
    unlock_mutex();
}

static void condition_signal(void)
{
    pthread_cond_signal(&condition);
}
static void semaphore_wait(void)
{
    CHECK(sem_wait(&semaphore) == 0);
}
static void semaphore_post(void)
{
    sem_post(&semaphore);
}
static void barrier_wait(void)
{
    pthread_barrier_wait(&barrier);
}
static void join(void)
{
    CHECK(pthread_join(second_thread, NULL) == 0);
}
static void nothing(void)
{
}

/* ---- Descriptors: ends[0] is read, and ends[1] written ---- */

static void make_pipe(void)
{
    CHECK(pipe(ends) == 0);
}
static void make_sockets(void)
{
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
}
static void make_eventfd(void)
{
    ends[0] = ends[1] = eventfd(0, 0);
}
static void make_listener(void)
{
    ends[0] = listen_on_loopback();
}

static void make_full_eventfd(void)
{
    make_eventfd();
    CHECK(eventfd_write(ends[1], UINT64_MAX - 1) == 0);
}

static void read_byte(void)
{
    CHECK(read(ends[0], &byte, 1) == 1);
}
static void read_vector(void)
{
    CHECK(readv(ends[0], &(struct iovec){&byte, 1}, 1) == 1);
}
static void read_end_of_file(void)
{
    CHECK(read(ends[0], &byte, 1) == 0);
}
static void receive_byte(void)
{
    CHECK(recv(ends[0], &byte, 1, 0) == 1);
}

static void receive_message(void)
{
    struct msghdr message = {.msg_iov = &(struct iovec){&byte, 1}, .msg_iovlen = 1};
    CHECK(recvmsg(ends[0], &message, 0) == 1);
}

static void write_byte(void)
{
    CHECK(write(ends[1], "x", 1) == 1);
}
static void close_writer(void)
{
    CHECK(close(ends[1]) == 0);
}
static void write_large(void)
{
    CHECK(write(ends[1], large, sizeof large) == sizeof large);
}
static void send_large(void)
{
    CHECK(send(ends[1], large, sizeof large, 0) == sizeof large);
}

static void read_large(void)
{
    static char copy[sizeof large];
    for (ssize_t left = sizeof large, size; left > 0; left -= size)
        CHECK((size = read(ends[0], copy, left)) > 0);
}

static void read_count(void)
{
    CHECK(eventfd_read(ends[0], &(eventfd_t){0}) == 0);
}
static void write_count(void)
{
    CHECK(eventfd_write(ends[1], 1) == 0);
}
static void accept_one(void)
{
    CHECK(accept(ends[0], NULL, NULL) >= 0);
}
static void connect_one(void)
{
    connect_to(ends[0]);
}

static struct pollfd *polled(void)
{
    static struct pollfd entry;
    entry = (struct pollfd){ends[0], POLLIN, 0};
    return &entry;
}

static fd_set *selected(void)
{
    static fd_set set;
    FD_ZERO(&set);
    FD_SET(ends[0], &set);
    return &set;
}

static struct epoll_event event;

static int epolled(void)
{
    int set = epoll_create1(0);
    event.events = EPOLLIN;
    CHECK(epoll_ctl(set, EPOLL_CTL_ADD, ends[0], &event) == 0);
    return set;
}

static void in_poll(void)
{
    CHECK(poll(polled(), 1, -1) == 1);
}
static void in_ppoll(void)
{
    CHECK(ppoll(polled(), 1, NULL, &no_signals) == 1);
}
static void in_select(void)
{
    CHECK(syscall(SYS_select, ends[0] + 1, selected(), NULL, NULL, NULL) == 1);
}
static void in_pselect(void)
{
    CHECK(pselect(ends[0] + 1, selected(), NULL, NULL, NULL, &no_signals) == 1);
}
static void in_epoll_wait(void)
{
    CHECK(epoll_wait(epolled(), &event, 1, -1) == 1);
}
static void in_epoll_pwait(void)
{
    CHECK(epoll_pwait(epolled(), &event, 1, -1, &no_signals) == 1);
}
static void poll_time_out(void)
{
    CHECK(poll(polled(), 1, TIMEOUT_MS) == 0);
}
static void select_time_out(void)
{
    CHECK(pselect(ends[0] + 1, selected(), NULL, NULL, &timeout, NULL) == 0);
}
static void epoll_time_out(void)
{
    CHECK(epoll_wait(epolled(), &event, 1, TIMEOUT_MS) == 0);
}

/* ---- Signals: SIGUSR1 is blocked, and SIGUSR2 is not ---- */

static void handle(int number)
{
}
static void send_blocked(void)
{
    CHECK(pthread_kill(first_thread, SIGUSR1) == 0);
}
static void send_unblocked(void)
{
    CHECK(pthread_kill(first_thread, SIGUSR2) == 0);
}
static void in_sigsuspend(void)
{
    CHECK(sigsuspend(&no_signals) == -1 && errno == EINTR);
}
static void in_sigtimedwait(void)
{
    CHECK(sigtimedwait(&user_signal, NULL, &(struct timespec){60, 0}) == SIGUSR1);
}
static void in_pause(void)
{
    CHECK(pause() == -1 && errno == EINTR);
}
static void signal_time_out(void)
{
    CHECK(sigtimedwait(&user_signal, NULL, &timeout) == -1 && errno == EAGAIN);
}

/* ---- Time ---- */

static void in_nanosleep(void)
{
    CHECK(syscall(SYS_nanosleep, &timeout, NULL) == 0);
}

static void sleep_until(void)
{
    struct timespec deadline = span(now(CLOCK_MONOTONIC) + timeout.tv_nsec);
    CHECK(clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &deadline, NULL) == 0);
}

static void read_timerfd(void)
{
    ends[0] = timerfd_create(CLOCK_MONOTONIC, 0);
    CHECK(timerfd_settime(ends[0], 0, &(struct itimerspec){.it_value = timeout}, NULL) == 0);
    read_count();
}

/* ---- Children, and waits inside the kernel ---- */

static void start_child(void)
{
    if (fork() == 0) {
        nap(timeout.tv_nsec);
        _exit(0);
    }
}

static void in_wait4(void)
{
    CHECK(wait(NULL) > 0);
}
static void in_waitid(void)
{
    CHECK(waitid(P_ALL, 0, &(siginfo_t){0}, WEXITED) == 0);
}

static void hold_file(void)
{
    for (int i = 0; i < 2; i++)
        ends[i] = open("lock", O_RDWR | O_CREAT, 0600);
    CHECK(flock(ends[1], LOCK_EX) == 0);
}

static void lock_file(void)
{
    CHECK(flock(ends[0], LOCK_EX) == 0);
}
static void make_fifo(void)
{
    CHECK(mkfifo("fifo", 0600) == 0);
}
static void open_to_read(void)
{
    CHECK(open("fifo", O_RDONLY) >= 0);
}
static void open_to_write(void)
{
    CHECK(open("fifo", O_WRONLY) >= 0);
}

typedef struct {
    const char *name;
    void (*prepare)(void); /* runs in the thread that wakes, if there is one */
    void (*block)(void);
    void (*wake)(void);
} Way;

static const Way repeatable_ways[] = {
    {"futex", nothing, futex_wait, futex_wake},
    {"futex_bitset", nothing, futex_wait_bits, futex_wake_bits},
    {"futex_requeue", nothing, futex_wait, futex_requeue},
    {"futex_wake_op", nothing, futex_wait, futex_wake_op},
    {"mutex", hold_mutex, pass_mutex, unlock_mutex},
    {"mutex_pi", hold_inheriting_mutex, pass_mutex, unlock_mutex},
    {"condition", nothing, condition_wait, condition_signal},
    {"semaphore", nothing, semaphore_wait, semaphore_post},
    {"barrier", nothing, barrier_wait, barrier_wait},
    {"join", nothing, join, nothing},
    {"pipe_read", make_pipe, read_byte, write_byte},
    {"pipe_readv", make_pipe, read_vector, write_byte},
    {"pipe_close", make_pipe, read_end_of_file, close_writer},
    {"pipe_write", make_pipe, write_large, read_large},
    {"socket_recv", make_sockets, receive_byte, write_byte},
    {"socket_recvmsg", make_sockets, receive_message, write_byte},
    {"socket_send", make_sockets, send_large, read_large},
    {"eventfd_read", make_eventfd, read_count, write_count},
    {"eventfd_write", make_full_eventfd, write_count, read_count},
    {"accept", make_listener, accept_one, connect_one},
    {"poll", make_pipe, in_poll, write_byte},
    {"ppoll", make_pipe, in_ppoll, write_byte},
    {"select", make_pipe, in_select, write_byte},
    {"pselect", make_pipe, in_pselect, write_byte},
    {"epoll_wait", make_pipe, in_epoll_wait, write_byte},
    {"epoll_pwait", make_pipe, in_epoll_pwait, write_byte},
    {"sigsuspend", nothing, in_sigsuspend, send_blocked},
    {"sigtimedwait", nothing, in_sigtimedwait, send_blocked},
    {"pause", nothing, in_pause, send_unblocked},
    {"nanosleep", nothing, in_nanosleep, NULL},
    {"sleep_until", nothing, sleep_until, NULL},
    {"timerfd", nothing, read_timerfd, NULL},
    {"futex_timeout", nothing, futex_time_out, NULL},
    {"poll_timeout", make_pipe, poll_time_out, NULL},
    {"select_timeout", make_pipe, select_time_out, NULL},
    {"epoll_timeout", make_pipe, epoll_time_out, NULL},
    {"sigtimedwait_timeout", nothing, signal_time_out, NULL},
};

static const Way other_ways[] = {
    {"wait4", start_child, in_wait4, NULL},
    {"waitid", start_child, in_waitid, NULL},
    {"flock", hold_file, lock_file, close_writer},
    {"fifo", make_fifo, open_to_read, open_to_write},
};

static void block(const Way *way)
{
    way->block();
}
static void wake(const Way *way)
{
    way->wake();
}

static void *run_second_thread(void *way)
{
    ((const Way *)way)->prepare();
    sem_post(&is_ready);
    nap(2 * MILLISECOND);
    wake(way);
    return NULL;
}

static void try_way(const Way *way)
{
    if (way->wake) {
        CHECK(pthread_create(&second_thread, NULL, run_second_thread, (void *)way) == 0);
        sem_wait(&is_ready);
    } else {
        way->prepare();
    }
    block(way);
    if (way->wake && way->block != join)
        join();
    puts(way->name);
}

int main(int argc, char **argv)
{
    first_thread = pthread_self();
    sem_init(&semaphore, 0, 0);
    sem_init(&is_ready, 0, 0);
    pthread_barrier_init(&barrier, NULL, 2);
    sigaddset(&user_signal, SIGUSR1);
    sigprocmask(SIG_SETMASK, &user_signal, NULL);
    signal(SIGUSR1, handle);
    signal(SIGUSR2, handle);
    for (size_t i = 0; i < COUNT(repeatable_ways); i++)
        if (argc < 2 || !strcmp(argv[1], repeatable_ways[i].name))
            try_way(&repeatable_ways[i]);
    for (size_t i = 0; argc > 1 && i < COUNT(other_ways); i++)
        if (!strcmp(argv[1], other_ways[i].name))
            try_way(&other_ways[i]);
    return 0;
}
