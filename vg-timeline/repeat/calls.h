/* The modules that model syscalls. intercept.c offers each request to every `_before` in turn, and
 * shows its result to every `_after`. */
#ifndef VGT_REPEAT_CALLS_H
#define VGT_REPEAT_CALLS_H

#include "repeat/task.h"

/* Clock readings, sleeps and yield. */
Handling time_calls_before(Task *task);
void time_calls_after(Task *task);

/* Making, setting and reading timers. */
Handling timer_calls_before(Task *task);
void timer_calls_after(Task *task);

/* Reads, writes and accept. */
Handling io_calls_before(Task *task);

/* The poll, select and epoll families. */
Handling poll_calls_before(Task *task);

/* Waiting for signals, and sending them. */
Handling signal_calls_before(Task *task);
void signal_calls_after(Task *task);

/* Waits with `wait` until one of its descriptors is ready, unless an own one already is. */
bool poll_calls_await(Task *task, Wait *wait);

#endif
