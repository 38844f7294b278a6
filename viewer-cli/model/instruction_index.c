#include "model/instruction_index.h"

struct InstructionIndex {
    GPtrArray *of_function; /* tables from an address to 1 + its number; each may be NULL */
    guint count;
};

static void free_table(gpointer table)
{
    if (table)
        g_hash_table_unref(table);
}

InstructionIndex *instruction_index_new(void)
{
    return g_memdup2(&(InstructionIndex){g_ptr_array_new_with_free_func(free_table), 0},
                     sizeof(InstructionIndex));
}

void instruction_index_free(InstructionIndex *index)
{
    g_ptr_array_unref(index->of_function);
    g_free(index);
}

guint instruction_index_add(InstructionIndex *index, const Function *function, uint64_t address)
{
    if (function->index >= index->of_function->len)
        g_ptr_array_set_size(index->of_function, (int)function->index + 1);
    gpointer *table = &index->of_function->pdata[function->index];
    if (!*table)
        *table = g_hash_table_new(NULL, NULL);
    guint known = GPOINTER_TO_UINT(g_hash_table_lookup(*table, GSIZE_TO_POINTER(address)));
    if (!known) {
        known = ++index->count;
        g_hash_table_insert(*table, GSIZE_TO_POINTER(address), GUINT_TO_POINTER(known));
    }
    return known - 1;
}

GArray *instruction_index_addresses(const InstructionIndex *index, const Function *function)
{
    GHashTable *table = function->index < index->of_function->len
                            ? index->of_function->pdata[function->index]
                            : NULL;
    return table ? sorted_integer_keys(table) : NULL;
}
