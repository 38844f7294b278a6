/* A child process for each command, because it keeps its options in globals and closes standard
 * output. */
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "viewer_commands.h"

enum {
    MAX_CPU_SECONDS = 20,
    MAX_WAITING_SECONDS = 600,
    MAX_RESIDENT_KIB = 512 << 10,
    /* Sanitizers exit with 1, which is also a verdict. */
    STATUS_OFFSET = 100
};

/* A small quarantine keeps forks cheap. */
const char *sanitizer_options(void) __asm__("__asan_default_options");
const char *sanitizer_options(void)
{
    return "quarantine_size_mb=8:max_allocation_size_mb=256:malloc_context_size=6";
}

static void set_cap(int resource, rlim_t cap)
{
    g_assert_cmpint(setrlimit(resource, &(struct rlimit){cap, cap}), ==, 0);
}

G_GNUC_NORETURN static void run_in_child(const Command *command, char **words, int out, int err)
{
    dup2(out, STDOUT_FILENO);
    dup2(err, STDERR_FILENO);
    set_cap(RLIMIT_CPU, MAX_CPU_SECONDS);
    set_cap(RLIMIT_FSIZE, MAX_OUTPUT_BYTES);
    set_cap(RLIMIT_CORE, 0);
    alarm(MAX_WAITING_SECONDS);
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    _exit(STATUS_OFFSET + command_run(command, words));
}

static GString *read_and_close(int descriptor)
{
    size_t size = lseek(descriptor, 0, SEEK_END);
    GString *text = g_string_set_size(g_string_new(NULL), size);
    g_assert_cmpint(pread(descriptor, text->str, size, 0), ==, size);
    close(descriptor);
    return text;
}

void command_call(const Command *command, char **words, Reply *reply)
{
    int out = memfd_create("out", 0), err = memfd_create("err", 0), status;
    fflush(stdout);
    pid_t child = fork();
    if (child == 0)
        run_in_child(command, words, out, err);
    struct rusage usage;
    g_assert_cmpint(wait4(child, &status, 0, &usage), ==, child);
    reply->status = WEXITSTATUS(status) - STATUS_OFFSET;
    reply->out = read_and_close(out);
    reply->err = read_and_close(err);
    if (reply->status < STATUS_FINE || usage.ru_maxrss > MAX_RESIDENT_KIB)
        g_error("%s: wait status %#x, %ld KiB\n%s", reply->typed, status, usage.ru_maxrss,
                reply->err->str);
}
