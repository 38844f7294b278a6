/* Starts one child each with fork, vfork and posix_spawn (of itself).
 *
 * Right result, summed over all processes: before_fork 100,000 once, not once
 * per child; in_fork 2,000; in_vfork 3,000; in_spawn 4,000 (only when exec is
 * followed); in_parent 5,000.  No process overwrites another's recording.
 */
#include "probe.h"
#include <spawn.h>
#include <sys/wait.h>

LEAF(before_fork, 100000);
LEAF(in_fork, 2000);
LEAF(in_vfork, 3000);
LEAF(in_spawn, 4000);
LEAF(in_parent, 5000);

static void reap(pid_t pid)
{
    int status;
    CHECK(waitpid(pid, &status, 0) == pid && status == 0);
}

int main(int argc, char **argv, char **envp)
{
    pid_t pid;

    if (argc > 1) {
        in_spawn();
        return 0;
    }
    before_fork();
    if (!(pid = fork())) {
        in_fork();
        _exit(0);
    }
    reap(pid);
    if (!(pid = vfork())) {
        in_vfork();
        _exit(0);
    }
    reap(pid);
    CHECK(!posix_spawn(&pid, argv[0], NULL, NULL, (char *[]){argv[0], "child", NULL}, envp));
    reap(pid);
    in_parent();
}
