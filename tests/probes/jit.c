/* Generates a loop in anonymous memory, runs it, then rewrites it in place with
 * a longer body and runs it again.
 *
 * Right result: code without a symbol costs 1 + 2 x 1,000 + 1 = 2,002 under
 * run_first and 1 + 4 x 1,000 + 1 = 4,002 under run_second.
 */
#include "probe.h"
#include <sys/mman.h>

/* mov $1000,%ecx; 1: [nop; nop;] dec %ecx; jnz 1b; ret */
static const char first[] = "\xb9\xe8\x03\0\0"
                            "\xff\xc9\x75\xfc\xc3";
static const char second[] = "\xb9\xe8\x03\0\0"
                             "\x90\x90\xff\xc9\x75\xfa\xc3";
static void *code;

static void run_first(void)
{
    ((void (*)(void))code)();
}
static void run_second(void)
{
    ((void (*)(void))code)();
}

int main(void)
{
    code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(code != MAP_FAILED);
    memcpy(code, first, sizeof first);
    run_first();
    memcpy(code, second, sizeof second);
    run_second();
}
