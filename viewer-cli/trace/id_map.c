#include "trace/id_map.h"

#include <string.h>

#include "base/huge_pages.h"

enum {
    MIN_NEAR_SIZE = 256,
    MAX_SLOTS_PER_ID = 8
};

void id_map_clear(IdMap *map)
{
    g_free(map->near);
    if (map->far)
        g_hash_table_unref(map->far);
    *map = (IdMap){0};
}

static gboolean move_if_near(gpointer id, gpointer index, gpointer data)
{
    IdMap *map = data;
    if (GPOINTER_TO_SIZE(id) >= map->near_size)
        return FALSE;
    map->near[GPOINTER_TO_SIZE(id)] = GPOINTER_TO_UINT(index);
    return TRUE;
}

static void grow_to_hold(IdMap *map, uint64_t id)
{
    size_t size = MAX((size_t)1 << g_bit_storage(id), MIN_NEAR_SIZE);
    map->near = prefer_huge_pages(g_renew(uint32_t, map->near, size));
    memset(map->near + map->near_size, 0, (size - map->near_size) * sizeof *map->near);
    map->near_size = size;
    if (map->far)
        g_hash_table_foreach_remove(map->far, move_if_near, map);
}

bool id_map_add_out_of_order(IdMap *map, uint64_t id)
{
    if (id == 0 || id > VGT_MAX_ID || id_map_find(map, id))
        return false;
    map->count++;
    if (id >= map->near_size && id < MIN_NEAR_SIZE + (uint64_t)map->count * MAX_SLOTS_PER_ID)
        grow_to_hold(map, id);
    if (id < map->near_size) {
        map->near[id] = map->count;
        return true;
    }
    if (!map->far)
        map->far = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(map->far, GSIZE_TO_POINTER(id), GUINT_TO_POINTER(map->count));
    return true;
}

int compare_integers(gconstpointer a, gconstpointer b)
{
    uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

GArray *sorted_integer_keys(GHashTable *table)
{
    GArray *keys = g_array_sized_new(FALSE, FALSE, sizeof(uint64_t), g_hash_table_size(table));
    GHashTableIter iterator;
    gpointer key;
    g_hash_table_iter_init(&iterator, table);
    while (g_hash_table_iter_next(&iterator, &key, NULL)) {
        uint64_t integer = GPOINTER_TO_SIZE(key);
        g_array_append_val(keys, integer);
    }
    g_array_sort(keys, compare_integers);
    return keys;
}

uint32_t *id_map_sorted(const IdMap *map)
{
    uint32_t *indexes = prefer_huge_pages(g_new(uint32_t, (size_t)map->count + 1)), *next = indexes;
    for (uint32_t id = 1; id <= map->in_order; id++)
        *next++ = id;
    for (size_t id = 0; id < map->near_size; id++)
        if (map->near[id])
            *next++ = map->near[id];
    if (map->far) {
        g_autoptr(GArray) ids = sorted_integer_keys(map->far);
        for (guint i = 0; i < ids->len; i++)
            *next++ = id_map_find(map, g_array_index(ids, uint64_t, i));
    }
    *next = 0;
    return indexes;
}

guint hash_packed_pair(gconstpointer pair)
{
    return (GPOINTER_TO_SIZE(pair) * UINT64_C(0x9e3779b97f4a7c15)) >> 32;
}
