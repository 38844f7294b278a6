#include "tool/caches.h"

#include <linux/mman.h>

#include "core/pages.h"
#include "core/paths.h"
#include "tool/amd64.h"
#include "tool/options.h"
#include "tool/system.h"

enum {
    HUGE_PAGE_BYTES = 2 << 20
};

struct ThreadCaches {
    ThreadCaches *next;
    /* The contents while another thread runs; made when that first happens. */
    uint64_t *d1_tags;
    ParkedLine *i1_lines;
};

typedef struct {
    const Instruction *instruction;
    uint64_t address;
} Touch;

Cache caches_d1;
unsigned caches_levels_missed;
static Cache ll;
static CodeCache i1;
static Table code_lines;
static PageSet pages;
static ThreadCaches *threads, *selected;

static size_t ll_mapped_bytes(void)
{
    return VG_ROUNDUP(ll.tag_bytes, HUGE_PAGE_BYTES);
}

void caches_init(void)
{
    caches_d1 = cache_layout(options.d1);
    caches_d1.tags = system_alloc_near(caches_d1.tag_bytes);
    ll = cache_layout(options.ll);
    /* Its sets are read at random, so it gets huge pages, which must be aligned. */
    ll.tags =
        (uint64_t *)VG_ROUNDUP(host_alloc(ll_mapped_bytes() + HUGE_PAGE_BYTES), HUGE_PAGE_BYTES);
    code_cache_init(&i1, options.i1);
}

CodeLine *caches_code_line(uint64_t address)
{
    uint64_t number = address >> i1.shape.line_bits;
    CodeLine *line = table_find(&code_lines, number);
    if (!line) {
        line = system_alloc_near(sizeof *line);
        *line = (CodeLine){CODE_LINE_ABSENT, number};
        table_add(&code_lines, number, line);
    }
    return line;
}

static void spend_page(const Instruction *instruction, VgtMetric metric)
{
    paths_spend(spending.current, metric, 1);
    runs_spend_at(runs_run_of(instruction)->function, runs_address_of(instruction), metric, 1);
}

static void count_first_touch(void *argument)
{
    const Touch *touch = argument;
    pages_touch(&pages, touch->address);
    spend_page(touch->instruction, VGT_PAGES);
    const NSegment *segment = VG_(am_find_nsegment)(touch->address);
    if (segment && segment->kind == SkFileC)
        spend_page(touch->instruction, VGT_FILE_PAGES);
}

/* Every first touch of a page gets here: its lines are in no cache, or are marked as remapped. */
static OUT_OF_LINE void touch_page(const Instruction *instruction, uint64_t address)
{
    if (!pages_touched(&pages, address))
        call_preserving_vectors(count_first_touch, &(Touch){instruction, address});
}

#define COUNT_MISS(instruction, counter, metric) \
    ((instruction)->counter++, spending.current->counter++, spending.totals.of[metric]++)

static OUT_OF_LINE void miss_d1(Instruction *instruction, uint64_t address, unsigned bytes,
                                unsigned d1_result)
{
    unsigned ll_result = CACHE_HIT;
    if (d1_result & CACHE_MISS) {
        COUNT_MISS(instruction, d1_misses, VGT_D1_MISSES);
        runs_note_miss(instruction, address);
        ll_result = cache_access(&ll, address, bytes);
        caches_levels_missed = 1 + (ll_result & CACHE_MISS);
    }
    if (ll_result == CACHE_HIT && d1_result == CACHE_MISS)
        return;
    if (ll_result & CACHE_MISS)
        COUNT_MISS(instruction, ll_misses, VGT_LL_MISSES);
    touch_page(instruction, address);
    if (address % PAGE_BYTES + bytes > PAGE_BYTES)
        touch_page(instruction, address + bytes - 1);
}

void caches_access(Instruction *instruction, uint64_t address, unsigned bytes)
{
    unsigned result = cache_access(&caches_d1, address, bytes);
    if (result != CACHE_HIT)
        miss_d1(instruction, address, bytes, result);
}

