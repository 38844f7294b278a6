/* Does 10,000,000 instructions of work, then dies by a signal.
 * Usage: killed [outside|self|term]
 *   outside  a child sends SIGKILL while the parent is blocked in pause
 *   self     raise(SIGKILL), which Valgrind's core intercepts
 *   term     as outside, with SIGTERM
 *
 * Right result: before_death 10,000,000, no exit handlers, death by that signal.
 * After `outside`, whatever was written is readable and marked as cut short.
 * The child has a recording of its own and can outlive the parent.
 */
#include "asleep.h"
#include <signal.h>

LEAF(before_death, 10000000);

int main(int argc, char **argv)
{
    const char *mode = argc > 1 ? argv[1] : "outside";
    pid_t parent = getpid();
    int fds[2];
    char byte;

    CHECK(!pipe(fds));
    if (strcmp(mode, "self") && !fork()) {
        close(fds[1]);
        CHECK(read(fds[0], &byte, 1) == 1);
        await_sleep(parent);
        kill(parent, strcmp(mode, "term") ? SIGKILL : SIGTERM);
        _exit(0);
    }
    before_death();
    if (!strcmp(mode, "self"))
        raise(SIGKILL);
    CHECK(write(fds[1], "x", 1) == 1);
    pause();
}
