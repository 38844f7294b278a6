#include "repeat/intercept.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "repeat/calls.h"
#include "repeat/children.h"
#include "repeat/descriptors.h"
#include "repeat/entropy.h"
#include "repeat/futex.h"
#include "repeat/identity.h"
#include "repeat/machine.h"
#include "repeat/outside.h"
#include "repeat/scheduler.h"
#include "repeat/signal_routing.h"
#include "repeat/timers.h"
#include "tool/amd64.h"
#include "tool/syscalls.h"
#include "tool/system.h"
#include "tool/threads.h"

/* Without this, a loop that polls the clock would need 50 million rounds to see a second pass. */
#define SYSCALL_DURATION MICROSECOND

static Handling (*const before[])(Task *task) = {
    identity_before,   descriptors_before, io_calls_before,     futex_before,   time_calls_before,
    poll_calls_before, timer_calls_before, signal_calls_before, children_before};

/* Identity is last, so that the others see real ids. */
static void (*const after[])(Task *task) = {descriptors_after, futex_after,        time_calls_after,
                                            timer_calls_after, signal_calls_after, children_after,
                                            entropy_after,     machine_after,      identity_after};

static uint64_t current_stream;
/* Of the thread or process that is being created. */
static int new_logical_id;

static bool names_fifo(UWord folder, UWord path)
{
    struct stat status;
    return !KERNEL(newfstatat, folder, path, &status, 0) && S_ISFIFO(status.st_mode);
}

/* For a call that no module models. */
static Expectation expectation_for(const Request *request)
{
    enum {
        WAIT_FOR_OPEN_FILE_LOCK = 38
    };
    const UWord *arguments = request->arguments;
    const VgtSyscall *known = vgt_syscall(request->number);
    bool may_wait = !known || known->waits != VGT_WAITS_NEVER;
    switch (request->number) {
    case __NR_open:
        may_wait = names_fifo((UWord)AT_FDCWD, arguments[0]);
        break;
    case __NR_openat:
        may_wait = names_fifo(arguments[0], arguments[1]);
        break;
    case __NR_fcntl:
        may_wait = (int)arguments[1] == F_SETLKW || (int)arguments[1] == WAIT_FOR_OPEN_FILE_LOCK;
        break;
    case __NR_flock:
        may_wait = !(arguments[1] & (LOCK_NB | LOCK_UN));
        break;
    case __NR_fsync:
    case __NR_fdatasync:
    case __NR_sync:
    case __NR_syncfs:
    case __NR_msync:
        return WAITS_FOR_DISK;
    case __NR_ioctl:
        return SHOULD_NOT_WAIT;
    default:
        break;
    }
    return may_wait ? MAY_WAIT : RETURNS_SOON;
}

static void restore_patched_memory(Request *request)
{
    if (request->patched_bytes)
        program_write(request->patched_address, request->unpatched, request->patched_bytes);
    request->patched_bytes = 0;
}

/* Puts `arguments` in the registers in which they differ from what is there. */
static void change_registers(ThreadId tid, const UWord *from, const UWord *to)
{
    for (int i = 0; i < VGT_MAX_SYSCALL_ARGUMENTS; i++)
        if (from[i] != to[i])
            register_set(tid, syscall_argument_registers[i], to[i]);
}

/* The core reports no end for a call that a signal restarts, so this has several callers. */
static void come_back(Task *task)
{
    Request *request = &task->request;
    if (!request->in_kernel)
        return;
    request->in_kernel = false;
    change_registers(task->tid, request->arguments, request->given);
    restore_patched_memory(request);
    threads_activate(task->tid);
    scheduler_leave_kernel(task);
}

