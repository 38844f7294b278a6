/* How the viewer's modules report what went wrong. Only a subcommand prints an error. */
#ifndef VGT_TRACE_ERROR_H
#define VGT_TRACE_ERROR_H

#include <glib.h>
#include <stdbool.h>

/* Both set `error` and return false, so that a check can end in `return fail(...)`. */
bool fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The message is `action`, then the text for errno. */
bool fail_with_errno(GError **error, const char *action);

#define fail_corrupt(error, ...) fail(error, "the trace is corrupt: " __VA_ARGS__)

#endif
