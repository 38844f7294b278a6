/* A number for every 8 bytes of the address space, 0 at first. It is a radix tree whose nodes split
 * only where a range ends, so a huge range costs no more than a small one. */
#ifndef VGT_DATA_RANGE_MAP_H
#define VGT_DATA_RANGE_MAP_H

#include "core/host.h"

enum {
    RANGE_GRAIN_BITS = 3,
    RANGE_FAN_BITS = 9,
    RANGE_FAN = 1 << RANGE_FAN_BITS,
    RANGE_LEAF_BITS = RANGE_GRAIN_BITS + RANGE_FAN_BITS,
    RANGE_ADDRESS_BITS = RANGE_LEAF_BITS + 4 * RANGE_FAN_BITS
};

typedef struct RangeMap {
    void *parts; /* RangeMaps, or numbers in a leaf; NULL while all have `number` */
    uint32_t number;
} RangeMap;

/* The range is widened to whole grains. */
void range_map_set(RangeMap *map, uint64_t address, uint64_t bytes, uint32_t number);

static inline uint32_t range_map_at(const RangeMap *map, uint64_t address)
{
    for (unsigned bits = RANGE_ADDRESS_BITS; map->parts; bits -= RANGE_FAN_BITS) {
        size_t index = (address >> (bits - RANGE_FAN_BITS)) % RANGE_FAN;
        if (bits == RANGE_LEAF_BITS)
            return ((const uint32_t *)map->parts)[index];
        map = (const RangeMap *)map->parts + index;
    }
    return map->number;
}

void range_map_clear(RangeMap *map);

#endif
