#include "repeat/timers.h"

#include <signal.h>
#include <sys/timerfd.h>

#include "repeat/scheduler.h"
#include "repeat/signal_routing.h"
#include "repeat/timer.h"
#include "tool/amd64.h"
#include "tool/system.h"

static Timer *timers;

ClockKind timers_classify_clock(Task *caller, int clock, Task **owner)
{
    enum {
        ID_SHIFT = 3,
        PER_THREAD = 4,
        KIND_MASK = 3,
        BY_DESCRIPTOR = 3
    };
    *owner = clock == CLOCK_THREAD_CPUTIME_ID ? caller : NULL;
    if (clock_is_calendar(clock))
        return CLOCK_KIND_CALENDAR;
    if (clock == CLOCK_PROCESS_CPUTIME_ID || clock == CLOCK_THREAD_CPUTIME_ID)
        return CLOCK_KIND_CPU;
    if (clock >= 0)
        return clock <= CLOCK_BOOTTIME_ALARM ? CLOCK_KIND_STEADY : CLOCK_KIND_OTHER;
    /* A negative clock holds the id of a process or thread, or 0 for the caller's. */
    int id = ~(clock >> ID_SHIFT);
    if ((clock & KIND_MASK) == BY_DESCRIPTOR)
        return CLOCK_KIND_OTHER;
    if (!(clock & PER_THREAD))
        return !id || id == VG_(getpid)() ? CLOCK_KIND_CPU : CLOCK_KIND_OTHER;
    *owner = id ? scheduler_task_with_id(id) : caller;
    return *owner ? CLOCK_KIND_CPU : CLOCK_KIND_OTHER;
}

Timer *timer_find(TimerKind kind, int id)
{
    Timer *timer = timers;
    while (timer && (timer->kind != kind || timer->id != id))
        timer = timer->next;
    return timer;
}

Timer *timer_add(TimerKind kind, int id, int clock)
{
    Timer **end = &timers;
    while (*end)
        end = &(*end)->next;
    *end = host_alloc(sizeof(Timer));
    **end = (Timer){.kind = kind, .id = id, .clock = clock, .deadline = NO_DEADLINE};
    return *end;
}

void timer_remove(Timer *timer)
{
    Timer **link = &timers;
    while (*link != timer)
        link = &(*link)->next;
    *link = timer->next;
    host_free(timer, sizeof *timer);
}

static uint64_t now_for(const Timer *timer)
{
    if (!timer->counts_cpu_time)
        return clock_now();
    return timer->cpu_owner ? scheduler_cpu_time(timer->cpu_owner) : clock_cpu_time();
}

static bool is_armed(const Timer *timer)
{
    return timer->deadline.time != NEVER;
}

static void arm_after(Timer *timer, uint64_t duration)
{
    timer->deadline = deadline_after(duration);
    timer->deadline.time = now_for(timer) + duration;
}

Setting timer_setting(const Timer *timer)
{
    uint64_t now = now_for(timer), time = timer->deadline.time;
    return (Setting){!is_armed(timer) ? 0 : time > now ? time - now : 1, timer->interval};
}

void timer_set(Timer *timer, Setting setting, const Task *absolute_for)
{
    timer->interval = setting.interval;
    timer->expiries = 0;
    if (!setting.value)
        timer->deadline = NO_DEADLINE;
    else if (!absolute_for)
        arm_after(timer, setting.value);
    else if (timer->counts_cpu_time)
        timer->deadline.time = setting.value;
    else
        timer->deadline = deadline_at(timer->clock, setting.value, absolute_for->calendar);
}

static Task *target_of(const Timer *timer)
{
    /* A profiler wants to sample the thread that used the time. */
    if (timer->kind == INTERVAL_TIMER && timer->counts_cpu_time && scheduler_running() &&
        signal_routing_wanted_by(scheduler_running()) & signal_bit(timer->event.sigev_signo))
        return scheduler_running();
    if (timer->event.sigev_notify != SIGEV_THREAD_ID)
        return NULL;
    return scheduler_task_with_id(timer->event._sigev_un._tid);
}

