/* A heap peak built from every allocator entry point, then a second one that is
 * only 1,000 bytes higher and lasts for one call.
 *
 *   malloc 100,000, realloc to 300,000, realloc to 200,000     200,000
 *   calloc 100 x 1,000                                         100,000
 *   aligned_alloc 65,536 and posix_memalign 34,464             100,000
 *   new char[400,000]  (one allocation, though it calls malloc) 400,000
 *   aligned new of 4,096 and malloc 195,904                    200,000
 *
 * Right result, above what is live on entry to main (libstdc++ holds an
 * emergency pool; 72,704 bytes with GCC 12): first peak 1,000,000 bytes, true
 * peak 1,001,000 in spike, and 195,904 still live at exit.  heap_peak_static
 * gives the same figures above its own baseline.
 */
#include "probe.h"

struct alignas(4096) Page {
    char bytes[4096];
};

static void *volatile kept;

static void spike()
{
    free(kept = malloc(1000));
}

int main()
{
    void *grown = realloc(realloc(malloc(100000), 300000), 200000);
    void *zeroed = calloc(100, 1000);
    void *aligned = aligned_alloc(64, 65536);
    void *posix;
    CHECK(!posix_memalign(&posix, 64, 34464));
    char *array = new char[400000];
    Page *page = new Page;
    kept = malloc(195904); /* leaked */

    delete page; /* a dip between the two peaks */
    page = new Page;
    spike();

    delete page;
    delete[] array;
    free(posix);
    free(aligned);
    free(zeroed);
    free(grown);
}
