/* The three containers of the recorder, which has no C library. All start out zeroed. */
#ifndef VGT_CORE_CONTAINERS_H
#define VGT_CORE_CONTAINERS_H

#include "core/host.h"
#include "format/chunk.h"

/* Returns `array`, moved and zero-extended if needed, with room for `count` elements. */
void *array_reserve(void *array, size_t *capacity, size_t count, size_t element_bytes);

/* Elements that never move and are numbered from 1. */
enum {
    POOL_BLOCK_BITS = 12,
    POOL_BLOCK_ELEMENTS = 1 << POOL_BLOCK_BITS
};

typedef struct {
    uint32_t last_id;
    char *blocks[VGT_MAX_ID >> POOL_BLOCK_BITS];
} Pool;

/* Returns a zeroed element, whose id is the new `last_id`. */
void *pool_add(Pool *pool, size_t element_bytes);

static inline void *pool_at(const Pool *pool, uint32_t id, size_t element_bytes)
{
    return pool->blocks[id >> POOL_BLOCK_BITS] + (id % POOL_BLOCK_ELEMENTS) * element_bytes;
}

/* A map from 64-bit keys to pointers. */
typedef struct {
    struct TableEntry *entries;
    size_t capacity, count;
} Table;

void *table_find(const Table *table, uint64_t key);
/* `key` must be new, and `value` not NULL. */
void table_add(Table *table, uint64_t key, void *value);
void table_visit(const Table *table, void (*visit)(void *value));
/* Empties the table, after passing each value to `release` unless that is NULL. */
void table_clear(Table *table, void (*release)(void *value));

static inline uint64_t pair_key(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

static inline uint32_t hash_key(uint64_t key)
{
    return (uint32_t)((key ^ key >> 29) * UINT64_C(0x9e3779b97f4a7c15) >> 32);
}

#endif
