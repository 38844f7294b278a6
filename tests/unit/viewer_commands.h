/* Runs vgt's commands as users do, but under sanitizers and with caps on time and memory. */
#ifndef VGT_TESTS_VIEWER_COMMANDS_H
#define VGT_TESTS_VIEWER_COMMANDS_H

#include "cmd/command.h"
#include "format/chunk.h"

enum {
    MAX_CHOICES = 8,
    MAX_OUTPUT_BYTES = 64 << 20
};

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

/* `choices` has a number for each group of the line. NULL takes the first of all choices. */
char *command_line_words(const CommandLine *line, const uint8_t *choices, const char *trace,
                         const char *whole);
Reply *command_line_run(const CommandLine *line, const uint8_t *choices, const char *trace,
                        const char *whole);

/* Fills in all of `reply` but `typed`. Aborts if the command crashes or exceeds a cap. It is in
 * viewer_child.c, and the guided fuzzer has its own. */
void command_call(const Command *command, char **words, Reply *reply);

void reply_free(Reply *reply);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reply, reply_free)

/* Creates a temporary file. The caller removes it, and frees the name. */
char *scratch_file_new(void);
void scratch_file_fill(const char *path, GBytes *content);

#endif
