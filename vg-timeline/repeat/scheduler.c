#include "repeat/scheduler.h"

#include <linux/futex.h>

#include "repeat/children.h"
#include "repeat/descriptors.h"
#include "repeat/inputs.h"
#include "repeat/outside.h"
#include "repeat/signal_routing.h"
#include "repeat/timers.h"
#include "tool/amd64.h"
#include "tool/options.h"
#include "tool/system.h"
#include "tool/threads.h"
#include "tool/timeline.h"

#define QUANTUM (250 * MICROSECOND)
#define OUTSIDE_INTERVAL (20 * MILLISECOND)
/* Of real time. A thread that is asleep in the kernel after this long is taken to be waiting. */
#define PATIENCE (200 * MILLISECOND)

enum {
    /* A call that should not wait gets this many times the patience, since a slow disk or a busy
     * machine must not change the order. */
    PATIENCE_FOR_QUICK_CALLS = 25,
    SYSCALL_NUMBERS = 512,
    THREAD_YIELDS = 4 /* the core's VgTs_Yielding */
};

static Task **tasks; /* by ThreadId */
static Task *first_task, *first_runnable, *first_waiting, *running;
static bool stopped;
static uint64_t turn_cpu_time, quantum_end, next_outside_check;
static uint64_t next_deadline = NEVER; /* no wait has an earlier one */

/* Numbers the running thread's stays in the kernel; 0 between them. Read without the lock. */
static volatile uint64_t kernel_visit;
static volatile bool kernel_visit_is_quick;
static volatile int kernel_visitor; /* its real id */
static uint64_t last_kernel_visit, kernel_entry_time;
static bool known_to_wait[SYSCALL_NUMBERS];

Task *scheduler_task(ThreadId tid)
{
    return tasks && !stopped ? tasks[tid] : NULL;
}

Task *scheduler_task_with_id(int real_id)
{
    Task *task = first_task;
    while (task && task->real_id != real_id)
        task = task->next;
    return task;
}

Task *scheduler_first_task(void)
{
    return first_task;
}

Task *scheduler_first_waiting(void)
{
    return first_waiting;
}

Task *scheduler_running(void)
{
    return running;
}

uint64_t scheduler_cpu_time(const Task *task)
{
    return task->cpu_time + (task == running ? clock_cpu_time() - turn_cpu_time : 0);
}

/* For the three lists of tasks, each linked through its own member. */
#define APPEND(first, member, task) \
    do {                            \
        Task **end = &(first);      \
        while (*end)                \
            end = &(*end)->member;  \
        *end = (task);              \
        (task)->member = NULL;      \
    } while (0)

#define REMOVE(first, member, task)      \
    do {                                 \
        Task **link = &(first);          \
        while (*link && *link != (task)) \
            link = &(*link)->member;     \
        if (*link)                       \
            *link = (task)->member;      \
    } while (0)

static void dequeue(Task *task)
{
    if (task->queued)
        REMOVE(first_runnable, next_runnable, task);
    task->queued = false;
}

static void enqueue(Task *task)
{
    dequeue(task);
    APPEND(first_runnable, next_runnable, task);
    task->queued = true;
}

void scheduler_nudge(Task *task)
{
    task->must_check_signals = true;
    /* At the front, where it leaves the others' order alone if there turns out to be nothing. */
    if (task->state == WAITING && !task->queued) {
        task->next_runnable = first_runnable;
        first_runnable = task;
        task->queued = true;
    }
}

void scheduler_requeue(Task *task)
{
    REMOVE(first_waiting, next_waiting, task);
    APPEND(first_waiting, next_waiting, task);
}

static void stop_waiting(Task *task)
{
    REMOVE(first_waiting, next_waiting, task);
    task->state = RUNNABLE;
}

void scheduler_wake(Task *task, VgtWoken woken)
{
    task->wait->woken = woken;
    task->wait->waker = woken == VGT_WOKEN_BY_THREAD ? spending.current : NULL;
    stop_waiting(task);
    enqueue(task);
}

