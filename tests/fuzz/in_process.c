/* Runs commands without a fork, which would cost more than they do and would lose their coverage.
 */
#include <stdlib.h>

#include "viewer_commands.h"

/* The linker's names for the ends of the sections of resettable.h. */
extern char state_start[] __asm__("__start_command_state");
extern char state_stop[] __asm__("__stop_command_state");
extern char zeroes_start[] __asm__("__start_command_zeroes");
extern char zeroes_stop[] __asm__("__stop_command_zeroes");

/* Byte by byte, because ASan's memcpy would object to the gaps that it leaves between globals. */
static void copy_bytes(volatile char *to, const volatile char *from, size_t size)
{
    for (size_t i = 0; i < size; i++)
        to[i] = from[i];
}

static void reset_commands(void)
{
    static char *first_state, *zeroes;
    size_t state_bytes = (uintptr_t)state_stop - (uintptr_t)state_start;
    size_t zero_bytes = (uintptr_t)zeroes_stop - (uintptr_t)zeroes_start;
    if (!first_state) {
        first_state = g_malloc(state_bytes);
        zeroes = g_malloc0(zero_bytes);
        copy_bytes(first_state, state_start, state_bytes);
    }
    copy_bytes(state_start, first_state, state_bytes);
    copy_bytes(zeroes_start, zeroes, zero_bytes);
}

typedef struct {
    GString *text;
    FILE **stream, *real;
    bool is_closed;
} Capture;

static ssize_t capture_write(void *cookie, const char *bytes, size_t size)
{
    Capture *capture = cookie;
    g_assert_cmpuint(capture->text->len + size, <=, MAX_OUTPUT_BYTES);
    g_string_append_len(capture->text, bytes, (gssize)size);
    return (ssize_t)size;
}

static int capture_close(void *cookie)
{
    Capture *capture = cookie;
    capture->is_closed = true;
    *capture->stream = capture->real;
    return 0;
}

/* glibc lets a program assign to stdout and stderr. */
static void capture_start(Capture *capture, FILE **stream)
{
    *capture = (Capture){g_string_new(NULL), stream, *stream, false};
    *stream = fopencookie(capture, "w",
                          (cookie_io_functions_t){.write = capture_write, .close = capture_close});
}

static GString *capture_finish(Capture *capture)
{
    if (!capture->is_closed)
        fclose(*capture->stream);
    return capture->text;
}

void command_call(const Command *command, char **words, Reply *reply)
{
    Capture out, err;
    reset_commands();
    capture_start(&out, &stdout);
    capture_start(&err, &stderr);
    reply->status = command_run(command, words);
    reply->out = capture_finish(&out);
    reply->err = capture_finish(&err);
}
