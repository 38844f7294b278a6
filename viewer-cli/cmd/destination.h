/* Where a command's -o leads: a file, or standard output. */
#ifndef VGT_CMD_DESTINATION_H
#define VGT_CMD_DESTINATION_H

#include <stdio.h>

#include "output/document.h"
#include "trace/error.h"

/* `path` is NULL for standard output. Turns "-" into that, and fails if the output is binary and
 * would reach a terminal, would overwrite a trace or cannot be created, so that this shows before a
 * program is recorded. */
bool destination_check(char **path, bool is_binary, GError **error);

/* The same for output that may replace a trace. */
bool destination_check_place(char **path, bool is_binary, GError **error);

FILE *destination_open(const char *path, GError **error);

/* Leaves standard output open. Unless `is_whole`, it only returns false. What is not whole, or
 * could not be written, is removed. */
bool destination_close(FILE *out, const char *path, bool is_whole, GError **error);

/* Opens, writes and closes. */
bool destination_write(const char *path, const void *bytes, size_t size, GError **error);

/* To standard error, since other tools' formats have no place for them. */
void print_remarks(const Document *document, RemarkKind kind);

#endif
