#include "direct/blocks.h"

#include <linux/mman.h>

#include "core/stacks.h"
#include "direct/edges.h"
#include "direct/registers.h"
#include "direct/translate.h"
#include "heap/rust_locks.h"
#include "tool/amd64.h"
#include "tool/system.h"
#include "tool/timeline.h"

enum {
    CODE_BYTES = 128 << 20,
    MAX_BLOCK_BYTES = 32 << 10,
    /* For its entry, and for stubs that lead from it to VEX. */
    LATER_BYTES_PER_BLOCK = 96,
    /* With this many discarded, and more than there are live ones, all make way for a fresh start.
     */
    MAX_DEAD_BLOCKS = 1 << 16
};

/* The recorder is linked at a low address, so all of this is within a short jump of its routines.
 */
static _Alignas(VKI_PAGE_SIZE) uint8_t code_memory[2][CODE_BYTES];

Code hot_code = {code_memory[0], true}, cold_code = {code_memory[1], true};
Target direct_targets[UNKNOWN_TARGET + 1];

/* Records grow down from the end of the cold code's memory. */
static uint8_t *records = code_memory[1] + CODE_BYTES;

static Area *areas;
static unsigned refused_traits;
static Block for_vex;

/* In the order of their code. */
static Block **blocks;
static size_t block_count, block_capacity, dead_block_count;

static void add_special_targets(void)
{
    /* Only its own entry can be taken for address 0. */
    direct_targets[0].code = direct_leave;
    direct_targets[UNKNOWN_TARGET].code = direct_find;
}

bool blocks_init(void)
{
    add_special_targets();
    /* A short run would spend longer clearing huge pages than it gains by them. */
    for (int i = 0; i < 2; i++)
        KERNEL(madvise, code_memory[i] + HUGE_PAGE_BYTES, CODE_BYTES - 2 * HUGE_PAGE_BYTES,
               MADV_HUGEPAGE);
    const UInt protection = PROT_READ | PROT_WRITE | PROT_EXEC;
    if (KERNEL(mprotect, code_memory, sizeof code_memory, protection))
        return false;
    VG_(am_notify_mprotect)((Addr)code_memory, sizeof code_memory, protection);
    return true;
}

void blocks_refuse(unsigned traits)
{
    refused_traits |= traits;
}

static Area *add_area(uint64_t address)
{
    const NSegment *segment = VG_(am_find_nsegment)(address);
    if (!segment || segment->kind != SkFileC || !segment->hasR || !segment->hasX || segment->hasW)
        return NULL;
    Area *area = host_alloc(sizeof *area);
    *area =
        (Area){.next = areas, .range = {segment->start, segment->end + 1}, .runs = runs_new_list()};
    /* The core reports the end of a mapping only if it has translations. */
    VG_(am_set_segment_hasT)(address);
    return areas = area;
}

static Area *area_at(uint64_t address)
{
    for (Area **link = &areas, *area; (area = *link); link = &area->next)
        if (range_holds(area->range, address)) {
            *link = area->next;
            area->next = areas;
            return areas = area;
        }
    return add_area(address);
}

static bool has_room(void)
{
    size_t left = (size_t)VG_MIN(code_memory[0] + CODE_BYTES - hot_code.at, records - cold_code.at);
    return left > block_count * LATER_BYTES_PER_BLOCK + MAX_BLOCK_BYTES;
}

void *blocks_allocate(size_t bytes)
{
    return records -= VG_ROUNDUP(bytes, sizeof(void *));
}

static bool exchanges_rust_lock(const Plan *plan, const Function *function)
{
    for (unsigned i = 0; i < plan->count; i++)
        if (plan->instructions[i].opcode & LOCKED && plan->instructions[i].access_bytes == 4 &&
            rust_locks_watches(function, plan->instructions[i].address))
            return true;
    return false;
}

Block *blocks_translate(Area *area, uint64_t address, bool is_fetched, size_t spare_bytes)
{
    static Plan plan;
    Function *function = host_function_at(address);
    CodeRange extent = {function->address, function->address + function->mapped_bytes};
    if (!has_room() || function->kind == VGT_FUNCTION_GENERATED ||
        !plan_block(&plan, address, extent, area->range, refused_traits) ||
        exchanges_rust_lock(&plan, function)) {
        table_add(&area->blocks, address, &for_vex);
        return &for_vex;
    }
    Block *block = blocks_allocate(sizeof *block + plan.count * sizeof *block->places);
    *block = (Block){0};
    area->block_count++;
    table_add(&area->blocks, address, block);
    blocks = array_reserve(blocks, &block_capacity, block_count + 1, sizeof(Block *));
    blocks[block_count++] = block;
    hot_code.at -= spare_bytes;
    translate(area, block, function, &plan, is_fetched);
    return block;
}

const uint8_t *blocks_entry(Block *block)
{
    if (!block->entry && block->body) {
        block->entry = hot_code.at;
        translate_entry(block);
        put_branch(&hot_code, JUMP, block->body);
    }
    return block->entry;
}

const uint8_t *blocks_entry_at(uint64_t address)
{
    Area *area = area_at(address);
    if (!area)
        return NULL;
    return blocks_entry(blocks_known(area, address) ?: blocks_translate(area, address, false, 0));
}

const void *blocks_find_target(uint64_t address)
{
    timeline_time_passes();
    const void *code = blocks_entry_at(address) ?: direct_leave;
    direct_targets[(uint32_t)address * TARGET_HASH >> (32 - TARGET_BITS)] = (Target){address, code};
    return code;
}

const uint8_t *blocks_stub(uint64_t argument, const void *routine)
{
    const uint8_t *stub = cold_code.at;
    put_load_constant(&cold_code, SCRATCH_ADDRESS, argument);
    put_branch(&cold_code, JUMP, routine);
    return stub;
}

const Block *blocks_holding(const uint8_t *code)
{
    if (code < code_memory[0] || code >= hot_code.at)
        return NULL;
    size_t low = 0, high = block_count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(blocks[middle]->body <= code ? &low : &high) = middle;
    }
    return blocks[low];
}

static bool overlaps(const Area *area, CodeRange range)
{
    return range.start < area->range.end && range.end > area->range.start;
}

bool blocks_lie_in(CodeRange range)
{
    const Area *area = areas;
    while (area && !overlaps(area, range))
        area = area->next;
    return area;
}

static CodeRange discard_areas(CodeRange range)
{
    CodeRange widened = range;
    for (Area **link = &areas, *area; (area = *link);) {
        if (!overlaps(area, range)) {
            link = &area->next;
            continue;
        }
        *link = area->next;
        widened = (CodeRange){VG_MIN(widened.start, area->range.start),
                              VG_MAX(widened.end, area->range.end)};
        dead_block_count += area->block_count;
        edges_drop(area);
        runs_discard(area->runs);
        table_clear(&area->blocks, NULL);
        host_free(area, sizeof *area);
        VG_(memset)(direct_targets, 0, sizeof direct_targets);
        add_special_targets();
    }
    return widened;
}

CodeRange blocks_discard(CodeRange range)
{
    range = discard_areas(range);
    if (dead_block_count < VG_MAX(MAX_DEAD_BLOCKS, block_count - dead_block_count))
        return range;
    range = discard_areas((CodeRange){0, UINT64_MAX});
    stacks_forget_code();
    hot_code.at = code_memory[0];
    cold_code.at = code_memory[1];
    records = code_memory[1] + CODE_BYTES;
    block_count = dead_block_count = 0;
    return range;
}
