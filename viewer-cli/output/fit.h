/* Fits printable text into a number of terminal columns. */
#ifndef VGT_OUTPUT_FIT_H
#define VGT_OUTPUT_FIT_H

#include <stdio.h>

unsigned text_width(const char *text);

/* Keeps `kept` levels of template arguments: `vector<...>::at` for 0. Text whose brackets do not
 * pair up stays whole. The caller frees it. */
char *drop_templates(const char *name, int kept);

/* Drops template arguments, the innermost first, then namespaces, and then the middle. The caller
 * frees it. */
char *fit_name(const char *name, unsigned width);

/* Drops the end. The caller frees it. */
char *fit_start(const char *text, unsigned width);

/* Drops the program's folder, and then the end. The caller frees it. */
char *fit_command(const char *command, unsigned width);

/* Drops template arguments, and then the outer steps of "outer > inner". The caller frees it. */
char *fit_call_path(const char *path, unsigned width);

/* Breaks lines between words, and starts each line after the first with `indent` spaces. */
void write_wrapped(FILE *out, const char *text, unsigned column, unsigned indent, unsigned width);

#endif
