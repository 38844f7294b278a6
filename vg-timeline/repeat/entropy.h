/* Randomness. By default only what seeds a hash table or hardens the allocator is pinned, since
 * that changes the work and is never kept. A seed pins all of it. */
#ifndef VGT_REPEAT_ENTROPY_H
#define VGT_REPEAT_ENTROPY_H

#include "repeat/task.h"

/* Each process and image has a sequence of its own. */
void entropy_start(uint64_t stream);
void entropy_fill(void *buffer, size_t bytes);

void entropy_after(Task *task);

#endif
