#include "core/data_cache.h"

#define NO_LINE (UINT64_C(1) << 62) /* not an address */

void data_cache_init(DataCache *cache, CacheGeometry geometry, void *(*allocate)(size_t bytes))
{
    cache->shape = cache_shape(geometry);
    cache->line_count = geometry.bytes / geometry.line_bytes;
    cache->lines = allocate(cache->line_count * sizeof *cache->lines);
    cache->hints = allocate(DATA_HINTS * sizeof *cache->hints);
    for (size_t i = 0; i < DATA_HINTS; i++)
        cache->hints[i] = (uint32_t)(uintptr_t)cache->lines;
    data_cache_empty(cache);
}

void data_cache_empty(const DataCache *cache)
{
    for (size_t i = 0; i < cache->line_count; i++)
        cache->lines[i] = (DataLine){NO_LINE, 0};
}

void data_cache_mark_remapped(const DataCache *cache, uint64_t address, uint64_t bytes)
{
    for (size_t i = 0; i < cache->line_count; i++)
        if (cache->lines[i].start - address < bytes)
            cache->lines[i].start |= CACHE_REMAPPED_TAG;
}
