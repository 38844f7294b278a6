#include "data/range_map.h"

/* In each of these, `node` covers 2^`bits` addresses. */

static size_t bytes_of_parts(unsigned bits)
{
    return RANGE_FAN * (bits == RANGE_LEAF_BITS ? sizeof(uint32_t) : sizeof(RangeMap));
}

static void fill(RangeMap *node, unsigned bits, uint32_t number)
{
    for (size_t i = 0; node->parts && bits > RANGE_LEAF_BITS && i < RANGE_FAN; i++)
        fill((RangeMap *)node->parts + i, bits - RANGE_FAN_BITS, 0);
    if (node->parts)
        host_free(node->parts, bytes_of_parts(bits));
    *node = (RangeMap){NULL, number};
}

static void split(RangeMap *node, unsigned bits)
{
    node->parts = host_alloc(bytes_of_parts(bits));
    for (size_t i = 0; node->number && i < RANGE_FAN; i++)
        if (bits == RANGE_LEAF_BITS)
            ((uint32_t *)node->parts)[i] = node->number;
        else
            ((RangeMap *)node->parts)[i].number = node->number;
}

/* `first` and `last` count from the node's start. */
static void set(RangeMap *node, unsigned bits, uint64_t first, uint64_t last, uint32_t number)
{
    if (!node->parts && node->number == number)
        return;
    if (!first && last + 1 == UINT64_C(1) << bits) {
        fill(node, bits, number);
        return;
    }
    if (!node->parts)
        split(node, bits);
    unsigned part_bits = bits - RANGE_FAN_BITS;
    uint64_t mask = (UINT64_C(1) << part_bits) - 1, low = first >> part_bits,
             high = last >> part_bits;
    for (uint64_t i = low; i <= high; i++)
        if (bits == RANGE_LEAF_BITS)
            ((uint32_t *)node->parts)[i] = number;
        else
            set((RangeMap *)node->parts + i, part_bits, i == low ? first & mask : 0,
                i == high ? last & mask : mask, number);
}

void range_map_set(RangeMap *map, uint64_t address, uint64_t bytes, uint32_t number)
{
    uint64_t last = address + bytes - 1;
    if (bytes && last >= address && !(last >> RANGE_ADDRESS_BITS))
        set(map, RANGE_ADDRESS_BITS, address, last, number);
}

void range_map_clear(RangeMap *map)
{
    fill(map, RANGE_ADDRESS_BITS, 0);
}
