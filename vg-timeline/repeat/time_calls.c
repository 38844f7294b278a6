#include "repeat/calls.h"

#include <sys/resource.h>
#include <sys/times.h>

#include "repeat/entropy.h"
#include "repeat/inputs.h"
#include "repeat/scheduler.h"
#include "repeat/timers.h"
#include "tool/options.h"
#include "tool/system.h"

#define TICK (10 * MILLISECOND)

enum {
    RUSAGE_OF_THREAD = 1
};

void wait_store_remaining(const Wait *wait)
{
    struct timespec precise = time_as_timespec(deadline_remaining(wait->deadline));
    struct timeval coarse = time_as_timeval(deadline_remaining(wait->deadline));
    program_write(wait->remaining_timespec, &precise, sizeof precise);
    program_write(wait->remaining_timeval, &coarse, sizeof coarse);
}

static Handling answer_with(Task *task, UWord address, const void *value, size_t bytes)
{
    return answer(task, program_write(address, value, bytes) ? 0 : -EFAULT);
}

static Handling get_time(Task *task, int clock, UWord address)
{
    uint64_t time;
    Task *owner;
    switch (timers_classify_clock(task, clock, &owner)) {
    case CLOCK_KIND_CALENDAR:
        time = clock_read_calendar(clock, 1, &task->calendar);
        break;
    case CLOCK_KIND_STEADY:
        time = entropy_disguise_time(clock_read());
        break;
    case CLOCK_KIND_CPU:
        time = owner ? scheduler_cpu_time(owner) : clock_cpu_time();
        break;
    default:
        return FOR_KERNEL;
    }
    struct timespec value = time_as_timespec(time);
    return answer_with(task, address, &value, sizeof value);
}

static Handling get_time_of_day(Task *task, UWord address, UWord zone)
{
    if (zone && !program_write(zone, &(uint64_t){0}, sizeof(uint64_t)))
        return answer(task, -EFAULT);
    struct timeval value =
        time_as_timeval(clock_read_calendar(CLOCK_REALTIME, MICROSECOND, &task->calendar));
    return address ? answer_with(task, address, &value, sizeof value) : answer(task, 0);
}

static Handling get_seconds(Task *task, UWord address)
{
    uint64_t seconds = clock_read_calendar(CLOCK_REALTIME, SECOND, &task->calendar) / SECOND;
    bool stored = !address || program_write(address, &seconds, sizeof seconds);
    return answer(task, stored ? (long)seconds : -EFAULT);
}

static Handling sleep_for(Task *task, int clock, int flags, UWord request, UWord remaining)
{
    uint64_t time;
    Task *owner;
    ClockKind kind = timers_classify_clock(task, clock, &owner);
    if ((kind != CLOCK_KIND_CALENDAR && kind != CLOCK_KIND_STEADY) ||
        !time_from_timespec(request, &time))
        return FOR_KERNEL;
    bool absolute = flags & TIMER_ABSTIME;
    Wait wait = {.reason = VGT_WAIT_SLEEP,
                 .deadline =
                     absolute ? deadline_at(clock, time, task->calendar) : deadline_after(time),
                 .remaining_timespec = absolute ? 0 : remaining};
    return scheduler_wait(task, &wait) ? answer(task, 0) : CUT_OFF;
}

Handling time_calls_before(Task *task)
{
    const UWord *arguments = task->request.arguments;
    switch (task->request.number) {
    case __NR_clock_gettime:
        return get_time(task, (int)arguments[0], arguments[1]);
    case __NR_gettimeofday:
        return get_time_of_day(task, arguments[0], arguments[1]);
    case __NR_time:
        return get_seconds(task, arguments[0]);
    case __NR_nanosleep:
        return sleep_for(task, CLOCK_MONOTONIC, 0, arguments[0], arguments[1]);
    case __NR_clock_nanosleep:
        return sleep_for(task, (int)arguments[0], (int)arguments[1], arguments[2], arguments[3]);
    case __NR_sched_yield:
        scheduler_yield();
        return answer(task, 0);
    default:
        return PASSED_ON;
    }
}

/* Only this process's CPU time is virtual. The rest is real, or zero under a seed. */
static void replace_usage(const Task *task, int whose, struct rusage *usage)
{
    if (options.seeded)
        VG_(memset)(usage, 0, sizeof *usage);
    else
        inputs_note(VGT_INPUT_USAGE);
    if (whose == RUSAGE_CHILDREN)
        return;
    usage->ru_utime =
        time_as_timeval(whose == RUSAGE_OF_THREAD ? scheduler_cpu_time(task) : clock_cpu_time());
    usage->ru_stime = time_as_timeval(0);
}

static void replace_times(struct tms *times)
{
    if (options.seeded)
        times->tms_cutime = times->tms_cstime = 0;
    else if (times->tms_cutime || times->tms_cstime)
        inputs_note(VGT_INPUT_USAGE);
    times->tms_utime = (clock_t)(clock_cpu_time() / TICK);
    times->tms_stime = 0;
}

void time_calls_after(Task *task)
{
    Request *request = &task->request;
    if (request->result < 0)
        return;
    if (request->number == __NR_getrusage)
        replace_usage(task, (int)request->arguments[0], (struct rusage *)request->arguments[1]);
    if (request->number == __NR_times) {
        if (request->arguments[0])
            replace_times((struct tms *)request->arguments[0]);
        request->result = (long)(clock_read() / TICK);
    }
}
