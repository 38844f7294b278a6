/* Forks; the child calls setsid, changes directory, closes every descriptor,
 * and opens /dev/null as 0, 1 and 2.  The parent waits, so tests need not poll.
 *
 * Right result: in_parent 1,000 and in_daemon 2,000, in two recordings in the
 * starting directory.  The child's descriptors are 0, 1, 2, then 3; exit 0.
 */
#define _GNU_SOURCE
#include "probe.h"
#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

LEAF(in_parent, 1000);
LEAF(in_daemon, 2000);

int main(void)
{
    int status;

    if (fork()) {
        wait(&status);
        in_parent();
        return status != 0;
    }
    CHECK(setsid() > 0 && !chdir("/"));
    for (int fd = 0; fd < 1100; fd++)
        close(fd);
    syscall(SYS_close_range, 0, ~0U, 0);
    for (int fd = 0; fd < 4; fd++)
        CHECK(open("/dev/null", O_RDWR) == fd);
    in_daemon();
}
