/* Looks up many addresses of one object at once, on several processors. */
#ifndef VGT_DEBUG_BATCH_H
#define VGT_DEBUG_BATCH_H

#include "debug/lines.h"

/* Fills `ids` with that of each address's place, or 0. The result holds only what those need, in an
 * order that does not depend on the threads. */
DebugPlaces *debug_batch_locate(DebugFile *file, const uint64_t *addresses, guint count,
                                guint *ids);

#endif
