/* Frames that move %rsp by amounts known only at run time, from 16 bytes to 1 MiB. None of this
 * is a stack switch. Built with GCC and Clang, with and without optimisation.
 *
 * Right result, 5 calls each, and no coroutine:
 *   main > with_alloca > in_alloca                 5 x 1,000
 *   main > with_arrays > in_array                  5 x 2 x 2,000
 *   main > with_arrays > after_arrays              5 x 3,000
 *   main > with_alignment > in_aligned             5 x 4,000
 *   main > afterwards                              5 x 5,000
 */
#include "probe.h"
#include <alloca.h>

LEAF(in_alloca, 1000);
LEAF(in_array, 2000);
LEAF(after_arrays, 3000);
LEAF(in_aligned, 4000);
LEAF(afterwards, 5000);

static volatile size_t bytes;
static volatile int rounds = 2;

NOT_INLINED void with_alloca(void)
{
    char *buffer = alloca(bytes);
    in_alloca();
    KEEP(buffer);
}

NOT_INLINED void with_arrays(void)
{
    for (int i = 0; i < rounds; i++) {
        char array[bytes + i];
        in_array();
        KEEP(array);
    }
    after_arrays();
    KEEP(0);
}

NOT_INLINED void with_alignment(void)
{
    _Alignas(4096) char aligned[64];
    char array[bytes];
    in_aligned();
    KEEP(aligned);
    KEEP(array);
}

int main(void)
{
    for (bytes = 16; bytes <= 1 << 20; bytes *= 16) {
        with_alloca();
        with_arrays();
        with_alignment();
        afterwards();
    }
}
