#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* Linux's own flags */
#endif

#include "analysis/syscall_variants.h"

#include <fcntl.h>
#include <glib.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "format/syscalls.h"

#define ALL UINT32_MAX
#define CREATES (O_CREAT | (O_TMPFILE & ~O_DIRECTORY))
#define FUTEX_COMMAND ((uint32_t)FUTEX_CMD_MASK)
#define CLONE_PARENT_POINTER (CLONE_PARENT_SETTID | CLONE_PIDFD)
#define CLONE_POINTERS \
    (CLONE_PARENT_POINTER | CLONE_CHILD_SETTID | CLONE_CHILD_CLEARTID | CLONE_SETTLS)

/* Applies if the `mask` bits of argument `selector` equal `value`. The first match wins. A variant
 * keeps all of its call's strings, because the record holds them in that order. */
typedef struct {
    uint32_t number;
    unsigned selector;
    uint32_t mask;
    uint32_t value;
    const char *letters;
} Variant;

static const Variant variants[] = {
    {SYS_open, 1, CREATES, 0, "sx"},
    {SYS_openat, 2, CREATES, 0, "asx"},
    {SYS_mq_open, 1, O_CREAT, 0, "sx"},
    {SYS_mremap, 3, MREMAP_FIXED, 0, "pzzx"},
    {SYS_mknod, 1, S_IFMT, 0, "sm"},
    {SYS_mknod, 1, S_IFMT, S_IFREG, "sm"},
    {SYS_mknod, 1, S_IFMT, S_IFIFO, "sm"},
    {SYS_mknod, 1, S_IFMT, S_IFSOCK, "sm"},
    {SYS_mknodat, 2, S_IFMT, 0, "asm"},
    {SYS_mknodat, 2, S_IFMT, S_IFREG, "asm"},
    {SYS_mknodat, 2, S_IFMT, S_IFIFO, "asm"},
    {SYS_mknodat, 2, S_IFMT, S_IFSOCK, "asm"},
    {SYS_fcntl, 1, ALL, F_GETFD, "fd"},
    {SYS_fcntl, 1, ALL, F_GETFL, "fd"},
    {SYS_fcntl, 1, ALL, F_GETOWN, "fd"},
    {SYS_fcntl, 1, ALL, F_GETSIG, "fd"},
    {SYS_fcntl, 1, ALL, F_GETLEASE, "fd"},
    {SYS_fcntl, 1, ALL, F_GETPIPE_SZ, "fd"},
    {SYS_fcntl, 1, ALL, F_GET_SEALS, "fd"},
    {SYS_fcntl, 1, ALL, F_DUPFD, "fdd"},
    {SYS_fcntl, 1, ALL, F_DUPFD_CLOEXEC, "fdd"},
    {SYS_fcntl, 1, ALL, F_SETOWN, "fdd"},
    {SYS_fcntl, 1, ALL, F_SETPIPE_SZ, "fdd"},
    {SYS_fcntl, 1, ALL, F_SETLEASE, "fdd"},
    {SYS_fcntl, 1, ALL, F_NOTIFY, "fdx"},
    {SYS_fcntl, 1, ALL, F_SETFD, "fdx"},
    {SYS_fcntl, 1, ALL, F_SETFL, "fdx"},
    {SYS_fcntl, 1, ALL, F_ADD_SEALS, "fdx"},
    {SYS_fcntl, 1, ALL, F_SETSIG, "fdg"},
    {SYS_ioctl, 1, ALL, FIOCLEX, "fx"},
    {SYS_ioctl, 1, ALL, FIONCLEX, "fx"},
    {SYS_ioctl, 1, ALL, TIOCNOTTY, "fx"},
    {SYS_futex, 1, FUTEX_COMMAND, FUTEX_WAIT, "pxup"},
    {SYS_futex, 1, FUTEX_COMMAND, FUTEX_WAKE, "pxu"},
    {SYS_futex, 1, FUTEX_COMMAND, FUTEX_WAIT_BITSET, "pxup-x"},
    {SYS_futex, 1, FUTEX_COMMAND, FUTEX_WAKE_BITSET, "pxu--x"},
    {SYS_futex, 1, FUTEX_COMMAND, FUTEX_REQUEUE, "pxuup"},
    {SYS_futex, 1, FUTEX_COMMAND, FUTEX_CMP_REQUEUE, "pxuupu"},
    {SYS_futex, 1, FUTEX_COMMAND, FUTEX_CMP_REQUEUE_PI, "pxuupu"},
    {SYS_futex, 1, FUTEX_COMMAND, FUTEX_WAKE_OP, "pxuupx"},
    {SYS_futex, 1, FUTEX_COMMAND, FUTEX_LOCK_PI, "px-p"},
    {SYS_futex, 1, FUTEX_COMMAND, FUTEX_UNLOCK_PI, "px"},
    {SYS_futex, 1, FUTEX_COMMAND, FUTEX_TRYLOCK_PI, "px"},
    {SYS_futex, 1, FUTEX_COMMAND, FUTEX_WAIT_REQUEUE_PI, "pxupp"},
    {SYS_clone, 0, CLONE_POINTERS, 0, "Xp"},
    {SYS_clone, 0, CLONE_PARENT_POINTER | CLONE_SETTLS, 0, "Xp-p"},
    {SYS_prctl, 0, ALL, PR_GET_DUMPABLE, "d"},
    {SYS_prctl, 0, ALL, PR_GET_KEEPCAPS, "d"},
    {SYS_prctl, 0, ALL, PR_GET_SECCOMP, "d"},
    {SYS_prctl, 0, ALL, PR_GET_SECUREBITS, "d"},
    {SYS_prctl, 0, ALL, PR_GET_TIMERSLACK, "d"},
    {SYS_prctl, 0, ALL, PR_SET_NAME, "dp"},
    {SYS_prctl, 0, ALL, PR_GET_NAME, "dp"},
    {SYS_prctl, 0, ALL, PR_GET_PDEATHSIG, "dp"},
    {SYS_prctl, 0, ALL, PR_GET_CHILD_SUBREAPER, "dp"},
    {SYS_prctl, 0, ALL, PR_SET_DUMPABLE, "dl"},
    {SYS_prctl, 0, ALL, PR_SET_KEEPCAPS, "dl"},
    {SYS_prctl, 0, ALL, PR_SET_CHILD_SUBREAPER, "dl"},
    {SYS_prctl, 0, ALL, PR_SET_TIMERSLACK, "dl"},
    {SYS_prctl, 0, ALL, PR_SET_PTRACER, "dl"},
    {SYS_prctl, 0, ALL, PR_CAPBSET_READ, "dl"},
    {SYS_prctl, 0, ALL, PR_CAPBSET_DROP, "dl"},
    {SYS_prctl, 0, ALL, PR_SET_PDEATHSIG, "dg"},
};

const char *syscall_argument_letters(uint64_t number, const uint64_t *arguments)
{
    for (size_t i = 0; i < G_N_ELEMENTS(variants); i++) {
        const Variant *variant = &variants[i];
        if (variant->number == number &&
            (arguments[variant->selector] & variant->mask) == variant->value)
            return variant->letters;
    }
    const VgtSyscall *known = vgt_syscall(number);
    return known ? known->arguments : "XXXXXX";
}
