/* A thread as the scheduler sees it, the syscall that it is making, and what it waits for. */
#ifndef VGT_REPEAT_TASK_H
#define VGT_REPEAT_TASK_H

#include <errno.h>
#include <poll.h>

#include "core/paths.h"
#include "format/syscalls.h"
#include "repeat/clock.h"
#include "tool/valgrind.h"

/* One bit for each signal, as the kernel has them. */
typedef uint64_t SignalSet;

enum {
    FIRST_QUEUED_SIGNAL = 32
};

static inline SignalSet signal_bit(int signal)
{
    return signal >= 1 && signal <= 64 ? UINT64_C(1) << (signal - 1) : 0;
}

typedef struct Task Task;

typedef struct Wait {
    VgtWaitReason reason;
    Deadline deadline;

    /* What else ends it. */
    Addr futex;
    uint32_t futex_bits, futex_value;
    uint64_t spurious_wake_time;
    struct pollfd *descriptors;
    size_t descriptor_count;
    bool (*outside_is_ready)(const Task *task); /* for what no descriptor announces */
    SignalSet awaited_signals;
    bool replaces_mask; /* with `mask`, as ppoll and sigsuspend do */
    SignalSet mask;

    /* What a handler does to the syscall. */
    enum {
        FAILS,
        RESTARTS_IF_ASKED,
        RESTARTS
    } when_interrupted;
    long partial_result; /* returned instead, if not 0 */
    Addr remaining_timespec, remaining_timeval;

    /* Filled in by the scheduler. */
    Path *path, *waker;
    uint64_t start_time;
    VgtWoken woken;
    bool recorded;
} Wait;

/* Tells the program how much of its time-out is left, if it asked. */
void wait_store_remaining(const Wait *wait);

/* What is known of how long a syscall will stay in the kernel. */
typedef enum {
    RETURNS_SOON,
    WAITS_FOR_DISK,  /* keeps the turn, but its time is owed */
    SHOULD_NOT_WAIT, /* it was ready, but another process may get there first */
    MAY_WAIT
} Expectation;

typedef struct {
    UWord number;
    UWord arguments[VGT_MAX_SYSCALL_ARGUMENTS]; /* for the kernel, with real ids */
    UWord given[VGT_MAX_SYSCALL_ARGUMENTS];     /* by the program */
    long result;
    Expectation expectation;
    bool in_kernel;
    struct pollfd *file; /* that a modelled read or write is using, or NULL */
    /* Part of the program's memory that is changed while the kernel reads it. */
    Addr patched_address;
    size_t patched_bytes;
    char unpatched[64];
} Request;

/* How a module has dealt with a request. */
typedef enum {
    PASSED_ON,  /* to the next module, and in the end to the kernel */
    FOR_KERNEL, /* at once */
    ANSWERED,   /* with `result` */
    CUT_OFF     /* a handler is about to run or the process is ending: leave the registers alone */
} Handling;

struct Task {
    ThreadId tid;
    int real_id, logical_id;
    Task *next; /* in order of creation */
    Task *next_runnable, *next_waiting;
    enum {
        RUNNABLE,
        WAITING,
        AWAY
    } state; /* away: in the kernel, without the turn */
    bool queued, was_away;
    int has_turn; /* a futex word */

    Request request;
    Wait *wait;
    uint64_t cpu_time; /* until its current turn */
    CalendarReading calendar;

    bool must_check_signals;
    SignalSet sent_signals;    /* to this thread, from within the process */
    SignalSet offered_signals; /* to the process, and left for this thread to take */
    Path *signal_sender;

    Addr clear_on_exit, robust_list;
};

static inline Handling answer(Task *task, long result)
{
    task->request.result = result;
    return ANSWERED;
}

#endif
