/* A set-associative LRU cache that keeps each set in order of use: the model of LL. */
#ifndef VGT_CORE_CACHE_H
#define VGT_CORE_CACHE_H

#include "core/host.h"

typedef struct {
    uint64_t bytes, ways, line_bytes;
} CacheGeometry;

/* Says why the geometry cannot be simulated, or returns NULL. */
const char *cache_geometry_problem(CacheGeometry geometry, uint64_t max_bytes);

typedef struct {
    unsigned ways, line_bits;
    uint64_t set_mask;
} CacheShape;

CacheShape cache_shape(CacheGeometry geometry);

/* A step in the search for a set's oldest stamp, from UINT64_MAX. */
FOLDED uint64_t cache_older(CacheShape shape, uint64_t oldest, unsigned way, uint64_t stamp)
{
    uint64_t rank = stamp * shape.ways + way;
    return rank < oldest ? rank : oldest;
}

/* The way that such a search has found. */
FOLDED unsigned cache_way_of(CacheShape shape, uint64_t oldest)
{
    if (!shape.ways)
        __builtin_unreachable();
    return (unsigned)(oldest % shape.ways);
}

typedef struct {
    CacheShape shape;
    unsigned set_stride_bits;
    size_t tag_bytes;
    uint64_t *tags;
} Cache;

/* The caller then points `tags` at `tag_bytes` of zeroed memory. */
Cache cache_layout(CacheGeometry geometry);

/* Results of an access; they combine with `|`. */
enum {
    CACHE_HIT = 0,
    CACHE_MISS = 1,
    /* A hit, but the page has been unmapped since the line was last used. */
    CACHE_REMAPPED = 2
};

#define CACHE_REMAPPED_TAG (UINT64_C(1) << 63)

FOLDED uint64_t *cache_set(const Cache *cache, uint64_t line)
{
    return (uint64_t *)((char *)cache->tags +
                        ((line & cache->shape.set_mask) << cache->set_stride_bits));
}

FOLDED unsigned cache_use_line(const Cache *cache, uint64_t line)
{
    uint64_t *set = cache_set(cache, line), newer = line;
    unsigned ways = cache->shape.ways;
#pragma GCC unroll 16
    for (unsigned way = 0; way < ways; way++) {
        uint64_t tag = set[way];
        set[way] = newer;
        if ((uint32_t)tag == (uint32_t)line && (tag & ~CACHE_REMAPPED_TAG) == line)
            return tag == line ? CACHE_HIT : CACHE_REMAPPED;
        newer = tag;
    }
    return CACHE_MISS;
}

/* An access that straddles two lines uses both, and misses at most once. */
FOLDED unsigned cache_access(const Cache *cache, uint64_t address, unsigned bytes)
{
    uint64_t first = address >> cache->shape.line_bits;
    uint64_t last = (address + bytes - 1) >> cache->shape.line_bits;
    unsigned result = cache_use_line(cache, first);
    if (UNLIKELY(last != first))
        result |= cache_use_line(cache, last);
    return result;
}

/* Makes the next hit on each cached line of the range CACHE_REMAPPED. Misses stay as they are. */
void cache_mark_remapped(const Cache *cache, uint64_t address, uint64_t bytes);

#endif
