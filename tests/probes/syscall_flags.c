/* Makes syscalls with many flags and commands, between two calls of getppid. Pointers are NULL or
 * paths, so that strace has no more to show than a trace holds. Most of the calls fail.
 *
 * Right result: the text that strace prints.
 */
#define _GNU_SOURCE
#include "probe.h"
#include <fcntl.h>
#include <linux/futex.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sched.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/file.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <time.h>

#define MISSING ((long)"/nonexistent/file")

enum {
    CLOSED = 99,
    NO_PROCESS = 0x7fffffff,
    LEFTOVER = 12345
};

static const long calls[][7] = {
    {SYS_getppid},
    {SYS_open, MISSING, O_RDWR | O_APPEND | O_NONBLOCK | O_SYNC, LEFTOVER},
    {SYS_openat, AT_FDCWD, MISSING, O_WRONLY | O_CREAT | O_EXCL | O_TRUNC | O_CLOEXEC, 0640},
    {SYS_openat, CLOSED, MISSING, O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC | O_PATH, LEFTOVER},
    {SYS_openat, AT_FDCWD, MISSING, O_RDWR | O_TMPFILE, 0600},
    {SYS_access, (long)"/nonexistent/\"\\\n\t\177\377", F_OK},
    {SYS_faccessat, AT_FDCWD, MISSING, R_OK | W_OK | X_OK},
    {SYS_newfstatat, AT_FDCWD, MISSING, 0, AT_SYMLINK_NOFOLLOW | AT_EMPTY_PATH},
    {SYS_statx, AT_FDCWD, MISSING, AT_NO_AUTOMOUNT, STATX_MODE | STATX_SIZE},
    {SYS_unlinkat, AT_FDCWD, MISSING, AT_REMOVEDIR},
    {SYS_renameat2, AT_FDCWD, MISSING, CLOSED, (long)"other", RENAME_NOREPLACE},
    {SYS_linkat, AT_FDCWD, MISSING, AT_FDCWD, (long)"other", AT_SYMLINK_FOLLOW},
    {SYS_symlinkat, (long)"target", AT_FDCWD, MISSING},
    {SYS_readlink, MISSING, 0, 64},
    {SYS_mkdir, MISSING, 01777},
    {SYS_chmod, MISSING, 0},
    {SYS_fchownat, AT_FDCWD, MISSING, -1, 100, AT_SYMLINK_NOFOLLOW},
    {SYS_truncate, MISSING, 1L << 40},
    {SYS_setxattr, MISSING, (long)"user.name", 0, 0, XATTR_CREATE},
    {SYS_chdir, MISSING},
    {SYS_close, 1L << 32 | CLOSED},
    {SYS_read, CLOSED, 0, 1L << 33},
    {SYS_pwrite64, CLOSED, 0, 0, 4096},
    {SYS_lseek, CLOSED, -10, SEEK_END},
    {SYS_dup3, CLOSED, 50, O_CLOEXEC},
    {SYS_pipe2, 0, O_NONBLOCK | O_CLOEXEC},
    {SYS_fcntl, CLOSED, F_GETFL, LEFTOVER},
    {SYS_fcntl, CLOSED, F_SETFD, FD_CLOEXEC},
    {SYS_fcntl, CLOSED, F_SETFL, O_RDWR | O_NONBLOCK},
    {SYS_fcntl, CLOSED, F_DUPFD_CLOEXEC, 10},
    {SYS_fcntl, CLOSED, F_SETLKW},
    {SYS_ioctl, CLOSED, TIOCGWINSZ},
    {SYS_ioctl, CLOSED, FIOCLEX, LEFTOVER},
    {SYS_flock, CLOSED, LOCK_EX | LOCK_NB},
    {SYS_fadvise64, CLOSED, 0, 0, POSIX_FADV_SEQUENTIAL},
    {SYS_fallocate, CLOSED, FALLOC_FL_KEEP_SIZE | FALLOC_FL_PUNCH_HOLE, 0, 10},
    {SYS_mmap, 0, 4096, PROT_READ | PROT_EXEC, MAP_SHARED | MAP_POPULATE, CLOSED, 0x2000},
    {SYS_mmap, 0, 0, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1},
    {SYS_mprotect, 0x1001, 4096, PROT_READ | PROT_WRITE},
    {SYS_mremap, 0x1001, 4096, 8192, MREMAP_MAYMOVE, LEFTOVER},
    {SYS_madvise, 0x1001, 4096, MADV_DONTNEED},
    {SYS_msync, 0x1001, 4096, MS_SYNC},
    {SYS_futex, 0, FUTEX_WAKE_PRIVATE, 1, LEFTOVER},
    {SYS_futex, 0, FUTEX_WAIT, 2},
    {SYS_futex, 0, FUTEX_WAIT_BITSET_PRIVATE | FUTEX_CLOCK_REALTIME, 0, 0, 0,
     FUTEX_BITSET_MATCH_ANY},
    {SYS_kill, NO_PROCESS, SIGTERM},
    {SYS_kill, NO_PROCESS, 0},
    {SYS_tgkill, NO_PROCESS, NO_PROCESS, 40},
    {SYS_rt_sigaction, SIGIO, 0, 0, 8},
    {SYS_rt_sigprocmask, SIG_SETMASK, 0, 0, 8},
    {SYS_wait4, -1, 0, WNOHANG | __WALL},
    {SYS_waitid, P_PID, NO_PROCESS, 0, WNOHANG | WEXITED},
    {SYS_prctl, PR_GET_DUMPABLE, LEFTOVER},
    {SYS_prctl, PR_SET_PDEATHSIG, SIGKILL},
    {SYS_prlimit64, 0, RLIMIT_STACK},
    {SYS_getrusage, RUSAGE_CHILDREN},
    {SYS_setpriority, PRIO_PROCESS, NO_PROCESS, 5},
    {SYS_sched_get_priority_max, SCHED_FIFO},
    {SYS_getrandom, 0, 0, GRND_NONBLOCK},
    {SYS_clock_getres, CLOCK_BOOTTIME},
    {SYS_clock_nanosleep, CLOCK_MONOTONIC, TIMER_ABSTIME},
    {SYS_getitimer, ITIMER_PROF},
    {SYS_epoll_ctl, CLOSED, EPOLL_CTL_DEL, CLOSED},
    {SYS_inotify_add_watch, CLOSED, MISSING, IN_MODIFY | IN_CREATE},
    {SYS_socket, AF_INET, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, IPPROTO_TCP},
    {SYS_socketpair, AF_UNIX, SOCK_SEQPACKET},
    {SYS_accept4, CLOSED, 0, 0, SOCK_CLOEXEC},
    {SYS_sendto, CLOSED, 0, 0, MSG_DONTWAIT | MSG_NOSIGNAL},
    {SYS_setsockopt, CLOSED, SOL_SOCKET, SO_REUSEADDR},
    {SYS_setsockopt, CLOSED, SOL_TCP, TCP_NODELAY},
    {SYS_shutdown, CLOSED, SHUT_WR},
    {SYS_getppid},
};

int main(void)
{
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        const long *call = calls[i];
        syscall(call[0], call[1], call[2], call[3], call[4], call[5], call[6]);
    }
}
