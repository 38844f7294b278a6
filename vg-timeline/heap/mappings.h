/* The memory that the program maps, and its break: the second ledger. */
#ifndef VGT_HEAP_MAPPINGS_H
#define VGT_HEAP_MAPPINGS_H

#include "tool/observers.h"

/* As Observer's `syscall_ends`. Valgrind's own reports would show both ends of a move at once. */
void mappings_after_syscall(UWord number, const UWord *arguments, long result);

#endif
