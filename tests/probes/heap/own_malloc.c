/* A program with a malloc of its own, which misbehaves in the ways that a real one might.
 *
 *   looping      1 allocation of 10 bytes; the entry point's first instruction runs three times
 *   interrupted  1 of 20 bytes, and a handler that runs inside it makes 1 of 300
 *   abandoned    none: the entry point is left by longjmp
 *   announced    1 of 4,000 bytes, although malloc also announces it */
#include <setjmp.h>
#include <signal.h>
#include <valgrind.h>

#include "../probe.h"

static char arena[1 << 20] __attribute__((aligned(16)));
static size_t used;
static jmp_buf way_out;

void *malloc(size_t bytes)
{
    if (bytes == 20)
        raise(SIGUSR1);
    if (bytes == 13)
        longjmp(way_out, 1);
    void *block = arena + used;
    used += (bytes + 15) / 16 * 16;
    VALGRIND_MALLOCLIKE_BLOCK(block, bytes, 0, 0);
    return block;
}

void free(void *block)
{
    VALGRIND_FREELIKE_BLOCK(block, 0);
}

/* Counts its second argument down, and then goes on in malloc. */
void *mallocx(size_t bytes, int rounds);
__asm__(".text\n"
        ".type mallocx, @function\n"
        "mallocx: dec %esi\n"
        "jnz mallocx\n"
        "jmp malloc\n"
        ".size mallocx, . - mallocx");

static void looping(void)
{
    free(mallocx(10, 3));
}

static void handler(int signal)
{
    free(malloc(300)); // NOLINT(bugprone-signal-handler)
}

static void interrupted(void)
{
    signal(SIGUSR1, handler);
    free(malloc(20));
}

static void abandoned(void)
{
    if (!setjmp(way_out))
        free(malloc(13));
}

static void announced(void)
{
    free(malloc(4000));
}

int main(void)
{
    looping();
    interrupted();
    abandoned();
    announced();
}
