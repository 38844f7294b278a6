/* Clocks in nanoseconds, for the probes in this folder. */
#ifndef TIMING_H
#define TIMING_H

#include <time.h>

#include "../probe.h"

#define MILLISECOND 1000000L
#define SECOND (1000 * MILLISECOND)
#define COUNT(array) (sizeof(array) / sizeof *(array))

static inline long now(clockid_t clock)
{
    struct timespec time;
    CHECK(clock_gettime(clock, &time) == 0);
    return time.tv_sec * SECOND + time.tv_nsec;
}

static inline struct timespec span(long nanoseconds)
{
    return (struct timespec){nanoseconds / SECOND, nanoseconds % SECOND};
}

static inline void nap(long nanoseconds)
{
    struct timespec time = span(nanoseconds);
    CHECK(nanosleep(&time, NULL) == 0);
}

#endif
