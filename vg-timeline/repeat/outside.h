/* The scheduler's view of what lies outside the process: descriptors, children and signals. */
#ifndef VGT_REPEAT_OUTSIDE_H
#define VGT_REPEAT_OUTSIDE_H

#include "repeat/task.h"

/* Wakes the threads whose waits the outside has ended. Signals that are held back are offered
 * only if that woke nobody, or if `release_signals`. */
void outside_check(bool release_signals);

/* The first needs Valgrind's lock. The second must run without it, and sleeps until something
 * may have changed, for at most `longest` nanoseconds. `round` counts sleeps in a row. */
void outside_prepare_sleep(const Task *task, uint64_t longest, unsigned round);
void outside_sleep(void);

void outside_after_fork(void);

#endif
