/* Runs a program under the recorder, and sees to it that the trace is sealed. */
#ifndef VGT_CMD_LAUNCH_H
#define VGT_CMD_LAUNCH_H

#include "trace/error.h"

typedef struct {
    char **program;
    const GPtrArray *options; /* for Valgrind and the recorder */
    const char *trace_path;   /* NULL for the recorder's default */
    bool quiet;
    bool keeps_off_stdout; /* sends the program's standard output to standard error */
} Launch;

/* Sets `wait_status` as waitpid does. */
bool launch_recorder(const Launch *launch, int *wait_status, GError **error);

#endif
