/* Custom allocators that announce their blocks. The argument chooses one. */
#include <string.h>
#include <valgrind.h>

#include "../probe.h"

static char memory[100000];

/* 4 allocations of 1,000 + 2,000 + 2,500 + 10 bytes. Peak 3,500; 2,510 are left. */
static void malloclike(void)
{
    VALGRIND_MALLOCLIKE_BLOCK(memory, 1000, 0, 0);
    VALGRIND_MALLOCLIKE_BLOCK(memory + 1000, 2000, 0, 0);
    VALGRIND_RESIZEINPLACE_BLOCK(memory + 1000, 2000, 2500, 0);
    VALGRIND_FREELIKE_BLOCK(memory, 0);
    VALGRIND_MALLOCLIKE_BLOCK(memory, 10, 0, 0);
    /* None of these means anything. */
    VALGRIND_FREELIKE_BLOCK(memory + 1, 0);
    VALGRIND_MALLOCLIKE_BLOCK(NULL, 50, 0, 0);
    VALGRIND_MALLOCLIKE_BLOCK(memory + 9000, -1, 0, 0);
    VALGRIND_MEMPOOL_ALLOC(memory, memory + 9000, 50);
}

/* Peak 10 x 100 + 7,000 = 8,000. Of the first pool, 50 + 100 + 300 bytes are left. */
static void mempool(void)
{
    char first, moved, second;
    VALGRIND_CREATE_MEMPOOL(&first, 0, 0);
    VALGRIND_CREATE_MEMPOOL(&second, 0, 0);
    CHECK(!VALGRIND_MEMPOOL_EXISTS(&first));
    for (size_t i = 0; i < 10; i++)
        VALGRIND_MEMPOOL_ALLOC(&first, memory + 100 * i, 100);
    VALGRIND_MEMPOOL_ALLOC(&second, memory + 5000, 7000);
    VALGRIND_DESTROY_MEMPOOL(&second);
    VALGRIND_MOVE_MEMPOOL(&first, &moved);
    VALGRIND_MEMPOOL_TRIM(&moved, memory + 150, 350);
    VALGRIND_MEMPOOL_FREE(&moved, memory + 300);
    VALGRIND_MEMPOOL_CHANGE(&moved, memory + 400, memory + 2000, 300);
}

static void take_chunk(char *arena)
{
    VALGRIND_MEMPOOL_ALLOC(memory, arena, 6000);
}

static void take_object(char *chunk)
{
    VALGRIND_MALLOCLIKE_BLOCK(chunk, 1000, 0, 0);
}

/* An object in a chunk in an arena, twice. Each arena's 10,000 bytes count once: 1,000 for the
 * object, 5,000 for the chunk and 4,000 for itself. The first is freed with all that is in it. */
static void nested(void)
{
    VALGRIND_CREATE_MEMPOOL(memory, 0, 0);
    for (int round = 0; round < 2; round++) {
        char *arena = malloc(10000);
        take_chunk(arena);
        take_object(arena);
        if (!round)
            free(arena);
    }
}

int main(int argc, char **argv)
{
    CHECK(argc == 2);
    if (!strcmp(argv[1], "malloclike"))
        malloclike();
    else if (!strcmp(argv[1], "mempool"))
        mempool();
    else
        nested();
}
