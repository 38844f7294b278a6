#include "data/miss_kinds.h"

enum {
    BUCKETS_PER_LINE = 2,
    /* For a small cache, so that the first entry of a bucket is nearly always the right one. */
    FEWEST_BUCKETS = 1 << 13
};

static size_t entry_bytes(const IdealCache *cache)
{
    return (cache->capacity + (size_t)1) * sizeof *cache->entries;
}

static size_t bucket_bytes(const IdealCache *cache)
{
    return (cache->bucket_mask + (size_t)1) * sizeof *cache->buckets;
}

void ideal_cache_init(IdealCache *cache, CacheGeometry geometry)
{
    *cache = (IdealCache){.line_bits = cache_shape(geometry).line_bits,
                          .capacity = (uint32_t)(geometry.bytes / geometry.line_bytes)};
    cache->bucket_mask = FEWEST_BUCKETS - 1;
    while (cache->bucket_mask < BUCKETS_PER_LINE * cache->capacity - 1)
        cache->bucket_mask = 2 * cache->bucket_mask + 1;
    cache->entries = host_alloc(entry_bytes(cache));
    cache->entries->line = UINT64_MAX;
    cache->buckets = host_alloc(bucket_bytes(cache));
}

void ideal_cache_clear(IdealCache *cache)
{
    host_free(cache->entries, entry_bytes(cache));
    host_free(cache->buckets, bucket_bytes(cache));
    pages_clear(&cache->seen);
    *cache = (IdealCache){0};
}

/* Returns an entry that is in the ring and in no bucket. */
static uint32_t free_entry(IdealCache *cache)
{
    IdealEntry *entries = cache->entries;
    if (cache->used < cache->capacity) {
        uint32_t index = ++cache->used;
        entries[index].newer = entries[index].older = index;
        return index;
    }
    uint32_t oldest = entries->newer, *link = ideal_bucket_of(cache, entries[oldest].line);
    while (*link != oldest)
        link = &entries[*link].next_in_bucket;
    *link = entries[oldest].next_in_bucket;
    return oldest;
}

MissKind ideal_cache_search(IdealCache *cache, uint64_t line, uint32_t *bucket)
{
    IdealEntry *entries = cache->entries;
    for (uint32_t index = *bucket; index; index = entries[index].next_in_bucket)
        if (entries[index].line == line) {
            ideal_make_newest(entries, index);
            return MISS_CONFLICT;
        }
    uint32_t index = free_entry(cache);
    entries[index].line = line;
    entries[index].next_in_bucket = *bucket;
    *bucket = index;
    ideal_make_newest(entries, index);
    if (pages_touched(&cache->seen, line << PAGE_BITS))
        return MISS_CAPACITY;
    pages_touch(&cache->seen, line << PAGE_BITS);
    return MISS_COLD;
}
