/* DWARF does not say what a heap block holds, but the code that allocates it often does:
 *
 * - a container's allocator is made for one type;
 * - a pointer that is declared on the allocating line has one;
 * - of all the pointers that the allocating function can reach, only one type may fit the size. */
#ifndef VGT_DEBUG_HEAP_TYPES_H
#define VGT_DEBUG_HEAP_TYPES_H

#include "debug/fields.h"
#include "debug/scopes.h"

typedef struct {
    uint64_t bytes, unit_bytes; /* the largest block, and what divides the sizes of all */
    bool is_found;
    Dwarf_Die type; /* of the elements, with its typedef */
} HeapType;

/* Looks at the call at `address`. To be used for each call that led to the allocator, innermost
 * first, until the type is found; `is_last` marks the program's own. */
void heap_type_seek(HeapType *heap, Scopes *scopes, DebugLines *lines, uint64_t address,
                    bool is_last);

#endif
