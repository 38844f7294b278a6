#include "tool/caches.h"

#include "core/pages.h"
#include "core/paths.h"
#include "tool/amd64.h"
#include "tool/options.h"
#include "tool/system.h"

struct ThreadCaches {
    ThreadCaches *next;
    /* The contents while another thread runs; made when that first happens. */
    uint64_t *d1_tags;
    ParkedLine *i1_lines;
};

/* An access that missed a first-level cache or met a remapped page. */
typedef struct {
    Instruction *instruction;
    uint64_t address;
    unsigned bytes;
    bool counts_ll_miss;
} Outcome;

Cache caches_d1;
static Cache ll;
static CodeCache i1;
static Table code_lines;
static PageSet pages;
static ThreadCaches *threads, *selected;

void caches_init(void)
{
    caches_d1 = cache_layout(options.d1);
    caches_d1.tags = system_alloc_near(caches_d1.tag_bytes);
    ll = cache_layout(options.ll);
    ll.tags = host_alloc(ll.tag_bytes);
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

static void spend(InstructionCosts *costs, VgtMetric metric, uint32_t amount)
{
    if (amount) {
        costs->of[metric] += amount;
        paths_spend(metric, amount);
    }
}

/* The part that can allocate. A page's first touch always gets here: its lines are either in no
 * cache or marked as remapped. */
static void count_outcome(void *argument)
{
    const Outcome *outcome = argument;
    InstructionCosts *costs = runs_costs_of(outcome->instruction);
    spend(costs, VGT_LL_MISSES, outcome->counts_ll_miss);
    uint64_t last = outcome->address + outcome->bytes - 1;
    spend(costs, VGT_PAGES, pages_touch(&pages, outcome->address));
    if (last >> PAGE_BITS != outcome->address >> PAGE_BITS)
        spend(costs, VGT_PAGES, pages_touch(&pages, last));
}

static OUT_OF_LINE void count_slowly(Outcome outcome)
{
    call_preserving_vectors(count_outcome, &outcome);
}

static OUT_OF_LINE void miss_d1(Instruction *instruction, uint64_t address, unsigned bytes,
                                unsigned d1_result)
{
    unsigned ll_result = d1_result & CACHE_MISS ? cache_access(&ll, address, bytes) : CACHE_HIT;
    if (UNLIKELY(ll_result || d1_result != CACHE_MISS || !instruction->costs))
        count_slowly((Outcome){instruction, address, bytes, ll_result & CACHE_MISS});
    if (d1_result & CACHE_MISS) {
        instruction->costs->of[VGT_D1_MISSES]++;
        spending.current->d1_misses++;
        spending.totals.of[VGT_D1_MISSES]++;
    }
}

void caches_access(Instruction *instruction, uint64_t address, unsigned bytes)
{
    unsigned result = cache_access(&caches_d1, address, bytes);
    if (result != CACHE_HIT)
        miss_d1(instruction, address, bytes, result);
}

void caches_fetch_absent(Instruction *instruction, CodeLine *line)
{
    /* An instruction that straddles two lines fetches them at the same time, and misses once. */
    static struct {
        const Instruction *instruction;
        int64_t time;
        bool missed_ll;
    } last;
    bool again = last.instruction == instruction && last.time == line->last_use;
    code_cache_fill(&i1, line);
    uint64_t address = line->number << i1.shape.line_bits;
    /* Where LL's lines are the shorter ones, it matters where in the line the fetch began. */
    if (UNLIKELY(ll.shape.line_bits < i1.shape.line_bits) && runs_address_of(instruction) > address)
        address = runs_address_of(instruction);
    unsigned ll_result = cache_use_line(&ll, address >> ll.shape.line_bits);
    bool misses_ll = ll_result == CACHE_MISS && !(again && last.missed_ll);
    if (UNLIKELY(ll_result || !instruction->costs))
        count_slowly((Outcome){instruction, address, 1, misses_ll});
    last.instruction = instruction;
    last.time = line->last_use;
    last.missed_ll = misses_ll;
    if (!again) {
        instruction->costs->of[VGT_I1_MISSES]++;
        spending.current->i1_misses++;
        spending.totals.of[VGT_I1_MISSES]++;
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
    host_free(ll.tags, ll.tag_bytes);
    ll.tags = host_alloc(ll.tag_bytes);
    pages_clear(&pages);
}
