/* Threads that never wait for each other, so each runs to its end in one turn. Usage: slots MODE
 *
 * Each adds 1 to its counter 1,000 times, after main has set the counters to 0. Right results:
 *   array    4 threads, each with its element of `slots`: false sharing
 *   padded   the same, each with a line of `padded`: none
 *   serial   as array, but each thread is joined before the next starts: none
 *   one      all 4 use slots[0]: true sharing
 *   heap     as array, in one heap block: false sharing
 *   stack    as array, in a local variable: false sharing
 *   fields   2 threads, each with a member of `totals`: false sharing
 *   blocks   2 threads, each with a block in one line, which it frees: false sharing
 *   reuse    2 threads, each with a block of its own at one address: none
 *   locks    2 threads take each of 2 spin locks 1,000 times: true sharing
 *   numa     main touches 16 MiB, then 1 thread reads its first half: 131,072 remote LL misses
 */
#include "../probe.h"
#include <pthread.h>
#include <stddef.h>
#include <stdint.h>

enum {
    THREADS = 4,
    ROUNDS = 1000,
    LINE = 64,
    BIG = 16 << 20
};

struct slot {
    volatile long count;
    long spare;
};

static _Alignas(LINE) struct slot slots[THREADS];
static struct {
    _Alignas(LINE) volatile long count;
} padded[THREADS];
static _Alignas(LINE) struct {
    volatile long hits, misses;
} totals;
static pthread_spinlock_t first_lock, second_lock;
static _Alignas(4096) volatile char big[BIG];
static void *volatile handed_over;

__attribute__((noinline)) static void *count(void *argument)
{
    volatile long *counter = argument;
    for (int i = 0; i < ROUNDS; i++)
        ++*counter; /* the count */
    return NULL;
}

static void *count_and_free(void *block)
{
    count(block);
    free(block);
    return NULL;
}

/* The first thread to get here uses main's block, and the second the one that takes its place. */
static void *count_and_replace(void *unused)
{
    void *block = __atomic_exchange_n(&handed_over, NULL, __ATOMIC_SEQ_CST);
    uintptr_t address = (uintptr_t)block;
    CHECK(block);
    count_and_free(block);
    handed_over = malloc(sizeof(long));
    CHECK((uintptr_t)handed_over == address);
    return unused;
}

static void *fight(void *unused)
{
    for (int i = 0; i < ROUNDS; i++) {
        pthread_spin_lock(&first_lock);
        pthread_spin_lock(&second_lock);
        pthread_spin_unlock(&second_lock);
        pthread_spin_unlock(&first_lock);
    }
    return unused;
}

static void *sweep(void *bytes)
{
    for (size_t i = 0; i < (size_t)bytes; i += LINE)
        CHECK(!big[i]);
    return NULL;
}

/* Thread i gets `first` plus i times `step`. */
__attribute__((noinline)) static void run(int threads, void *(*work)(void *), volatile void *first,
                                          ptrdiff_t step)
{
    pthread_t ids[THREADS];
    for (int i = 0; i < threads; i++)
        CHECK(!pthread_create(&ids[i], NULL, work, (char *)first + i * step));
    for (int i = 0; i < threads; i++)
        pthread_join(ids[i], NULL);
}

__attribute__((noinline)) static void on_stack(void)
{
    struct slot locals[THREADS] = {0};
    run(THREADS, count, locals, sizeof *locals);
    CHECK(locals[0].count == ROUNDS);
}

static void on_heap(void)
{
    struct slot *block = aligned_alloc(LINE, sizeof slots); /* the block */
    memset(block, 0, sizeof slots);
    run(THREADS, count, block, sizeof *block);
}

static void in_neighbours(void)
{
    long *one, *other = calloc(1, sizeof(long));
    do {
        one = other;
        other = calloc(1, sizeof(long));
    } while ((uintptr_t)one / LINE != (uintptr_t)other / LINE);
    run(2, count_and_free, one, (char *)other - (char *)one);
}

int main(int argc, char **argv)
{
    const char *mode = argv[argc - 1];
    memset(slots, 0, sizeof slots);
    if (!strcmp(mode, "array") || !strcmp(mode, "one"))
        run(THREADS, count, slots, strcmp(mode, "one") ? sizeof *slots : 0);
    if (!strcmp(mode, "padded"))
        run(THREADS, count, padded, sizeof *padded);
    for (int i = 0; !strcmp(mode, "serial") && i < THREADS; i++)
        run(1, count, &slots[i], 0);
    if (!strcmp(mode, "heap"))
        on_heap();
    if (!strcmp(mode, "stack"))
        on_stack();
    if (!strcmp(mode, "fields"))
        run(2, count, &totals, sizeof totals.hits);
    if (!strcmp(mode, "blocks"))
        in_neighbours();
    if (!strcmp(mode, "reuse")) {
        handed_over = calloc(1, sizeof(long));
        run(2, count_and_replace, slots, 0);
    }
    if (!strcmp(mode, "locks")) {
        pthread_spin_init(&first_lock, PTHREAD_PROCESS_PRIVATE);
        pthread_spin_init(&second_lock, PTHREAD_PROCESS_PRIVATE);
        printf("%p %p\n", (void *)&first_lock, (void *)&second_lock);
        run(2, fight, slots, 0);
    }
    if (!strcmp(mode, "numa")) {
        sweep((void *)BIG);
        run(1, sweep, (void *)(BIG / 2), 0);
    }
}
