/* For tests/cli/cache_model.bats: a seeded program whose every fetch and access is known.
 *
 *     core_accesses             prints it as assembly, to be linked at CODE and DATA
 *     core_accesses I1 D1 LL    prints its I1, D1 and LL misses in the plain LRU model
 *
 * The code is a row of slots, none of which straddles a line. Each makes one access and jumps to
 * another, in shuffled order. Addresses are constant, or follow a register that moves each pass. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "core_lru.h"
#include "core_random.h"

enum {
    CODE = 0x400000,
    DATA = 0x800000,
    SPREAD_BYTES = 8192,
    SLOT_BYTES = 32,
    /* The first slot starts the program, and the last ends a pass. */
    SLOTS = 400,
    LAST = SLOTS - 1,
    PASSES = 40,
    PASS_SHIFT_BYTES = 13
};

typedef struct {
    const char *before_address, *after_address;
    uint64_t bytes;
} Form;

static const Form forms[] = {{"movzbl", ", %eax", 1},    {"movw %ax,", "", 2},
                             {"mov", ", %eax", 4},       {"incl", "", 4},
                             {"mov", ", %rax", 8},       {"mov %rax,", "", 8},
                             {"vmovdqu", ", %xmm0", 16}, {"vmovdqu %xmm0,", "", 16},
                             {"vmovdqu", ", %ymm0", 32}, {"vmovdqu %ymm0,", "", 32}};

typedef struct {
    const Form *form;
    uint64_t offset, next;
    bool moves;
} Slot;

static Slot slots[SLOTS];

static void make_slots(void)
{
    uint64_t order[SLOTS], offset = 0;
    for (uint64_t i = 0; i < SLOTS; i++)
        order[i] = i;
    for (uint64_t i = 2; i < LAST; i++) {
        uint64_t other = 1 + random_below(i), moved = order[other];
        order[other] = order[i];
        order[i] = moved;
    }
    for (uint64_t i = 0; i < LAST; i++) {
        /* Near accesses hit the line that was used last, which generated code decides alone. */
        offset = (offset + random_below(random_below(3) ? 24 : SPREAD_BYTES)) % SPREAD_BYTES;
        Slot *slot = &slots[order[i]];
        slot->form = &forms[random_below(sizeof forms / sizeof *forms)];
        slot->offset = offset;
        slot->next = order[i + 1];
        slot->moves = i / 16 % 2;
    }
}

static void print_assembly(void)
{
    printf(".globl _start\n_start: mov $%d, %%ecx; mov $%d, %%esi; jmp slot%" PRIu64 "\n", PASSES,
           DATA, slots[0].next);
    for (int i = 1; i < LAST; i++) {
        const Slot *slot = &slots[i];
        printf(".balign %d\nslot%d: %s %" PRIu64 "%s%s; jmp slot%" PRIu64 "\n", SLOT_BYTES, i,
               slot->form->before_address, slot->offset + (slot->moves ? 0 : DATA),
               slot->moves ? "(%rsi)" : "", slot->form->after_address, slot->next);
    }
    printf(".balign %d\nslot%d: add $%d, %%rsi; dec %%ecx; jnz slot%" PRIu64 "\n", SLOT_BYTES, LAST,
           PASS_SHIFT_BYTES, slots[0].next);
    printf("mov $60, %%eax; xor %%edi, %%edi; syscall\n.bss\n.skip %d\n", 2 * SPREAD_BYTES);
}

typedef struct {
    Lru lru;
    uint64_t misses;
} Level;

static Level i1, d1, ll;

static void use(Level *first, uint64_t address, uint64_t bytes)
{
    if (!lru_misses(&first->lru, address, bytes))
        return;
    first->misses++;
    ll.misses += lru_misses(&ll.lru, address, bytes);
}

static void print_misses(void)
{
    use(&i1, CODE, 1);
    for (uint64_t pass = 0; pass < PASSES; pass++) {
        for (uint64_t i = slots[0].next; i != LAST; i = slots[i].next) {
            use(&i1, CODE + i * SLOT_BYTES, 1);
            use(&d1, DATA + slots[i].offset + (slots[i].moves ? pass * PASS_SHIFT_BYTES : 0),
                slots[i].form->bytes);
        }
        use(&i1, CODE + LAST * SLOT_BYTES, 1);
    }
    printf("%" PRIu64 " %" PRIu64 " %" PRIu64 "\n", i1.misses, d1.misses, ll.misses);
}

/* "size,associativity,line size" */
static Lru parse_cache(char *text)
{
    uint64_t bytes = strtoull(text, &text, 10), ways = strtoull(text + 1, &text, 10);
    return lru_new(bytes, ways, strtoull(text + 1, NULL, 10));
}

int main(int argc, char **argv)
{
    make_slots();
    if (argc < 4) {
        print_assembly();
        return 0;
    }
    i1.lru = parse_cache(argv[1]);
    d1.lru = parse_cache(argv[2]);
    ll.lru = parse_cache(argv[3]);
    print_misses();
    return 0;
}
