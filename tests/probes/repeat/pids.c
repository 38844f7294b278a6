/* Hands process and thread ids to the kernel, and checks those that come back. Prints its own. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "../probe.h"

static volatile pid_t sender, handled_in, second_thread;

static void note_sender(int number, siginfo_t *info, void *context)
{
    sender = info->si_pid;
    handled_in = gettid();
}

static void *await_signal(void *unused)
{
    second_thread = gettid();
    while (handled_in != second_thread)
        usleep(1000);
    return NULL;
}

static void check_threads(void)
{
    for (int raw = 0; raw < 2; raw++) {
        pthread_t thread;
        second_thread = 0;
        CHECK(pthread_create(&thread, NULL, await_signal, NULL) == 0);
        while (!second_thread)
            usleep(1000);
        CHECK(second_thread != getpid());
        CHECK((raw ? tgkill(getpid(), second_thread, SIGUSR1) : pthread_kill(thread, SIGUSR1)) ==
              0);
        CHECK(pthread_join(thread, NULL) == 0 && sender == getpid());
    }
}

static void check_same_file(const char *path, const char *other)
{
    struct stat one, two;
    CHECK(stat(path, &one) == 0 && stat(other, &two) == 0 && one.st_ino == two.st_ino);
}

static void check_self(void)
{
    char path[64];
    cpu_set_t cpus;
    int ends[2];
    struct ucred peer;
    CHECK(gettid() == getpid());
    CHECK(kill(getpid(), SIGUSR1) == 0 && sender == getpid());
    snprintf(path, sizeof path, "/proc/%d/status", getpid());
    check_same_file(path, "/proc/self/status");
    CHECK(close(open(path, O_RDONLY)) == 0);
    snprintf(path, sizeof path, "/proc/self/task/%d/status", gettid());
    check_same_file(path, "/proc/thread-self/status");
    CHECK(sched_getaffinity(getpid(), sizeof cpus, &cpus) == 0);
    CHECK(prlimit(getpid(), RLIMIT_CORE, NULL, &(struct rlimit){0}) == 0);
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    CHECK(getsockopt(ends[0], SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0);
    CHECK(peer.pid == getpid());
    CHECK(fcntl(ends[0], F_SETOWN, getpid()) == 0 && fcntl(ends[0], F_GETOWN) == getpid());
}

/* The child leads a group of its own, and pauses until it is killed. */
static pid_t start_child(void)
{
    int ends[2];
    pid_t parent = getpid(), told;
    CHECK(pipe(ends) == 0);
    pid_t child = fork();
    if (child == 0) {
        told = getpid();
        CHECK(getppid() == parent && setpgid(0, told) == 0);
        CHECK(write(ends[1], &told, sizeof told) == sizeof told);
        for (;;)
            pause();
    }
    close(ends[1]);
    CHECK(read(ends[0], &told, sizeof told) == sizeof told && told == child);
    CHECK(child != parent && getpgid(child) == child);
    return child;
}

static void check_children(void)
{
    int status;
    siginfo_t info;
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGCHLD);
    sigprocmask(SIG_BLOCK, &set, NULL);

    pid_t child = start_child();
    CHECK(kill(child, SIGTERM) == 0);
    CHECK(sigwaitinfo(&set, &info) == SIGCHLD && info.si_pid == child);
    CHECK(waitpid(child, &status, 0) == child && WTERMSIG(status) == SIGTERM);
    CHECK(kill(child, 0) == -1 && errno == ESRCH);

    child = start_child();
    CHECK(kill(-child, SIGTERM) == 0);
    CHECK(waitid(P_PID, child, &info, WEXITED) == 0 && info.si_pid == child);
}

int main(void)
{
    struct sigaction action = {.sa_sigaction = note_sender, .sa_flags = SA_SIGINFO};
    sigaction(SIGUSR1, &action, NULL);
    check_self();
    check_threads();
    check_children();
    printf("%d\n", getpid());
    return 0;
}
