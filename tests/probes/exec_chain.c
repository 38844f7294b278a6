/* A failed execve, then a successful one of itself (same pid).
 *
 * Right result: before_exec 1,000; execve = ENOENT; after_failure 2,000; an
 * execve that never returns; second_image 4,000 (only when exec is followed);
 * exit 7.  The first image's recording survives whether or not exec is followed.
 */
#include "probe.h"
#include <errno.h>

LEAF(before_exec, 1000);
LEAF(after_failure, 2000);
LEAF(second_image, 4000);

int main(int argc, char **argv)
{
    if (argc > 1) {
        second_image();
        return 7;
    }
    before_exec();
    execl("/nonexistent/program", "program", (char *)NULL);
    CHECK(errno == ENOENT);
    after_failure();
    execl(argv[0], argv[0], "second", (char *)NULL);
    return 99;
}
