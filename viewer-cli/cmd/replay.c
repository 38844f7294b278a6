#include "cmd/replay.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdint.h>
#include <sys/eventfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cmd/quiet_thread.h"

enum {
    /* What fits is there before the program starts, so its reads split alike in each run. */
    PIPE_BYTES = 1 << 20,
    BLOCK_BYTES = 64 << 10,
    /* Our own input may be a pipe that nobody ever writes to or closes. */
    PATIENCE_MS = 300
};

struct Replay {
    bool is_piped;
    off_t start; /* of a file, or -1 */
    GByteArray *kept;
    bool has_ended;

    /* Of the current run; descriptors are -1 when closed. */
    int read_end, write_end, stop_request;
    size_t sent;
    GThread *feeder;
};

static void close_descriptor(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

/* False after `timeout_ms`, or once the run is over. */
static bool await(const Replay *replay, int descriptor, short events, int timeout_ms)
{
    struct pollfd watched[] = {{descriptor, events, 0}, {replay->stop_request, POLLIN, 0}};
    return poll(watched, G_N_ELEMENTS(watched), timeout_ms) > 0 && !watched[1].revents;
}

static bool take_more(Replay *replay, int timeout_ms)
{
    if (replay->has_ended || !await(replay, STDIN_FILENO, POLLIN, timeout_ms))
        return false;
    uint8_t block[BLOCK_BYTES];
    ssize_t size = read(STDIN_FILENO, block, sizeof block);
    if (size > 0)
        g_byte_array_append(replay->kept, block, size);
    replay->has_ended = size == 0 || (size < 0 && errno != EINTR && errno != EAGAIN);
    return true;
}

/* Sends what the pipe has room for, and closes it after the last byte. */
static void send_more(Replay *replay)
{
    size_t left = replay->kept->len - replay->sent;
    ssize_t size = left ? write(replay->write_end, replay->kept->data + replay->sent, left) : 0;
    replay->sent += MAX(size, 0);
    if (replay->has_ended && replay->sent == replay->kept->len)
        close_descriptor(&replay->write_end);
}

static gpointer feed(gpointer data)
{
    Replay *replay = data;
    while (replay->write_end >= 0 &&
           (replay->sent < replay->kept->len ? await(replay, replay->write_end, POLLOUT, -1)
                                             : take_more(replay, -1)))
        send_more(replay);
    return NULL;
}

Replay *replay_new(void)
{
    struct stat status;
    Replay *replay = g_new0(Replay, 1);
    replay->read_end = replay->write_end = replay->stop_request = -1;
    replay->kept = g_byte_array_new();
    replay->start = lseek(STDIN_FILENO, 0, SEEK_CUR);
    replay->is_piped =
        fstat(STDIN_FILENO, &status) == 0 && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
    while (replay->is_piped && replay->kept->len < PIPE_BYTES && take_more(replay, PATIENCE_MS))
        continue;
    return replay;
}

void replay_free(Replay *replay)
{
    replay_stop(replay);
    g_byte_array_unref(replay->kept);
    g_free(replay);
}

static bool start_pipe(Replay *replay)
{
    int ends[2];
    replay->stop_request = eventfd(0, EFD_CLOEXEC);
    if (replay->stop_request < 0 || pipe2(ends, O_CLOEXEC) != 0)
        return false;
    replay->read_end = ends[0];
    replay->write_end = ends[1];
    fcntl(replay->write_end, F_SETPIPE_SZ, PIPE_BYTES);
    fcntl(replay->write_end, F_SETFL, O_NONBLOCK);
    replay->sent = 0;
    send_more(replay);
    replay->feeder = quiet_thread_new("replay", feed, replay);
    return replay->feeder != NULL;
}

static bool start_file(Replay *replay)
{
    if (replay->start < 0)
        replay->read_end = open("/dev/null", O_RDONLY | O_CLOEXEC);
    else if (lseek(STDIN_FILENO, replay->start, SEEK_SET) >= 0)
        replay->read_end = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    return replay->read_end >= 0;
}

int replay_start(Replay *replay, GError **error)
{
    if (replay->is_piped ? start_pipe(replay) : start_file(replay))
        return replay->read_end;
    set_errno_error(error, "cannot prepare standard input");
    replay_stop(replay);
    return -1;
}

void replay_stop(Replay *replay)
{
    if (replay->feeder) {
        eventfd_write(replay->stop_request, 1);
        g_thread_join(g_steal_pointer(&replay->feeder));
    }
    close_descriptor(&replay->stop_request);
    close_descriptor(&replay->write_end);
    close_descriptor(&replay->read_end);
}
