/* Decides whether a count of 0 allocations or locks can be believed. docs/heap.md has the rules. */
#ifndef VGT_HEAP_VISIBILITY_H
#define VGT_HEAP_VISIBILITY_H

#include "core/code.h"
#include "core/elf_file.h"

void visibility_object_found(const Object *object, const ElfFile *elf);
/* An entry point has been called, or a block announced. */
void visibility_allocator_found(void);
void visibility_lock_found(void);
/* The program has mapped writable memory outside any known allocator. */
void visibility_memory_mapped(void);

#endif
