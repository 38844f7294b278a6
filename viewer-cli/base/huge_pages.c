#include "base/huge_pages.h"

#include <malloc.h>
#include <stdint.h>
#include <sys/mman.h>

enum {
    PAGE_BYTES = 4 << 10,
    HUGE_PAGE_BYTES = 2 << 20
};

void *prefer_huge_pages(void *block)
{
    /* Advice for only a part of its mapping would keep realloc from moving that. */
    size_t bytes = malloc_usable_size(block), before = (uintptr_t)block % PAGE_BYTES;
    if (bytes >= HUGE_PAGE_BYTES)
        madvise((char *)block - before, before + bytes, MADV_HUGEPAGE);
    return block;
}

void large_array_set_size(GArray *array, guint length)
{
    size_t room = malloc_usable_size(array->data);
    if (malloc_usable_size(g_array_set_size(array, length)->data) != room)
        prefer_huge_pages(array->data);
}
