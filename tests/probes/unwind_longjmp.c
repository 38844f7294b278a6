/* longjmp across three frames, 100 times.
 *
 * Right result: main > outer > middle > inner > before_jump, 100 x 1,000, and
 * main > after_jump, 100 x 2,000.  No abandoned frame is left above after_jump.
 */
#include "probe.h"
#include <setjmp.h>

LEAF(before_jump, 1000);
LEAF(after_jump, 2000);

static jmp_buf target;

static void inner(void)
{
    before_jump();
    longjmp(target, 1);
}
static void middle(void)
{
    inner();
}
static void outer(void)
{
    middle();
}

int main(void)
{
    for (volatile int i = 0; i < 100; i++) {
        if (!setjmp(target))
            outer();
        after_jump();
    }
}
