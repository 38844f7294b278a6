/* Runs a program under the recorder, and sees to it that the trace is sealed. */
#ifndef VGT_CMD_LAUNCH_H
#define VGT_CMD_LAUNCH_H

#include "trace/error.h"

typedef struct {
    char **program;
    const GPtrArray *options; /* for Valgrind and the recorder */
    const char *trace_path;   /* NULL for the recorder's default */
    bool quiet;
    const int *streams; /* the program's standard input, output and error; NULL for vgt's own */
} Launch;

typedef struct {
    int wait_status;      /* as from waitpid */
    bool was_interrupted; /* vgt was asked to stop, whatever the program made of that */
} LaunchOutcome;

/* The recorder's options that make runs repeat. vgt only explains them, and passes them on. */
extern const GOptionEntry pinning_options[];

bool launch_recorder(const Launch *launch, LaunchOutcome *outcome, GError **error);

#endif
