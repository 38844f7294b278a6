/* Writes events, and decides when the costs so far go to the file, so that a killed run loses only
 * its last moments. When that happens depends on real time; sealing erases the difference. */
#ifndef VGT_TOOL_TIMELINE_H
#define VGT_TOOL_TIMELINE_H

#include "core/paths.h"

/* Begins this image's stream, with all costs at zero. */
void timeline_start(uint64_t stream, const VgtRecord *image);

/* Fills in the event's path and elapsed costs, and writes it. */
void timeline_add(VgtRecord *event, Path *path);

/* Counts one syscall or signal for the current path and the instruction at `address`. */
void timeline_count(VgtMetric metric, uint64_t address);

/* Says whether a metric can be observed in this image. All can, until this says otherwise. */
void timeline_set_seen(VgtMetric metric, bool seen);

/* Call between time slices. */
void timeline_time_passes(void);
/* Call when every thread is about to wait. */
void timeline_before_waiting(void);
void timeline_checkpoint(void);

#endif