static void send_signal(Timer *timer, uint64_t expiries)
{
    int signal = timer->event.sigev_signo;
    Task *target = target_of(timer);
    if (!target && timer->event.sigev_notify != SIGEV_SIGNAL)
        return;
    /* A timer has at most one signal queued. */
    if (timer->queued_as &&
        (target ? target->sent_signals : signal_routing_pending()) & signal_bit(signal)) {
        timer->expiries += expiries;
        return;
    }
    static uint64_t signals_sent;
    timer->queued_as = ++signals_sent;
    timer->expiries = expiries - 1;
    siginfo_t information = {.si_signo = signal, .si_code = SI_TIMER};
    information.si_timerid = timer->id;
    information.si_overrun = (int)VG_MIN(timer->expiries, INT32_MAX);
    information.si_value = timer->event.sigev_value;
    if (target)
        KERNEL(rt_tgsigqueueinfo, VG_(getpid)(), target->real_id, signal, &information);
    else
        KERNEL(rt_sigqueueinfo, VG_(getpid)(), signal, &information);
    signal_routing_sent(target, signal, NULL);
}

void timers_signal_taken(int signal)
{
    Timer *first = NULL;
    for (Timer *timer = timers; timer; timer = timer->next)
        if (timer->queued_as && timer->event.sigev_signo == signal &&
            (!first || timer->queued_as < first->queued_as))
            first = timer;
    if (first)
        first->queued_as = 0;
}

void set_real_timerfd(int fd, int flags, Setting setting)
{
    struct itimerspec value = {time_as_timespec(setting.interval), time_as_timespec(setting.value)};
    KERNEL(timerfd_settime, fd, flags, &value, NULL);
}

/* The real timerfd only makes the descriptor ready. timers_after puts the right count in a read. */
static void make_ready(Timer *timer, uint64_t expiries)
{
    enum {
        MILLISECONDS_TO_EXPIRE = 1000
    };
    struct pollfd descriptor = {.fd = descriptors_for_object(timer->id), .events = POLLIN};
    timer->expiries += expiries;
    if (KERNEL(poll, &descriptor, 1, 0))
        return;
    set_real_timerfd(descriptor.fd, TFD_TIMER_ABSTIME, (Setting){.value = 1});
    KERNEL(poll, &descriptor, 1, MILLISECONDS_TO_EXPIRE);
    scheduler_check_own_descriptors(timer->id, VGT_WOKEN_BY_TIME);
}

/* Moves a due timer on, and returns how many periods have ended. */
static uint64_t rearm(Timer *timer)
{
    if (!timer->interval) {
        timer->deadline = NO_DEADLINE;
        return 1;
    }
    uint64_t late = now_for(timer) - timer->deadline.time;
    arm_after(timer, timer->interval - late % timer->interval);
    return 1 + late / timer->interval;
}

void timers_fire_due(void)
{
    for (Timer *timer = timers; timer; timer = timer->next) {
        if (timer->deadline.time > now_for(timer))
            continue;
        if (!timer->counts_cpu_time)
            deadline_await_real_time(timer->deadline);
        uint64_t expiries = rearm(timer);
        if (timer->kind == DESCRIPTOR_TIMER)
            make_ready(timer, expiries);
        else
            send_signal(timer, expiries);
    }
}

Deadline timers_next_deadline(void)
{
    Deadline next = NO_DEADLINE;
    for (const Timer *timer = timers; timer; timer = timer->next)
        if (!timer->counts_cpu_time && timer->deadline.time < next.time)
            next = timer->deadline;
    return next;
}

uint64_t timers_time_to_next(void)
{
    uint64_t shortest = NEVER;
    for (const Timer *timer = timers; timer; timer = timer->next)
        if (is_armed(timer))
            shortest = VG_MIN(shortest, timer_setting(timer).value);
    return shortest;
}

void timers_adjust_deadlines(void (*adjust)(Deadline *, uint64_t), uint64_t amount)
{
    for (Timer *timer = timers; timer; timer = timer->next)
        if (is_armed(timer) && !timer->counts_cpu_time)
            adjust(&timer->deadline, amount);
}

