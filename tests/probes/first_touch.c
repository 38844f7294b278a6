/* First touches of 4 KiB pages.
 *
 * Right result, in `pages` of touch under each caller:
 *   fresh         100 new pages                                     100
 *   again         the same pages                                      0
 *   remapped      the same addresses after munmap and mmap          100
 *   overmapped    10 of them replaced by mmap with MAP_FIXED         10
 *   protected     the same pages after mprotect                       0
 *   straddling    one access across two new pages                     2
 */
#include "probe.h"
#include <sys/mman.h>

enum {
    PAGE = 4096,
    PAGES = 100
};

/* Adds to 8 bytes of each page, and touches nothing else but its return address. */
ASSEMBLY(touch, "1: incq (%rdi); add $4096, %rdi; dec %esi; jnz 1b; ret");
void touch(void *start, int pages);

static char *map(void *address, int pages)
{
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | (address ? MAP_FIXED : 0);
    char *start = mmap(address, pages * PAGE, PROT_READ | PROT_WRITE, flags, -1, 0);
    CHECK(start != MAP_FAILED);
    return start;
}

static void fresh(char *start)
{
    touch(start, PAGES);
}
static void again(char *start)
{
    touch(start, PAGES);
}
static void remapped(char *start)
{
    touch(start, PAGES);
}
static void overmapped(char *start)
{
    touch(start, PAGES);
}
static void protected(char *start)
{
    touch(start, PAGES);
}
static void straddling(char *start)
{
    touch(start + PAGE - 4, 1);
}

int main(void)
{
    touch(map(NULL, 1), 1); /* so that its own code is not new later */

    char *start = map(NULL, PAGES);
    fresh(start);
    again(start);
    CHECK(!munmap(start, PAGES * PAGE));
    remapped(map(start, PAGES));
    map(start + 20 * PAGE, 10);
    overmapped(start);
    CHECK(!mprotect(start, PAGES * PAGE, PROT_READ));
    CHECK(!mprotect(start, PAGES * PAGE, PROT_READ | PROT_WRITE));
    protected(start);
    straddling(map(NULL, 2));
}
