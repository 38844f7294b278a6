#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* Linux's own flags */
#endif

#include "analysis/syscall_constants.h"

#include <asm/prctl.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/close_range.h>
#include <linux/futex.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <time.h>

/* Names the `mask` bits of an argument when they equal `value`. A list is tried in order and each
 * bit is named once, so a name for several bits stands before the names of its parts. */
typedef struct {
    const char *name;
    uint64_t mask;
    uint32_t value;
} Constant;

// clang-format off
#define VALUE(name) {#name, UINT64_MAX, (uint32_t)(name)}
#define FLAG(name) {#name, (uint32_t)(name), (uint32_t)(name)}
#define FIELD(mask, name) {#name, (mask), (name)}
#define END {NULL, 0, 0}

/* ---- Files ---- */

static const Constant open_flags[] = {
    FIELD(O_ACCMODE, O_RDONLY), FIELD(O_ACCMODE, O_WRONLY), FIELD(O_ACCMODE, O_RDWR), FLAG(O_CREAT),
    FLAG(O_EXCL), FLAG(O_NOCTTY), FLAG(O_TRUNC), FLAG(O_APPEND), FLAG(O_NONBLOCK), FLAG(O_SYNC),
    FLAG(O_DSYNC), FLAG(O_DIRECT), FLAG(O_NOFOLLOW), FLAG(O_NOATIME), FLAG(O_CLOEXEC), FLAG(O_PATH),
    FLAG(O_TMPFILE), FLAG(O_DIRECTORY), FLAG(FASYNC), END,
};

static const Constant descriptor_flags[] = {FLAG(O_NONBLOCK), FLAG(O_DIRECT), FLAG(O_CLOEXEC), END};

static const Constant access_modes[] = {VALUE(F_OK), FLAG(R_OK), FLAG(W_OK), FLAG(X_OK), END};

static const Constant access_flags[] = {
    FLAG(AT_SYMLINK_NOFOLLOW), FLAG(AT_EACCESS), FLAG(AT_EMPTY_PATH), END,
};

static const Constant at_flags[] = {
    FLAG(AT_SYMLINK_NOFOLLOW), FLAG(AT_REMOVEDIR), FLAG(AT_SYMLINK_FOLLOW), FLAG(AT_NO_AUTOMOUNT),
    FLAG(AT_EMPTY_PATH), FLAG(AT_RECURSIVE), END,
};

static const Constant statx_flags[] = {
    FIELD(AT_STATX_SYNC_TYPE, AT_STATX_SYNC_AS_STAT),
    FIELD(AT_STATX_SYNC_TYPE, AT_STATX_FORCE_SYNC), FIELD(AT_STATX_SYNC_TYPE, AT_STATX_DONT_SYNC),
    FLAG(AT_SYMLINK_NOFOLLOW), FLAG(AT_NO_AUTOMOUNT), FLAG(AT_EMPTY_PATH), END,
};

static const Constant statx_fields[] = {
    FLAG(STATX_ALL), FLAG(STATX_BASIC_STATS), FLAG(STATX_TYPE), FLAG(STATX_MODE), FLAG(STATX_NLINK),
    FLAG(STATX_UID), FLAG(STATX_GID), FLAG(STATX_ATIME), FLAG(STATX_MTIME), FLAG(STATX_CTIME),
    FLAG(STATX_INO), FLAG(STATX_SIZE), FLAG(STATX_BLOCKS), FLAG(STATX_BTIME), FLAG(STATX_MNT_ID),
    END,
};

static const Constant rename_flags[] = {
    FLAG(RENAME_NOREPLACE), FLAG(RENAME_EXCHANGE), FLAG(RENAME_WHITEOUT), END,
};

static const Constant seek_origins[] = {
    VALUE(SEEK_SET), VALUE(SEEK_CUR), VALUE(SEEK_END), VALUE(SEEK_DATA), VALUE(SEEK_HOLE), END,
};

