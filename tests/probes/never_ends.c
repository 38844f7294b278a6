/* Works for 1,000,000 instructions, then stays as it is until it is killed.
 * Usage: never_ends busy|read|write|sleep|lock|fifo
 *
 * Right result: before_the_end 1,000,000, in a trace that is cut short; with `busy`, also some
 * multiple of 1,000 in spinning. Creates `fifo` in the current folder.
 */
#include "probe.h"
#include <fcntl.h>
#include <semaphore.h>
#include <sys/stat.h>

LEAF(before_the_end, 1000000);
LEAF(spinning, 1000);

int main(int argc, char **argv)
{
    static char more_than_a_pipe_holds[1 << 21];
    sem_t never_posted;
    int fds[2];

    CHECK(argc == 2 && !pipe(fds) && !sem_init(&never_posted, 0, 0) && !mkfifo("fifo", 0600));
    alarm(120); /* in case the test is interrupted */
    before_the_end();
    while (!strcmp(argv[1], "busy"))
        spinning();
    if (!strcmp(argv[1], "read"))
        CHECK(read(fds[0], more_than_a_pipe_holds, 1) < 0);
    if (!strcmp(argv[1], "write"))
        CHECK(write(fds[1], more_than_a_pipe_holds, sizeof more_than_a_pipe_holds) < 0);
    if (!strcmp(argv[1], "sleep"))
        sleep(1000);
    if (!strcmp(argv[1], "lock"))
        sem_wait(&never_posted);
    if (!strcmp(argv[1], "fifo"))
        open("fifo", O_RDONLY);
    return 99;
}
