#include "tool/trace_file.h"

/* First, because the C library defines macros that its structures use as names. */
#include "tool/valgrind.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>

#include "core/host.h"
#include "tool/amd64.h"
#include "tool/system.h"

enum {
    NO_WAY_TO_RUN = 127
};

static int trace_fd = -1;
static const char *trace_path;
static bool is_regular, failed;

int trace_file_fd(void)
{
    return trace_fd;
}

const char *trace_file_path(void)
{
    return trace_path;
}

static const char *error_text(long error)
{
    /* Valgrind's list lacks the usual reasons for a failed write. */
    switch (error) {
    case ENOSPC:
        return "No space left on device";
    case EFBIG:
        return "File too large";
    case EROFS:
        return "Read-only file system";
    case EISDIR:
        return "Is a directory";
    case ENOTDIR:
        return "Not a directory";
    case ENAMETOOLONG:
        return "File name too long";
    case EDQUOT:
        return "Disk quota exceeded";
    default:
        return VG_(strerror)((UWord)error);
    }
}

static void report_failure(const char *reason)
{
    failed = true;
    VG_(umsg)("vgtimeline: cannot write %s: %s\n", trace_path, reason);
}

/* The signal that comes with a failed write is the recorder's, not the program's. */
static void take_back_signal(int signal)
{
    uint64_t set = UINT64_C(1) << (signal - 1);
    struct vki_timespec now = {0};
    KERNEL(rt_sigtimedwait, &set, 0, &now, sizeof set);
}

/* A record lock, unlike the flock, is not shared with children. */
static long lock_for_process(int command, short type)
{
    return KERNEL(fcntl, trace_fd, command, &(struct flock){.l_type = type});
}

static void write_all(const void *chunk, size_t bytes)
{
    /* After a short write, the next one says why. */
    for (const char *rest = chunk; bytes && !failed;) {
        long written = KERNEL(write, trace_fd, rest, bytes);
        if (written == -EFBIG || written == -EPIPE)
            take_back_signal(written == -EFBIG ? VKI_SIGXFSZ : VKI_SIGPIPE);
        if (written > 0) {
            rest += written;
            bytes -= (size_t)written;
        } else if (written != -EINTR) {
            report_failure(error_text(written ? -written : ENOSPC));
        }
    }
}

void host_write_chunk(const void *chunk, size_t bytes)
{
    /* An append to a file is whole, but a pipe would mix the long writes of several processes. */
    while (!is_regular && lock_for_process(F_SETLKW, F_WRLCK) == -EINTR)
        continue;
    write_all(chunk, bytes);
    if (!is_regular)
        lock_for_process(F_SETLK, F_UNLCK);
}

static long lock(int fd, int how)
{
    return KERNEL(flock, fd, how);
}

static bool mark_first_process(void)
{
    return lock_for_process(F_SETLK, F_WRLCK) != -EAGAIN;
}

void trace_file_adopt(int fd, const char *path, bool is_first_process)
{
    /* In Valgrind's reserved range, the program can neither close it nor be given its number. */
    trace_fd = VG_(safe_fd)(fd);
    trace_path = path;
    struct vg_stat status;
    is_regular = !VG_(fstat)(trace_fd, &status) && VKI_S_ISREG(status.mode);
    if (is_first_process && is_regular)
        mark_first_process();
}

/* Whether the path still leads to the open file. */
static bool is_still_named(void)
{
    struct vg_stat opened, named;
    return !VG_(fstat)(trace_fd, &opened) && !sr_isError(VG_(stat)(trace_path, &named)) &&
           named.ino == opened.ino && named.dev == opened.dev;
}

static _Noreturn void refuse(const char *reason)
{
    report_failure(reason);
    VG_(exit)(1);
}

/* False if the file has to be opened again. */
static bool claim(void)
{
    if (!mark_first_process())
        refuse("another recording is still writing to it");
    if (lock(trace_fd, LOCK_EX | LOCK_NB) != -EAGAIN) {
        if (!is_still_named())
            return false;
        KERNEL(ftruncate, trace_fd, 0);
        lock(trace_fd, LOCK_SH);
        return true;
    }
    /* An earlier run is being sealed, or has left children behind, which keep the old file. */
    lock(trace_fd, LOCK_SH);
    if (is_still_named() && VG_(unlink)(trace_path))
        refuse("children of an earlier recording are still writing to it");
    return false;
}

void trace_file_create(const char *path)
{
    trace_path = path;
    for (;; VG_(close)(trace_fd)) {
        SysRes opened = VG_(open)(path, O_WRONLY | O_CREAT | O_APPEND, 0666);
        if (sr_isError(opened))
            refuse(error_text((long)sr_Err(opened)));
        trace_file_adopt((int)sr_Res(opened), path, false);
        if (!is_regular || claim())
            break;
    }
    VgtFileHeader header = {VGT_FILE_MAGIC, VGT_FORMAT_VERSION, VGT_FILE_STREAMS};
    host_write_chunk(&header, sizeof header);
    if (failed)
        VG_(exit)(1);
}

/* Sealing replaces the file. A program that has changed its user id leaves that to its starter. */
static bool may_replace(void)
{
    struct vg_stat status;
    UInt user = (UInt)KERNEL(geteuid, 0);
    return !VG_(fstat)(trace_fd, &status) && (user == 0 || user == status.uid) &&
           !KERNEL(access, VG_(dirname)(trace_path), W_OK);
}

/* Every process shares one lock through the descriptor that it inherited, so the lock is free
 * exactly when the last of them has closed it. */
static bool close_as_last_writer(void)
{
    bool can_seal = is_regular && is_still_named() && may_replace();
    VG_(close)(trace_fd);
    if (!can_seal)
        return false;
    int fd = VG_(fd_open)(trace_path, VKI_O_RDONLY, 0);
    if (fd < 0)
        return false;
    bool is_last = !lock(fd, LOCK_EX | LOCK_NB);
    VG_(close)(fd);
    return is_last;
}

/* A trace that stays unsealed is larger, but every command reads it. */
static void seal(void)
{
    /* `vgt` is linked beside the tool's own file, which Valgrind's folder may only link to. */
    char tool[MAX_PATH_BYTES] = {0};
    if (VG_(readlink)("/proc/self/exe", tool, sizeof tool - 1) <= 0)
        return;
    const char *viewer = text_printf("%s/vgt", VG_(dirname)(tool));
    long child = kernel_spawn(viewer, (const char *[]){"vgt", "seal", trace_path, NULL});
    int status = 0;
    while (child > 0 && KERNEL(wait4, child, &status, 0, 0) == -EINTR)
        continue;
    if (child < 0 || status >> 8 == NO_WAY_TO_RUN)
        VG_(umsg)("vgtimeline: cannot run %s, so the trace is not compressed\n", viewer);
}

bool trace_file_finish(void)
{
    if (close_as_last_writer() && !failed)
        seal();
    return !failed;
}
