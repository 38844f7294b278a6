#include "repeat/calls.h"

#include "repeat/identity.h"
#include "repeat/timer.h"
#include "repeat/timers.h"
#include "tool/amd64.h"
#include "tool/system.h"

static int next_posix_id;

/* The addresses are the program's. `new_value` is read only if `sets`. */
static Handling exchange_interval(Task *task, int which, bool sets, UWord new_value,
                                  UWord old_value)
{
    Setting setting = {0};
    if (which < ITIMER_REAL || which > ITIMER_PROF ||
        (sets && new_value &&
         (!time_from_timeval(new_value, &setting.interval) ||
          !time_from_timeval(new_value + sizeof(struct timeval), &setting.value))))
        return FOR_KERNEL;
    Timer *timer = timer_for_interval(which);
    struct itimerval old = setting_as_itimerval(timer_setting(timer));
    if (sets)
        timer_set(timer, setting.value ? setting : (Setting){0}, NULL);
    bool stored = (sets && !old_value) || program_write(old_value, &old, sizeof old);
    return answer(task, stored ? 0 : -EFAULT);
}

static Handling set_alarm(Task *task, uint32_t seconds)
{
    Timer *timer = timer_for_interval(ITIMER_REAL);
    uint64_t left = timer_setting(timer).value;
    timer_set(timer, (Setting){.value = seconds * SECOND}, NULL);
    return answer(task, left ? (long)VG_MAX((left + SECOND / 2) / SECOND, 1) : 0);
}

static Handling exchange(Task *task, Timer *timer, bool sets, bool absolute, UWord new_value,
                         UWord old_value)
{
    Setting setting = {0}, current = timer_setting(timer);
    if (sets && (!time_from_timespec(new_value, &setting.interval) ||
                 !time_from_timespec(new_value + sizeof(struct timespec), &setting.value)))
        return answer(task, !new_value || program_can_read(new_value, sizeof(struct itimerspec))
                                ? -EINVAL
                                : -EFAULT);
    if (sets)
        timer_set(timer, setting, absolute ? task : NULL);
    if (sets && timer->kind == DESCRIPTOR_TIMER)
        set_real_timerfd((int)task->request.arguments[0], 0, (Setting){0});
    struct itimerspec old = {time_as_timespec(current.interval), time_as_timespec(current.value)};
    bool stored = (sets && !old_value) || program_write(old_value, &old, sizeof old);
    return answer(task, stored ? 0 : -EFAULT);
}

static Handling create(Task *task, int clock, UWord event_address, UWord id_address)
{
    Task *owner;
    ClockKind kind = timers_classify_clock(task, clock, &owner);
    struct sigevent event = {.sigev_value.sival_int = next_posix_id,
                             .sigev_signo = SIGALRM,
                             .sigev_notify = SIGEV_SIGNAL};
    if (event_address && !program_read(event_address, &event, sizeof event))
        return answer(task, -EFAULT);
    if (event.sigev_notify == SIGEV_THREAD_ID)
        event._sigev_un._tid = identity_for_kernel(event._sigev_un._tid);
    /* The kernel is the judge of what is valid. */
    int trial;
    long result = KERNEL(timer_create, clock, &event, &trial);
    if (result < 0)
        return answer(task, result);
    KERNEL(timer_delete, trial);
    if (kind == CLOCK_KIND_OTHER)
        return answer(task, -EOPNOTSUPP);
    if (!program_write(id_address, &next_posix_id, sizeof next_posix_id))
        return answer(task, -EFAULT);
    Timer *timer = timer_add(POSIX_TIMER, next_posix_id++, clock);
    timer->counts_cpu_time = kind == CLOCK_KIND_CPU;
    timer->cpu_owner = owner;
    timer->event = event;
    if (event.sigev_notify == SIGEV_THREAD)
        timer->event.sigev_notify = SIGEV_SIGNAL;
    return answer(task, 0);
}

static Handling use_timer(Task *task, Timer *timer)
{
    const UWord *arguments = task->request.arguments;
    if (!timer)
        return FOR_KERNEL;
    switch (task->request.number) {
    case __NR_timer_settime:
    case __NR_timerfd_settime:
        return exchange(task, timer, true, arguments[1] & TIMER_ABSTIME, arguments[2],
                        arguments[3]);
    case __NR_timer_getoverrun:
        return answer(task, (long)VG_MIN(timer->expiries, INT32_MAX));
    case __NR_timer_delete:
        timer_remove(timer);
        return answer(task, 0);
    default:
        return exchange(task, timer, false, false, 0, arguments[1]);
    }
}

/* Makes a timerfd virtual when it is set. The kernel does not say which clock it has, but only a
 * date is as large as 30 years. */
static Timer *descriptor_timer_to_set(int fd, UWord new_value)
{
    FileObject object = descriptors_find(fd)->object;
    Timer *timer = timer_find(DESCRIPTOR_TIMER, object);
    uint64_t value = 0;
    if (!timer && KERNEL(timerfd_gettime, fd, &(struct itimerspec){0}))
        return NULL;
    if (!timer) {
        descriptors_make_own(fd, FILE_EVENTS, object ? object : descriptors_new_object());
        timer = timer_add(DESCRIPTOR_TIMER, descriptors_find(fd)->object, CLOCK_MONOTONIC);
    }
    time_from_timespec(new_value + sizeof(struct timespec), &value);
    timer->clock = value > 1000000000 * SECOND ? CLOCK_REALTIME : CLOCK_MONOTONIC;
    return timer;
}

Handling timer_calls_before(Task *task)
{
    const UWord *arguments = task->request.arguments;
    int first = (int)arguments[0];
    switch (task->request.number) {
    case __NR_alarm:
        return set_alarm(task, (uint32_t)first);
    case __NR_setitimer:
        return exchange_interval(task, first, true, arguments[1], arguments[2]);
    case __NR_getitimer:
        return exchange_interval(task, first, false, 0, arguments[1]);
    case __NR_timer_create:
        return create(task, first, arguments[1], arguments[2]);
    case __NR_timer_settime:
    case __NR_timer_gettime:
    case __NR_timer_getoverrun:
    case __NR_timer_delete:
        return use_timer(task, timer_find(POSIX_TIMER, first));
    case __NR_timerfd_settime:
        return use_timer(task, descriptor_timer_to_set(first, arguments[2]));
    case __NR_timerfd_gettime:
        return use_timer(task, timer_find(DESCRIPTOR_TIMER, descriptors_find(first)->object));
    default:
        return PASSED_ON;
    }
}

void timer_calls_after(Task *task)
{
    const Request *request = &task->request;
    Timer *timer =
        request->number == __NR_read && request->result == sizeof(uint64_t)
            ? timer_find(DESCRIPTOR_TIMER, descriptors_find((int)request->arguments[0])->object)
            : NULL;
    if (timer && timer->expiries) {
        program_write(request->arguments[1], &timer->expiries, sizeof timer->expiries);
        timer->expiries = 0;
    }
}
