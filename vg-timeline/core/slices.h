/* Writes a slice for each call that lasts long enough. What is long enough doubles whenever a fixed
 * number have been written, so their total grows only with the logarithm of a run's length. */
#ifndef VGT_CORE_SLICES_H
#define VGT_CORE_SLICES_H

#include "core/paths.h"

/* In instructions. */
extern uint64_t slices_shortest;

/* For a new stream. With `per_doubling` 0, it gets no slices. */
void slices_start(uint64_t per_doubling);

/* A frame that was entered at instruction `start` ends now. */
void slices_add(Path *path, size_t depth, uint64_t start);

/* Notes the totals, if enough has run since they were last noted. */
void slices_sample(void);

#endif
