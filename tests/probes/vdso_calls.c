/* Asks for the time in ways that natively do and do not enter the kernel.
 *
 * Right result, in `syscalls` under each caller:
 *   through_vdso   10 each of clock_gettime, gettimeofday and time      0
 *   raw            10 of clock_gettime through syscall()               10
 *   cpu_clock      10 for a clock that the vDSO hands to the kernel    10
 */
#include "probe.h"
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>

static struct timespec now;

static void through_vdso(void)
{
    struct timeval coarse;
    CHECK(!clock_gettime(CLOCK_MONOTONIC, &now));
    CHECK(!gettimeofday(&coarse, NULL));
    CHECK(time(NULL) > 0);
}

static void raw(void)
{
    CHECK(!syscall(SYS_clock_gettime, CLOCK_MONOTONIC, &now));
}
static void cpu_clock(void)
{
    CHECK(!clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now));
}

int main(void)
{
    for (int i = 0; i < 10; i++) {
        through_vdso();
        raw();
        cpu_clock();
    }
}
