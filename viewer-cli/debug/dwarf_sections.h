/* libdw inflates every compressed section as it opens a file, with zlib and one after another. This
 * does it several times as fast beforehand, and hides the sections that are not needed. */
#ifndef VGT_DEBUG_DWARF_SECTIONS_H
#define VGT_DEBUG_DWARF_SECTIONS_H

#include <glib.h>
#include <libelf.h>

typedef enum {
    DWARF_FOR_LINES,
    DWARF_FOR_VARIABLES /* and for lines */
} DwarfUse;

/* Changes only the handle, not its file. Adds to `buffers` what must outlive the handle's use. */
void dwarf_sections_prepare(Elf *elf, DwarfUse use, GPtrArray *buffers);

#endif
