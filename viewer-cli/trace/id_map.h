/* Gives a stream's ids, which may be sparse and come in any order, the dense indexes 1, 2, 3...
 * Memory follows the number of ids, not their size. A zeroed map is empty. */
#ifndef VGT_TRACE_ID_MAP_H
#define VGT_TRACE_ID_MAP_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#include "format/chunk.h"

typedef struct {
    uint32_t in_order; /* the ids up to this came first and in order, and are their own indexes */
    uint32_t *near;    /* indexed by id */
    size_t near_size;
    GHashTable *far; /* the ids from near_size up */
    uint32_t count;
} IdMap;

void id_map_clear(IdMap *map);

bool id_map_add_out_of_order(IdMap *map, uint64_t id);

/* Gives `id` the next index. False if it is 0, above VGT_MAX_ID or already there. */
static inline bool id_map_add(IdMap *map, uint64_t id)
{
    if (map->in_order != map->count || id != map->count + 1 || id > VGT_MAX_ID)
        return id_map_add_out_of_order(map, id);
    map->in_order = ++map->count;
    return true;
}

/* The index of `id`, or 0. */
static inline uint32_t id_map_find(const IdMap *map, uint64_t id)
{
    if (id <= map->in_order)
        return id;
    if (id < map->near_size)
        return map->near[id];
    return map->far ? GPOINTER_TO_UINT(g_hash_table_lookup(map->far, GSIZE_TO_POINTER(id))) : 0;
}

/* All indexes in order of their ids, ended by 0. The caller frees them. */
uint32_t *id_map_sorted(const IdMap *map);

/* Two numbers as one key. Its table needs the next function, since GLib's own drops `first`. */
static inline gpointer pair_key(uint32_t first, uint32_t second)
{
    return GSIZE_TO_POINTER((uint64_t)first << 32 | second);
}

guint hash_packed_pair(gconstpointer pair);

/* Sorts an array of uint64_t into rising order. */
int compare_integers(gconstpointer a, gconstpointer b);

/* The keys of a table that uses integers as keys, as an array of uint64_t in rising order. */
GArray *sorted_integer_keys(GHashTable *table);

#endif
