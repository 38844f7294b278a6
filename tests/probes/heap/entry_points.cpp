/* Every standard way to allocate, to fail and to free. Runs with any allocator.
 *
 *   c_family     9 allocations, of 1 + 20 + 300 + 4,096 + 50,000 + 600 + 7,000 + 80 + 900 = 62,997
 *   all_news     8 of 64, 128, ... 512 bytes: 2,304
 *   all_deletes  12 of 10 bytes
 *   failures     1 of 1,000 bytes, which outlives two failed resizes and is never freed
 *   thrown       none, though the exception is allocated inside operator new
 *   afterwards   1 of 77 bytes
 *
 * Only the block of `failures` is left. */
#include <malloc.h>

#include <cstdint>
#include <new>

#include "../probe.h"

static volatile size_t too_much = PTRDIFF_MAX - 4096, half_of_all = SIZE_MAX / 2 + 1;
static const std::align_val_t line{64};
static void *volatile kept;

static void c_family()
{
    free(malloc(1));
    free(calloc(4, 5));
    free(memalign(64, 300));
    free(aligned_alloc(4096, 4096));
    free(valloc(50000));
    void *block;
    CHECK(!posix_memalign(&block, 64, 600));
    free(realloc(block, 7000));
    free(reallocarray(realloc(nullptr, 80), 30, 30));
    free(nullptr);
}

static void all_news()
{
    operator delete(operator new(64));
    operator delete[](operator new[](128));
    operator delete(operator new(192, std::nothrow));
    operator delete[](operator new[](256, std::nothrow));
    operator delete(operator new(320, line), line);
    operator delete[](operator new[](384, line), line);
    operator delete(operator new(448, line, std::nothrow), line);
    operator delete[](operator new[](512, line, std::nothrow), line);
    static int room[1];
    kept = new (room) int;
}

static void all_deletes()
{
    operator delete(operator new(10));
    operator delete[](operator new[](10));
    operator delete(operator new(10), 10);
    operator delete[](operator new[](10), 10);
    operator delete(operator new(10), std::nothrow);
    operator delete[](operator new[](10), std::nothrow);
    operator delete(operator new(10, line), line);
    operator delete[](operator new[](10, line), line);
    operator delete(operator new(10, line), 10, line);
    operator delete[](operator new[](10, line), 10, line);
    operator delete(operator new(10, line), line, std::nothrow);
    operator delete[](operator new[](10, line), line, std::nothrow);
}

static void failures()
{
    void *block = kept = malloc(1000), *untouched = block;
    CHECK(!malloc(too_much));
    CHECK(!calloc(half_of_all, 2));
    CHECK(!realloc(kept, too_much));
    CHECK(!reallocarray(kept, half_of_all, 2));
    CHECK(posix_memalign(&untouched, 3, 100));
    operator delete(block, block); /* the placement form frees nothing */
}

static void thrown()
{
    CHECK(!operator new(too_much, std::nothrow));
    try {
        kept = operator new(too_much);
        CHECK(false);
    } catch (const std::bad_alloc &) {
    }
}

static void afterwards()
{
    free(malloc(77));
}

int main(int argc, char **)
{
    c_family();
    all_news();
    all_deletes();
    failures();
    /* A build of mimalloc in C ends the program instead of throwing. */
    if (argc == 1)
        thrown();
    afterwards();
}
