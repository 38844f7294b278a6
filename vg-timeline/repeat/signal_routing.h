/* Decides which thread takes each signal, and when.
 *
 * Valgrind keeps signals blocked while it runs the program, so they wait in the kernel until a
 * thread polls for them. One sent from within the process is taken when its thread next has the
 * turn. SIGCHLD is held back until the child is waited for or the outside is looked at. */
#ifndef VGT_REPEAT_SIGNAL_ROUTING_H
#define VGT_REPEAT_SIGNAL_ROUTING_H

#include "repeat/task.h"
#include "tool/options.h"

SignalSet signal_routing_pending(void);
/* Whether `task`, which must be the calling thread, has a signal that it could take now. */
bool signal_routing_has_pending(const Task *task);
SignalSet signal_routing_wanted_by(const Task *task);

/* Offers each signal that is pending for the process to the oldest thread that wants it. */
void signal_routing_offer(bool release_sigchld);
/* Call after sending a signal from within the process. `target` is NULL for the whole process, and
 * `sender` for a timer. */
void signal_routing_sent(Task *target, int signal, Path *sender);
/* Call when a syscall has taken a signal. */
void signal_routing_taken(Task *task, int signal);

typedef enum {
    NO_SIGNAL,
    SIGNAL_HANDLED,   /* a handler's frame has been pushed */
    SIGNAL_FOR_KERNEL /* one is pending that the syscall itself takes or unblocks */
} SignalOutcome;

SignalOutcome signal_routing_check_waiting(Task *task);
void signal_routing_check_running(Task *task);
/* Call before any handler's frame is pushed. */
void signal_routing_deliver(Task *task, int signal);
bool signal_routing_restarts(int signal);

void signal_routing_enter_kernel(const Task *task);
/* The job-control signals that would now stop the process. */
SignalSet signal_routing_that_stop(const Task *task);
void signal_routing_end_task(Task *task);
void signal_routing_after_fork(Task *task);
void signal_routing_before_exec(Handover *handover);
void signal_routing_after_exec(Task *task, const Handover *handover);

#endif
