#include "repeat/signal_routing.h"

#include <signal.h>

#include "repeat/inputs.h"
#include "repeat/scheduler.h"
#include "repeat/timers.h"
#include "tool/amd64.h"

static SignalSet offered;     /* to some thread, and pending ever since */
static SignalSet sent_inside; /* to the process, and not yet taken */
static Path *process_sender;
static bool sigchld_released;

/* For the core's next look at the kernel's pending signals. */
static SignalSet pollable = ~(SignalSet)0;
static int polled_signal;
static bool handler_started;

/* Kept blocked during the running thread's syscall. Read without Valgrind's lock. */
static volatile SignalSet blocked_in_kernel;

SignalSet signal_routing_pending(void)
{
    SignalSet pending = 0;
    KERNEL(rt_sigpending, &pending, sizeof pending);
    return pending;
}

static SignalSet mask_of(const Task *task)
{
    vki_sigset_t mask = {{0}};
    VG_(do_sys_sigprocmask)(task->tid, VKI_SIG_SETMASK, NULL, &mask);
    return mask.sig[0];
}

/* A Valgrind that is starting would die of a signal without a word, and leave the trace cut short.
 * So all are blocked until the next recorder runs. */
void signal_routing_before_exec(Handover *handover)
{
    vki_sigset_t all = {{~(SignalSet)0}}, mask;
    VG_(do_sys_sigprocmask)(VG_(get_running_tid)(), VKI_SIG_SETMASK, &all, &mask);
    handover->numbers.signal_mask = mask.sig[0];
}

void signal_routing_after_exec(Task *task, const Handover *handover)
{
    vki_sigset_t mask = {{handover->numbers.signal_mask}};
    VG_(do_sys_sigprocmask)(task->tid, VKI_SIG_SETMASK, &mask, NULL);
    task->must_check_signals = true;
}

SignalSet signal_routing_wanted_by(const Task *task)
{
    const Wait *wait = task->state == WAITING ? task->wait : NULL;
    if (!wait)
        return ~mask_of(task);
    return ~(wait->replaces_mask ? wait->mask : mask_of(task)) | wait->awaited_signals;
}

/* Signals that `task` must leave where they are. */
static SignalSet kept_from(const Task *task)
{
    SignalSet kept = sigchld_released ? 0 : signal_bit(SIGCHLD);
    for (const Task *other = scheduler_first_task(); offered && other; other = other->next)
        if (other != task)
            kept |= other->offered_signals;
    return kept & ~task->sent_signals;
}

static SignalSet takeable_by(const Task *task)
{
    SignalSet pending = signal_routing_pending();
    return pending ? pending & signal_routing_wanted_by(task) & ~kept_from(task) : 0;
}

bool signal_routing_has_pending(const Task *task)
{
    return takeable_by(task) != 0;
}

void signal_routing_offer(bool release_sigchld)
{
    SignalSet pending = signal_routing_pending();
    offered &= pending;
    sigchld_released |= release_sigchld && pending & signal_bit(SIGCHLD);
    SignalSet fresh = pending & ~offered & ~(sigchld_released ? 0 : signal_bit(SIGCHLD));
    /* The kernel reports the running thread's own signals along with the process's. */
    if (scheduler_running())
        fresh &= ~scheduler_running()->sent_signals | sent_inside;
    for (Task *task = scheduler_first_task(); fresh && task; task = task->next) {
        /* The kernel itself delivers to a thread that waits in it with its own mask. */
        bool is_deaf = task->state == AWAY && task->request.expectation != MAY_WAIT;
        SignalSet taken = is_deaf ? 0 : fresh & signal_routing_wanted_by(task);
        if (!taken)
            continue;
        task->offered_signals |= taken;
        offered |= taken;
        fresh &= ~taken;
        scheduler_nudge(task);
    }
}

void signal_routing_sent(Task *target, int signal, Path *sender)
{
    if (!signal_bit(signal))
        return;
    if (target) {
        target->sent_signals |= signal_bit(signal);
        target->signal_sender = sender;
        scheduler_nudge(target);
    } else {
        sent_inside |= signal_bit(signal);
        process_sender = sender;
        signal_routing_offer(signal == SIGCHLD);
    }
    /* A signalfd may now be ready. */
    scheduler_check_own_descriptors(SIGNALS_OBJECT,
                                    sender ? VGT_WOKEN_BY_THREAD : VGT_WOKEN_BY_TIME);
}

static Path *sender_of(const Task *task, SignalSet signals)
{
    if (task->sent_signals & signals)
        return task->signal_sender;
    return sent_inside & signals ? process_sender : NULL;
}

static void forget_signal(Task *task, int signal)
{
    SignalSet bit = signal_bit(signal);
    /* Real-time signals queue up. */
    SignalSet gone = signal >= FIRST_QUEUED_SIGNAL ? bit & ~signal_routing_pending() : bit;
    if (task->sent_signals & bit)
        task->sent_signals &= ~gone;
    else
        sent_inside &= ~gone;
    timers_signal_taken(signal);
    task->offered_signals &= ~bit;
    offered &= ~bit;
    sigchld_released &= signal != SIGCHLD;
}

