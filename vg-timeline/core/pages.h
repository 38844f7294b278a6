/* The set of pages that the program has touched since they were mapped. */
#ifndef VGT_CORE_PAGES_H
#define VGT_CORE_PAGES_H

#include <stdbool.h>

#include "core/containers.h"

enum {
    PAGE_BITS = 12,
    RECENT_REGIONS = 64,
    PAGE_BYTES = 1 << PAGE_BITS
};

typedef struct {
    Table regions;
    struct PageRegion *recent[RECENT_REGIONS];
} PageSet;

/* Both are about the page that holds `address`. */
bool pages_touched(PageSet *pages, uint64_t address);
void pages_touch(PageSet *pages, uint64_t address);

/* Removes a page-aligned range, and reports each stretch of it that had been touched. */
void pages_forget(PageSet *pages, uint64_t address, uint64_t bytes,
                  void (*was_touched)(uint64_t address, uint64_t bytes));

/* Makes the pages at `to` as touched as those at `from`, for memory that the kernel moves. */
void pages_copy(PageSet *pages, uint64_t from, uint64_t to, uint64_t bytes);

void pages_clear(PageSet *pages);

#endif
