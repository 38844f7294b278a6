#include "trace/seal.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "trace/canonical.h"

enum {
    RETRY_MS = 2
};

static bool write_and_close(const TraceFile *file, int descriptor, GError **error)
{
    FILE *out = fdopen(descriptor, "w");
    if (!out) {
        close(descriptor);
        return set_errno_error(error, "cannot write the sealed trace");
    }
    bool good = trace_write_sealed(file, out, error);
    bool written = !ferror(out);
    written &= fclose(out) == 0;
    return good && (written || set_errno_error(error, "cannot write the sealed trace"));
}

static bool replace(const char *path, const struct stat *status, const TraceFile *file,
                    GError **error)
{
    /* A name of its own, because the trace's may already be as long as a name can be. */
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *temporary = g_build_filename(folder, ".vgt-seal-XXXXXX", NULL);
    int descriptor = g_mkstemp_full(temporary, O_WRONLY | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (descriptor < 0)
        return set_errno_error(error, "cannot create a file beside the trace");
    /* Only root may give a file away; for anyone else the owner is right already. */
    if (fchown(descriptor, status->st_uid, status->st_gid) != 0)
        errno = 0;
    fchmod(descriptor, status->st_mode & ALLPERMS);
    bool good =
        write_and_close(file, descriptor, error) &&
        (rename(temporary, path) == 0 || set_errno_error(error, "cannot replace the trace"));
    if (!good)
        unlink(temporary);
    return good;
}

/* Holds signals back, so that neither Ctrl-C nor a file size limit leaves the temporary file. */
static bool replace_undisturbed(const char *path, const struct stat *status, const TraceFile *file,
                                GError **error)
{
    sigset_t held, previous;
    sigemptyset(&held);
    sigaddset(&held, SIGINT);
    sigaddset(&held, SIGTERM);
    sigaddset(&held, SIGHUP);
    sigprocmask(SIG_BLOCK, &held, &previous);
    sighandler_t on_size_limit = signal(SIGXFSZ, SIG_IGN);
    bool good = replace(path, status, file, error);
    signal(SIGXFSZ, on_size_limit);
    sigprocmask(SIG_SETMASK, &previous, NULL);
    return good;
}

static SealResult seal_descriptor(const char *path, int descriptor, GError **error)
{
    /* A file system without locks cannot have given the recorders one either. */
    bool busy = flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    /* Another sealer may have replaced the file between our open and our lock. */
    struct stat opened, named;
    if (busy || fstat(descriptor, &opened) != 0 || stat(path, &named) != 0 ||
        opened.st_ino != named.st_ino)
        return SEAL_BUSY;
    g_autoptr(TraceFile) file = trace_file_open_descriptor(descriptor, error);
    if (!file)
        return SEAL_NO_TRACE;
    if (trace_file_is_sealed(file))
        return SEAL_DONE;
    return replace_undisturbed(path, &opened, file, error) ? SEAL_DONE : SEAL_FAILED;
}

SealResult trace_seal(const char *path, unsigned patience_ms, GError **error)
{
    g_autofree char *real_path = realpath(path, NULL);
    for (unsigned waited_ms = 0;; waited_ms += RETRY_MS) {
        int descriptor = real_path ? open(real_path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
        if (descriptor < 0) {
            set_errno_error(error, "cannot open");
            return SEAL_NO_TRACE;
        }
        SealResult result = seal_descriptor(real_path, descriptor, error);
        close(descriptor);
        if (result != SEAL_BUSY)
            return result;
        if (waited_ms >= patience_ms) {
            set_error(error, "the trace is still being recorded; its last process will seal it");
            return SEAL_BUSY;
        }
        g_usleep(RETRY_MS * G_TIME_SPAN_MILLISECOND);
    }
}
