#include "repeat/children.h"

#include <sys/resource.h>
#include <sys/wait.h>

#include "repeat/identity.h"
#include "repeat/inputs.h"
#include "repeat/scheduler.h"
#include "repeat/signal_routing.h"
#include "tool/amd64.h"
#include "tool/system.h"

/* Under a seed, a child takes at least this long, so that a loop which starts children until a
 * deadline does not have to start thousands. */
#define SHORTEST_CHILD (20 * MILLISECOND)

static bool have_children;

bool children_may_exist(void)
{
    return have_children;
}

void children_count_again(void)
{
    siginfo_t information;
    have_children =
        KERNEL(waitid, P_ALL, 0, &information, WEXITED | WNOHANG | WNOWAIT | __WALL) != -ECHILD;
}

static int options_of(const Request *request)
{
    return (int)request->arguments[request->number == __NR_wait4 ? 2 : 3];
}

/* Whether the wait would return now, with a child or an error. */
static bool would_return(const Task *task)
{
    const Request *request = &task->request;
    long type = (long)request->arguments[0], id = (int)request->arguments[1];
    int flags = options_of(request) | WNOHANG | WNOWAIT;
    if (request->number == __NR_wait4) {
        id = (int)request->arguments[0];
        type = id > 0 ? P_PID : id == -1 ? P_ALL : P_PGID;
        id = id ? (id < 0 ? -id : id) : VG_(getpgrp)();
        flags |= WEXITED;
    }
    siginfo_t information = {0};
    return KERNEL(waitid, type, id, &information, flags) || information.si_pid;
}

Handling children_before(Task *task)
{
    Request *request = &task->request;
    if (request->number != __NR_wait4 && request->number != __NR_waitid)
        return PASSED_ON;
    if (!have_children)
        return FOR_KERNEL;
    if (options_of(request) & WNOHANG) {
        inputs_note(VGT_INPUT_CHILD);
        return FOR_KERNEL;
    }
    Wait wait = {.reason = VGT_WAIT_CHILD,
                 .deadline = NO_DEADLINE,
                 .outside_is_ready = would_return,
                 .when_interrupted = RESTARTS_IF_ASKED};
    do {
        if (!scheduler_wait(task, &wait))
            return CUT_OFF;
    } while (!would_return(task));
    request->expectation = SHOULD_NOT_WAIT;
    return FOR_KERNEL;
}

void children_after(Task *task)
{
    const Request *request = &task->request;
    if (request->number != __NR_wait4 && request->number != __NR_waitid)
        return;
    bool is_wait4 = request->number == __NR_wait4;
    siginfo_t information = {0};
    if (!is_wait4 && !request->result)
        program_read(request->arguments[2], &information, sizeof information);
    int child = is_wait4 ? (int)request->result : information.si_pid;
    children_count_again();
    if (child <= 0)
        return;
    UWord usage = request->arguments[is_wait4 ? 3 : 4];
    if (options.seeded) {
        clock_leap_to(VG_MAX(clock_now() + SHORTEST_CHILD, identity_end_time(child)));
        program_write(usage, &(struct rusage){0}, sizeof(struct rusage));
    } else if (usage) {
        inputs_note(VGT_INPUT_USAGE);
    }
    signal_routing_offer(true);
}
