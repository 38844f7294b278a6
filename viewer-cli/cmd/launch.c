#include "cmd/launch.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cmd/options.h"
#include "cmd/progress.h"
#include "trace/seal.h"

#define TOOL_FILE "vgtimeline-amd64-linux"
#define OUT_FILE_OPTION "--vgtimeline-out-file="

enum {
    STATUS_CANNOT_START = 127
};

const GOptionEntry pinning_options[] = {
    TEXT_OPTION("seed", 0, NULL, "N",
                "also pin all entropy, the date, the CPU count and pids. Keys, tokens and other "
                "secrets made under it are not secret"),
    TEXT_OPTION("env", 0, NULL, "keep|clean",
                "pass on the environment (the default), or give the program only a fixed PATH and "
                "LC_ALL=C"),
    TEXT_OPTION("env-keep", 0, NULL, "NAME,...", "with --env=clean, pass on these variables too"),
    {0},
};

/* Sent to vgt, these are meant for the program. */
static const int relayed_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};

/* What the program would have inherited without vgt in between. */
typedef struct {
    sigset_t mask;
    sighandler_t on_child;
} SignalState;

static bool holds_tool(const char *folder)
{
    g_autofree char *tool = g_build_filename(folder, TOOL_FILE, NULL);
    return g_file_test(tool, G_FILE_TEST_IS_EXECUTABLE);
}

static char *find_tool_folder(GError **error)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *own_folder = g_path_get_dirname(self ? self : "/");
    g_autofree char *in_build_tree = g_canonicalize_filename("../vg-timeline", own_folder);
    const char *folder = holds_tool(in_build_tree) ? in_build_tree : VGT_TOOL_FOLDER;
    if (!holds_tool(folder))
        set_error(error,
                  "the recorder is not installed: there is no " VGT_TOOL_FOLDER "/" TOOL_FILE);
    else if (strchr(folder, ':'))
        set_error(error, "Valgrind cannot load a tool from a folder with a colon: %s", folder);
    else if (!g_file_test(VGT_VALGRIND, G_FILE_TEST_IS_EXECUTABLE))
        set_error(error, "the Valgrind that vgtimeline was built for is gone: " VGT_VALGRIND);
    else
        return g_strdup(folder);
    return NULL;
}

static char **valgrind_arguments(const Launch *launch)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add_many(builder, VGT_VALGRIND, "--tool=vgtimeline", NULL);
    if (launch->quiet)
        g_strv_builder_add(builder, "-q");
    for (guint i = 0; i < launch->options->len; i++)
        g_strv_builder_add(builder, launch->options->pdata[i]);
    if (launch->trace_path) {
        g_autoptr(GString) option = g_string_new(OUT_FILE_OPTION);
        g_string_replace(g_string_append(option, launch->trace_path), "%", "%%", 0);
        g_strv_builder_add(builder, option->str);
    }
    if (launch->program[0][0] == '-')
        g_strv_builder_add(builder, "--");
    g_strv_builder_addv(builder, (const char **)launch->program);
    return g_strv_builder_end(builder);
}

/* Expands %p and %% as Valgrind does. */
static char *trace_path_of(const Launch *launch, pid_t child)
{
    if (launch->trace_path)
        return g_strdup(launch->trace_path);
    const char *pattern = "vgtimeline.out.%p";
    for (guint i = 0; i < launch->options->len; i++)
        if (g_str_has_prefix(launch->options->pdata[i], OUT_FILE_OPTION))
            pattern = (const char *)launch->options->pdata[i] + strlen(OUT_FILE_OPTION);
    GString *path = g_string_new(NULL);
    for (const char *at = pattern; *at; at++) {
        if (at[0] == '%' && at[1] == 'p')
            g_string_append_printf(path, "%d", child);
        else
            g_string_append_c(path, *at);
        at += at[0] == '%' && (at[1] == 'p' || at[1] == '%');
    }
    return g_string_free(path, FALSE);
}

static G_NORETURN void become_recorder(const Launch *launch, const char *tool_folder,
                                       const SignalState *inherited)
{
    /* SIGKILL cannot be relayed. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    signal(SIGCHLD, inherited->on_child);
    sigprocmask(SIG_SETMASK, &inherited->mask, NULL);
    for (int stream = 0; launch->streams && stream <= STDERR_FILENO; stream++)
        dup2(launch->streams[stream], stream);
    execve(VGT_VALGRIND, valgrind_arguments(launch),
           g_environ_setenv(g_get_environ(), "VALGRIND_LIB", tool_folder, TRUE));
    fprintf(stderr, "vgt: cannot run " VGT_VALGRIND ": %s\n", g_strerror(errno));
    _exit(STATUS_CANNOT_START);
}

static bool asks_to_stop(int number)
{
    return number == SIGHUP || number == SIGINT || number == SIGQUIT || number == SIGTERM;
}

static LaunchOutcome relay_until_exit(pid_t child, const sigset_t *awaited)
{
    LaunchOutcome outcome = {0};
    while (waitpid(child, &outcome.wait_status, WNOHANG) == 0) {
        siginfo_t info;
        int number = sigwaitinfo(awaited, &info);
        if (number <= 0 || number == SIGCHLD)
            continue;
        /* The keyboard's signals go to the whole group, so the program has those already. So it
         * has any that it sent to the group itself. */
        bool from_keyboard = info.si_code == SI_KERNEL && (number == SIGINT || number == SIGQUIT);
        if (!from_keyboard && info.si_pid != child)
            kill(child, number);
        outcome.was_interrupted |= info.si_pid != child && asks_to_stop(number);
    }
    return outcome;
}

/* The recorder seals its own trace, unless its last process was killed or went on untraced. */
static void seal_if_abandoned(const char *path)
{
    GError *error = NULL;
    progress_start("sealing the trace");
    SealResult result = trace_seal(path, 0, &error);
    progress_stop();
    if (result == SEAL_FAILED) {
        blame_file(&error, path);
        command_fail(error);
    } else {
        g_clear_error(&error);
    }
}

static void discard_pending(const sigset_t *signals)
{
    while (sigtimedwait(signals, NULL, &(struct timespec){0}) > 0)
        continue;
}

bool launch_recorder(const Launch *launch, LaunchOutcome *outcome, GError **error)
{
    g_autofree char *tool_folder = find_tool_folder(error);
    if (!tool_folder)
        return false;
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGCHLD);
    for (size_t i = 0; i < G_N_ELEMENTS(relayed_signals); i++)
        sigaddset(&awaited, relayed_signals[i]);
    SignalState inherited = {.on_child = signal(SIGCHLD, SIG_DFL)};
    sigprocmask(SIG_BLOCK, &awaited, &inherited.mask);

    pid_t child = fork();
    if (child == 0)
        become_recorder(launch, tool_folder, &inherited);
    bool started = child > 0 || set_errno_error(error, "cannot start Valgrind");
    if (started) {
        *outcome = relay_until_exit(child, &awaited);
        g_autofree char *path = trace_path_of(launch, child);
        seal_if_abandoned(path);
    }
    discard_pending(&awaited);
    sigprocmask(SIG_SETMASK, &inherited.mask, NULL);
    return started;
}
