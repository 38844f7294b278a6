/* What each instruction has done to each object: counts, misses, offsets and its usual stride. */
#ifndef VGT_DATA_TALLIES_H
#define VGT_DATA_TALLIES_H

#include "data/data_objects.h"
#include "data/miss_kinds.h"

typedef struct Tally {
    DataObject *object;
    uint64_t count;
    uint64_t last_address, last_offset;
    uint64_t lowest, highest, period;
    /* A majority vote: `lead` is how far the stride is ahead of all others together. */
    uint64_t stride, lead, stride_count;
    uint64_t d1_misses[MISS_KIND_COUNT], ll_misses[MISS_KIND_COUNT];
    Accessor *accessor;
} Tally;

Tally *tallies_find(Accessor *accessor, DataObject *object);

/* Both run at every access, and irregular addresses would defeat the prediction of any branch. */

static inline void tally_vote(Tally *tally, uint64_t stride)
{
    uint64_t kept = -(uint64_t)((tally->lead != 0) | (stride == tally->stride));
    tally->stride = (tally->stride & kept) | (stride & ~kept);
    uint64_t agrees = stride == tally->stride;
    tally->lead += 2 * agrees - 1;
    tally->stride_count = (tally->stride_count & kept) + agrees;
}

static inline void tally_move_to(Tally *tally, uint64_t offset)
{
    uint64_t step = offset - tally->last_offset, period = tally->period;
    /* Most periods are powers of two, which need no division. */
    if (UNLIKELY((step | period) & (period - 1)) && step != period)
        tally->period = greatest_common_divisor((int64_t)step < 0 ? -step : step, period);
    tally->lowest = offset < tally->lowest ? offset : tally->lowest;
    tally->highest = offset > tally->highest ? offset : tally->highest;
}

static inline Tally *tallies_count(Accessor *accessor, const DataPlace *place, uint64_t address)
{
    Tally *tally = accessor->tally;
    if (UNLIKELY(!tally || tally->object != place->object))
        tally = accessor->tally = tallies_find(accessor, place->object);
    uint64_t offset = address - place->origin;
    if (UNLIKELY(!tally->count++)) {
        tally->lowest = tally->highest = offset;
    } else {
        tally_vote(tally, address - tally->last_address);
        tally_move_to(tally, offset);
    }
    tally->last_address = address;
    tally->last_offset = offset;
    return tally;
}

/* Counts a last-level miss. The first in a page makes `thread` its home. */
void tallies_count_fetch(DataObject *object, uint64_t address, uint32_t thread);
void tallies_forget_homes(uint64_t address, uint64_t bytes);

void tallies_write(void);
/* For a forked child. */
void tallies_drop(void);

#endif
