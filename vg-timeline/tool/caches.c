#include "tool/caches.h"

#include <linux/mman.h>

#include "core/pages.h"
#include "core/paths.h"
#include "tool/amd64.h"
#include "tool/options.h"
#include "tool/system.h"

enum {
    HOST_LINE_BYTES = 64,
    MISSES_PER_BATCH = 32
};

/* A first-level miss, which has been counted for its path. The rest waits until a batch is full:
 * LL's set and the instruction's counters are seldom in the processor's own caches, and by then
 * they have been fetched side by side. */
typedef struct {
    Instruction *instruction;
    Path *path;
    uint64_t address;
    unsigned bytes;
    enum {
        DATA_MISS,
        DATA_REMAPPED, /* a hit, but perhaps on a new page */
        FETCH_MISS,
        FETCH_GOES_ON /* in the second line of an instruction that has missed in its first */
    } kind;
} Miss;

uint64_t caches_time;
unsigned caches_levels_missed;
static Cache ll;
static PageSet pages;
static Miss batch[MISSES_PER_BATCH];
static Miss *batch_end = batch, *batch_limit;

/* What follows a miss is compiled twice, the second time with the default geometry as constants. */
typedef struct {
    CacheShape i1, d1;
    Cache ll;
} Geometry;

static const CacheShape default_first_level = {8, 6, 63}, default_last_level = {16, 6, 8191};
static bool has_default_geometry;

FOLDED Geometry geometry_if(bool is_default)
{
    if (!is_default)
        return (Geometry){caches_i1.shape, caches_d1.shape, ll};
    Cache default_ll = {.shape = default_last_level,
                        .set_stride_bits =
                            (unsigned)__builtin_ctzll(default_last_level.ways * sizeof *ll.tags),
                        .tags = ll.tags};
    return (Geometry){default_first_level, default_first_level, default_ll};
}

static bool shapes_equal(CacheShape a, CacheShape b)
{
    return a.ways == b.ways && a.line_bits == b.line_bits && a.set_mask == b.set_mask;
}

static size_t ll_mapped_bytes(void)
{
    return VG_ROUNDUP(ll.tag_bytes, HUGE_PAGE_BYTES);
}

void caches_init(void)
{
    first_level_init();
    ll = cache_layout(options.ll);
    /* Its sets are read at random, so it gets huge pages, which must be aligned. */
    ll.tags =
        (uint64_t *)VG_ROUNDUP(host_alloc(ll_mapped_bytes() + HUGE_PAGE_BYTES), HUGE_PAGE_BYTES);
    batch_limit = batch + (options.data ? 1 : MISSES_PER_BATCH);
    has_default_geometry = shapes_equal(caches_i1.shape, default_first_level) &&
                           shapes_equal(caches_d1.shape, default_first_level) &&
                           shapes_equal(ll.shape, default_last_level);
}

static void spend_page(const Miss *miss, VgtMetric metric)
{
    paths_spend(miss->path, metric, 1);
    runs_spend_at(runs_run_of(miss->instruction)->function, runs_address_of(miss->instruction),
                  metric, 1);
}

static void count_first_touch(void *argument)
{
    const Miss *miss = argument;
    pages_touch(&pages, miss->address);
    spend_page(miss, VGT_PAGES);
    const NSegment *segment = VG_(am_find_nsegment)(miss->address);
    if (segment && segment->kind == SkFileC)
        spend_page(miss, VGT_FILE_PAGES);
}

/* Every first touch of a page gets here: its lines are in no cache, or are marked as remapped. */
static OUT_OF_LINE void touch_new_pages(Miss miss)
{
    bool straddles = miss.address % PAGE_BYTES + miss.bytes > PAGE_BYTES;
    for (int page = 0; page <= straddles; page++, miss.address += miss.bytes - 1)
        if (!pages_touched(&pages, miss.address))
            call_preserving_vectors(count_first_touch, &miss);
}

FOLDED void touch_pages(const Miss *miss)
{
    if (UNLIKELY(miss->address % PAGE_BYTES + miss->bytes > PAGE_BYTES ||
                 !pages_touched(&pages, miss->address)))
        touch_new_pages(*miss);
}

static void count_ll_miss(const Miss *miss)
{
    miss->instruction->ll_misses++;
    miss->path->ll_misses++;
    spending.totals.of[VGT_LL_MISSES]++;
}

FOLDED void finish_data_miss(Geometry geometry, const Miss *miss)
{
    miss->instruction->d1_misses++;
    runs_note_miss(miss->instruction, miss->address);
    unsigned result = cache_access(&geometry.ll, miss->address, miss->bytes);
    caches_levels_missed = 1 + (result & CACHE_MISS);
    if (result & CACHE_MISS)
        count_ll_miss(miss);
    if (result != CACHE_HIT)
        touch_pages(miss);
}

FOLDED void finish_fetch(Geometry geometry, const Miss *miss)
{
    static bool has_missed_ll; /* the instruction that was fetched last */
    miss->instruction->i1_misses += miss->kind == FETCH_MISS;
    has_missed_ll &= miss->kind == FETCH_GOES_ON;
    unsigned result = cache_use_line(&geometry.ll, miss->address >> geometry.ll.shape.line_bits);
    if (LIKELY(result == CACHE_HIT))
        return;
    touch_pages(miss);
    if (result == CACHE_MISS && !has_missed_ll)
        count_ll_miss(miss);
    has_missed_ll |= result == CACHE_MISS;
}

