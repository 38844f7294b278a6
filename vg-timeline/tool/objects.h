/* Which object and function an address belongs to. Implements host_function_at. */
#ifndef VGT_TOOL_OBJECTS_H
#define VGT_TOOL_OBJECTS_H

#include "core/code.h"
#include "core/elf_file.h"
#include "tool/valgrind.h"

/* `loader_entry` equals `program_entry` for a static program. */
void objects_init(Addr loader_entry, Addr program_entry);

/* NULL for generated code, and for a file that could not be read. */
const ElfFile *objects_elf_at(Addr address);

/* The symbol of the function that starts here. Empty unless its file has run some code. */
VgtBytes objects_symbol_at(Addr address);

/* Whatever was mapped in this range is gone. */
void objects_unmap(Addr address, SizeT bytes);

#endif