static const Constant fcntl_commands[] = {
    VALUE(F_DUPFD), VALUE(F_GETFD), VALUE(F_SETFD), VALUE(F_GETFL), VALUE(F_SETFL), VALUE(F_GETLK),
    VALUE(F_SETLK), VALUE(F_SETLKW), VALUE(F_SETOWN), VALUE(F_GETOWN), VALUE(F_SETSIG),
    VALUE(F_GETSIG), VALUE(F_SETOWN_EX), VALUE(F_GETOWN_EX), VALUE(F_OFD_GETLK), VALUE(F_OFD_SETLK),
    VALUE(F_OFD_SETLKW), VALUE(F_SETLEASE), VALUE(F_GETLEASE), VALUE(F_NOTIFY),
    VALUE(F_DUPFD_CLOEXEC), VALUE(F_SETPIPE_SZ), VALUE(F_GETPIPE_SZ), VALUE(F_ADD_SEALS),
    VALUE(F_GET_SEALS), END,
};

static const Constant fcntl_flags[] = {FLAG(FD_CLOEXEC), END};

static const Constant seals[] = {
    FLAG(F_SEAL_SEAL), FLAG(F_SEAL_SHRINK), FLAG(F_SEAL_GROW), FLAG(F_SEAL_WRITE),
    FLAG(F_SEAL_FUTURE_WRITE), END,
};

static const Constant ioctl_requests[] = {
    VALUE(TCGETS), VALUE(TCSETS), VALUE(TCSETSW), VALUE(TCSETSF), VALUE(TCSBRK), VALUE(TCXONC),
    VALUE(TCFLSH), VALUE(TIOCSCTTY), VALUE(TIOCNOTTY), VALUE(TIOCGPGRP), VALUE(TIOCSPGRP),
    VALUE(TIOCOUTQ), VALUE(TIOCGWINSZ), VALUE(TIOCSWINSZ), VALUE(TIOCGSID), VALUE(TIOCGPTN),
    VALUE(TIOCSPTLCK), VALUE(TIOCGPTPEER), VALUE(FIONREAD), VALUE(FIONBIO), VALUE(FIOCLEX),
    VALUE(FIONCLEX), VALUE(FIOASYNC), VALUE(SIOCGIFNAME), VALUE(SIOCGIFCONF), VALUE(SIOCGIFFLAGS),
    VALUE(SIOCGIFADDR), VALUE(SIOCGIFMTU), VALUE(SIOCGIFHWADDR), VALUE(SIOCGIFINDEX), END,
};

static const Constant flock_operations[] = {
    FLAG(LOCK_SH), FLAG(LOCK_EX), FLAG(LOCK_NB), FLAG(LOCK_UN), END,
};

static const Constant file_advice[] = {
    VALUE(POSIX_FADV_NORMAL), VALUE(POSIX_FADV_RANDOM), VALUE(POSIX_FADV_SEQUENTIAL),
    VALUE(POSIX_FADV_WILLNEED), VALUE(POSIX_FADV_DONTNEED), VALUE(POSIX_FADV_NOREUSE), END,
};

static const Constant fallocate_modes[] = {
    FLAG(FALLOC_FL_KEEP_SIZE), FLAG(FALLOC_FL_PUNCH_HOLE), FLAG(FALLOC_FL_COLLAPSE_RANGE),
    FLAG(FALLOC_FL_ZERO_RANGE), FLAG(FALLOC_FL_INSERT_RANGE), END,
};

static const Constant splice_flags[] = {
    FLAG(SPLICE_F_MOVE), FLAG(SPLICE_F_NONBLOCK), FLAG(SPLICE_F_MORE), FLAG(SPLICE_F_GIFT), END,
};

static const Constant transfer_flags[] = {
    FLAG(RWF_HIPRI), FLAG(RWF_DSYNC), FLAG(RWF_SYNC), FLAG(RWF_NOWAIT), FLAG(RWF_APPEND), END,
};

static const Constant close_range_flags[] = {
    FLAG(CLOSE_RANGE_UNSHARE), FLAG(CLOSE_RANGE_CLOEXEC), END,
};

static const Constant xattr_flags[] = {FLAG(XATTR_CREATE), FLAG(XATTR_REPLACE), END};

/* ---- Memory ---- */

static const Constant protections[] = {
    VALUE(PROT_NONE), FLAG(PROT_READ), FLAG(PROT_WRITE), FLAG(PROT_EXEC), FLAG(PROT_GROWSDOWN),
    FLAG(PROT_GROWSUP), END,
};

