/* Recursion 1,000,000 frames deep, on a thread with a 256 MiB stack.
 * Usage: recursion_deep [direct|mutual] [depth]
 *
 * Right result: `depth` calls of down (direct), or depth/2 each of even and odd
 * (mutual); bottom, 1,000, under the last of them; then run > afterwards, 2,000.
 * Recorder and viewer survive, and inclusive cost never exceeds the total.
 */
#include "probe.h"
#include <pthread.h>

LEAF(bottom, 1000);
LEAF(afterwards, 2000);

static long depth = 1000000;

static void down(long n)
{
    if (n > 1)
        down(n - 1);
    else
        bottom();
}
static void odd(long n);
static void even(long n)
{
    if (n > 1)
        odd(n - 1);
    else
        bottom();
}
static void odd(long n)
{
    if (n > 1)
        even(n - 1);
    else
        bottom();
}

static void *run(void *mutual)
{
    if (mutual)
        even(depth);
    else
        down(depth);
    afterwards();
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_attr_t attr;
    pthread_t thread;

    if (argc > 2)
        depth = atol(argv[2]);
    pthread_attr_init(&attr);
    pthread_attr_setstacksize(&attr, 256 << 20);
    CHECK(
        !pthread_create(&thread, &attr, run, argc > 1 && !strcmp(argv[1], "mutual") ? argv : NULL));
    pthread_join(thread, NULL);
}
