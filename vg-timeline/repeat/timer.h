/* One virtual timer, as timers.c runs it and timer_calls.c sets it. */
#ifndef VGT_REPEAT_TIMER_H
#define VGT_REPEAT_TIMER_H

#include "repeat/task.h"

#include <signal.h>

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

Timer *timer_find(TimerKind kind, int id);
Timer *timer_add(TimerKind kind, int id, int clock);
void timer_remove(Timer *timer);
Setting timer_setting(const Timer *timer);
/* An absolute value is read as `absolute_for` sees the calendar; NULL makes it relative. */
void timer_set(Timer *timer, Setting setting, const Task *absolute_for);
Timer *timer_for_interval(int which);
struct itimerval setting_as_itimerval(Setting setting);
void set_real_timerfd(int fd, int flags, Setting setting);

#endif
