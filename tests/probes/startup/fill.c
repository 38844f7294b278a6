/* A constructor fills 64 MiB of fresh memory, with huge pages off. Prints the minor faults of the
 * whole process. Right result: 16,384 anonymous pages in `fill`. */
#include "probe.h"
#include <sys/mman.h>
#include <sys/resource.h>

enum {
    BYTES = 64 << 20,
    PAGE = 4096
};

__attribute__((constructor)) static void fill(void)
{
    char *memory = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(memory != MAP_FAILED);
    /* This fails only where the kernel has no huge pages to turn off. */
    madvise(memory, BYTES, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < BYTES; at += PAGE)
        memory[at] = 1;
}

int main(void)
{
    struct rusage usage;
    CHECK(!getrusage(RUSAGE_SELF, &usage));
    printf("%ld\n", usage.ru_minflt);
}
