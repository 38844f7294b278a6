/* Replaces a file of streams with its sealed form, atomically. */
#ifndef VGT_TRACE_SEAL_H
#define VGT_TRACE_SEAL_H

#include "trace/error.h"

typedef enum {
    SEAL_DONE,     /* now, or before */
    SEAL_BUSY,     /* a recorder still holds the file */
    SEAL_NO_TRACE, /* the file is missing, or cannot be read as a trace */
    SEAL_FAILED
} SealResult;

/* Waits up to `patience_ms` for the lock. Unless the result is SEAL_DONE, it sets `error`, and
 * leaves the file as it was and nothing beside it. */
SealResult trace_seal(const char *path, unsigned patience_ms, GError **error);

#endif
