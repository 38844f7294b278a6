/* Steps inside steps, and work that only looks like a step.
 *
 * Right result:
 *   opens    has libinner's dlopen, relocation and constructors inside it
 *   waits    is not charged with the 1,000,000 instructions that its thread runs meanwhile
 *   forks    has a child that exits from it, and runs the handler that its parent registered
 *   reused   is one constructor of 10,000, though main calls it again
 *   main     fails to open a library, and closes libinner, whose destructor and handler run then;
 *            runs 100,000 before the mark "ready" and 200,000 in `serve`, its last call
 *   at exit  `handler` runs twice, from two lines, for 7,000 each
 * libidle, libhelper, libtable and libinner are never called. */
#include "probe.h"
#include <dlfcn.h>
#include <pthread.h>
#include <sys/wait.h>
#include <vgtimeline.h>

LEAF(thread_work, 1000000);
LEAF(reused, 10000);
LEAF(prepare, 100000);
LEAF(serve, 200000);
LEAF(handler, 7000);

static void *inner;

__attribute__((constructor(101))) static void opens(void)
{
    inner = dlopen("libinner.so", RTLD_NOW);
    CHECK(inner);
}

static void *run_thread(void *unused)
{
    thread_work();
    return unused;
}

__attribute__((constructor(102))) static void waits(void)
{
    pthread_t thread;
    CHECK(!pthread_create(&thread, NULL, run_thread, NULL) && !pthread_join(thread, NULL));
}

__attribute__((constructor(103))) static void forks(void)
{
    if (!fork())
        exit(0);
    CHECK(wait(NULL) > 0);
}

__attribute__((section(".init_array"), used)) static void (*slot)(void) = reused;

int main(void)
{
    slot();
    CHECK(!dlopen("/nonexistent/libabsent.so", RTLD_NOW));
    CHECK(!dlclose(inner));
    atexit(handler); /* first */
    atexit(handler); /* second */
    prepare();
    VGT_MARK("ready");
    serve();
}
