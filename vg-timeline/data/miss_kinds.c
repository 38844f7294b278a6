#include "data/miss_kinds.h"

enum {
    BUCKETS_PER_LINE = 2,
    /* For a small cache, so that the first entry of a bucket is nearly always the right one. */
    FEWEST_BUCKETS = 1 << 12
};

/* The tables are one block, which for LL is large enough to get huge pages. */
static size_t block_bytes(const IdealCache *cache)
{
    return (cache->capacity + (size_t)1) * sizeof *cache->entries +
           (cache->mask + (size_t)1) * (sizeof *cache->buckets + sizeof *cache->log);
}

void ideal_cache_init(IdealCache *cache, CacheGeometry geometry)
{
    *cache = (IdealCache){.line_bits = cache_shape(geometry).line_bits,
                          .capacity = (uint32_t)(geometry.bytes / geometry.line_bytes)};
    cache->mask = FEWEST_BUCKETS - 1;
    while (cache->mask < BUCKETS_PER_LINE * cache->capacity - 1)
        cache->mask = 2 * cache->mask + 1;
    cache->entries = host_alloc(block_bytes(cache));
    cache->entries->line = UINT64_MAX;
    cache->buckets = (uint32_t *)(cache->entries + cache->capacity + 1);
    cache->log = cache->buckets + cache->mask + 1;
}

void ideal_cache_clear(IdealCache *cache)
{
    host_free(cache->entries, block_bytes(cache));
    pages_clear(&cache->seen);
    *cache = (IdealCache){0};
}

/* Keeps only each entry's last use. The log is full, so each lands on a slot that has been read. */
void ideal_cache_shorten_log(IdealCache *cache)
{
    uint32_t end = cache->clock, clock = end, mask = cache->mask, *log = cache->log;
    IdealEntry *entries = cache->entries;
    for (uint32_t time = cache->log_start; time != end; time++) {
        uint32_t index = log[time & mask];
        log[clock & mask] = index;
        clock += entries[index].last_use == time;
    }
    for (uint32_t time = end; time != clock; time++)
        entries[log[time & mask]].last_use = time;
    cache->log_start = end;
    cache->clock = clock;
}

/* Returns an entry that is in no bucket. */
static uint32_t free_entry(IdealCache *cache)
{
    IdealEntry *entries = cache->entries;
    if (cache->used < cache->capacity)
        return ++cache->used;
    uint32_t oldest;
    do
        oldest = cache->log[cache->log_start & cache->mask];
    while (entries[oldest].last_use != cache->log_start++);
    uint32_t *link = ideal_bucket_of(cache, entries[oldest].line);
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
            ideal_log_use(cache, index);
            return MISS_CONFLICT;
        }
    uint32_t index = free_entry(cache);
    entries[index].line = line;
    entries[index].next_in_bucket = *bucket;
    *bucket = index;
    ideal_log_use(cache, index);
    if (pages_touched(&cache->seen, line << PAGE_BITS))
        return MISS_CAPACITY;
    pages_touch(&cache->seen, line << PAGE_BITS);
    return MISS_COLD;
}
