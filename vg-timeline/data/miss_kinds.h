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

/* Entries name each other by index. Entry 0 holds no line, and closes the ring. */
typedef struct {
    uint64_t line;
    uint32_t newer, older, next_in_bucket;
} IdealEntry;

typedef struct {
    unsigned line_bits;
    uint32_t capacity, used, bucket_mask;
    uint64_t newest_line;
    IdealEntry *entries;
    uint32_t *buckets;
    PageSet seen; /* with a line in place of each page */
} IdealCache;

void ideal_cache_init(IdealCache *cache, CacheGeometry geometry);
void ideal_cache_clear(IdealCache *cache);

MissKind ideal_cache_use_line(IdealCache *cache, uint64_t line);

/* Must see every access that the real cache sees. The result counts only if that one missed. */
static inline MissKind ideal_cache_access(IdealCache *cache, uint64_t address, unsigned bytes)
{
    uint64_t first = address >> cache->line_bits, last = (address + bytes - 1) >> cache->line_bits;
    MissKind kind =
        first == cache->newest_line ? MISS_CONFLICT : ideal_cache_use_line(cache, first);
    if (LIKELY(first == last))
        return kind;
    MissKind second = ideal_cache_use_line(cache, last);
    return second > kind ? second : kind;
}

#endif