/* Beyond SYSCALL_DURATION. Less than any real machine needs, so that no deadline comes early. */
static uint64_t extra_duration(const Request *request)
{
    enum {
        COPIED_BYTES_PER_NANOSECOND = 16
    };
    uint64_t bytes = request->result > 0 ? (uint64_t)request->result : 0;
    switch (request->number) {
    case __NR_getrandom:
        return bytes;
    case __NR_read:
    case __NR_readv:
    case __NR_pread64:
    case __NR_write:
    case __NR_writev:
    case __NR_pwrite64:
    case __NR_sendfile:
        return descriptors_find((int)request->arguments[0])->kind == FILE_RANDOM
                   ? bytes
                   : bytes / COPIED_BYTES_PER_NANOSECOND;
    default:
        return 0;
    }
}

static void finish(Task *task)
{
    Request *request = &task->request;
    restore_patched_memory(request);
    clock_spend(extra_duration(request));
    for (size_t i = 0; i < sizeof after / sizeof *after; i++)
        after[i](task);
    register_set(task->tid, REGISTER_SYSCALL_RESULT, (UWord)request->result);
    syscalls_end(task->tid, request->number, request->given, identity_show_result(request));
}

static Handling offer_to_models(Task *task)
{
    for (size_t i = 0; i < sizeof before / sizeof *before; i++) {
        Handling handling = before[i](task);
        if (handling != PASSED_ON)
            return handling;
    }
    task->request.expectation = expectation_for(&task->request);
    return FOR_KERNEL;
}

void WRAP(vgPlain_client_syscall)(ThreadId tid, UInt trap)
{
    Task *task = scheduler_task(tid);
    if (!task) {
        REAL(vgPlain_client_syscall)(tid, trap);
        return;
    }
    Request *request = &task->request;
    *request = (Request){.number = register_get(tid, REGISTER_SYSCALL_NUMBER)};
    for (int i = 0; i < VGT_MAX_SYSCALL_ARGUMENTS; i++)
        request->arguments[i] = request->given[i] =
            register_get(tid, syscall_argument_registers[i]);
    UWord shown[VGT_MAX_SYSCALL_ARGUMENTS];
    identity_show_arguments(request, shown);
    syscalls_begin(tid, request->number, shown);
    clock_spend(SYSCALL_DURATION);

    Handling handling = offer_to_models(task);
    if (handling == ANSWERED)
        finish(task);
    if (handling == FOR_KERNEL) {
        change_registers(tid, request->given, request->arguments);
        request->in_kernel = true;
        scheduler_enter_kernel(task);
        /* This does not return if a signal interrupts it. */
        REAL(vgPlain_client_syscall)(tid, trap);
    }
    /* A thread that is ending keeps the turn until it has ended. */
    if (scheduler_task(tid) && request->number != __NR_exit)
        scheduler_continue(task);
}

/* The core wants this hook along with the next. */
void intercept_before_kernel(ThreadId tid, UInt number, UWord *arguments, UInt argument_count)
{
}

void intercept_after_kernel(ThreadId tid, UInt number, UWord *arguments, UInt argument_count,
                            SysRes result)
{
    Task *task = scheduler_task(tid);
    if (!task)
        return;
    come_back(task);
    /* These two have no result. */
    if (number == __NR_exit || number == __NR_rt_sigreturn)
        return;
    long value = sr_isError(result) ? -(long)sr_Err(result) : (long)sr_Res(result);
    task->request.result = value;
    if (new_logical_id && value > 0) {
        identity_bind(new_logical_id, (int)value);
        for (Task *created = scheduler_first_task(); created; created = created->next)
            if (created->logical_id == new_logical_id)
                created->real_id = (int)value;
    }
    new_logical_id = 0;
    finish(task);
}

/* The core polls at the end of each of its time slices, after a syscall that may have made a signal
 * pending or unblocked one, and after one that a signal cut short. */
void WRAP(vgPlain_poll_signals)(ThreadId tid)
{
    Task *task = scheduler_task(tid);
    if (!task) {
        REAL(vgPlain_poll_signals)(tid);
        return;
    }
    come_back(task);
    task->must_check_signals = true;
    scheduler_continue(task);
}

