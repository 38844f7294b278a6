/* Who has used which bytes of each cache line. A line's spell of use is settled, which passes it to
 * findings.h and forgets it, when nothing more can be added or when it takes too much room. */
#ifndef VGT_DATA_LINES_H
#define VGT_DATA_LINES_H

#include "data/bounces.h"
#include "data/data_objects.h"

void lines_add_use(Accessor *accessor, const DataPlace *place, uint64_t address, const Span *span);

/* The bits of the bytes from `address` on, as far as they are in its line. */
static inline uint64_t line_mask(uint64_t address, unsigned bytes)
{
    return UINT64_MAX >> (VGT_SHARED_LINE_BYTES - bytes) << address % VGT_SHARED_LINE_BYTES;
}

/* Stands for the accessor, place, span and line together. Neighbouring lines get neighbouring keys.
 */
static inline uint64_t use_key(const Accessor *accessor, const DataPlace *place, uint64_t address,
                               const Span *span)
{
    return address / VGT_SHARED_LINE_BYTES +
           pair_key(place->object->id, accessor->id) * UINT64_C(0x9e3779b97f4a7c15) +
           place->born * UINT64_C(0xbf58476d1ce4e5b9) + span->number * UINT64_C(0x94d049bb133111eb);
}

enum {
    RECENT_USES = 1 << 15
};

/* By key. An entry may be NULL, or have been given to another use since. */
extern Use *recent_uses[RECENT_USES];

static inline void lines_use(Accessor *accessor, const DataPlace *place, uint64_t address,
                             const Span *span)
{
    uint64_t key = use_key(accessor, place, address, span);
    Use *use = recent_uses[key % RECENT_USES];
    if (use && use->key == key &&
        address % VGT_SHARED_LINE_BYTES + accessor->bytes <= VGT_SHARED_LINE_BYTES) {
        use->mask |= line_mask(address, accessor->bytes);
        use->count++;
    } else {
        lines_add_use(accessor, place, address, span);
    }
}

/* A block or stack is about to go. */
void lines_end_place(const DataPlace *place);

void lines_settle_range(uint64_t address, uint64_t bytes);
void lines_settle_all(void);

#endif
