#include "core/code_cache.h"

void code_cache_init(CodeCache *cache, CacheGeometry geometry)
{
    cache->shape = cache_shape(geometry);
    cache->slot_count = geometry.bytes / geometry.line_bytes;
    cache->slots = host_alloc(cache->slot_count * sizeof(CodeLine *));
    cache->nothing = (CodeLine){.last_use = CODE_LINE_ABSENT};
    for (size_t i = 0; i < cache->slot_count; i++)
        cache->slots[i] = &cache->nothing;
}

static void empty_slot(CodeCache *cache, size_t slot)
{
    cache->slots[slot]->last_use = CODE_LINE_ABSENT;
    cache->slots[slot] = &cache->nothing;
}

void code_cache_evict(CodeCache *cache, uint64_t address, uint64_t bytes)
{
    for (size_t i = 0; i < cache->slot_count; i++)
        if ((cache->slots[i]->number << cache->shape.line_bits) - address < bytes)
            empty_slot(cache, i);
}

void code_cache_park(CodeCache *cache, ParkedLine *parked)
{
    for (size_t i = 0; i < cache->slot_count; i++) {
        parked[i] = (ParkedLine){cache->slots[i], cache->slots[i]->last_use};
        empty_slot(cache, i);
    }
}

void code_cache_unpark(CodeCache *cache, const ParkedLine *parked)
{
    for (size_t i = 0; i < cache->slot_count; i++)
        if (parked[i].line) {
            cache->slots[i] = parked[i].line;
            cache->slots[i]->last_use = parked[i].last_use;
        }
}
