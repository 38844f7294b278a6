/* Files whose names come from a trace or from DWARF, and may by now be pipes or devices. */
#ifndef VGT_DEBUG_REGULAR_FILE_H
#define VGT_DEBUG_REGULAR_FILE_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* A descriptor, or -1 unless `path` is a regular file that can be read. `modified` is in
 * nanoseconds since 1970. */
int regular_file_open(const char *path, uint64_t *modified);

/* Whether it is a regular file that starts with these bytes. */
bool regular_file_starts_with(const char *path, const char *magic);

/* A source file without its byte order mark and the CRs of its line ends, or NULL. */
GString *regular_file_text(const char *path, uint64_t *modified);

/* Never 0. */
uint64_t fingerprint_of(const void *bytes, size_t size);

#endif
