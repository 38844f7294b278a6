/* Closes or replaces every descriptor above 2 that it could have, as daemons do, and works on.
 * Usage: descriptors close|close_range|dup2|dup3
 *
 * Right result: afterwards 2,000, in a complete trace, and the file `own` holds just "mine".
 * Prints the first descriptor that it gets, which is the same as without the recorder.
 */
#define _GNU_SOURCE
#include "probe.h"
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

LEAF(afterwards, 2000);

/* Valgrind keeps its descriptors just above the limit that it reports. */
enum {
    BEYOND_THE_LIMIT = 64
};

int main(int argc, char **argv)
{
    struct rlimit limit;
    int own = open("own", O_WRONLY | O_CREAT | O_APPEND, 0600);

    CHECK(argc == 2 && own >= 0 && !getrlimit(RLIMIT_NOFILE, &limit));
    printf("%d\n", own);
    for (int fd = own + 1; fd < (int)limit.rlim_cur + BEYOND_THE_LIMIT; fd++) {
        if (!strcmp(argv[1], "close"))
            close(fd);
        if (!strcmp(argv[1], "dup2"))
            dup2(own, fd);
        if (!strcmp(argv[1], "dup3"))
            dup3(own, fd, 0);
    }
    if (!strcmp(argv[1], "close_range"))
        syscall(SYS_close_range, own + 1, ~0U, 0);
    afterwards();
    CHECK(write(own, "mine", 4) == 4);
}
