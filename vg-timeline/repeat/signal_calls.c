#include "repeat/calls.h"

#include <signal.h>
#include <sys/signalfd.h>

#include "repeat/identity.h"
#include "repeat/scheduler.h"
#include "repeat/signal_routing.h"
#include "tool/amd64.h"
#include "tool/system.h"

static Handling suspend(Task *task, Wait *wait)
{
    /* Only a signal ends it. If the mask is what let it through, the real call does the rest. */
    return scheduler_wait(task, wait) ? FOR_KERNEL : CUT_OFF;
}

static Handling await_signals(Task *task, Wait *wait)
{
    const UWord *arguments = task->request.arguments;
    uint64_t duration = NEVER;
    if (arguments[3] != sizeof(SignalSet) ||
        !program_read(arguments[0], &wait->awaited_signals, sizeof(SignalSet)) ||
        (arguments[2] && !time_from_timespec(arguments[2], &duration)) || !duration)
        return FOR_KERNEL;
    if (arguments[2])
        wait->deadline = deadline_after(duration);
    for (;;) {
        if (!scheduler_wait(task, wait))
            return CUT_OFF;
        long result = KERNEL(rt_sigtimedwait, &wait->awaited_signals, arguments[1],
                             &(struct timespec){0}, sizeof(SignalSet));
        if (result != -EAGAIN || wait->woken == VGT_WOKEN_BY_TIME)
            return answer(task, result);
    }
}

Handling signal_calls_before(Task *task)
{
    const UWord *arguments = task->request.arguments;
    Wait wait = {.reason = VGT_WAIT_SIGNAL, .deadline = NO_DEADLINE};
    switch (task->request.number) {
    case __NR_pause:
        return suspend(task, &wait);
    case __NR_rt_sigsuspend:
        wait.replaces_mask = true;
        if (arguments[1] != sizeof wait.mask ||
            !program_read(arguments[0], &wait.mask, sizeof wait.mask))
            return FOR_KERNEL;
        return suspend(task, &wait);
    case __NR_rt_sigtimedwait:
        return await_signals(task, &wait);
    default:
        return PASSED_ON;
    }
}

static void sent_to_thread(UWord real_id, UWord signal)
{
    Task *target = scheduler_task_with_id((int)real_id);
    if (target)
        signal_routing_sent(target, (int)signal, spending.current);
}

static void read_signals(Task *task, struct signalfd_siginfo *signals, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        signal_routing_taken(task, (int)signals[i].ssi_signo);
        signals[i].ssi_pid = (uint32_t)identity_for_program((int)signals[i].ssi_pid);
    }
}

void signal_calls_after(Task *task)
{
    const Request *request = &task->request;
    const UWord *arguments = request->arguments;
    if (request->result == -EPIPE || request->result == -EFBIG) {
        int signal = request->result == -EPIPE ? SIGPIPE : SIGXFSZ;
        if (signal_routing_pending() & signal_bit(signal))
            signal_routing_sent(task, signal, spending.current);
    }
    if (request->result < 0)
        return;
    switch (request->number) {
    case __NR_kill:
    case __NR_rt_sigqueueinfo:
        if (((int)arguments[0] <= 0 || (int)arguments[0] == VG_(getpid)()) &&
            signal_routing_pending() & signal_bit((int)arguments[1]))
            signal_routing_sent(NULL, (int)arguments[1], spending.current);
        break;
    case __NR_read:
        if (descriptors_find((int)arguments[0])->object == SIGNALS_OBJECT)
            read_signals(task, (struct signalfd_siginfo *)arguments[1],
                         (size_t)request->result / sizeof(struct signalfd_siginfo));
        break;
    case __NR_tkill:
        sent_to_thread(arguments[0], arguments[1]);
        break;
    case __NR_tgkill:
    case __NR_rt_tgsigqueueinfo:
        sent_to_thread(arguments[1], arguments[2]);
        break;
    case __NR_rt_sigtimedwait:
        signal_routing_taken(task, (int)request->result);
        break;
    default:
        break;
    }
}
