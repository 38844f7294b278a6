#include "trace/seal.h"

#include "cmd/options.h"
#include "cmd/progress.h"

enum {
    /* Another process of the run may hold the lock just long enough to see that it is not last. */
    PATIENCE_MS = 250
};

static int run(const Command *command, char **words)
{
    GError *error = NULL;
    const GOptionEntry *const no_options[] = {NULL};
    g_auto(Arguments) arguments = {0};
    int status;
    if (!arguments_read(&arguments, command, words, no_options, &status))
        return status;
    const char *path = arguments_file(&arguments, command, &error);
    if (!path)
        return command_fail(error);
    progress_start("sealing the trace");
    if (trace_seal(path, PATIENCE_MS, &error) != SEAL_DONE) {
        blame_file(&error, path);
        return command_fail(error);
    }
    progress_stop();
    return STATUS_FINE;
}

const Command seal_command = {
    .name = "seal",
    .summary = "compress a trace that the recorder left unsealed",
    .usage = "FILE",
    .description = "Sums, sorts and compresses a trace in place. The recorder does this when a run "
                   "ends, so only a run that was killed needs it. Views read unsealed traces too.",
    .examples = "  vgt seal vgtimeline.out.1234\n",
    .run = run,
};
