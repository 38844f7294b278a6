/* When each thread of a process ran, and its calls in order, for the formats that show time. Times
 * are the instructions that the whole process has run, through all of its images. */
#ifndef VGT_EXPORT_LANES_H
#define VGT_EXPORT_LANES_H

#include "export/export.h"

typedef struct {
    uint64_t start, end;
    uint64_t before; /* the thread's own instructions up to `start` */
} Turn;

typedef struct {
    uint64_t start, end;
    const Function *function;
    uint32_t depth;
} LaneCall;

typedef struct {
    const Thread *thread; /* NULL if it never ran */
    GArray *turns;        /* in order */
    GArray *calls;        /* in order of their starts, the outer first */
} Lane;

typedef struct {
    uint64_t time, bytes;
} HeapLevel;

typedef struct {
    GArray *lanes;     /* by the thread's number less 1 */
    GArray *samples;   /* VgtCosts, the totals so far, in order */
    GArray *heap;      /* HeapLevels, in order, where the allocator could be seen */
    uint64_t shortest; /* every call so far that lasted so long is there; 0 if none was recorded */
} Lanes;

typedef void LanesVisitor(const Process *process, const Lanes *lanes, void *data);

/* Visits each selected process, and adds a notice of the calls that are too short to be there. */
bool lanes_walk(const Export *job, LanesVisitor *visit, void *data, GError **error);

bool lane_is_selected(const Lane *lane, const Selection *selection);

/* The instructions that the lane's own thread had run by then. */
uint64_t lane_own_time(const Lane *lane, uint64_t time);

#endif
