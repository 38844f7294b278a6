/* Sets of address ranges that do not overlap. An element is any structure that starts with a
 * Range. A NULL set is empty. */
#ifndef VGT_HEAP_RANGES_H
#define VGT_HEAP_RANGES_H

#include "tool/valgrind.h"

#include "pub_tool_oset.h"

typedef struct {
    Addr start, end; /* not empty */
} Range;

/* Returns a new, zeroed element of `bytes`. */
void *ranges_add(OSet **set, Range range, SizeT bytes);
/* Some element that overlaps `range`, or NULL. */
void *ranges_find(OSet *set, Range range);
/* Frees the element. */
void ranges_remove(OSet **set, void *element);

#endif