void timers_lend_to_kernel(uint64_t slack)
{
    for (Timer *timer = timers; timer; timer = timer->next) {
        if (timer->is_lent || !is_armed(timer) || timer->counts_cpu_time ||
            timer->kind == DESCRIPTOR_TIMER || timer->event.sigev_notify == SIGEV_NONE ||
            KERNEL(timer_create, CLOCK_MONOTONIC, &timer->event, &timer->stand_in))
            continue;
        uint64_t earliest = system_now() + slack;
        struct itimerspec value = {
            .it_value = time_as_timespec(VG_MAX(timer->deadline.real_time, earliest))};
        KERNEL(timer_settime, timer->stand_in, TIMER_ABSTIME, &value, NULL);
        timer->is_lent = true;
    }
}

void timers_take_back(void)
{
    for (Timer *timer = timers; timer; timer = timer->next) {
        if (!timer->is_lent)
            continue;
        timer->is_lent = false;
        struct itimerspec left = {0};
        KERNEL(timer_settime, timer->stand_in, 0, &(struct itimerspec){0}, &left);
        bool expired = !left.it_value.tv_sec && !left.it_value.tv_nsec;
        /* A signal that is still pending would go with its timer. It is sent again, from here. */
        SignalSet signal = signal_bit(timer->event.sigev_signo);
        bool undelivered = expired && signal_routing_pending() & signal;
        if (undelivered)
            KERNEL(rt_sigtimedwait, &signal, NULL, &(struct timespec){0}, sizeof signal);
        KERNEL(timer_delete, timer->stand_in);
        if (expired)
            deadline_skip_to(timer->deadline);
        if (expired && !undelivered)
            rearm(timer);
    }
}

Timer *timer_for_interval(int which)
{
    static const int signals[] = {
        [ITIMER_REAL] = SIGALRM, [ITIMER_VIRTUAL] = SIGVTALRM, [ITIMER_PROF] = SIGPROF};
    Timer *timer = timer_find(INTERVAL_TIMER, which);
    if (!timer) {
        timer = timer_add(INTERVAL_TIMER, which, CLOCK_MONOTONIC);
        timer->counts_cpu_time = which != ITIMER_REAL;
        timer->event =
            (struct sigevent){.sigev_signo = signals[which], .sigev_notify = SIGEV_SIGNAL};
    }
    return timer;
}

struct itimerval setting_as_itimerval(Setting setting)
{
    /* Rounded up, since 0 would mean that it is off. */
    return (struct itimerval){time_as_timeval(setting.interval),
                              time_as_timeval(setting.value + MICROSECOND - 1)};
}

void timers_share_descriptors(void)
{
    for (Timer *timer = timers, *next; timer; timer = next) {
        next = timer->next;
        if (timer->kind != DESCRIPTOR_TIMER)
            continue;
        /* Setting it forgets unread expiries, so it expires again at once. */
        Setting setting = timer_setting(timer);
        setting.value = timer->expiries ? 1 : setting.value;
        set_real_timerfd(descriptors_for_object(timer->id), 0, setting);
        timer_remove(timer);
    }
}

void timers_descriptor_closed(FileObject object)
{
    Timer *timer = timer_find(DESCRIPTOR_TIMER, object);
    if (timer && descriptors_for_object(object) < 0)
        timer_remove(timer);
}

void timers_forget_task(const Task *task)
{
    for (Timer *timer = timers; timer; timer = timer->next)
        if (timer->cpu_owner == task) {
            timer->cpu_owner = NULL;
            timer->deadline = NO_DEADLINE;
        }
}

void timers_after_fork(void)
{
    while (timers)
        timer_remove(timers);
}

void timers_before_exec(Handover *handover)
{
    timers_share_descriptors();
    for (const Timer *timer = timers; timer; timer = timer->next) {
        Setting setting = timer_setting(timer);
        struct itimerval value = setting_as_itimerval(setting);
        if (timer->kind == INTERVAL_TIMER && !handover) {
            KERNEL(setitimer, timer->id, &value, NULL);
        } else if (timer->kind == INTERVAL_TIMER) {
            handover->numbers.timer_values[timer->id] = setting.value;
            handover->numbers.timer_intervals[timer->id] = setting.interval;
        }
    }
}

void timers_after_exec(const Handover *handover)
{
    for (int which = ITIMER_REAL; which <= ITIMER_PROF; which++)
        if (handover->numbers.timer_values[which])
            timer_set(timer_for_interval(which),
                      (Setting){handover->numbers.timer_values[which],
                                handover->numbers.timer_intervals[which]},
                      NULL);
}