void scheduler_check_own_descriptors(FileObject changed, VgtWoken woken)
{
    for (Task *task = first_waiting, *next; task; task = next) {
        next = task->next_waiting;
        const Wait *wait = task->wait;
        if (descriptors_depend_on(wait->descriptors, wait->descriptor_count, changed) &&
            descriptors_own_are_ready(wait->descriptors, wait->descriptor_count))
            scheduler_wake(task, woken);
    }
}

static Task *earliest_deadline(void)
{
    Task *earliest = NULL;
    for (Task *task = first_waiting; task; task = task->next_waiting)
        if (task->wait->deadline.time < (earliest ? earliest->wait->deadline.time : NEVER))
            earliest = task;
    next_deadline = earliest ? earliest->wait->deadline.time : NEVER;
    return earliest;
}

static void expire(void)
{
    timers_fire_due();
    while (next_deadline <= clock_now()) {
        Task *task = earliest_deadline();
        if (next_deadline > clock_now())
            break;
        deadline_await_real_time(task->wait->deadline);
        scheduler_wake(task, VGT_WOKEN_BY_TIME);
    }
}

static void give_turn(Task *next)
{
    if (running)
        running->cpu_time = scheduler_cpu_time(running);
    turn_cpu_time = clock_cpu_time();
    quantum_end = clock_now() + QUANTUM;
    kernel_visit = 0;
    if (next == running)
        return;
    if (running)
        running->has_turn = 0;
    running = next;
    if (next) {
        next->has_turn = 1;
        KERNEL(futex, &next->has_turn, FUTEX_WAKE_PRIVATE, 1);
    }
}

/* If no thread can run, one that waits gets the turn, and with it the job of waiting for all. */
static void pass_turn(void)
{
    Task *next = first_runnable;
    if (next)
        dequeue(next);
    else
        next = running && running->state == WAITING ? running : first_waiting;
    give_turn(next);
    if (!next)
        timers_lend_to_kernel(0);
}

static void send_away(void)
{
    running->state = AWAY;
    running->was_away = true;
    pass_turn();
}

typedef struct {
    uint64_t overdue_visit;  /* the holder of the turn has been in the kernel for too long */
    SignalSet stale_signals; /* pending for long: sent to this very thread from outside, perhaps */
} Alarm;

/* Sleeps until the turn comes, or something needs attention. */
static Alarm sleep_without_turn(Task *task)
{
    struct timespec patience = time_as_timespec(PATIENCE);
    uint64_t visit = 0;
    SignalSet pending = 0;
    for (unsigned rounds = 0; !*(volatile int *)&task->has_turn;) {
        if (KERNEL(futex, &task->has_turn, FUTEX_WAIT_PRIVATE, 0, &patience) != -ETIMEDOUT)
            continue;
        rounds = visit == kernel_visit ? rounds + 1 : 0;
        visit = kernel_visit;
        if (visit && rounds >= (kernel_visit_is_quick ? PATIENCE_FOR_QUICK_CALLS : 1) &&
            !system_thread_is_runnable(kernel_visitor))
            return (Alarm){.overdue_visit = visit};
        SignalSet earlier = pending;
        pending = signal_routing_pending();
        if (pending & earlier && !visit)
            return (Alarm){.stale_signals = pending & earlier};
    }
    return (Alarm){0};
}

static void await_turn(Task *task)
{
    while (running != task && !stopped) {
        VG_(release_BigLock)(task->tid, THREAD_YIELDS, "vgtimeline: turn");
        Alarm alarm = sleep_without_turn(task);
        VG_(acquire_BigLock)(task->tid, "vgtimeline: turn");
        if (stopped)
            break;
        if (alarm.stale_signals && signal_routing_has_pending(task))
            scheduler_nudge(task);
        if (alarm.overdue_visit && alarm.overdue_visit == kernel_visit) {
            /* Calls of this kind will not be given the benefit of the doubt again. */
            known_to_wait[running->request.number % SYSCALL_NUMBERS] = true;
            send_away();
        }
    }
}