FOLDED void finish_batch(Geometry geometry)
{
    for (const Miss *miss = batch; miss < batch_end; miss++) {
        if (miss->kind == DATA_MISS)
            finish_data_miss(geometry, miss);
        else if (miss->kind == DATA_REMAPPED)
            touch_pages(miss);
        else
            finish_fetch(geometry, miss);
    }
    batch_end = batch;
}

void caches_settle(void)
{
    if (has_default_geometry)
        finish_batch(geometry_if(true));
    else
        finish_batch(geometry_if(false));
}

FOLDED void add_miss(Geometry geometry, Miss miss)
{
    const char *set =
        (const char *)cache_set(&geometry.ll, miss.address >> geometry.ll.shape.line_bits);
    __builtin_prefetch(set, 1);
    __builtin_prefetch(set + HOST_LINE_BYTES, 1);
    __builtin_prefetch(miss.instruction, 1);
    *batch_end++ = miss;
    if (batch_end == batch_limit)
        caches_settle();
}

static OUT_OF_LINE void add_remapped(uint64_t address, Instruction *instruction, unsigned bytes)
{
    add_miss(geometry_if(false),
             (Miss){instruction, spending.current, address, bytes, DATA_REMAPPED});
}

FOLDED void access(Geometry geometry, uint64_t address, uint64_t accessor)
{
    unsigned bytes = accessor >> ACCESS_SIZE_SHIFT;
    Instruction *instruction = (Instruction *)(accessor - caches_accessor(NULL, bytes));
    unsigned result = data_cache_access(&caches_d1, geometry.d1, address, bytes, &caches_time);
    if (UNLIKELY(result & CACHE_REMAPPED))
        add_remapped(address, instruction, bytes);
    if (result & CACHE_MISS) {
        spending.current->d1_misses++;
        spending.totals.of[VGT_D1_MISSES]++;
        add_miss(geometry, (Miss){instruction, spending.current, address, bytes, DATA_MISS});
    }
}

static OUT_OF_LINE void access_in_general(uint64_t address, uint64_t accessor)
{
    access(geometry_if(false), address, accessor);
}

void caches_access(uint64_t address, uint64_t accessor)
{
    uint64_t last = address + (accessor >> ACCESS_SIZE_SHIFT) - 1;
    if (LIKELY(has_default_geometry &&
               address >> default_first_level.line_bits == last >> default_first_level.line_bits))
        access(geometry_if(true), address, accessor);
    else
        access_in_general(address, accessor);
}

void caches_access_series(uint64_t address, uint64_t accessor)
{
    const uint64_t word = sizeof(uint64_t);
    int64_t left_out = (int64_t)accessor >> ACCESS_SIZE_SHIFT, direction = left_out < 0 ? -1 : 1;
    const Instruction *last = (Instruction *)(accessor - caches_accessor(NULL, (uint8_t)left_out));
    for (int64_t back = left_out * direction; back >= 0; back--)
        caches_access(address - (uint64_t)(back * direction) * word,
                      caches_accessor(last - back, word));
}

FOLDED void fetch_absent(Geometry geometry, CodeLine *line, Instruction *instruction)
{
    /* An instruction that straddles two lines fetches one right after the other, and misses once.
     */
    static const Instruction *last_instruction;
    static uint64_t last_time;
    bool goes_on = last_time == caches_time && last_instruction == instruction;
    last_instruction = instruction;
    last_time = ++caches_time;
    line->last_use = (int64_t)caches_time;
    spending.current->i1_misses += !goes_on;
    spending.totals.of[VGT_I1_MISSES] += !goes_on;

    uint64_t address = line->number << geometry.i1.line_bits;
    /* Where LL's lines are the shorter ones, it matters where in the line the fetch began. */
    if (UNLIKELY(geometry.ll.shape.line_bits < geometry.i1.line_bits) &&
        runs_address_of(instruction) > address)
        address = runs_address_of(instruction);
    code_cache_fill(&caches_i1, geometry.i1, line);
    add_miss(geometry, (Miss){instruction, spending.current, address, 1,
                              goes_on ? FETCH_GOES_ON : FETCH_MISS});
}

static OUT_OF_LINE void fetch_in_general(CodeLine *line, Instruction *instruction)
{
    fetch_absent(geometry_if(false), line, instruction);
}

void caches_fetch_absent(CodeLine *line, Instruction *instruction)
{
    if (LIKELY(has_default_geometry))
        fetch_absent(geometry_if(true), line, instruction);
    else
        fetch_in_general(line, instruction);
}

static void mark_remapped(uint64_t address, uint64_t bytes)
{
    cache_mark_remapped(&ll, address, bytes);
    first_level_mark_remapped(address, bytes);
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
    first_level_make_cold(thread);
    KERNEL(madvise, ll.tags, ll_mapped_bytes(), MADV_DONTNEED);
    pages_clear(&pages);
}
