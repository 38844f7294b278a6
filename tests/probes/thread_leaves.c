/* A second thread ends or multiplies the process while the first is blocked or gone.
 * Usage: thread_leaves fork|exec|outlive
 *   fork      the second thread forks; the child has only that thread
 *   exec      it replaces the process
 *   outlive   the first thread has left through pthread_exit
 *
 * Right result: main > in_first 1,000, worker > in_second 2,000 and at_last 4,000, each once.
 */
#include "probe.h"
#include <pthread.h>
#include <sys/wait.h>

LEAF(in_first, 1000);
LEAF(in_second, 2000);
LEAF(at_last, 4000);

static pthread_t first;

static void *worker(void *arguments)
{
    char **argv = arguments;

    in_second();
    if (!strcmp(argv[1], "exec"))
        CHECK(!execl(argv[0], argv[0], "again", (char *)NULL));
    if (!strcmp(argv[1], "outlive"))
        CHECK(!pthread_join(first, NULL));
    if (!strcmp(argv[1], "fork") && fork())
        CHECK(wait(NULL) > 0);
    else
        at_last();
    return NULL;
}

int main(int argc, char **argv)
{
    pthread_t second;

    CHECK(argc == 2);
    if (!strcmp(argv[1], "again")) {
        at_last();
        return 0;
    }
    in_first();
    first = pthread_self();
    CHECK(!pthread_create(&second, NULL, worker, argv));
    if (!strcmp(argv[1], "outlive"))
        pthread_exit(NULL);
    pthread_join(second, NULL);
}
