/* A new, empty file for a run's output. Pipes and terminals would add their timing to the run, and
 * a shared file would give each run another offset. */
#ifndef VGT_CMD_CAPTURE_H
#define VGT_CMD_CAPTURE_H

#include <stdio.h>

#include "trace/error.h"

/* Returns the descriptor of a file without a name, or -1. */
int capture_open(GError **error);

/* Closes the file, after adding it to `checksum` and copying it to `out` unless either is NULL. */
void capture_close(int descriptor, GChecksum *checksum, FILE *out);

#endif