static const Constant map_flags[] = {
    FIELD(MAP_TYPE, MAP_SHARED), FIELD(MAP_TYPE, MAP_PRIVATE), FIELD(MAP_TYPE, MAP_SHARED_VALIDATE),
    FLAG(MAP_FIXED), FLAG(MAP_ANONYMOUS), FLAG(MAP_32BIT), FLAG(MAP_NORESERVE), FLAG(MAP_POPULATE),
    FLAG(MAP_NONBLOCK), FLAG(MAP_GROWSDOWN), FLAG(MAP_DENYWRITE), FLAG(MAP_EXECUTABLE),
    FLAG(MAP_LOCKED), FLAG(MAP_STACK), FLAG(MAP_HUGETLB), FLAG(MAP_SYNC), FLAG(MAP_FIXED_NOREPLACE),
    END,
};

static const Constant remap_flags[] = {
    FLAG(MREMAP_MAYMOVE), FLAG(MREMAP_FIXED), FLAG(MREMAP_DONTUNMAP), END,
};

static const Constant msync_flags[] = {FLAG(MS_ASYNC), FLAG(MS_SYNC), FLAG(MS_INVALIDATE), END};

static const Constant memory_advice[] = {
    VALUE(MADV_NORMAL), VALUE(MADV_RANDOM), VALUE(MADV_SEQUENTIAL), VALUE(MADV_WILLNEED),
    VALUE(MADV_DONTNEED), VALUE(MADV_FREE), VALUE(MADV_REMOVE), VALUE(MADV_DONTFORK),
    VALUE(MADV_DOFORK), VALUE(MADV_MERGEABLE), VALUE(MADV_UNMERGEABLE), VALUE(MADV_HUGEPAGE),
    VALUE(MADV_NOHUGEPAGE), VALUE(MADV_DONTDUMP), VALUE(MADV_DODUMP), VALUE(MADV_WIPEONFORK),
    VALUE(MADV_KEEPONFORK), VALUE(MADV_COLD), VALUE(MADV_PAGEOUT), VALUE(MADV_POPULATE_READ),
    VALUE(MADV_POPULATE_WRITE), END,
};

static const Constant mlockall_flags[] = {
    FLAG(MCL_CURRENT), FLAG(MCL_FUTURE), FLAG(MCL_ONFAULT), END,
};

static const Constant memfd_flags[] = {
    FLAG(MFD_CLOEXEC), FLAG(MFD_ALLOW_SEALING), FLAG(MFD_HUGETLB), END,
};

/* ---- Processes and threads ---- */

static const Constant clone_flags[] = {
    FLAG(CLONE_VM), FLAG(CLONE_FS), FLAG(CLONE_FILES), FLAG(CLONE_SIGHAND), FLAG(CLONE_PIDFD),
    FLAG(CLONE_PTRACE), FLAG(CLONE_VFORK), FLAG(CLONE_PARENT), FLAG(CLONE_THREAD),
    FLAG(CLONE_NEWNS), FLAG(CLONE_SYSVSEM), FLAG(CLONE_SETTLS), FLAG(CLONE_PARENT_SETTID),
    FLAG(CLONE_CHILD_CLEARTID), FLAG(CLONE_UNTRACED), FLAG(CLONE_CHILD_SETTID),
    FLAG(CLONE_NEWCGROUP), FLAG(CLONE_NEWUTS), FLAG(CLONE_NEWIPC), FLAG(CLONE_NEWUSER),
    FLAG(CLONE_NEWPID), FLAG(CLONE_NEWNET), FLAG(CLONE_IO), FIELD(CSIGNAL, SIGCHLD), END,
};

static const Constant wait_options[] = {
    FLAG(WNOHANG), FLAG(WEXITED), FLAG(WSTOPPED), FLAG(WCONTINUED), FLAG(WNOWAIT), FLAG(__WCLONE),
    FLAG(__WALL), FLAG(__WNOTHREAD), END,
};

static const Constant wait_targets[] = {VALUE(P_ALL), VALUE(P_PID), VALUE(P_PGID), END};

