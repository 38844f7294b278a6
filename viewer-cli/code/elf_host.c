/* What the recorder's ELF reader needs from its surroundings. The viewer shares that reader, so
 * that a function has the same bounds and name in a file as in a trace. */
#include <glib.h>
#include <stdlib.h>

#include "core/containers.h"

void *host_alloc(size_t bytes)
{
    return g_malloc0(bytes);
}

void host_free(void *block, size_t bytes G_GNUC_UNUSED)
{
    g_free(block);
}

void host_sort(void *elements, size_t count, size_t element_bytes,
               int (*compare)(const void *, const void *))
{
    qsort(elements, count, element_bytes, compare);
}

/* core/containers.c cannot be linked for this one function: its table_add clashes with ours. */
void *array_reserve(void *array, size_t *capacity, size_t count, size_t element_bytes)
{
    if (count <= *capacity)
        return array;
    size_t old_bytes = *capacity * element_bytes;
    *capacity = 2 * count;
    char *moved = g_realloc_n(array, *capacity, element_bytes);
    memset(moved + old_bytes, 0, *capacity * element_bytes - old_bytes);
    return moved;
}
