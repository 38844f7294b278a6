/* The program's threads, and the process's phase. Valgrind runs one thread at a time. */
#ifndef VGT_TOOL_THREADS_H
#define VGT_TOOL_THREADS_H

#include "core/regions.h"
#include "core/stacks.h"
#include "tool/caches.h"
#include "tool/valgrind.h"

typedef struct {
    uint32_t number; /* from 1, in order of creation; Valgrind reuses its own ids */
    VgtPhase phase;  /* of `stacks.root` */
    ThreadStacks stacks;
    ThreadCaches *caches;
    Table roots; /* by region and phase */
    OpenRegions regions;
    RegionName *instrumented, *collected; /* those of them that come from Callgrind's requests */
    bool in_syscall;
    uint64_t syscall_start; /* in real time, or 0 if that is not recorded */
    /* A delivery whose frame the core has yet to build, or 0. */
    unsigned arriving_signal;
    Addr interrupted_sp;
    /* Set when the thread goes on at a place that no instrumented transfer led to. */
    bool needs_resume, returned_from_handler;
} Thread;

/* Makes `tid` the thread that costs and events belong to, and brings its shadow stack up to date.
 * Every hook starts with this. NULL once the recording has stopped. */
Thread *threads_activate(ThreadId tid);

/* NULL between a thread's end and the next activation. */
Thread *threads_active(void);

void threads_start_first(ThreadId tid, VgtPhase phase);
void threads_create(ThreadId parent, ThreadId child);
void threads_exit(ThreadId tid);

/* Ends the thread's syscall, if it is in one. */
void threads_end_syscall(Thread *thread, VgtSyscallOutcome outcome, int64_t result);

VgtPhase threads_phase(void);
void threads_enter_phase(VgtPhase phase, bool just_called);

/* Moves the active thread's paths into the regions that it now has open. */
void threads_follow_regions(void);

/* In a forked child: `tid` is the first and only thread of a new stream. */
void threads_keep_only(ThreadId tid);

/* Ends every thread on behalf of `tid`. Nothing is recorded after this but the process's end. */
void threads_stop_all(ThreadId tid);

/* Where the last thread to end was. */
typedef struct {
    Path *path;
    uint64_t start;
} LastPlace;

LastPlace threads_last_place(void);

#endif
