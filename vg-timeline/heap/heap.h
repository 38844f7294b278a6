/* The heap, for other parts of the recorder. */
#ifndef VGT_HEAP_HEAP_H
#define VGT_HEAP_HEAP_H

#include "core/paths.h"

/* A resize is a death when the call begins and a birth when it returns, also if it fails or the
 * block stays in place. A block that a custom allocator announces may lie inside another, even at
 * the same address; it is then born after that one and dies before it. `bytes` may be 0. */
typedef struct {
    /* `path` ends in the entry point, or in the function that announced the block. */
    void (*born)(uint64_t address, uint64_t bytes, Path *path);
    void (*died)(uint64_t address, uint64_t bytes);
} HeapListener;

/* For one listener, before the program starts. */
void heap_listen(const HeapListener *listener);

/* Whether the running code is inside a call that allocates or, once there is a listener, frees. */
bool heap_in_allocator(void);

#endif
