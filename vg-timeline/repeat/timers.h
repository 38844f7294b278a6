/* Interval timers, POSIX timers and timerfds, on virtual time. */
#ifndef VGT_REPEAT_TIMERS_H
#define VGT_REPEAT_TIMERS_H

#include "repeat/descriptors.h"
#include "repeat/task.h"
#include "tool/options.h"

typedef enum {
    CLOCK_KIND_OTHER,
    CLOCK_KIND_CALENDAR,
    CLOCK_KIND_STEADY,
    CLOCK_KIND_CPU
} ClockKind;

/* For a CPU clock, `owner` is its thread, or NULL for the whole process. */
ClockKind timers_classify_clock(Task *caller, int clock, Task **owner);

void timers_fire_due(void);
/* Of the timers that run while threads wait. */
Deadline timers_next_deadline(void);
/* Of all timers, if the running thread goes on running. */
uint64_t timers_time_to_next(void);

/* While every thread is in the kernel, nobody here can fire a timer, so real ones stand in.
 * None of them fires within `slack`. */
void timers_lend_to_kernel(uint64_t slack);
void timers_take_back(void);

void timers_adjust_deadlines(void (*adjust)(Deadline *, uint64_t), uint64_t amount);
void timers_signal_taken(int signal);
void timers_descriptor_closed(FileObject object);
void timers_forget_task(const Task *task);
/* Before another process or program shares them: the kernel runs timerfds until they are set again.
 */
void timers_share_descriptors(void);
void timers_after_fork(void);
/* Interval timers outlive an exec. `handover` is NULL if the new program is not traced. */
void timers_before_exec(Handover *handover);
void timers_after_exec(const Handover *handover);

#endif
