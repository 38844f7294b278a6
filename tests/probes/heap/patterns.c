/* Ways to use the heap. The argument chooses one; each function says what it should show. */
#define _GNU_SOURCE
#include <pthread.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "../probe.h"

enum {
    PAGE = 4096,
    MEGA = 1000000
};

LEAF(long_work, 200000);

static void *volatile kept;

/* 1,000 short-lived blocks of 24 bytes. */
static void temporaries(void)
{
    for (int i = 0; i < 1000; i++)
        free(malloc(24));
}

/* One block of 5,000 bytes that is not short-lived. */
static void lasting(void)
{
    void *block = malloc(5000);
    long_work();
    free(block);
}

/* Three chains of 99 resizes each, up to 10,000 bytes. */
static void growing(void)
{
    for (int chain = 0; chain < 3; chain++) {
        void *block = NULL;
        for (size_t bytes = 100; bytes <= 10000; bytes += 100)
            block = realloc(block, bytes);
        free(block);
    }
}

static void turnover(void)
{
    temporaries();
    lasting();
    growing();
}

static void *first_stage(void)
{
    return malloc(MEGA);
}

static void *second_stage(void)
{
    return malloc(3 * MEGA);
}

/* Three equal stretches of time, which hold 1, 3 and 0 million bytes. */
static void stages(void)
{
    void *(*const makers[])(void) = {first_stage, second_stage, NULL};
    for (int stage = 0; stage < 3; stage++) {
        void *block = makers[stage] ? makers[stage]() : NULL;
        for (int i = 0; i < 10; i++)
            long_work();
        free(block);
    }
}

/* 100,000 resizes, of which the last leaves 1,000 bytes. */
static void *resize_often(void *unused)
{
    void *block = NULL;
    for (int i = 99999; i >= 0; i--)
        block = realloc(block, 1000 + i % 7 * 3000);
    return block;
}

/* Four such threads, which are preempted inside the allocator. */
static void threads(void)
{
    pthread_t thread[4];
    for (int i = 0; i < 4; i++)
        CHECK(!pthread_create(&thread[i], NULL, resize_often, NULL));
    for (int i = 0; i < 4; i++)
        pthread_join(thread[i], NULL);
}

/* The parent holds 3 million bytes. The child frees 1 million of them, and takes 500. */
static void forked(void)
{
    void *block = malloc(MEGA);
    kept = malloc(2 * MEGA);
    if (!fork()) {
        free(block);
        kept = malloc(500);
        _exit(0);
    }
    wait(NULL);
}

/* Holds 5 million bytes, and waits to be killed. */
static void waiting(void)
{
    kept = malloc(5 * MEGA);
    pause();
}

/* 100 pages, less 10 from the middle; then the first 20 move and grow to 50. So the peak is 120
 * pages in two mappings, of which 50 are left. */
static void mappings(void)
{
    char *start =
        mmap(NULL, 100 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(!munmap(start + 20 * PAGE, 10 * PAGE));
    CHECK(mremap(start, 20 * PAGE, 50 * PAGE, MREMAP_MAYMOVE) != start);
    CHECK(!munmap(start + 25 * PAGE, 75 * PAGE));
}

/* Makes no call, so only its own frame shows that the stack is 2 million bytes deep. */
static void *wide_leaf(void *unused)
{
    volatile char frame[2 * MEGA];
    frame[0] = 0;
    return frame[0] ? unused : NULL;
}

static void descend(int levels)
{
    volatile char frame[1000];
    frame[0] = 0;
    if (levels > 1 + frame[0])
        descend(levels - 1);
}

/* The first thread goes 500 frames of a little over 1,000 bytes deep. */
static void stacks(void)
{
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 4 * MEGA);
    CHECK(!pthread_create(&thread, &attributes, wide_leaf, NULL));
    pthread_join(thread, NULL);
    descend(500);
}

static void nothing(void)
{
}

int main(int argc, char **argv)
{
#define PATTERN(name)                        \
    if (argc > 1 && !strcmp(argv[1], #name)) \
    return name(), 0
    PATTERN(turnover);
    PATTERN(stages);
    PATTERN(threads);
    PATTERN(forked);
    PATTERN(waiting);
    PATTERN(mappings);
    PATTERN(stacks);
    PATTERN(nothing);
    return 99;
}
