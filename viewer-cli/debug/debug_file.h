/* An object's ELF file and DWARF, as this machine has them. Nothing is ever fetched. */
#ifndef VGT_DEBUG_DEBUG_FILE_H
#define VGT_DEBUG_DEBUG_FILE_H

#include <elfutils/libdw.h>
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "debug/dwarf_sections.h"

typedef enum {
    DEBUG_SEARCH_NEARBY, /* the file itself, and what its debug link names beside it */
    DEBUG_SEARCH_SYSTEM  /* /usr/lib/debug too, whose files are compressed and slow to open */
} DebugSearch;

typedef struct DebugFile DebugFile;

/* Never NULL. Takes only files with this build id, which is in hexadecimal; "" stands for a file
 * that has none, and NULL for whatever is at `path`. */
DebugFile *debug_file_open(const char *path, const char *build_id, DebugSearch search);
void debug_file_free(DebugFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DebugFile, debug_file_free)

/* The object itself. NULL if it is gone or has been rebuilt. */
Elf *debug_file_elf(const DebugFile *file);

/* The separate debug file if there is one, or else the object. It has the fullest symbol table. */
Elf *debug_file_symbols(DebugFile *file);

bool debug_file_has_dwarf(DebugFile *file);

/* A handle of the caller's own, to be ended before the file is freed. NULL if there is none. */
Dwarf *debug_file_begin_dwarf(DebugFile *file, DwarfUse use);

/* The object's bytes from `address` to the end of their segment, or NULL. */
const uint8_t *debug_file_bytes_at(const DebugFile *file, uint64_t address, size_t *size);

/* When the object was last written, in nanoseconds since 1970; 0 without an object. */
uint64_t debug_file_modified(const DebugFile *file);

/* Of all the object's bytes; 0 without an object. */
uint64_t debug_file_fingerprint(const DebugFile *file);

#endif
