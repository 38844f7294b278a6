/* The model of D1: exact LRU by time stamps.
 *
 * Generated code decides hits itself. It takes the hint for the address, tests that the access lies
 * within the line that the hint points to, and stamps that line. Hints are only guesses, so nothing
 * ever has to clear them. A set kept in order of use would call out on every tenth access. */
#ifndef VGT_CORE_DATA_CACHE_H
#define VGT_CORE_DATA_CACHE_H

#include "core/cache.h"

typedef struct {
    uint64_t start; /* its address, perhaps with CACHE_REMAPPED_TAG */
    uint64_t last_use;
} DataLine;

enum {
    /* The low 16 bits of a line's number choose its hint. */
    DATA_HINTS = 1 << 16
};

typedef struct {
    CacheShape shape;
    size_t line_count;
    DataLine *lines; /* the ways of each set in turn */
    uint32_t *hints; /* the low halves of pointers into `lines` */
} DataCache;

/* `allocate` gives the memory that generated code reads. */
void data_cache_init(DataCache *cache, CacheGeometry geometry, void *(*allocate)(size_t bytes));
void data_cache_empty(const DataCache *cache);

/* `shape` is the cache's own. A caller that knows it as a constant gets faster code. */
FOLDED unsigned data_cache_use_line(const DataCache *cache, CacheShape shape, uint64_t number,
                                    uint64_t time)
{
    uint64_t start = number << shape.line_bits, oldest = UINT64_MAX;
    DataLine *set = cache->lines + (number & shape.set_mask) * shape.ways;
    unsigned result = CACHE_MISS;
#pragma GCC unroll 8
    for (unsigned way = 0; way < shape.ways; way++) {
        /* The first test is one instruction, and nearly always decides. */
        if (UNLIKELY((uint32_t)set[way].start == (uint32_t)start) &&
            (set[way].start & ~CACHE_REMAPPED_TAG) == start) {
            result = set[way].start == start ? CACHE_HIT : CACHE_REMAPPED;
            oldest = way;
            break;
        }
        oldest = cache_older(shape, oldest, way, set[way].last_use);
    }
    DataLine *line = &set[cache_way_of(shape, oldest)];
    *line = (DataLine){start, time};
    cache->hints[number % DATA_HINTS] = (uint32_t)(uintptr_t)line;
    return result;
}

/* As cache_access. Each line that is used advances `time`. */
FOLDED unsigned data_cache_access(const DataCache *cache, CacheShape shape, uint64_t address,
                                  unsigned bytes, uint64_t *time)
{
    uint64_t first = address >> shape.line_bits, last = (address + bytes - 1) >> shape.line_bits;
    unsigned result = data_cache_use_line(cache, shape, first, ++*time);
    if (UNLIKELY(last != first))
        result |= data_cache_use_line(cache, shape, last, ++*time);
    return result;
}

/* As cache_mark_remapped. */
void data_cache_mark_remapped(const DataCache *cache, uint64_t address, uint64_t bytes);

#endif
