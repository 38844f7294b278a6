// A scoped region ends when an exception leaves its block.
#include <vgtimeline.h>

#include "probe.h"

LEAF(inside, 1000);
LEAF(outside, 4000);

static void fail()
{
    VGT_REGION_ID("attempt", 7);
    inside();
    throw 1;
}

int main()
{
    try {
        fail();
    } catch (int) {
        outside();
    }
}
