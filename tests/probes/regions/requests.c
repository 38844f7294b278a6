/* Regions whose costs are known. With no argument, 100 requests each parse (1,000) and reply
 * (2,000), and request 42 also rebuilds a cache (50,000) and makes a syscall. The arguments pick
 * odd uses. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#include <vgtimeline.h>

#include "probe.h"

LEAF(parse, 1000);
LEAF(reply, 2000);
LEAF(rebuild_cache, 50000);
LEAF(outside, 4000);

static void serve(int id)
{
    VGT_REGION_BEGIN_ID("request", id);
    VGT_REGION_BEGIN("parsing");
    parse();
    VGT_REGION_END();
    if (id == 42) {
        rebuild_cache();
        getppid();
    }
    reply();
    VGT_REGION_END();
}

static void *serve_all(void *unused)
{
    for (int id = 0; id < 100; id++) {
        serve(id);
        outside();
    }
    return unused;
}

static void recurse(int depth)
{
    VGT_REGION("level");
    parse();
    if (depth > 1)
        recurse(depth - 1);
}

static void open_region(void)
{
    VGT_REGION_BEGIN("left open");
}

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "";
    VGT_MARK("ready");
    if (!strcmp(mode, "threads")) {
        pthread_t threads[3];
        for (int i = 0; i < 3; i++)
            pthread_create(&threads[i], NULL, serve_all, NULL);
        for (int i = 0; i < 3; i++)
            pthread_join(threads[i], NULL);
    } else if (!strcmp(mode, "recursive")) {
        recurse(1000);
    } else if (!strcmp(mode, "fork")) {
        VGT_REGION("job");
        parse();
        if (fork() == 0) {
            reply();
            _exit(0);
        }
        wait(NULL);
    } else if (!strcmp(mode, "unbalanced")) {
        VGT_REGION_END();
        VGT_MARK(NULL);
        open_region();
        reply();
    } else if (!strcmp(mode, "names")) {
        for (int id = 0; id < 10100; id++) {
            char name[32];
            snprintf(name, sizeof name, "name %d", id);
            VGT_REGION(name);
        }
    } else {
        serve_all(NULL);
    }
    return 0;
}
