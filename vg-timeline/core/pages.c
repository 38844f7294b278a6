#include "core/pages.h"

enum {
    REGION_PAGES = 4096,
    WORD_PAGES = 64
};

typedef struct PageRegion {
    uint64_t number;
    uint64_t touched[REGION_PAGES / WORD_PAGES];
} Region;

static uint64_t *word_of(Region *region, uint64_t page)
{
    return &region->touched[page % REGION_PAGES / WORD_PAGES];
}

static uint64_t bit_of(uint64_t page)
{
    return UINT64_C(1) << page % WORD_PAGES;
}

bool pages_touched(PageSet *pages, uint64_t address)
{
    uint64_t page = address >> PAGE_BITS, number = page / REGION_PAGES;
    Region **recent = &pages->recent[number % RECENT_REGIONS];
    if (UNLIKELY(!*recent || (*recent)->number != number))
        *recent = table_find(&pages->regions, number);
    Region *region = *recent;
    return region && *word_of(region, page) & bit_of(page);
}

void pages_touch(PageSet *pages, uint64_t address)
{
    uint64_t page = address >> PAGE_BITS;
    Region *region = table_find(&pages->regions, page / REGION_PAGES);
    if (!region) {
        region = host_alloc(sizeof *region);
        region->number = page / REGION_PAGES;
        table_add(&pages->regions, page / REGION_PAGES, region);
    }
    *word_of(region, page) |= bit_of(page);
}

/* Moves `*page` on to the next touched page before `end`, and returns the word with its bit.
 * Programs reserve gigabytes that they never touch, so empty stretches are skipped whole. */
static uint64_t *next_touched(const PageSet *pages, uint64_t *page, uint64_t end)
{
    while (*page < end) {
        Region *region = table_find(&pages->regions, *page / REGION_PAGES);
        uint64_t rest = region ? *word_of(region, *page) >> *page % WORD_PAGES : 0;
        if (rest) {
            *page += (uint64_t)__builtin_ctzll(rest);
            return *page < end ? word_of(region, *page) : NULL;
        }
        *page = (*page | ((region ? WORD_PAGES : REGION_PAGES) - 1)) + 1;
    }
    return NULL;
}

void pages_forget(PageSet *pages, uint64_t address, uint64_t bytes,
                  void (*was_touched)(uint64_t address, uint64_t bytes))
{
    uint64_t end = (address + bytes) >> PAGE_BITS, stretch_start = 0, stretch_end = 0, *word;
    for (uint64_t page = address >> PAGE_BITS; (word = next_touched(pages, &page, end)); page++) {
        *word &= ~bit_of(page);
        if (page != stretch_end) {
            if (stretch_end)
                was_touched(stretch_start << PAGE_BITS, (stretch_end - stretch_start) << PAGE_BITS);
            stretch_start = page;
        }
        stretch_end = page + 1;
    }
    if (stretch_end)
        was_touched(stretch_start << PAGE_BITS, (stretch_end - stretch_start) << PAGE_BITS);
}

void pages_copy(PageSet *pages, uint64_t from, uint64_t to, uint64_t bytes)
{
    uint64_t end = (from + bytes) >> PAGE_BITS;
    for (uint64_t page = from >> PAGE_BITS; next_touched(pages, &page, end); page++)
        pages_touch(pages, (page << PAGE_BITS) - from + to);
}

static void free_region(void *region)
{
    host_free(region, sizeof(Region));
}

void pages_clear(PageSet *pages)
{
    table_clear(&pages->regions, free_region);
    *pages = (PageSet){0};
}