/* With no thread able to run: waits for the outside, or skips to the next deadline. */
static void idle(Task *task)
{
    uint64_t start = 0;
    for (unsigned round = 0; !stopped; round++) {
        if (!first_runnable)
            outside_check(false);
        if (first_runnable)
            break;
        Task *earliest = earliest_deadline();
        Deadline deadline = timers_next_deadline();
        if (earliest && earliest->wait->deadline.time < deadline.time)
            deadline = earliest->wait->deadline;
        uint64_t now = system_now();
        if (now >= deadline.real_time) {
            deadline_skip_to(deadline);
            expire();
            signal_routing_offer(false);
            start = round = 0;
            continue;
        }
        if (!round) {
            start = now;
            timeline_before_waiting();
        }
        outside_prepare_sleep(task, VG_MIN(deadline.real_time - now, PATIENCE), round);
        VG_(release_BigLock)(task->tid, THREAD_YIELDS, "vgtimeline: idle");
        outside_sleep();
        VG_(acquire_BigLock)(task->tid, "vgtimeline: idle");
    }
    /* Under a seed, children.c accounts for the time that a child took. */
    const Task *woken = first_runnable;
    bool for_child = woken && woken->wait && woken->wait->reason == VGT_WAIT_CHILD;
    if (start && !(options.seeded && for_child))
        clock_owe(system_now() - start);
}

void scheduler_record_wait(Wait *wait)
{
    if (wait->recorded)
        return;
    wait->recorded = true;
    timeline_add(&(VgtRecord){.kind = VGT_RECORD_WAIT,
                              .wait = {.reason = wait->reason,
                                       .woken = wait->woken,
                                       .waker = wait->waker ? paths_define(wait->waker) : 0,
                                       .nanoseconds = clock_now() - wait->start_time}},
                 wait->path);
}

void scheduler_record_outside_wait(VgtWaitReason reason)
{
    scheduler_record_wait(&(Wait){.reason = reason,
                                  .woken = VGT_WOKEN_BY_OUTSIDE,
                                  .path = spending.current,
                                  .start_time = clock_now()});
}

bool scheduler_wait(Task *task, Wait *wait)
{
    wait->path = spending.current;
    wait->start_time = clock_now();
    wait->waker = NULL;
    wait->recorded = false;
    task->wait = wait;
    task->state = WAITING;
    APPEND(first_waiting, next_waiting, task);
    next_deadline = VG_MIN(next_deadline, wait->deadline.time);
    if (signal_routing_has_pending(task))
        scheduler_nudge(task);

    bool cut_off = false;
    while (task->state == WAITING && !cut_off) {
        expire();
        if (!first_runnable)
            idle(task);
        if (!stopped)
            pass_turn();
        await_turn(task);
        cut_off = stopped;
        if (!cut_off && task->state == WAITING && task->must_check_signals) {
            SignalOutcome outcome = signal_routing_check_waiting(task);
            cut_off = outcome == SIGNAL_HANDLED || stopped;
            /* Only the thread itself can see that its own signal has made a signalfd ready. */
            if (outcome == NO_SIGNAL && task->sent_signals &&
                descriptors_own_are_ready(wait->descriptors, wait->descriptor_count)) {
                wait->woken = VGT_WOKEN_BY_THREAD;
                wait->waker = task->signal_sender;
                stop_waiting(task);
            } else if (outcome != NO_SIGNAL) {
                stop_waiting(task);
            }
        }
    }
    task->wait = NULL;
    if (cut_off)
        return false;
    threads_activate(task->tid);
    scheduler_record_wait(wait);
    return true;
}

void scheduler_yield(void)
{
    quantum_end = 0;
}

void scheduler_continue(Task *task)
{
    if (running == task) {
        expire();
        if (clock_now() >= next_outside_check) {
            next_outside_check = clock_now() + OUTSIDE_INTERVAL;
            outside_check(true);
        }
        if (clock_now() >= quantum_end) {
            enqueue(task);
            pass_turn();
        }
    }
    await_turn(task);
    while (!stopped && task->must_check_signals)
        signal_routing_check_running(task);
}

/* Valgrind counts only some blocks, so a count stands for an unknown number of instructions. The
 * allowance is a guess that errs low, and is made again until the time has come. A quantum need
 * not be exact, so its guess is bolder. */
