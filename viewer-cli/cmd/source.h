/* The trace that a view shows: a file, or a recording made for the occasion. */
#ifndef VGT_CMD_SOURCE_H
#define VGT_CMD_SOURCE_H

#include "cmd/launch.h"
#include "cmd/options.h"
#include "trace/file.h"

typedef struct {
    TraceFile *file;
    const char *name; /* for messages */
    char *subject;    /* the words by which another command would show the same */
} Source;

bool source_open(Source *source, const Command *command, const Arguments *arguments,
                 bool keep_program_off_stdout, GError **error);

/* A path as one would type it. The caller frees it. */
char *file_as_word(const char *path);

/* The `subject` for a program, or for the first of the files. The caller frees it. */
char *source_subject(const Arguments *arguments);

/* Records quietly to a file that is gone by the time this returns; its mapping lives on. */
TraceFile *record_temporarily(Launch launch, LaunchOutcome *outcome, GError **error);

void source_clear(Source *source);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Source, source_clear)

#endif