static const Constant futex_operations[] = {
    FIELD(0xff, FUTEX_WAIT), FIELD(0xff, FUTEX_WAKE), FIELD(0xff, FUTEX_REQUEUE),
    FIELD(0xff, FUTEX_CMP_REQUEUE), FIELD(0xff, FUTEX_WAKE_OP), FIELD(0xff, FUTEX_LOCK_PI),
    FIELD(0xff, FUTEX_UNLOCK_PI), FIELD(0xff, FUTEX_TRYLOCK_PI), FIELD(0xff, FUTEX_WAIT_BITSET),
    FIELD(0xff, FUTEX_WAKE_BITSET), FIELD(0xff, FUTEX_WAIT_REQUEUE_PI),
    FIELD(0xff, FUTEX_CMP_REQUEUE_PI), FIELD(0xff, FUTEX_WAIT_PRIVATE),
    FIELD(0xff, FUTEX_WAKE_PRIVATE), FIELD(0xff, FUTEX_REQUEUE_PRIVATE),
    FIELD(0xff, FUTEX_CMP_REQUEUE_PRIVATE), FIELD(0xff, FUTEX_WAKE_OP_PRIVATE),
    FIELD(0xff, FUTEX_LOCK_PI_PRIVATE), FIELD(0xff, FUTEX_UNLOCK_PI_PRIVATE),
    FIELD(0xff, FUTEX_TRYLOCK_PI_PRIVATE), FIELD(0xff, FUTEX_WAIT_BITSET_PRIVATE),
    FIELD(0xff, FUTEX_WAKE_BITSET_PRIVATE), FIELD(0xff, FUTEX_WAIT_REQUEUE_PI_PRIVATE),
    FIELD(0xff, FUTEX_CMP_REQUEUE_PI_PRIVATE), FLAG(FUTEX_CLOCK_REALTIME), END,
};

static const Constant futex_bitsets[] = {VALUE(FUTEX_BITSET_MATCH_ANY), END};

static const Constant prctl_options[] = {
    VALUE(PR_SET_PDEATHSIG), VALUE(PR_GET_PDEATHSIG), VALUE(PR_GET_DUMPABLE),
    VALUE(PR_SET_DUMPABLE), VALUE(PR_GET_KEEPCAPS), VALUE(PR_SET_KEEPCAPS), VALUE(PR_SET_NAME),
    VALUE(PR_GET_NAME), VALUE(PR_GET_SECCOMP), VALUE(PR_SET_SECCOMP), VALUE(PR_CAPBSET_READ),
    VALUE(PR_CAPBSET_DROP), VALUE(PR_GET_SECUREBITS), VALUE(PR_SET_SECUREBITS),
    VALUE(PR_SET_TIMERSLACK), VALUE(PR_GET_TIMERSLACK), VALUE(PR_SET_MM), VALUE(PR_SET_PTRACER),
    VALUE(PR_SET_CHILD_SUBREAPER), VALUE(PR_GET_CHILD_SUBREAPER), VALUE(PR_SET_NO_NEW_PRIVS),
    VALUE(PR_GET_NO_NEW_PRIVS), VALUE(PR_SET_THP_DISABLE), VALUE(PR_GET_THP_DISABLE),
    VALUE(PR_CAP_AMBIENT), END,
};

static const Constant arch_prctl_options[] = {
    VALUE(ARCH_SET_GS), VALUE(ARCH_SET_FS), VALUE(ARCH_GET_FS), VALUE(ARCH_GET_GS),
    VALUE(ARCH_GET_CPUID), VALUE(ARCH_SET_CPUID), END,
};

static const Constant resources[] = {
    VALUE(RLIMIT_CPU), VALUE(RLIMIT_FSIZE), VALUE(RLIMIT_DATA), VALUE(RLIMIT_STACK),
    VALUE(RLIMIT_CORE), VALUE(RLIMIT_RSS), VALUE(RLIMIT_NPROC), VALUE(RLIMIT_NOFILE),
    VALUE(RLIMIT_MEMLOCK), VALUE(RLIMIT_AS), VALUE(RLIMIT_LOCKS), VALUE(RLIMIT_SIGPENDING),
    VALUE(RLIMIT_MSGQUEUE), VALUE(RLIMIT_NICE), VALUE(RLIMIT_RTPRIO), VALUE(RLIMIT_RTTIME), END,
};