uint32_t scheduler_blocks_allowed(void)
{
    enum {
        TIMER_DIVISOR = 32,
        TIMER_MINIMUM = 16,
        QUANTUM_DIVISOR = 8,
        QUANTUM_MINIMUM = 2000
    };
    uint64_t allowed = timers_time_to_next() / TIMER_DIVISOR + TIMER_MINIMUM;
    if (first_task && first_task->next) {
        uint64_t left = quantum_end > clock_now() ? quantum_end - clock_now() : 0;
        allowed = VG_MIN(allowed, left / QUANTUM_DIVISOR + QUANTUM_MINIMUM);
    }
    return (uint32_t)VG_MIN(allowed, UINT32_MAX);
}

bool scheduler_is_alone(void)
{
    return !first_task->next && timers_next_deadline().time == NEVER && !children_may_exist();
}

void scheduler_enter_kernel(Task *task)
{
    const Request *request = &task->request;
    bool may_wait = request->expectation == MAY_WAIT;
    kernel_visit_is_quick = request->expectation < SHOULD_NOT_WAIT;
    kernel_visitor = task->real_id;
    kernel_visit = ++last_kernel_visit;
    kernel_entry_time = request->expectation == WAITS_FOR_DISK ? system_now() : 0;
    signal_routing_enter_kernel(task);
    /* With slack, so that a call which does not wait never meets a real timer. */
    if (request->expectation == SHOULD_NOT_WAIT && !first_task->next)
        timers_lend_to_kernel(PATIENCE);
    if (!may_wait)
        return;
    if (!first_runnable)
        timeline_before_waiting();
    if (!first_runnable && !first_waiting) {
        kernel_entry_time = system_now();
        timers_lend_to_kernel(0);
    } else if (known_to_wait[request->number % SYSCALL_NUMBERS]) {
        send_away();
    }
}

void scheduler_leave_kernel(Task *task)
{
    if (task->state == AWAY) {
        task->state = RUNNABLE;
        if (running)
            enqueue(task);
        else
            give_turn(task);
    } else {
        kernel_visit = 0;
        uint64_t elapsed = kernel_entry_time ? system_now() - kernel_entry_time : 0;
        if (elapsed > MILLISECOND || task->request.expectation == WAITS_FOR_DISK)
            clock_owe(elapsed);
    }
    timers_take_back();
    if (task->was_away) {
        task->was_away = false;
        inputs_note(VGT_INPUT_UNMODELLED_WAIT);
        scheduler_record_outside_wait(VGT_WAIT_UNMODELLED);
    }
}

Task *scheduler_add_task(ThreadId tid)
{
    if (!tasks)
        tasks = host_alloc(VG_N_THREADS * sizeof(Task *));
    Task *task = tasks[tid] = host_alloc(sizeof *task);
    task->tid = tid;
    if (first_task && !first_task->next)
        quantum_end = clock_now() + QUANTUM;
    APPEND(first_task, next, task);
    if (task == first_task) {
        task->cpu_time = clock_cpu_time();
        next_outside_check = clock_now() + OUTSIDE_INTERVAL;
        give_turn(task);
    } else {
        enqueue(task);
    }
    return task;
}

static void forget(Task *task)
{
    dequeue(task);
    REMOVE(first_waiting, next_waiting, task);
    REMOVE(first_task, next, task);
    tasks[task->tid] = NULL;
    timers_forget_task(task);
    host_free(task, sizeof *task);
}

void scheduler_remove_task(Task *task)
{
    if (running == task)
        pass_turn();
    forget(task);
}

void scheduler_keep_only(Task *task)
{
    for (Task *other = first_task, *next; other; other = next) {
        next = other->next;
        if (other != task)
            forget(other);
    }
    task->cpu_time = turn_cpu_time = 0;
}

void scheduler_stop(void)
{
    if (stopped)
        return;
    stopped = true;
    for (Task *task = first_task; task; task = task->next) {
        if (task->wait) {
            if (task->state == WAITING)
                task->wait->woken = VGT_WOKEN_NEVER;
            scheduler_record_wait(task->wait);
        }
        task->has_turn = 1;
        KERNEL(futex, &task->has_turn, FUTEX_WAKE_PRIVATE, 1);
    }
}
