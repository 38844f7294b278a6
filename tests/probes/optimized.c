/* The jumps between functions that GCC makes at -O2.
 *
 * Right result, 100 calls each:
 *   main > forward > relay > tail_target     100 x 1,000, by two tail calls
 *   main > through_pointer > pointer_target  100 x 2,000, by an indirect one
 *   main > split > ... > in_cold             50 x 3,000, called from split.cold
 *   main > split > after_cold                100 x 4,000: split.cold has jumped back
 *   main > afterwards                        100 x 5,000
 */
#include "probe.h"

LEAF(tail_target, 1000);
LEAF(pointer_target, 2000);
LEAF(in_cold, 3000);
LEAF(after_cold, 4000);
LEAF(afterwards, 5000);

__attribute__((cold)) void in_cold(void); // NOLINT(readability-redundant-declaration)

static void (*volatile pointer)(void) = pointer_target;
static volatile int turn;

NOT_INLINED void relay(void)
{
    tail_target();
}
NOT_INLINED void forward(void)
{
    relay();
}
NOT_INLINED void through_pointer(void)
{
    pointer();
}

NOT_INLINED void split(void)
{
    if (turn & 1)
        in_cold();
    after_cold();
    KEEP(0);
}

int main(void)
{
    for (turn = 0; turn < 100; turn++) {
        forward();
        through_pointer();
        split();
        afterwards();
    }
}
