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

/* Entries name each other by index. Entry 0 holds no line, and closes the ring. An entry that is
 * its own neighbour is in no ring yet. */
typedef struct {
    uint64_t line;
    uint32_t newer, older, next_in_bucket;
} IdealEntry;

typedef struct {
    unsigned line_bits;
    uint32_t capacity, used, bucket_mask;
    IdealEntry *entries;
    uint32_t *buckets;
    PageSet seen; /* with a line in place of each page */
} IdealCache;

void ideal_cache_init(IdealCache *cache, CacheGeometry geometry);
void ideal_cache_clear(IdealCache *cache);

/* Neighbouring lines get neighbouring buckets, which keeps a sweep within the host's caches. */
static inline uint32_t *ideal_bucket_of(const IdealCache *cache, uint64_t line)
{
    return &cache->buckets[(line + hash_key(line >> 4)) & cache->bucket_mask];
}

static inline void ideal_make_newest(IdealEntry *entries, uint32_t index)
{
    IdealEntry *entry = &entries[index];
    entries[entry->newer].older = entry->older;
    entries[entry->older].newer = entry->newer;
    entry->older = entries->older;
    entry->newer = 0;
    entries[entry->older].newer = index;
    entries->older = index;
}

MissKind ideal_cache_search(IdealCache *cache, uint64_t line, uint32_t *bucket);

static inline MissKind ideal_cache_use_line(IdealCache *cache, uint64_t line)
{
    uint32_t *bucket = ideal_bucket_of(cache, line);
    if (UNLIKELY(cache->entries[*bucket].line != line))
        return ideal_cache_search(cache, line, bucket);
    ideal_make_newest(cache->entries, *bucket);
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
