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

static inline unsigned data_cache_use_line(const DataCache *cache, uint64_t number, uint64_t time)
{
    uint64_t start = number << cache->shape.line_bits;
    DataLine *line = cache->lines + (number & cache->shape.set_mask) * cache->shape.ways;
    DataLine *end = line + cache->shape.ways, *chosen = line;
    uint64_t oldest_use = UINT64_MAX;
    unsigned result = CACHE_MISS;
    do {
        if (UNLIKELY(!((line->start ^ start) << 1))) {
            result = line->start == start ? CACHE_HIT : CACHE_REMAPPED;
            chosen = line;
            break;
        }
        uint64_t use = line->last_use;
        chosen = use < oldest_use ? line : chosen;
        oldest_use = use < oldest_use ? use : oldest_use;
    } while (++line < end);
    *chosen = (DataLine){start, time};
    cache->hints[number % DATA_HINTS] = (uint32_t)(uintptr_t)chosen;
    return result;
}

/* As cache_access. Each line that is used advances `time`. */
static inline unsigned data_cache_access(const DataCache *cache, uint64_t address, unsigned bytes,
                                         uint64_t *time)
{
    uint64_t first = address >> cache->shape.line_bits;
    uint64_t last = (address + bytes - 1) >> cache->shape.line_bits;
    unsigned result = data_cache_use_line(cache, first, ++*time);
    if (UNLIKELY(last != first))
        result |= data_cache_use_line(cache, last, ++*time);
    return result;
}

/* As cache_mark_remapped. */
void data_cache_mark_remapped(const DataCache *cache, uint64_t address, uint64_t bytes);

#endif
