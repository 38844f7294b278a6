/* Names and paths from a program are bytes. Everything the model hands out has been through here,
 * so no output can carry a terminal control, invalid UTF-8 or a character that XML forbids. */
#ifndef VGT_MODEL_PRINTABLE_H
#define VGT_MODEL_PRINTABLE_H

#include <stddef.h>

/* Writes unsafe bytes as \xNN and a backslash as two, so that different bytes stay different.
 * The caller frees the results. */
char *printable(const void *bytes, size_t size);
char *printable_string(const char *string);

/* Puts `word` in quotes if a shell would need them. */
char *shell_word(const char *word);

/* A printable word that a shell reads as these bytes. */
char *printable_word(const void *bytes, size_t size);

/* Joins arguments, each ended by a NUL, as one would type them. */
char *printable_command(const void *arguments, size_t size);

#endif
