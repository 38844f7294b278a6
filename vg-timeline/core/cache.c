#include "core/cache.h"

#include <stdbool.h>

static bool is_power_of_two(uint64_t value)
{
    return value && !(value & (value - 1));
}

const char *cache_geometry_problem(CacheGeometry geometry, uint64_t max_bytes)
{
    /* The widest register must fit in two lines, and a line in one page. */
    if (!is_power_of_two(geometry.line_bytes) || geometry.line_bytes < 32 ||
        geometry.line_bytes > 4096)
        return "the line size must be a power of two from 32 to 4096";
    if (geometry.bytes > max_bytes)
        return "the cache is too large";
    if (!geometry.ways || geometry.ways > geometry.bytes / geometry.line_bytes)
        return "the associativity must be from 1 to size / line size";
    uint64_t set_bytes = geometry.ways * geometry.line_bytes;
    if (geometry.bytes % set_bytes || !is_power_of_two(geometry.bytes / set_bytes))
        return "the number of sets, size / (associativity * line size), must be a power of two";
    return NULL;
}

CacheShape cache_shape(CacheGeometry geometry)
{
    return (CacheShape){.ways = (unsigned)geometry.ways,
                        .line_bits = (unsigned)__builtin_ctzll(geometry.line_bytes),
                        .set_mask = geometry.bytes / geometry.ways / geometry.line_bytes - 1};
}

Cache cache_layout(CacheGeometry geometry)
{
    Cache cache = {.shape = cache_shape(geometry)};
    while (UINT64_C(1) << cache.set_stride_bits < geometry.ways * sizeof *cache.tags)
        cache.set_stride_bits++;
    cache.tag_bytes = (cache.shape.set_mask + 1) << cache.set_stride_bits;
    return cache;
}

void cache_mark_remapped(const Cache *cache, uint64_t address, uint64_t bytes)
{
    uint64_t first = address >> cache->shape.line_bits, lines = bytes >> cache->shape.line_bits;
    for (uint64_t i = 0; i < lines && i <= cache->shape.set_mask; i++) {
        uint64_t *set = cache_set(cache, first + i);
        for (unsigned way = 0; way < cache->shape.ways; way++)
            if (set[way] - first < lines)
                set[way] |= CACHE_REMAPPED_TAG;
    }
}
