/* Loads a trace's streams in their logical order, which does not depend on how the processes raced.
 *
 * Processes are numbered from 1, depth first: a process, then each of its children in the order it
 * forked them, each with all of its descendants. A process's images follow one another. Streams
 * that no surviving event names come last. */
#ifndef VGT_TRACE_WALK_H
#define VGT_TRACE_WALK_H

#include "base/job.h"
#include "trace/stream.h"

typedef struct {
    uint64_t name;
    guint process, parent_process; /* the parent is 0 if there is none, or it is unknown */
    TraceStream *stream;           /* NULL if the stream is named but missing */
    Job *side_job;                 /* which the visitor must finish */
} StreamPlace;

/* Takes over `place->stream`. */
typedef void StreamVisitor(const StreamPlace *place, void *data);

/* Runs as a job from the moment that a profile is loaded, and so must not look at what the timeline
 * adds: threads, real time, forks, the end and unplaced costs. */
typedef void ProfileVisitor(const TraceStream *stream, void *data);

/* `on_side` may be NULL. */
bool trace_walk_streams(const TraceFile *file, TraceDetail detail, ProfileVisitor *on_side,
                        StreamVisitor *visit, void *data, GError **error);

#endif
