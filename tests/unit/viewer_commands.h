/* Runs vgt's commands as users do, but under sanitizers and with caps on time and memory. Each gets
 * a child process, because a command keeps its options in globals and closes standard output. */
#ifndef VGT_TESTS_VIEWER_COMMANDS_H
#define VGT_TESTS_VIEWER_COMMANDS_H

#include "cmd/command.h"
#include "format/chunk.h"

typedef struct {
    const Command *command;
    /* TRACE and WHOLE stand for two files, and each {A|B} for one of its choices. */
    const char *words;
    unsigned annexes; /* a bit for each VgtSection after the timeline that it reads */
} CommandLine;

/* Every command that reads a trace, but `seal` and `repeat`. Ends with a row without a command. */
extern const CommandLine command_lines[];

typedef struct {
    char *typed;
    int status;
    GString *out, *err;
} Reply;

/* With `dice` NULL, it takes the first of all choices. Aborts if the command crashes or exceeds a
 * cap. */
Reply *command_line_run(const CommandLine *line, GRand *dice, const char *trace, const char *whole);
void reply_free(Reply *reply);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reply, reply_free)

/* Creates a temporary file. The caller removes it, and frees the name. */
char *scratch_file_new(void);
void scratch_file_fill(const char *path, GBytes *content);

#endif
