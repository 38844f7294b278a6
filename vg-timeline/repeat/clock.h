/* Virtual time, in nanoseconds: one for each instruction, a fixed amount for each syscall, and the
 * waits that have been skipped. Every clock but the calendar is read from it.
 *
 * Time spent waiting for the outside cannot repeat, yet a loop that waits until a deadline must
 * end. So that time is owed, and is added only when the program reads the clock and much is owed.
 */
#ifndef VGT_REPEAT_CLOCK_H
#define VGT_REPEAT_CLOCK_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/time.h>
#include <time.h>

#define MICROSECOND UINT64_C(1000)
#define MILLISECOND (1000 * MICROSECOND)
#define SECOND (1000 * MILLISECOND)
#define NEVER UINT64_MAX

/* For a new process or image, whose instruction count starts again at 0. */
void clock_start(uint64_t now, uint64_t cpu_time);
#define CLOCK_FIRST_READING (1000 * SECOND)

uint64_t clock_now(void);
uint64_t clock_cpu_time(void);
/* Counts work that is not the program's instructions, such as the kernel's. */
void clock_spend(uint64_t nanoseconds);

void clock_owe(uint64_t real_nanoseconds);
/* Moves on to `time`, if that is later, in place of what is owed. Deadlines move along. */
void clock_leap_to(uint64_t time);
/* clock_now for the program, which may pay what is owed. */
uint64_t clock_read(void);

/* What a thread last read from the calendar, and when. */
typedef struct {
    uint64_t date, time;
} CalendarReading;

bool clock_is_calendar(int clock);
/* Rounds down to a multiple of `precision`. */
uint64_t clock_read_calendar(int clock, uint64_t precision, CalendarReading *reading);

/* A wait ends at a virtual time, but not before as much real time has passed as was asked for. */
typedef struct {
    uint64_t time, real_time;
    uint64_t owed_before; /* when it was set; paying that brings it no nearer */
} Deadline;

#define NO_DEADLINE ((Deadline){NEVER, NEVER, 0})

Deadline deadline_after(uint64_t duration);
/* A date counts from the thread's last reading of the calendar, so that real time cancels out. */
Deadline deadline_at(int clock, uint64_t value, CalendarReading reading);
uint64_t deadline_remaining(Deadline deadline);
void deadline_await_real_time(Deadline deadline);
/* For one whose real time has come. */
void deadline_skip_to(Deadline deadline);

/* False if the program's structure is unreadable or invalid. */
bool time_from_timespec(uintptr_t address, uint64_t *nanoseconds);
bool time_from_timeval(uintptr_t address, uint64_t *nanoseconds);
struct timespec time_as_timespec(uint64_t nanoseconds);
struct timeval time_as_timeval(uint64_t nanoseconds);

#endif
