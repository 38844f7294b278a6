/* So much work in each phase that the phases' totals show where it went, without any symbol.
 * Usage: [EXIT_FROM=constructor|deep|thread] phases
 *
 * Right result, give or take the C library's own work: constructors 10,000,000, main 20,000,000,
 * exit 40,000,000. The status is 0 if main returns and 5 otherwise. After an exit from the
 * constructor, main costs nothing.
 */
#include "probe.h"
#include <pthread.h>

LEAF(constructor_work, 10000000);
LEAF(main_work, 20000000);
LEAF(exit_work, 40000000);

static void exit_if_asked(const char *place)
{
    const char *asked = getenv("EXIT_FROM");
    if (asked && !strcmp(asked, place))
        exit(5);
}

__attribute__((constructor)) static void constructor(void)
{
    atexit(exit_work);
    constructor_work();
    exit_if_asked("constructor");
}

static void *worker(void *unused)
{
    exit_if_asked("thread");
    return NULL;
}

int main(void)
{
    pthread_t thread;

    main_work();
    exit_if_asked("deep");
    CHECK(!pthread_create(&thread, NULL, worker, NULL));
    pthread_join(thread, NULL);
}
