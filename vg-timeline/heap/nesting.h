/* Which live block lies inside which. A custom allocator's blocks often come out of one from
 * malloc, or of another pool's. They take their bytes from that block, and die with it. */
#ifndef VGT_HEAP_NESTING_H
#define VGT_HEAP_NESTING_H

#include "heap/blocks.h"
#include "heap/heap.h"

typedef struct Piece Piece;

/* The blocks of one allocator, which never overlap. */
typedef struct {
    Piece *pieces;
} Family;

/* Those in the table of blocks.h. They cost nothing here until the first of another family. */
extern Family allocator_family;

void nesting_set_listener(const HeapListener *listener);

/* These are parts of a ledger event. */

/* Memory that is handed out again was freed: blocks in the way are destroyed. */
void nesting_add(Family *family, Block *block, Path *path);
/* Takes out the family's block that starts there, and destroys those inside it. May give NULL. */
Block *nesting_take(Family *family, uint64_t address);
/* Cuts all the family's blocks down to their parts in a range, or destroys them. */
void nesting_trim(Family *family, uint64_t start, uint64_t bytes);

#endif
