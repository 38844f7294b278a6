/* A subcommand of vgt. Adding one means a file that defines it, and a row in main.c. */
#ifndef VGT_CMD_COMMAND_H
#define VGT_CMD_COMMAND_H

#include <stdio.h>

#include "trace/error.h"

enum {
    STATUS_FINE = 0,
    STATUS_FOUND_FAULT = 1, /* a limit or rule is broken, or runs differ */
    STATUS_CANNOT_JUDGE = 2
};

typedef struct Command Command;

struct Command {
    const char *name;
    const char *summary;
    const char *usage; /* what follows `vgt NAME`, one form on each line */
    const char *description;
    const char *examples;
    /* One of these two. */
    const struct View *view;
    int (*run)(const Command *command, char **arguments);
};

/* Takes the arguments after the command's name, and returns the exit status. */
int command_run(const Command *command, char **arguments);

extern const Command record_command, report_command, top_command, tree_command, events_command,
    repeat_command, export_command, seal_command, dump_command, startup_command, annotate_command,
    stacks_command, regions_command, heap_command, memory_command, sharing_command,
    signatures_command, check_command, diff_command, baseline_command, html_command, graph_command;

/* Prints the error and frees it. Returns STATUS_CANNOT_JUDGE. */
int command_fail(GError *error);

/* Puts a file's name before the error. Returns false. */
bool blame_file(GError **error, const char *path);

/* Closes `out`, and fails if any write to it did. */
bool close_output(FILE *out, GError **error);

/* Closes standard output and returns the status. */
int command_finish(void);

#endif
