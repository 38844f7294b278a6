/* Functions whose classes are known by construction. main calls each of them 10 times. Its name
 * starts with its class as a run gives it; the comments say where the file gives another.
 * With the argument `abort`, the run ends in an abort. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#if __has_attribute(noipa)
#define APART __attribute__((noipa))
#else
#define APART __attribute__((noinline))
#endif

static void *volatile sink;
static volatile int never, result;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

#define CHURN(bytes) (sink = malloc(bytes), free(sink))

/* ---- Allocation ---- */

APART int low_arithmetic(int n)
{
    return n * 3 + 1;
}

APART char *low_factory(const char *text)
{
    char *copy = malloc(16);
    if (!copy)
        abort();
    copy[15] = 0;
    return strncpy(copy, text, 15);
}

APART char *low_factory_of_factory(void)
{
    char *copy = low_factory("text");
    copy[0] = 'T';
    return copy;
}

/* The block is still in the result's register when this returns. */
APART void medium_keeper(void)
{
    sink = malloc(8);
}

APART void **medium_two_blocks(void)
{
    void **outer = malloc(sizeof *outer);
    *outer = malloc(8);
    return outer;
}

/* 1,000 allocations in all, at one site. */
APART void medium_loop(void)
{
    for (int i = 0; i < 100 + never; i++)
        CHURN(8);
}

APART void medium_four_sites(void)
{
    CHURN(1), CHURN(2), CHURN(3), CHURN(4);
}

APART void high_five_sites(void)
{
    medium_four_sites();
    CHURN(5);
}

/* The same sites are reached twice. */
APART void medium_same_sites(void)
{
    medium_four_sites();
    medium_four_sites();
    result = 0;
}

/* Each call to a factory is a site. */
APART void high_five_factories(void)
{
    free(low_factory("1")), free(low_factory("2")), free(low_factory("3"));
    free(low_factory("4")), free(low_factory("5"));
}

/* Medium in the file. */
APART void low_branch_not_taken(void)
{
    if (never)
        CHURN(8); /* the line that is never run */
}

APART void medium_on_request(int wanted)
{
    if (wanted)
        CHURN(8);
}

/* Medium in the file. What its callee does for others is not its fault. */
APART void low_never_requests(void)
{
    medium_on_request(never);
    result = 0;
}

/* ---- Cycles: 3 sites and 2, and 5 allocations for each call from main ---- */

APART void high_cycle_inner(int depth);

APART void high_cycle_outer(int depth)
{
    if (depth) {
        CHURN(1), CHURN(2), CHURN(3);
        high_cycle_inner(depth);
    }
    result = 0;
}

APART void high_cycle_inner(int depth)
{
    CHURN(4), CHURN(5);
    high_cycle_outer(depth - 1);
    result = 0;
}

/* ---- Locks and syscalls ---- */

APART void medium_lock(void)
{
    pthread_mutex_lock(&mutex);
    pthread_mutex_unlock(&mutex);
}

APART void medium_syscall(void)
{
    result = getppid();
}

APART void high_five_syscalls(void)
{
    result = getppid(), result = getppid(), result = getppid();
    result = getppid(), result = getppid();
}

APART void low_clock(void)
{
    struct timespec now;
    result = clock_gettime(CLOCK_MONOTONIC, &now);
}

/* ---- One-time work, and what only looks like it ---- */

APART int low_first_call_cache(int index)
{
    static int *table;
    if (!table)
        sink = table = calloc(16, sizeof *table);
    return table[index];
}

static int is_ready;
static void *rows[8];

APART static void fill_rows(void)
{
    for (int i = 0; i < 8; i++)
        rows[i] = malloc(8);
    is_ready = 1;
}

APART void *low_flag_set_by_callee(int index)
{
    if (!is_ready)
        fill_rows();
    return rows[index % 8];
}

APART void low_first_flag(void)
{
    static int is_first = 1;
    if (is_first) {
        is_first = 0;
        CHURN(8);
    }
}

static void churn_once(void)
{
    CHURN(8);
}

APART void low_pthread_once(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, churn_once);
}

/* One allocation in all, but for an input rather than for the first call. */
APART void medium_rare_input(int n)
{
    if (n == 0)
        CHURN(8);
}

APART void medium_every_fourth(void)
{
    static int count;
    if (count == 0)
        CHURN(8);
    count = (count + 1) % 4;
}

APART void medium_not_reentrant(void)
{
    static volatile int is_busy;
    if (!is_busy) {
        is_busy = 1;
        CHURN(8);
        is_busy = 0;
    }
}

void *emptied_cache;

/* Low in the file, which does not show that main empties it. */
APART void medium_emptied_cache(void)
{
    if (!emptied_cache)
        emptied_cache = malloc(8);
}

/* ---- Failing paths ---- */

APART static void die(const char *reason)
{
    fprintf(stderr, "%s\n", reason);
    abort();
}

APART void low_dies_on_error(int is_error)
{
    if (is_error)
        die(strdup("an error"));
}

/* Medium in the file: exit is no failure. */
APART void low_exits_on_request(void)
{
    if (never) {
        CHURN(8);
        _exit(0);
    }
}

/* ---- Indirect calls ---- */

static void (*volatile chosen)(void) = medium_four_sites;

/* Unknown in the file. */
APART void medium_through_pointer(void)
{
    chosen();
    result = 0;
}

APART int low_switch(int n)
{
    switch (n) {
    case 0:
        return result + 7;
    case 1:
        return result * 9;
    case 2:
        return result >> 3;
    case 3:
        return never;
    case 4:
        return result ^ 77;
    case 5:
        return low_arithmetic(result) + 1;
    default:
        return 0;
    }
}

int main(int argc, char **argv)
{
    for (int i = 0; i < 10; i++) {
        result = low_arithmetic(i) + low_first_call_cache(i) + low_switch(i);
        free(low_factory("text"));
        free(low_factory_of_factory());
        medium_keeper();
        sink = medium_two_blocks();
        medium_loop();
        high_five_sites();
        medium_same_sites();
        high_five_factories();
        low_branch_not_taken();
        medium_on_request(!never);
        low_never_requests();
        high_cycle_outer(1 + never);
        medium_lock();
        medium_syscall();
        high_five_syscalls();
        low_clock();
        sink = low_flag_set_by_callee(i);
        low_first_flag();
        low_pthread_once();
        medium_rare_input(i);
        medium_every_fourth();
        medium_not_reentrant();
        medium_emptied_cache();
        emptied_cache = NULL;
        low_dies_on_error(never);
        low_exits_on_request();
        medium_through_pointer();
    }
    low_dies_on_error(argc > 1 && strcmp(argv[1], "abort") == 0);
    return 0;
}
