/* A program with many versions, for `vgt diff`. Each macro makes one change, whose cost follows
 * from the LEAF functions. The tests build it, since they also vary its folder and its flags. */
#include "../probe.h"

#include <fcntl.h>
#include <sys/syscall.h>

#ifndef STEPS
#define STEPS 10
#endif
#ifndef STEP_COST
#define STEP_COST 100
#endif
#ifndef SHARED_COST
#define SHARED_COST 200
#endif
#ifndef CLEARED_BYTES
#define CLEARED_BYTES 2048
#endif
#ifndef STATUS
#define STATUS 0
#endif

#define LEAF_OF(name, cost) LEAF(name, cost)
LEAF_OF(step, STEP_COST);
LEAF_OF(shared, SHARED_COST);
LEAF(verify, 3000);
LEAF(prepare_tables, 7000);

enum {
    SIDE = 128,
    AUDITS = 100,
    BLOCK_BYTES = 40000
};

static volatile long sink, matrix[SIDE][SIDE];
static void *volatile block;

#ifdef SHIFTED
#line 500
#endif

#ifdef RENAMED
#define tally count_words
#endif
NOT_INLINED void tally(void)
{
    for (int i = 0; i < 30000; i++)
        sink += i;
}

#ifdef INLINED
#define MIX_INLINING inline __attribute__((always_inline))
#else
#define MIX_INLINING NOT_INLINED
#endif
static MIX_INLINING void mix(long value)
{
    for (int i = 0; i < 20; i++)
        sink = sink * 31 + value;
}

NOT_INLINED void hash_all(void)
{
    for (int i = 0; i < 500; i++)
        mix(i);
}

NOT_INLINED void make_label(void)
{
    block = malloc(32);
    free(block);
}

NOT_INLINED void audit(int entry)
{
#ifdef LABELS
    make_label();
#endif
    sink += entry;
}

NOT_INLINED void advance(void)
{
    for (int i = 0; i < STEPS; i++)
        step();
    sink = 1;
#ifdef NOP
    __asm__ volatile("nop"); /* the added instruction */
#endif
    sink = sink * 3 + 2;
}

NOT_INLINED void load(void)
{
    shared();
#if !defined UNVERIFIED && !defined VERIFIED_LATER
    verify();
#endif
}

NOT_INLINED void store(void)
{
    shared();
    shared();
#ifdef VERIFIED_LATER
    verify();
#endif
}

NOT_INLINED void sum_matrix(void)
{
    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++)
#ifdef BY_COLUMNS
            sink += matrix[column][row];
#else
            sink += matrix[row][column];
#endif
}

/* The same instructions of the program's run either way, but the block can only grow in place if
 * it is the later of the two. */
NOT_INLINED void grow(void)
{
    static volatile int grown =
#ifdef HEMMED_IN
        1;
#else
        2;
#endif
    void *blocks[] = {NULL, malloc(BLOCK_BYTES), malloc(BLOCK_BYTES)};
    block = realloc(blocks[grown], BLOCK_BYTES + 1000);
}

NOT_INLINED void clear(void)
{
    static char buffer[4096];
    static volatile size_t bytes = CLEARED_BYTES;
    block = memset(buffer, 0, bytes);
}

NOT_INLINED void probe_config(void)
{
    close(open("/dev/null", O_RDONLY));
}

NOT_INLINED void talk(void)
{
    for (int i = 0; i < 10; i++) {
        syscall(SYS_getppid);
#ifdef PROBES_CONFIG
        if (i == 4)
            probe_config();
#endif
        syscall(SYS_getuid);
    }
}

#ifdef CONSTRUCTOR
__attribute__((constructor)) static void start_up(void)
{
    prepare_tables();
}
#endif

int main(void)
{
    grow();
    make_label();
    for (int entry = 0; entry < AUDITS; entry++)
        audit(entry);
    tally();
    hash_all();
    advance();
    load();
    store();
    sum_matrix();
    clear();
    talk();
#ifdef CRASH
    abort();
#endif
    return STATUS;
}