void signal_routing_taken(Task *task, int signal)
{
    const SignalSet faults = signal_bit(SIGSEGV) | signal_bit(SIGBUS) | signal_bit(SIGILL) |
                             signal_bit(SIGFPE) | signal_bit(SIGTRAP);
    if (!((task->sent_signals | sent_inside | faults) & signal_bit(signal)))
        inputs_note(signal == SIGCHLD ? VGT_INPUT_CHILD : VGT_INPUT_OUTSIDE_SIGNAL);
    forget_signal(task, signal);
}

void signal_routing_deliver(Task *task, int signal)
{
    handler_started = true;
    if (task->wait) {
        task->wait->woken = VGT_WOKEN_BY_SIGNAL;
        task->wait->waker = sender_of(task, signal_bit(signal));
        scheduler_record_wait(task->wait);
    }
    signal_routing_taken(task, signal);
}

Int WRAP(vgPlain_sigtimedwait_zero)(const vki_sigset_t *wanted, vki_siginfo_t *information)
{
    /* Before an exec the core throws pending signals away, though they should survive it. */
    if (!scheduler_task(VG_(get_running_tid)()))
        return 0;
    vki_sigset_t allowed = {{wanted->sig[0] & pollable}};
    return polled_signal = REAL(vgPlain_sigtimedwait_zero)(&allowed, information);
}

/* What a thread wanted and did not find was sent to another thread, and is not offered again. */
static void withdraw_offers(Task *task, SignalSet not_found)
{
    SignalSet withdrawn = task->offered_signals & ~not_found;
    task->offered_signals = 0;
    offered &= ~withdrawn;
    if (withdrawn)
        signal_routing_offer(false);
}

void signal_routing_end_task(Task *task)
{
    offered &= ~task->offered_signals;
    task->offered_signals = 0;
}

/* Has the core act on one signal. True if that started a handler. */
static bool poll_once(Task *task, SignalSet allowed)
{
    pollable = allowed;
    polled_signal = 0;
    handler_started = false;
    REAL(vgPlain_poll_signals)(task->tid);
    pollable = ~(SignalSet)0;
    if (polled_signal > 0 && !handler_started)
        forget_signal(task, polled_signal);
    task->must_check_signals = polled_signal > 0;
    if (!task->must_check_signals)
        withdraw_offers(task, signal_routing_wanted_by(task));
    return handler_started;
}

void signal_routing_check_running(Task *task)
{
    if (scheduler_first_task()->next)
        signal_routing_offer(false);
    poll_once(task, ~kept_from(task));
}

static vki_sigaction_fromK_t action_for(int signal)
{
    vki_sigaction_fromK_t action = {0};
    VG_(do_sys_sigaction)(signal, NULL, &action);
    return action;
}

/* A signal that is ignored ends no wait, even one whose mask unblocks it. */
static bool discard_if_ignored(Task *task, int signal)
{
    const SignalSet ignored_by_default =
        signal_bit(SIGCHLD) | signal_bit(SIGURG) | signal_bit(SIGWINCH) | signal_bit(SIGCONT);
    SignalSet set = signal_bit(signal);
    __vki_sighandler_t handler = action_for(signal).ksa_handler;
    if (handler != VKI_SIG_IGN && !(handler == VKI_SIG_DFL && set & ignored_by_default))
        return false;
    KERNEL(rt_sigtimedwait, &set, NULL, &(struct timespec){0}, sizeof set);
    forget_signal(task, signal);
    return true;
}

SignalOutcome signal_routing_check_waiting(Task *task)
{
    Wait *wait = task->wait;
    while (task->must_check_signals && scheduler_task(task->tid)) {
        SignalSet takeable = takeable_by(task);
        SignalSet for_kernel = takeable & (mask_of(task) | wait->awaited_signals);
        SignalSet unblocked = for_kernel & ~wait->awaited_signals;
        if (unblocked && discard_if_ignored(task, __builtin_ctzll(unblocked) + 1))
            continue;
        if (for_kernel) {
            wait->woken = VGT_WOKEN_BY_SIGNAL;
            wait->waker = sender_of(task, for_kernel);
            return SIGNAL_FOR_KERNEL;
        }
        if (poll_once(task, takeable))
            return SIGNAL_HANDLED;
    }
    return NO_SIGNAL;
}

bool signal_routing_restarts(int signal)
{
    return action_for(signal).sa_flags & VKI_SA_RESTART;
}

SignalSet signal_routing_that_stop(const Task *task)
{
    SignalSet stopping = 0;
    for (int signal = SIGTSTP; signal <= SIGTTOU; signal++)
        if (action_for(signal).ksa_handler == VKI_SIG_DFL)
            stopping |= signal_bit(signal);
    return stopping & ~mask_of(task);
}

void signal_routing_enter_kernel(const Task *task)
{
    blocked_in_kernel = task->request.expectation == MAY_WAIT ? 0 : kept_from(task);
}

/* The core unblocks the thread's signals for every syscall that might block. */
UWord WRAP(vgModuleLocal_do_syscall_for_client_WRK)(Word number, void *guest_state,
                                                    const vki_sigset_t *mask, vki_sigset_t *saved,
                                                    Word mask_bytes)
{
    vki_sigset_t stricter = {{mask->sig[0] | blocked_in_kernel}};
    return REAL(vgModuleLocal_do_syscall_for_client_WRK)(number, guest_state, &stricter, saved,
                                                         mask_bytes);
}

void signal_routing_after_fork(Task *task)
{
    offered = sent_inside = task->sent_signals = task->offered_signals = 0;
    sigchld_released = false;
}
