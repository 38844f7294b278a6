#include "model/merge.h"

#include <string.h>

void sort_and_merge(GArray *rows, GCompareFunc compare, void (*add)(void *sum, const void *more))
{
    g_array_sort(rows, compare);
    size_t size = g_array_get_element_size(rows);
    guint kept = 0;
    for (guint i = 0; i < rows->len; i++) {
        const char *row = rows->data + i * size;
        if (kept && compare(rows->data + (kept - 1) * size, row) == 0)
            add(rows->data + (kept - 1) * size, row);
        else
            memmove(rows->data + kept++ * size, row, size);
    }
    g_array_set_size(rows, kept);
}
