/* churn COUNT LIVE: makes COUNT allocations of 16 to 271 bytes from four call paths, and keeps the
 * latest of each of LIVE slots. Prints the peak and the sum of their sizes. */
#include <stdint.h>
#include <stdio.h>

#include "../probe.h"

typedef struct {
    void *block;
    size_t bytes;
} Slot;

#define MAKER(name)                                          \
    __attribute__((noinline)) static void *name(size_t size) \
    {                                                        \
        char *block = malloc(size);                          \
        *block = *#name;                                     \
        return block;                                        \
    }
MAKER(a)
MAKER(b)
MAKER(c)
MAKER(d)

int main(int argc, char **argv)
{
    CHECK(argc == 3);
    void *(*const makers[])(size_t) = {a, b, c, d};
    size_t count = strtoul(argv[1], NULL, 10), slot_count = strtoul(argv[2], NULL, 10);
    Slot *slots = calloc(slot_count, sizeof *slots);
    size_t live = slot_count * sizeof *slots, peak = live, sum = live;
    uint64_t random = 1;
    for (size_t i = 0; i < count; i++) {
        random = random * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
        Slot *slot = &slots[(random >> 33) % slot_count];
        free(slot->block);
        live -= slot->bytes;
        slot->bytes = 16 + (random >> 20) % 256;
        slot->block = makers[(random >> 30) % 4](slot->bytes);
        live += slot->bytes;
        sum += slot->bytes;
        peak = live > peak ? live : peak;
    }
    setbuf(stdout, NULL);
    printf("%zu %zu\n", peak, sum);
}
