/* Randomness. By default only what seeds a hash table or hardens the allocator is pinned, since
 * that changes the work and is never kept. A seed pins all of it. */
#ifndef VGT_REPEAT_ENTROPY_H
#define VGT_REPEAT_ENTROPY_H

#include "repeat/task.h"

/* Each process and image has a sequence of its own. */
void entropy_start(uint64_t stream);
void entropy_fill(void *buffer, size_t bytes);

/* The C library makes the first name that it tries for a temporary file from the clock, and the
 * ids of DNS queries too. Returns what to read instead of `time`, so that they stay unpredictable.
 */
uint64_t entropy_disguise_time(uint64_t time);

void entropy_after(Task *task);

#endif
