#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "cmd/launch.h"
#include "cmd/options.h"

enum {
    STATUS_OF_SIGNAL_ZERO = 128
};

static char *trace_path;

static const GOptionEntry options[] = {
    TEXT_OPTION("output", 'o', &trace_path, "FILE",
                "write the trace to FILE rather than vgtimeline.out.PID"),
    {0},
};

/* Only explained here: the recorder parses them. */
static const GOptionEntry recorder_options[] = {
    FLAG_OPTION("quiet", 'q', NULL, "print no summary"),
    TEXT_OPTION("I1", 0, NULL, "SIZE,WAYS,LINE", "each thread's instruction cache (32768,8,64)"),
    TEXT_OPTION("D1", 0, NULL, "SIZE,WAYS,LINE", "each thread's data cache (32768,8,64)"),
    TEXT_OPTION("LL", 0, NULL, "SIZE,WAYS,LINE", "the shared last-level cache (8388608,16,64)"),
    TEXT_OPTION("max-paths", 0, NULL, "N", "keep at most N call paths for each process"),
    TEXT_OPTION("slices", 0, NULL, "N", "place more or fewer calls in time, or none for 0"),
    TEXT_OPTION("branch-sim", 0, NULL, "yes", "also count branches and mispredictions"),
    TEXT_OPTION("data", 0, NULL, "yes", "also record what `vgt memory` and `vgt sharing` need"),
    TEXT_OPTION("wall-time", 0, NULL, "yes",
                "also record the real duration of syscalls and waits, outside the digest"),
    {0},
};

/* Lets `--` be left out: the program is then the first word that is not an option. */
static GPtrArray *with_separator(char **words)
{
    GPtrArray *result = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    for (; *words && **words == '-' && !g_str_equal(*words, "--"); words++) {
        g_ptr_array_add(result, *words);
        if ((g_str_equal(*words, "-o") || g_str_equal(*words, "--output")) && words[1])
            g_ptr_array_add(result, *++words);
    }
    if (*words && !g_str_equal(*words, "--"))
        g_ptr_array_add(result, "--");
    for (; *words; words++)
        g_ptr_array_add(result, *words);
    return result;
}

static int end_as_program_did(int wait_status)
{
    if (!WIFSIGNALED(wait_status))
        return WEXITSTATUS(wait_status);
    int number = WTERMSIG(wait_status);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, number);
    prctl(PR_SET_DUMPABLE, 0); /* a core of vgt would be of no use */
    signal(number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    raise(number);
    return STATUS_OF_SIGNAL_ZERO + number;
}

static int run(const Command *command, char **words)
{
    GError *error = NULL;
    g_autoptr(GPtrArray) separated = with_separator(words);
    g_auto(Arguments) arguments = {0};
    if (!arguments_parse(&arguments, (char **)separated->pdata,
                         (const GOptionEntry *[]){options, NULL}, &error))
        return command_fail(error);
    if (arguments.wants_help)
        return print_help(
            command, (const GOptionEntry *[]){options, recorder_options, pinning_options, NULL});
    if (!arguments.program || !arguments.program[0]) {
        set_error(&error, "name a program to record; see `vgt record --help`");
        return command_fail(error);
    }
    Launch launch = {arguments.program, arguments.unknown_options, trace_path, false, NULL};
    LaunchOutcome outcome;
    if (!launch_recorder(&launch, &outcome, &error))
        return command_fail(error);
    return end_as_program_did(outcome.wait_status);
}

const Command record_command = {
    .name = "record",
    .summary = "run a program and write its trace",
    .usage = "[-o FILE] [OPTION...] -- PROGRAM ARG...",
    .description =
        "Runs a program and all its children under Valgrind, writes one trace, and exits "
        "as the program did. Valgrind's own options are passed on.",
    .examples = "  vgt record -- ls -l\n"
                "  vgt record -o build.vgt -- make -j4\n"
                "  vgt record --D1=49152,12,64 -- ./matmul\n"
                "  vgt record --seed=1 --env=clean --env-keep=HOME -- node script.js\n",
    .run = run,
};
