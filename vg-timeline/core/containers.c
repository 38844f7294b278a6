#include "core/containers.h"

void *array_reserve(void *array, size_t *capacity, size_t count, size_t element_bytes)
{
    if (count <= *capacity)
        return array;
    size_t larger = count > 2 * *capacity ? count : 2 * *capacity;
    void *moved = host_alloc(larger * element_bytes);
    if (array)
        __builtin_memcpy(moved, array, *capacity * element_bytes);
    host_free(array, *capacity * element_bytes);
    *capacity = larger;
    return moved;
}

void *pool_add(Pool *pool, size_t element_bytes)
{
    uint32_t id = ++pool->last_id;
    if (id >= VGT_MAX_ID)
        host_give_up("the program has more code or threads than a trace can number");
    char **block = &pool->blocks[id >> POOL_BLOCK_BITS];
    if (!*block)
        *block = host_alloc_for_good(POOL_BLOCK_ELEMENTS * element_bytes);
    return pool_at(pool, id, element_bytes);
}

typedef struct TableEntry {
    uint64_t key;
    void *value;
} TableEntry;

/* The entry that holds `key`, or the empty one where it belongs. */
static TableEntry *entry_for(const Table *table, uint64_t key)
{
    size_t index = hash_key(key);
    for (;; index++) {
        TableEntry *entry = &table->entries[index & (table->capacity - 1)];
        if (!entry->value || entry->key == key)
            return entry;
    }
}

void *table_find(const Table *table, uint64_t key)
{
    return table->count ? entry_for(table, key)->value : NULL;
}

static void grow(Table *table)
{
    Table old = *table;
    table->capacity = old.capacity ? 2 * old.capacity : 64;
    table->entries = host_alloc(table->capacity * sizeof(TableEntry));
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].value)
            *entry_for(table, old.entries[i].key) = old.entries[i];
    host_free(old.entries, old.capacity * sizeof(TableEntry));
}

void table_add(Table *table, uint64_t key, void *value)
{
    if (4 * table->count >= 3 * table->capacity)
        grow(table);
    *entry_for(table, key) = (TableEntry){key, value};
    table->count++;
}

void table_visit(const Table *table, void (*visit)(void *value))
{
    for (size_t i = 0; i < table->capacity; i++)
        if (table->entries[i].value)
            visit(table->entries[i].value);
}

void table_clear(Table *table, void (*release)(void *value))
{
    if (release)
        table_visit(table, release);
    host_free(table->entries, table->capacity * sizeof(TableEntry));
    *table = (Table){0};
}
