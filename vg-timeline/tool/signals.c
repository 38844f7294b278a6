#include "tool/signals.h"

#include "repeat/intercept.h"
#include "tool/instrument.h"
#include "tool/threads.h"
#include "tool/timeline.h"

void signals_before_delivery(ThreadId tid, Int signal, Bool alternate_stack)
{
    Thread *thread = threads_activate(tid);
    if (!thread)
        return;
    /* Other signals wait for the end of a block. */
    if (VG_(in_generated_code))
        instrument_count_until_fault(tid);
    intercept_before_handler(tid, signal);
    /* The core reports no end for a syscall that it is going to make again. */
    threads_end_syscall(thread, VGT_SYSCALL_INTERRUPTED, 0);
    timeline_count(VGT_SIGNALS, VG_(get_IP)(tid));
    /* The core says only whether the thread switches to the alternate stack now. */
    alternate_stack |=
        VG_(get_SP)(tid) - VG_(thread_get_altstack_min)(tid) < VG_(thread_get_altstack_size)(tid);
    timeline_add(
        &(VgtRecord){.kind = VGT_RECORD_SIGNAL,
                     .signal = {.number = (uint64_t)signal, .alternate_stack = alternate_stack}},
        spending.current);
    thread->arriving_signal = (unsigned)signal;
    thread->interrupted_sp = VG_(get_SP)(tid);
    thread->needs_resume = true;
}

void signals_after_return(ThreadId tid, Int signal)
{
    Thread *thread = threads_activate(tid);
    if (thread)
        thread->returned_from_handler = thread->needs_resume = true;
}

void host_handler_left(unsigned signal, bool returned)
{
    timeline_add(&(VgtRecord){.kind = VGT_RECORD_SIGNAL_END,
                              .signal_end = {.number = signal, .returned = returned}},
                 spending.current);
}
