#include "data/miss_kinds.h"

enum {
    BUCKETS_PER_LINE = 2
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
                          .capacity = (uint32_t)(geometry.bytes / geometry.line_bytes),
                          .newest_line = UINT64_MAX};
    while (cache->bucket_mask < BUCKETS_PER_LINE * cache->capacity - 1)
        cache->bucket_mask = 2 * cache->bucket_mask + 1;
    cache->entries = host_alloc(entry_bytes(cache));
    cache->buckets = host_alloc(bucket_bytes(cache));
}

void ideal_cache_clear(IdealCache *cache)
{
    host_free(cache->entries, entry_bytes(cache));
    host_free(cache->buckets, bucket_bytes(cache));
    pages_clear(&cache->seen);
    *cache = (IdealCache){0};
}

/* Neighbouring lines get neighbouring buckets, which keeps a sweep within the host's caches. */
static uint32_t *bucket_of(const IdealCache *cache, uint64_t line)
{
    return &cache->buckets[(line + hash_key(line >> 4)) & cache->bucket_mask];
}

static void leave_ring(IdealEntry *entries, uint32_t index)
{
    entries[entries[index].newer].older = entries[index].older;
    entries[entries[index].older].newer = entries[index].newer;
}

static void become_newest(IdealEntry *entries, uint32_t index)
{
    entries[index].older = entries->older;
    entries[index].newer = 0;
    entries[entries->older].newer = index;
    entries->older = index;
}

static uint32_t evict_oldest(IdealCache *cache)
{
    uint32_t index = cache->entries->newer, *link = bucket_of(cache, cache->entries[index].line);
    while (*link != index)
        link = &cache->entries[*link].next_in_bucket;
    *link = cache->entries[index].next_in_bucket;
    leave_ring(cache->entries, index);
    return index;
}

static OUT_OF_LINE MissKind bring_in(IdealCache *cache, uint64_t line, uint32_t *bucket)
{
    uint32_t index = cache->used < cache->capacity ? ++cache->used : evict_oldest(cache);
    cache->entries[index].line = line;
    cache->entries[index].next_in_bucket = *bucket;
    *bucket = index;
    become_newest(cache->entries, index);
    if (pages_touched(&cache->seen, line << PAGE_BITS))
        return MISS_CAPACITY;
    pages_touch(&cache->seen, line << PAGE_BITS);
    return MISS_COLD;
}

MissKind ideal_cache_use_line(IdealCache *cache, uint64_t line)
{
    IdealEntry *entries = cache->entries;
    uint32_t *bucket = bucket_of(cache, line), index = *bucket;
    cache->newest_line = line;
    while (index && entries[index].line != line)
        index = entries[index].next_in_bucket;
    if (!index)
        return bring_in(cache, line, bucket);
    leave_ring(entries, index);
    become_newest(entries, index);
    return MISS_CONFLICT;
}
