/* The variables and sections of the ELF files that are loaded. */
#ifndef VGT_DATA_VARIABLES_H
#define VGT_DATA_VARIABLES_H

#include "core/elf_file.h"
#include "data/access.h"

/* `elf` must stay open until the file is forgotten. */
void variables_add_file(Object *file, const ElfFile *elf);

/* Forgets the files that lie in the range, even in part. */
void variables_unmap(uint64_t address, uint64_t bytes);

/* False if the address is in no section. */
bool variables_find(uint64_t address, DataPlace *place);

#endif
