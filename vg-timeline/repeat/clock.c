#include "repeat/clock.h"

#include "core/paths.h"
#include "repeat/inputs.h"
#include "repeat/scheduler.h"
#include "repeat/timers.h"
#include "tool/amd64.h"
#include "tool/options.h"
#include "tool/system.h"

/* 2030-01-01: later than the files that a build tool will compare it with. */
#define SEEDED_DATE (UINT64_C(1893456000) * SECOND)
/* Long enough to mean "for ever", and short enough to add to. */
#define LONGEST_DURATION (UINT64_C(1) << 62)

static uint64_t skipped, spent, owed;

void clock_start(uint64_t now, uint64_t cpu_time)
{
    spent = cpu_time - instructions_now();
    skipped = now - cpu_time;
    owed = 0;
}

uint64_t clock_cpu_time(void)
{
    return instructions_now() + spent;
}

uint64_t clock_now(void)
{
    return clock_cpu_time() + skipped;
}

void clock_spend(uint64_t nanoseconds)
{
    spent += nanoseconds;
}

static uint64_t time_until(uint64_t then, uint64_t now)
{
    return then > now ? then - now : 0;
}

void clock_owe(uint64_t real_nanoseconds)
{
    owed += real_nanoseconds;
}

static void postpone_by_earlier_debt(Deadline *deadline, uint64_t paid)
{
    deadline->time += VG_MIN(deadline->owed_before, paid);
    deadline->owed_before = 0;
}

static void postpone(Deadline *deadline, uint64_t distance)
{
    deadline->time += distance;
    deadline->owed_before = 0;
}

static void leap(uint64_t distance, void (*adjust)(Deadline *, uint64_t))
{
    skipped += distance;
    owed = 0;
    for (Task *task = scheduler_first_waiting(); task; task = task->next_waiting)
        if (task->wait->deadline.time != NEVER)
            adjust(&task->wait->deadline, distance);
    timers_adjust_deadlines(adjust, distance);
}

void clock_leap_to(uint64_t time)
{
    leap(time_until(time, clock_now()), postpone);
}

uint64_t clock_read(void)
{
    if (owed >= (options.seeded ? SECOND : 100 * MILLISECOND)) {
        inputs_note(VGT_INPUT_OUTSIDE_TIME);
        leap(owed, postpone_by_earlier_debt);
    }
    return clock_now();
}

bool clock_is_calendar(int clock)
{
    return clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE || clock == CLOCK_TAI ||
           clock == CLOCK_REALTIME_ALARM;
}

static uint64_t date_now(int clock)
{
    if (options.seeded)
        return SEEDED_DATE + clock_now() - CLOCK_FIRST_READING;
    struct timespec date = {0};
    KERNEL(clock_gettime, clock == CLOCK_REALTIME_ALARM ? CLOCK_REALTIME : clock, &date);
    return (uint64_t)date.tv_sec * SECOND + (uint64_t)date.tv_nsec;
}

uint64_t clock_read_calendar(int clock, uint64_t precision, CalendarReading *reading)
{
    if (options.seeded)
        clock_read();
    else
        inputs_note(VGT_INPUT_DATE);
    uint64_t date = date_now(clock) / precision * precision;
    *reading = (CalendarReading){date, clock_now()};
    return date;
}

Deadline deadline_after(uint64_t duration)
{
    return (Deadline){clock_now() + duration, system_now() + duration, owed};
}

Deadline deadline_at(int clock, uint64_t value, CalendarReading reading)
{
    if (!clock_is_calendar(clock)) {
        Deadline deadline = deadline_after(time_until(value, clock_now()));
        /* Even if it has passed: a periodic timer counts from there. */
        deadline.time = value;
        return deadline;
    }
    Deadline deadline = deadline_after(time_until(value, date_now(clock)));
    if (!options.seeded && reading.date)
        deadline.time = reading.time + time_until(value, reading.date);
    return deadline;
}

uint64_t deadline_remaining(Deadline deadline)
{
    return time_until(deadline.time, clock_now());
}

void deadline_await_real_time(Deadline deadline)
{
    struct timespec until = time_as_timespec(deadline.real_time);
    if (system_now() < deadline.real_time)
        KERNEL(clock_nanosleep, CLOCK_MONOTONIC, TIMER_ABSTIME, &until);
}

void deadline_skip_to(Deadline deadline)
{
    /* What has come to be owed since it was set is part of the same stretch of time. */
    uint64_t distance = deadline_remaining(deadline);
    skipped += distance;
    owed -= VG_MIN(time_until(owed, deadline.owed_before), distance);
}

/* Both structures are two words: seconds, and a fraction in `unit`s. */
static bool read_time(uintptr_t address, uint64_t unit, uint64_t *nanoseconds)
{
    int64_t parts[2];
    if (!program_read(address, parts, sizeof parts) || parts[0] < 0 ||
        (uint64_t)parts[1] >= SECOND / unit)
        return false;
    *nanoseconds = (uint64_t)parts[0] >= LONGEST_DURATION / SECOND
                       ? LONGEST_DURATION
                       : (uint64_t)parts[0] * SECOND + (uint64_t)parts[1] * unit;
    return true;
}

bool time_from_timespec(uintptr_t address, uint64_t *nanoseconds)
{
    return read_time(address, 1, nanoseconds);
}

bool time_from_timeval(uintptr_t address, uint64_t *nanoseconds)
{
    return read_time(address, MICROSECOND, nanoseconds);
}

struct timespec time_as_timespec(uint64_t nanoseconds)
{
    return (struct timespec){(time_t)(nanoseconds / SECOND), (long)(nanoseconds % SECOND)};
}

struct timeval time_as_timeval(uint64_t nanoseconds)
{
    return (struct timeval){(time_t)(nanoseconds / SECOND),
                            (suseconds_t)(nanoseconds % SECOND / MICROSECOND)};
}
