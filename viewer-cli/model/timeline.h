/* Reads a run's events from the file one at a time, process by process. Processes share no clock:
 * time is what the event's own process has spent. */
#ifndef VGT_MODEL_TIMELINE_H
#define VGT_MODEL_TIMELINE_H

#include "model/selection.h"

/* A syscall with its end, which may lie much later in the timeline. */
typedef struct {
    uint64_t number;
    int64_t result;
    uint64_t wall_nanoseconds;
    VgtSyscallOutcome outcome;
    bool has_end;    /* false if the trace stops first */
    bool overlapped; /* other threads ran before it ended */
} SyscallSpan;

typedef struct {
    VgtRecord record;
    const Image *image;
    const Thread *thread;
    VgtPhase phase;
    VgtCosts time;
    const SyscallSpan *syscall; /* for SYSCALL and SYSCALL_END, and a WAIT or INPUT inside one */
} Event;

typedef struct Timeline Timeline;

Timeline *timeline_new(const Model *model, const Selection *selection);
Timeline *timeline_of_process(const Model *model, const Process *process);
void timeline_free(Timeline *timeline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Timeline, timeline_free)

/* NULL after the last. An event is valid until the next call. */
const Event *timeline_next(Timeline *timeline);

/* The event after the next `count`. */
const Event *timeline_skip(Timeline *timeline, uint64_t count);

/* The error number with which a syscall failed, or 0. */
int syscall_span_error(const SyscallSpan *span);

#endif
