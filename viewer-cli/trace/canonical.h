/* A trace's canonical content: the same whenever checkpoints fell, wherever chunks ended, and in
 * whatever order definitions were written and processes ran. */
#ifndef VGT_TRACE_CANONICAL_H
#define VGT_TRACE_CANONICAL_H

#include <stdio.h>

#include "trace/file.h"

/* Writes it as a sealed file. The caller checks `out` for write errors. */
bool trace_write_sealed(const TraceFile *file, FILE *out, GError **error);

/* Its hashes, which neither sealing nor real durations change. The caller unrefs them. */
TraceDigests *trace_digests(const TraceFile *file, GError **error);

#endif
