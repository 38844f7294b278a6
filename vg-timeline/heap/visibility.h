/* Decides whether a count of 0 allocations or locks can be believed. docs/heap.md has the rules. */
#ifndef VGT_HEAP_VISIBILITY_H
#define VGT_HEAP_VISIBILITY_H

#include "core/code.h"
#include "core/elf_file.h"

void visibility_object_found(const Object *object, const ElfFile *elf);
void visibility_code_found(const Function *function, uint64_t address);
/* An entry point has been called, or a block announced. */
void visibility_allocator_found(void);
void visibility_lock_found(void);
/* The program has taken writable memory outside any known allocator: `as_allocators_do` if that was
 * from the break, without reserving swap, or within address space that it had reserved. */
void visibility_memory_mapped(bool as_allocators_do);

#endif
