/* Says why a cache would miss, by running a fully associative one of the same size beside it. */
#ifndef VGT_DATA_MISS_KINDS_H
#define VGT_DATA_MISS_KINDS_H

#include "core/cache.h"
#include "core/pages.h"

/* Of an access to two lines, the later kind holds. */
typedef enum {
    MISS_CONFLICT,
    MISS_CAPACITY,
    MISS_COLD,
    MISS_KIND_COUNT
} MissKind;

/* Entries name each other by index. Entry 0 holds no line. */
typedef struct {
    uint64_t line;
    uint32_t last_use, next_in_bucket;
} IdealEntry;

/* A hit only adds its entry to a log. The oldest line is found when it is needed, as the first in
 * the log that has not been used again. */
typedef struct {
    unsigned line_bits;
    uint32_t capacity, used;
    uint32_t mask;             /* for both `buckets` and `log` */
    uint32_t log_start, clock; /* times wrap around */
    IdealEntry *entries;
    uint32_t *buckets, *log;
    PageSet seen; /* with a line in place of each page */
} IdealCache;

void ideal_cache_init(IdealCache *cache, CacheGeometry geometry);
void ideal_cache_clear(IdealCache *cache);

/* Neighbouring lines get neighbouring buckets, which keeps a sweep within the host's caches. */
static inline uint32_t *ideal_bucket_of(const IdealCache *cache, uint64_t line)
{
    return &cache->buckets[(line + hash_key(line >> 4)) & cache->mask];
}

void ideal_cache_shorten_log(IdealCache *cache);

static inline void ideal_log_use(IdealCache *cache, uint32_t index)
{
    uint32_t now = cache->clock++;
    cache->entries[index].last_use = now;
    cache->log[now & cache->mask] = index;
    if (UNLIKELY(now - cache->log_start == cache->mask))
        ideal_cache_shorten_log(cache);
}

MissKind ideal_cache_search(IdealCache *cache, uint64_t line, uint32_t *bucket);

static inline MissKind ideal_cache_use_line(IdealCache *cache, uint64_t line)
{
    uint32_t *bucket = ideal_bucket_of(cache, line);
    if (UNLIKELY(cache->entries[*bucket].line != line))
        return ideal_cache_search(cache, line, bucket);
    ideal_log_use(cache, *bucket);
    return MISS_CONFLICT;
}

/* Must see every access that the real cache sees. The result counts only if that one missed. */
static inline MissKind ideal_cache_access(IdealCache *cache, uint64_t address, unsigned bytes)
{
    uint64_t first = address >> cache->line_bits, last = (address + bytes - 1) >> cache->line_bits;
    MissKind kind = ideal_cache_use_line(cache, first);
    if (LIKELY(first == last))
        return kind;
    MissKind second = ideal_cache_use_line(cache, last);
    return second > kind ? second : kind;
}

#endif
