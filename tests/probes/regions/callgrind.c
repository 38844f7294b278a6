/* The ways in which programs use Callgrind's client requests. */
#include <callgrind.h>
#include <pthread.h>
#include <string.h>

#include "probe.h"

LEAF(first, 1000);
LEAF(second, 2000);
LEAF(outside, 4000);

static void *in_thread(void *unused)
{
    second();
    return unused;
}

int main(int argc, char **argv)
{
    outside();
    if (argc < 2)
        return 99;
    if (!strcmp(argv[1], "start")) {
        pthread_t thread;
        CALLGRIND_START_INSTRUMENTATION;
        first();
        pthread_create(&thread, NULL, in_thread, NULL);
        pthread_join(thread, NULL);
        CALLGRIND_STOP_INSTRUMENTATION;
    } else if (!strcmp(argv[1], "toggle")) {
        for (int i = 0; i < 3; i++) {
            CALLGRIND_TOGGLE_COLLECT;
            first();
            CALLGRIND_TOGGLE_COLLECT;
            outside();
        }
        CALLGRIND_DUMP_STATS_AT("toggled");
    } else {
        CALLGRIND_ZERO_STATS;
        first();
        CALLGRIND_DUMP_STATS_AT("one");
        second();
        CALLGRIND_DUMP_STATS_AT("two");
    }
    outside();
    return 0;
}
