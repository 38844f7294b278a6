/* The model of I1: exact LRU by time stamps.
 *
 * Code addresses are known when a block is translated, so each line of code has a record of its
 * own. A fetch reads the line's stamp and overwrites it with the time, and only a line that was
 * absent needs code_cache_fill. Keeping sets in order instead would call out on every switch
 * between two hot lines of one set. */
#ifndef VGT_CORE_CODE_CACHE_H
#define VGT_CORE_CODE_CACHE_H

#include "core/cache.h"

enum {
    CODE_LINE_ABSENT = -1
};

typedef struct {
    int64_t last_use; /* or CODE_LINE_ABSENT */
    uint64_t number;
} CodeLine;

typedef struct {
    CacheShape shape;
    size_t slot_count;
    CodeLine **slots; /* the ways of each set in turn */
    CodeLine nothing; /* fills empty slots */
} CodeCache;

void code_cache_init(CodeCache *cache, CacheGeometry geometry);

/* Makes room for a line that was absent and has just been stamped. `shape` is the cache's own. */
FOLDED void code_cache_fill(CodeCache *cache, CacheShape shape, CodeLine *line)
{
    CodeLine **set = &cache->slots[(line->number & shape.set_mask) * shape.ways];
    uint64_t oldest = UINT64_MAX;
#pragma GCC unroll 8
    for (unsigned way = 0; way < shape.ways; way++)
        oldest = cache_older(shape, oldest, way, (uint64_t)(set[way]->last_use - CODE_LINE_ABSENT));
    CodeLine **slot = &set[cache_way_of(shape, oldest)];
    (*slot)->last_use = CODE_LINE_ABSENT;
    *slot = line;
}

void code_cache_evict(CodeCache *cache, uint64_t address, uint64_t bytes);

/* A thread's cache while another thread runs is `slot_count` of these, zeroed at first. */
typedef struct {
    CodeLine *line;
    int64_t last_use;
} ParkedLine;

/* Empties the cache into `parked`. */
void code_cache_park(CodeCache *cache, ParkedLine *parked);
/* Fills an empty cache from `parked`. */
void code_cache_unpark(CodeCache *cache, const ParkedLine *parked);

#endif