void caches_fetch_absent(Instruction *instruction, CodeLine *line)
{
    /* An instruction that straddles two lines fetches both at one time, and misses once. */
    static struct {
        const Instruction *instruction;
        int64_t time;
    } last_i1_miss, last_ll_miss;
    uint64_t address = line->number << i1.shape.line_bits;
    /* Where LL's lines are the shorter ones, it matters where in the line the fetch began. */
    if (UNLIKELY(ll.shape.line_bits < i1.shape.line_bits) && runs_address_of(instruction) > address)
        address = runs_address_of(instruction);
    __builtin_prefetch(cache_set(&ll, address >> ll.shape.line_bits));

    code_cache_fill(&i1, line);
    if (last_i1_miss.time != line->last_use || last_i1_miss.instruction != instruction)
        COUNT_MISS(instruction, i1_misses, VGT_I1_MISSES);
    last_i1_miss.instruction = instruction;
    last_i1_miss.time = line->last_use;

    unsigned ll_result = cache_use_line(&ll, address >> ll.shape.line_bits);
    if (LIKELY(ll_result == CACHE_HIT))
        return;
    touch_page(instruction, address);
    if (ll_result == CACHE_MISS &&
        (last_ll_miss.time != line->last_use || last_ll_miss.instruction != instruction)) {
        COUNT_MISS(instruction, ll_misses, VGT_LL_MISSES);
        last_ll_miss = last_i1_miss;
    }
}

ThreadCaches *caches_new_thread(void)
{
    ThreadCaches *thread = host_alloc(sizeof *thread);
    thread->next = threads;
    return threads = thread;
}

static void empty_first_level(void)
{
    VG_(memset)(caches_d1.tags, 0, caches_d1.tag_bytes);
    code_cache_evict(&i1, 0, UINT64_MAX);
}

void caches_free_thread(ThreadCaches *thread)
{
    ThreadCaches **link = &threads;
    while (*link != thread)
        link = &(*link)->next;
    *link = thread->next;
    if (selected == thread) {
        selected = NULL;
        empty_first_level();
    }
    host_free(thread->d1_tags, caches_d1.tag_bytes);
    host_free(thread->i1_lines, i1.slot_count * sizeof(ParkedLine));
    host_free(thread, sizeof *thread);
}

void caches_select(ThreadCaches *thread)
{
    if (thread == selected)
        return;
    if (selected) {
        if (!selected->d1_tags) {
            selected->d1_tags = host_alloc(caches_d1.tag_bytes);
            selected->i1_lines = host_alloc(i1.slot_count * sizeof(ParkedLine));
        }
        VG_(memcpy)(selected->d1_tags, caches_d1.tags, caches_d1.tag_bytes);
        code_cache_park(&i1, selected->i1_lines);
    }
    if (thread->d1_tags) {
        VG_(memcpy)(caches_d1.tags, thread->d1_tags, caches_d1.tag_bytes);
        code_cache_unpark(&i1, thread->i1_lines);
    } else {
        empty_first_level();
    }
    selected = thread;
}

static void mark_remapped(uint64_t address, uint64_t bytes)
{
    cache_mark_remapped(&ll, address, bytes);
    cache_mark_remapped(&caches_d1, address, bytes);
    code_cache_evict(&i1, address, bytes);
    for (const ThreadCaches *thread = threads; thread; thread = thread->next)
        if (thread != selected && thread->d1_tags) {
            Cache parked = caches_d1;
            parked.tags = thread->d1_tags;
            cache_mark_remapped(&parked, address, bytes);
            for (ParkedLine *slot = thread->i1_lines; slot < thread->i1_lines + i1.slot_count;
                 slot++)
                if (slot->line && (slot->line->number << i1.shape.line_bits) - address < bytes)
                    slot->line = NULL;
        }
}

void caches_forget_pages(uint64_t address, uint64_t bytes)
{
    uint64_t start = VG_PGROUNDUP(address), end = VG_PGROUNDUP(address + bytes);
    pages_forget(&pages, start, end - start, mark_remapped);
}

void caches_move_pages(uint64_t from, uint64_t to, uint64_t bytes)
{
    caches_forget_pages(to, bytes);
    pages_copy(&pages, from, to, VG_PGROUNDUP(bytes));
}

void caches_make_cold(ThreadCaches *thread)
{
    selected = thread;
    empty_first_level();
    KERNEL(madvise, ll.tags, ll_mapped_bytes(), MADV_DONTNEED);
    pages_clear(&pages);
}