static const Constant usage_targets[] = {
    VALUE(RUSAGE_SELF), VALUE(RUSAGE_CHILDREN), VALUE(RUSAGE_THREAD), END,
};

static const Constant priority_targets[] = {
    VALUE(PRIO_PROCESS), VALUE(PRIO_PGRP), VALUE(PRIO_USER), END,
};

static const Constant scheduling_policies[] = {
    VALUE(SCHED_OTHER), VALUE(SCHED_FIFO), VALUE(SCHED_RR), VALUE(SCHED_BATCH), VALUE(SCHED_IDLE),
    VALUE(SCHED_DEADLINE), END,
};

static const Constant random_flags[] = {
    FLAG(GRND_NONBLOCK), FLAG(GRND_RANDOM), FLAG(GRND_INSECURE), END,
};

/* ---- Signals, time and events ---- */

static const Constant mask_changes[] = {
    VALUE(SIG_BLOCK), VALUE(SIG_UNBLOCK), VALUE(SIG_SETMASK), END,
};

static const Constant clocks[] = {
    VALUE(CLOCK_REALTIME), VALUE(CLOCK_MONOTONIC), VALUE(CLOCK_PROCESS_CPUTIME_ID),
    VALUE(CLOCK_THREAD_CPUTIME_ID), VALUE(CLOCK_MONOTONIC_RAW), VALUE(CLOCK_REALTIME_COARSE),
    VALUE(CLOCK_MONOTONIC_COARSE), VALUE(CLOCK_BOOTTIME), VALUE(CLOCK_REALTIME_ALARM),
    VALUE(CLOCK_BOOTTIME_ALARM), VALUE(CLOCK_TAI), END,
};

static const Constant timer_flags[] = {FLAG(TIMER_ABSTIME), END};

static const Constant interval_timers[] = {
    VALUE(ITIMER_REAL), VALUE(ITIMER_VIRTUAL), VALUE(ITIMER_PROF), END,
};

static const Constant timerfd_flags[] = {FLAG(TFD_CLOEXEC), FLAG(TFD_NONBLOCK), END};

static const Constant timerfd_modes[] = {
    FLAG(TFD_TIMER_ABSTIME), FLAG(TFD_TIMER_CANCEL_ON_SET), END,
};

static const Constant eventfd_flags[] = {
    FLAG(EFD_SEMAPHORE), FLAG(EFD_CLOEXEC), FLAG(EFD_NONBLOCK), END,
};

static const Constant signalfd_flags[] = {FLAG(SFD_CLOEXEC), FLAG(SFD_NONBLOCK), END};

static const Constant epoll_flags[] = {FLAG(EPOLL_CLOEXEC), END};

static const Constant epoll_operations[] = {
    VALUE(EPOLL_CTL_ADD), VALUE(EPOLL_CTL_DEL), VALUE(EPOLL_CTL_MOD), END,
};

static const Constant inotify_flags[] = {FLAG(IN_NONBLOCK), FLAG(IN_CLOEXEC), END};

static const Constant inotify_events[] = {
    FLAG(IN_ACCESS), FLAG(IN_MODIFY), FLAG(IN_ATTRIB), FLAG(IN_CLOSE_WRITE), FLAG(IN_CLOSE_NOWRITE),
    FLAG(IN_OPEN), FLAG(IN_MOVED_FROM), FLAG(IN_MOVED_TO), FLAG(IN_CREATE), FLAG(IN_DELETE),
    FLAG(IN_DELETE_SELF), FLAG(IN_MOVE_SELF), FLAG(IN_ONLYDIR), FLAG(IN_DONT_FOLLOW),
    FLAG(IN_EXCL_UNLINK), FLAG(IN_MASK_ADD), FLAG(IN_ONESHOT), END,
};

/* ---- Sockets ---- */

static const Constant address_families[] = {
    VALUE(AF_UNSPEC), VALUE(AF_UNIX), VALUE(AF_INET), VALUE(AF_INET6), VALUE(AF_NETLINK),
    VALUE(AF_PACKET), VALUE(AF_CAN), VALUE(AF_BLUETOOTH), VALUE(AF_ALG), VALUE(AF_VSOCK),
    VALUE(AF_XDP), END,
};