void intercept_before_handler(ThreadId tid, int signal)
{
    Task *task = scheduler_task(tid);
    if (!task)
        return;
    come_back(task);
    signal_routing_deliver(task, signal);
    const Wait *wait = task->wait;
    if (!wait)
        return;
    if (!wait->partial_result &&
        (wait->when_interrupted == RESTARTS ||
         (wait->when_interrupted == RESTARTS_IF_ASKED && signal_routing_restarts(signal)))) {
        register_set(tid, REGISTER_IP, VG_(get_IP)(tid) - SYSCALL_INSTRUCTION_BYTES);
        return;
    }
    wait_store_remaining(wait);
    task->request.result = wait->partial_result ? wait->partial_result : -EINTR;
    finish(task);
    threads_activate(tid);
}

void intercept_before_running(ThreadId tid)
{
    /* The core returns to its scheduler, and so polls, when this counter runs out. */
    UWord counter_and_padding = register_get(tid, REGISTER_BLOCK_COUNTER);
    uint32_t allowed = scheduler_blocks_allowed();
    if ((uint32_t)counter_and_padding > allowed)
        register_set(tid, REGISTER_BLOCK_COUNTER, allowed);
}

void intercept_start(ThreadId tid, uint64_t stream)
{
    const Handover *handover = &options.handover;
    current_stream = stream;
    clock_start(handover->numbers.stream ? handover->numbers.time : CLOCK_FIRST_READING,
                handover->numbers.cpu_time);
    Task *task = scheduler_add_task(tid);
    task->logical_id = identity_init(handover);
    task->real_id = VG_(gettid)();
    timers_after_exec(handover);
    if (handover->numbers.stream)
        signal_routing_after_exec(task, handover);
    children_count_again();
}

void intercept_thread_created(ThreadId parent, ThreadId child)
{
    const Task *creator = parent == VG_INVALID_THREADID ? NULL : scheduler_task(parent);
    if (!creator)
        return;
    Task *task = scheduler_add_task(child);
    task->logical_id = new_logical_id = identity_reserve(current_stream);
    task->calendar = creator->calendar;
    if (creator->request.arguments[0] & VKI_CLONE_CHILD_CLEARTID)
        task->clear_on_exit = creator->request.arguments[3];
}

void intercept_thread_begins(ThreadId tid)
{
    Task *task = scheduler_task(tid);
    if (task)
        scheduler_continue(task);
}

void intercept_thread_ends(ThreadId tid)
{
    Task *task = scheduler_task(tid);
    if (!task)
        return;
    /* The core also reports, from its creator, a thread that the kernel refused to start. */
    if (task->real_id) {
        threads_activate(tid);
        futex_end_task(task);
    }
    signal_routing_end_task(task);
    scheduler_remove_task(task);
    if (!scheduler_first_task())
        intercept_stop();
}

void intercept_before_fork(void)
{
    new_logical_id = identity_reserve(current_stream);
    descriptors_before_fork();
    timers_share_descriptors();
}

void intercept_in_parent(void)
{
    children_count_again();
}

void intercept_in_child(ThreadId tid, uint64_t stream, uint64_t now)
{
    Task *task = scheduler_task(tid);
    current_stream = stream;
    clock_start(now, 0);
    entropy_start(stream);
    identity_become(new_logical_id);
    task->logical_id = new_logical_id;
    task->real_id = VG_(gettid)();
    const Request *request = &task->request;
    bool clears = request->number == __NR_clone && request->arguments[0] & VKI_CLONE_CHILD_CLEARTID;
    task->clear_on_exit = clears ? request->arguments[3] : 0;
    task->robust_list = 0;
    scheduler_keep_only(task);
    timers_after_fork();
    signal_routing_after_fork(task);
    outside_after_fork();
    children_count_again();
}

void intercept_before_exec(Handover *handover)
{
    timers_before_exec(handover);
    if (!handover)
        return;
    handover->numbers.time = clock_now();
    handover->numbers.cpu_time = clock_cpu_time();
    identity_before_exec(handover);
    signal_routing_before_exec(handover);
}

void intercept_stop(void)
{
    identity_set_end_time(clock_now());
    scheduler_stop();
}
