#include "analysis/signatures/vtables.h"

#include "analysis/signatures/roles.h"

/* A class's mangled name follows each of these. */
#define VTABLE_PREFIX "_ZTV"
#define TYPE_INFO_PREFIX "_ZTI"

enum {
    PREFIX_LENGTH = sizeof VTABLE_PREFIX - 1,
    WORD = sizeof(uint64_t)
};

/* `relatives` leads from a class to the one that stands for its hierarchy. */
static const char *hierarchy_of(GHashTable *relatives, const char *class)
{
    for (const char *next; (next = g_hash_table_lookup(relatives, class));)
        class = next;
    return class;
}

/* A class's type information points to that of its bases. */
static GHashTable *find_relatives(const Binary *binary)
{
    g_autoptr(GArray) types = binary_data_symbols(binary, TYPE_INFO_PREFIX);
    g_autoptr(GHashTable) by_address = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < types->len; i++) {
        const DataSymbol *type = &g_array_index(types, DataSymbol, i);
        g_hash_table_insert(by_address, GSIZE_TO_POINTER(type->address), (gpointer)type->name);
    }
    GHashTable *relatives = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < types->len; i++) {
        const DataSymbol *type = &g_array_index(types, DataSymbol, i);
        Pointer word;
        for (uint64_t at = 0;
             at < type->bytes && binary_pointer_at(binary, type->address + at, &word); at += WORD) {
            const char *base =
                word.symbol ?: g_hash_table_lookup(by_address, GSIZE_TO_POINTER(word.address));
            if (!base || !g_str_has_prefix(base, TYPE_INFO_PREFIX))
                continue;
            const char *one = hierarchy_of(relatives, type->name + PREFIX_LENGTH),
                       *other = hierarchy_of(relatives, base + PREFIX_LENGTH);
            if (!g_str_equal(one, other))
                g_hash_table_insert(relatives, (gpointer)one, (gpointer)other);
        }
    }
    return relatives;
}

void join_virtual_methods(CostGraph *graph, ElfNames *names, Program *program, const Binary *binary)
{
    g_autoptr(GHashTable) relatives = find_relatives(binary);
    g_autoptr(GHashTable) methods = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) tables = binary_data_symbols(binary, VTABLE_PREFIX);
    for (guint i = 0; i < tables->len; i++) {
        const DataSymbol *table = &g_array_index(tables, DataSymbol, i);
        const char *hierarchy = hierarchy_of(relatives, table->name + PREFIX_LENGTH);
        Pointer word;
        for (uint64_t at = 0;
             at < table->bytes && binary_pointer_at(binary, table->address + at, &word);
             at += WORD) {
            const Routine *routine = program_routine_of(program, binary, word);
            GraphFunction *function =
                routine && routine->binary == binary ? elf_names_routine(names, routine) : NULL;
            const char *method = function ? method_of(function) : NULL;
            if (!method)
                continue;
            char *key = g_strconcat(hierarchy, " ", method, NULL);
            const GraphFunction *first = g_hash_table_lookup(methods, key) ?: function;
            cost_graph_join(graph, GROUP_FAMILY, first->index, function->index);
            g_hash_table_insert(methods, key, function);
        }
    }
}