static const Constant socket_types[] = {
    FIELD(0xf, SOCK_STREAM), FIELD(0xf, SOCK_DGRAM), FIELD(0xf, SOCK_RAW), FIELD(0xf, SOCK_RDM),
    FIELD(0xf, SOCK_SEQPACKET), FLAG(SOCK_CLOEXEC), FLAG(SOCK_NONBLOCK), END,
};

static const Constant ip_protocols[] = {
    VALUE(IPPROTO_IP), VALUE(IPPROTO_ICMP), VALUE(IPPROTO_TCP), VALUE(IPPROTO_UDP),
    VALUE(IPPROTO_ICMPV6), VALUE(IPPROTO_SCTP), VALUE(IPPROTO_RAW), END,
};

static const Constant message_flags[] = {
    FLAG(MSG_OOB), FLAG(MSG_PEEK), FLAG(MSG_DONTROUTE), FLAG(MSG_CTRUNC), FLAG(MSG_TRUNC),
    FLAG(MSG_DONTWAIT), FLAG(MSG_EOR), FLAG(MSG_WAITALL), FLAG(MSG_CONFIRM), FLAG(MSG_ERRQUEUE),
    FLAG(MSG_NOSIGNAL), FLAG(MSG_MORE), FLAG(MSG_WAITFORONE), FLAG(MSG_ZEROCOPY),
    FLAG(MSG_FASTOPEN), FLAG(MSG_CMSG_CLOEXEC), END,
};

static const Constant shutdown_modes[] = {VALUE(SHUT_RD), VALUE(SHUT_WR), VALUE(SHUT_RDWR), END};

static const Constant socket_levels[] = {
    VALUE(SOL_IP), VALUE(SOL_SOCKET), VALUE(SOL_TCP), VALUE(SOL_IPV6), VALUE(SOL_NETLINK), END,
};

static const Constant socket_options[] = {
    VALUE(SO_DEBUG), VALUE(SO_REUSEADDR), VALUE(SO_TYPE), VALUE(SO_ERROR), VALUE(SO_DONTROUTE),
    VALUE(SO_BROADCAST), VALUE(SO_SNDBUF), VALUE(SO_RCVBUF), VALUE(SO_KEEPALIVE),
    VALUE(SO_OOBINLINE), VALUE(SO_PRIORITY), VALUE(SO_LINGER), VALUE(SO_REUSEPORT),
    VALUE(SO_PASSCRED), VALUE(SO_PEERCRED), VALUE(SO_RCVLOWAT), VALUE(SO_SNDLOWAT),
    VALUE(SO_RCVTIMEO), VALUE(SO_SNDTIMEO), VALUE(SO_BINDTODEVICE), VALUE(SO_TIMESTAMP),
    VALUE(SO_ACCEPTCONN), VALUE(SO_MARK), VALUE(SO_PROTOCOL), VALUE(SO_DOMAIN), END,
};

static const Constant tcp_options[] = {
    VALUE(TCP_NODELAY), VALUE(TCP_MAXSEG), VALUE(TCP_CORK), VALUE(TCP_KEEPIDLE),
    VALUE(TCP_KEEPINTVL), VALUE(TCP_KEEPCNT), VALUE(TCP_DEFER_ACCEPT), VALUE(TCP_INFO),
    VALUE(TCP_QUICKACK), VALUE(TCP_CONGESTION), VALUE(TCP_USER_TIMEOUT), VALUE(TCP_FASTOPEN), END,
};

// clang-format on

/* Which list names which argument. Some apply only when argument `selector` equals `value`. */
typedef struct {
    uint32_t number;
    unsigned argument;
    const Constant *constants;
    int selector;
    uint32_t value;
} Use;

#define ALWAYS -1, 0
#define WHEN(selector, value) selector, value

