/* How the viewer's modules report what went wrong. Only a subcommand prints an error. */
#ifndef VGT_TRACE_ERROR_H
#define VGT_TRACE_ERROR_H

#include <glib.h>
#include <stdbool.h>

/* Both set `error` and return false, so that a check can end in `return set_error(...)`. */
bool set_error(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The message is `action`, then the text for errno. */
bool set_errno_error(GError **error, const char *action);

#define set_corrupt_error(error, ...) set_error(error, "the trace is corrupt: " __VA_ARGS__)

#endif
