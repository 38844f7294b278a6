#include "repeat/timers.h"

#include <signal.h>
#include <sys/timerfd.h>

#include "repeat/identity.h"
#include "repeat/scheduler.h"
#include "repeat/signal_routing.h"
#include "tool/amd64.h"
#include "tool/system.h"

typedef enum {
    INTERVAL_TIMER,
    POSIX_TIMER,
    DESCRIPTOR_TIMER
} TimerKind;

typedef struct Timer {
    struct Timer *next;
    TimerKind kind;
    int id; /* ITIMER_*, the POSIX id, or the FileObject */
    int clock;
    bool counts_cpu_time;
    const Task *cpu_owner;
    Deadline deadline; /* on its own clock */
    uint64_t interval;
    struct sigevent event; /* with a real thread id */
    uint64_t expiries;     /* a timerfd's unread ones; a POSIX timer's overruns */
    uint64_t queued_as;    /* orders the signals that have not been taken; 0 if it has none */
    bool is_lent;
    int stand_in;
} Timer;

/* The value and interval of a timer. */
typedef struct {
    uint64_t value, interval;
} Setting;

static Timer *timers;
static int next_posix_id;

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
    for (*owner = id ? scheduler_first_task() : caller; *owner; *owner = (*owner)->next)
        if (!id || (*owner)->real_id == id)
            return CLOCK_KIND_CPU;
    return CLOCK_KIND_OTHER;
}

static Timer *find(TimerKind kind, int id)
{
    Timer *timer = timers;
    while (timer && (timer->kind != kind || timer->id != id))
        timer = timer->next;
    return timer;
}

static Timer *add(TimerKind kind, int id, int clock)
{
    Timer **end = &timers;
    while (*end)
        end = &(*end)->next;
    *end = host_alloc(sizeof(Timer));
    **end = (Timer){.kind = kind, .id = id, .clock = clock, .deadline = NO_DEADLINE};
    return *end;
}

static void remove_timer(Timer *timer)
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

static Setting setting_of(const Timer *timer)
{
    uint64_t now = now_for(timer), time = timer->deadline.time;
    return (Setting){!is_armed(timer) ? 0 : time > now ? time - now : 1, timer->interval};
}

static void set(Timer *timer, Setting setting, const Task *absolute_for)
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
    Task *task = scheduler_first_task();
    while (task && task->real_id != timer->event._sigev_un._tid)
        task = task->next;
    return task;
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

static void set_real_timerfd(int fd, int flags, Setting setting)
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
            shortest = VG_MIN(shortest, setting_of(timer).value);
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

static Timer *interval_timer(int which)
{
    static const int signals[] = {
        [ITIMER_REAL] = SIGALRM, [ITIMER_VIRTUAL] = SIGVTALRM, [ITIMER_PROF] = SIGPROF};
    Timer *timer = find(INTERVAL_TIMER, which);
    if (!timer) {
        timer = add(INTERVAL_TIMER, which, CLOCK_MONOTONIC);
        timer->counts_cpu_time = which != ITIMER_REAL;
        timer->event =
            (struct sigevent){.sigev_signo = signals[which], .sigev_notify = SIGEV_SIGNAL};
    }
    return timer;
}

static struct itimerval as_itimerval(Setting setting)
{
    /* Rounded up, since 0 would mean that it is off. */
    return (struct itimerval){time_as_timeval(setting.interval),
                              time_as_timeval(setting.value + MICROSECOND - 1)};
}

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
    Timer *timer = interval_timer(which);
    struct itimerval old = as_itimerval(setting_of(timer));
    if (sets)
        set(timer, setting.value ? setting : (Setting){0}, NULL);
    bool stored = (sets && !old_value) || program_write(old_value, &old, sizeof old);
    return answer(task, stored ? 0 : -EFAULT);
}

static Handling set_alarm(Task *task, uint32_t seconds)
{
    Timer *timer = interval_timer(ITIMER_REAL);
    uint64_t left = setting_of(timer).value;
    set(timer, (Setting){.value = seconds * SECOND}, NULL);
    return answer(task, left ? (long)VG_MAX((left + SECOND / 2) / SECOND, 1) : 0);
}

static Handling exchange(Task *task, Timer *timer, bool sets, bool absolute, UWord new_value,
                         UWord old_value)
{
    Setting setting = {0}, current = setting_of(timer);
    if (sets && (!time_from_timespec(new_value, &setting.interval) ||
                 !time_from_timespec(new_value + sizeof(struct timespec), &setting.value)))
        return answer(task, !new_value || program_can_read(new_value, sizeof(struct itimerspec))
                                ? -EINVAL
                                : -EFAULT);
    if (sets)
        set(timer, setting, absolute ? task : NULL);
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
    Timer *timer = add(POSIX_TIMER, next_posix_id++, clock);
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
        remove_timer(timer);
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
    Timer *timer = find(DESCRIPTOR_TIMER, object);
    uint64_t value = 0;
    if (!timer && KERNEL(timerfd_gettime, fd, &(struct itimerspec){0}))
        return NULL;
    if (!timer) {
        descriptors_make_own(fd, FILE_EVENTS, object ? object : descriptors_new_object());
        timer = add(DESCRIPTOR_TIMER, descriptors_find(fd)->object, CLOCK_MONOTONIC);
    }
    time_from_timespec(new_value + sizeof(struct timespec), &value);
    timer->clock = value > 1000000000 * SECOND ? CLOCK_REALTIME : CLOCK_MONOTONIC;
    return timer;
}

Handling timers_before(Task *task)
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
        return use_timer(task, find(POSIX_TIMER, first));
    case __NR_timerfd_settime:
        return use_timer(task, descriptor_timer_to_set(first, arguments[2]));
    case __NR_timerfd_gettime:
        return use_timer(task, find(DESCRIPTOR_TIMER, descriptors_find(first)->object));
    default:
        return PASSED_ON;
    }
}

void timers_after(Task *task)
{
    const Request *request = &task->request;
    Timer *timer =
        request->number == __NR_read && request->result == sizeof(uint64_t)
            ? find(DESCRIPTOR_TIMER, descriptors_find((int)request->arguments[0])->object)
            : NULL;
    if (timer && timer->expiries) {
        program_write(request->arguments[1], &timer->expiries, sizeof timer->expiries);
        timer->expiries = 0;
    }
}

void timers_share_descriptors(void)
{
    for (Timer *timer = timers, *next; timer; timer = next) {
        next = timer->next;
        if (timer->kind != DESCRIPTOR_TIMER)
            continue;
        /* Setting it forgets unread expiries, so it expires again at once. */
        Setting setting = setting_of(timer);
        setting.value = timer->expiries ? 1 : setting.value;
        set_real_timerfd(descriptors_for_object(timer->id), 0, setting);
        remove_timer(timer);
    }
}

void timers_descriptor_closed(FileObject object)
{
    Timer *timer = find(DESCRIPTOR_TIMER, object);
    if (timer && descriptors_for_object(object) < 0)
        remove_timer(timer);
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
        remove_timer(timers);
}

void timers_before_exec(Handover *handover)
{
    timers_share_descriptors();
    for (const Timer *timer = timers; timer; timer = timer->next) {
        Setting setting = setting_of(timer);
        struct itimerval value = as_itimerval(setting);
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
            set(interval_timer(which),
                (Setting){handover->numbers.timer_values[which],
                          handover->numbers.timer_intervals[which]},
                NULL);
}