static const Use uses[] = {
    {SYS_open, 1, open_flags, ALWAYS},
    {SYS_openat, 2, open_flags, ALWAYS},
    {SYS_mq_open, 1, open_flags, ALWAYS},
    {SYS_open_by_handle_at, 2, open_flags, ALWAYS},
    {SYS_fcntl, 2, open_flags, WHEN(1, F_SETFL)},
    {SYS_pipe2, 1, descriptor_flags, ALWAYS},
    {SYS_dup3, 2, descriptor_flags, ALWAYS},
    {SYS_userfaultfd, 0, descriptor_flags, ALWAYS},
    {SYS_access, 1, access_modes, ALWAYS},
    {SYS_faccessat, 2, access_modes, ALWAYS},
    {SYS_faccessat2, 2, access_modes, ALWAYS},
    {SYS_faccessat2, 3, access_flags, ALWAYS},
    {SYS_newfstatat, 3, at_flags, ALWAYS},
    {SYS_unlinkat, 2, at_flags, ALWAYS},
    {SYS_linkat, 4, at_flags, ALWAYS},
    {SYS_fchownat, 4, at_flags, ALWAYS},
    {SYS_utimensat, 3, at_flags, ALWAYS},
    {SYS_execveat, 4, at_flags, ALWAYS},
    {SYS_name_to_handle_at, 4, at_flags, ALWAYS},
    {SYS_statx, 2, statx_flags, ALWAYS},
    {SYS_statx, 3, statx_fields, ALWAYS},
    {SYS_renameat2, 4, rename_flags, ALWAYS},
    {SYS_lseek, 2, seek_origins, ALWAYS},
    {SYS_fcntl, 1, fcntl_commands, ALWAYS},
    {SYS_fcntl, 2, fcntl_flags, WHEN(1, F_SETFD)},
    {SYS_fcntl, 2, seals, WHEN(1, F_ADD_SEALS)},
    {SYS_ioctl, 1, ioctl_requests, ALWAYS},
    {SYS_flock, 1, flock_operations, ALWAYS},
    {SYS_fadvise64, 3, file_advice, ALWAYS},
    {SYS_fallocate, 1, fallocate_modes, ALWAYS},
    {SYS_splice, 5, splice_flags, ALWAYS},
    {SYS_tee, 3, splice_flags, ALWAYS},
    {SYS_vmsplice, 3, splice_flags, ALWAYS},
    {SYS_preadv2, 5, transfer_flags, ALWAYS},
    {SYS_pwritev2, 5, transfer_flags, ALWAYS},
    {SYS_close_range, 2, close_range_flags, ALWAYS},
    {SYS_setxattr, 4, xattr_flags, ALWAYS},
    {SYS_lsetxattr, 4, xattr_flags, ALWAYS},
    {SYS_fsetxattr, 4, xattr_flags, ALWAYS},
    {SYS_mmap, 2, protections, ALWAYS},
    {SYS_mprotect, 2, protections, ALWAYS},
    {SYS_pkey_mprotect, 2, protections, ALWAYS},
    {SYS_mmap, 3, map_flags, ALWAYS},
    {SYS_mremap, 3, remap_flags, ALWAYS},
    {SYS_msync, 2, msync_flags, ALWAYS},
    {SYS_madvise, 2, memory_advice, ALWAYS},
    {SYS_process_madvise, 3, memory_advice, ALWAYS},
    {SYS_mlockall, 0, mlockall_flags, ALWAYS},
    {SYS_memfd_create, 1, memfd_flags, ALWAYS},
    {SYS_clone, 0, clone_flags, ALWAYS},
    {SYS_unshare, 0, clone_flags, ALWAYS},
    {SYS_setns, 1, clone_flags, ALWAYS},
    {SYS_wait4, 2, wait_options, ALWAYS},
    {SYS_waitid, 3, wait_options, ALWAYS},
    {SYS_waitid, 0, wait_targets, ALWAYS},
    {SYS_futex, 1, futex_operations, ALWAYS},
    {SYS_futex, 5, futex_bitsets, ALWAYS},
    {SYS_prctl, 0, prctl_options, ALWAYS},
    {SYS_arch_prctl, 0, arch_prctl_options, ALWAYS},
    {SYS_getrlimit, 0, resources, ALWAYS},
    {SYS_setrlimit, 0, resources, ALWAYS},
    {SYS_prlimit64, 1, resources, ALWAYS},
    {SYS_getrusage, 0, usage_targets, ALWAYS},
    {SYS_getpriority, 0, priority_targets, ALWAYS},
    {SYS_setpriority, 0, priority_targets, ALWAYS},
    {SYS_sched_setscheduler, 1, scheduling_policies, ALWAYS},
    {SYS_sched_get_priority_max, 0, scheduling_policies, ALWAYS},
    {SYS_sched_get_priority_min, 0, scheduling_policies, ALWAYS},
    {SYS_getrandom, 2, random_flags, ALWAYS},
    {SYS_rt_sigprocmask, 0, mask_changes, ALWAYS},
    {SYS_clock_gettime, 0, clocks, ALWAYS},
    {SYS_clock_settime, 0, clocks, ALWAYS},
    {SYS_clock_getres, 0, clocks, ALWAYS},
    {SYS_clock_nanosleep, 0, clocks, ALWAYS},
    {SYS_clock_adjtime, 0, clocks, ALWAYS},
    {SYS_timer_create, 0, clocks, ALWAYS},
    {SYS_timerfd_create, 0, clocks, ALWAYS},
    {SYS_clock_nanosleep, 1, timer_flags, ALWAYS},
    {SYS_timer_settime, 1, timer_flags, ALWAYS},
    {SYS_getitimer, 0, interval_timers, ALWAYS},
    {SYS_setitimer, 0, interval_timers, ALWAYS},
    {SYS_timerfd_create, 1, timerfd_flags, ALWAYS},
    {SYS_timerfd_settime, 1, timerfd_modes, ALWAYS},
    {SYS_eventfd2, 1, eventfd_flags, ALWAYS},
    {SYS_signalfd4, 3, signalfd_flags, ALWAYS},
    {SYS_epoll_create1, 0, epoll_flags, ALWAYS},
    {SYS_epoll_ctl, 1, epoll_operations, ALWAYS},
    {SYS_inotify_init1, 0, inotify_flags, ALWAYS},
    {SYS_inotify_add_watch, 2, inotify_events, ALWAYS},
    {SYS_socket, 0, address_families, ALWAYS},
    {SYS_socketpair, 0, address_families, ALWAYS},
    {SYS_socket, 1, socket_types, ALWAYS},
    {SYS_socketpair, 1, socket_types, ALWAYS},
    {SYS_accept4, 3, socket_types, ALWAYS},
    {SYS_socket, 2, ip_protocols, WHEN(0, AF_INET)},
    {SYS_socket, 2, ip_protocols, WHEN(0, AF_INET6)},
    {SYS_sendto, 3, message_flags, ALWAYS},
    {SYS_recvfrom, 3, message_flags, ALWAYS},
    {SYS_sendmsg, 2, message_flags, ALWAYS},
    {SYS_recvmsg, 2, message_flags, ALWAYS},
    {SYS_sendmmsg, 3, message_flags, ALWAYS},
    {SYS_recvmmsg, 3, message_flags, ALWAYS},
    {SYS_shutdown, 1, shutdown_modes, ALWAYS},
    {SYS_setsockopt, 1, socket_levels, ALWAYS},
    {SYS_getsockopt, 1, socket_levels, ALWAYS},
    {SYS_setsockopt, 2, socket_options, WHEN(1, SOL_SOCKET)},
    {SYS_getsockopt, 2, socket_options, WHEN(1, SOL_SOCKET)},
    {SYS_setsockopt, 2, tcp_options, WHEN(1, SOL_TCP)},
    {SYS_getsockopt, 2, tcp_options, WHEN(1, SOL_TCP)},
};

static const Constant *find_constants(uint64_t number, const uint64_t *arguments, unsigned index)
{
    for (size_t i = 0; i < G_N_ELEMENTS(uses); i++) {
        const Use *use = &uses[i];
        if (use->number == number && use->argument == index &&
            (use->selector < 0 || (uint32_t)arguments[use->selector] == use->value))
            return use->constants;
    }
    return NULL;
}

bool syscall_append_constants(GString *out, uint64_t number, const uint64_t *arguments,
                              unsigned index, uint64_t value)
{
    const Constant *constant = find_constants(number, arguments, index);
    uint64_t named_bits = 0;

    for (; constant && constant->name; constant++) {
        if ((constant->mask & named_bits) || (value & constant->mask) != constant->value)
            continue;
        if (named_bits)
            g_string_append_c(out, '|');
        g_string_append(out, constant->name);
        named_bits |= constant->mask;
    }
    if (named_bits && (value & ~named_bits))
        g_string_append_printf(out, "|%#" PRIx64, value & ~named_bits);
    return named_bits != 0;
}
