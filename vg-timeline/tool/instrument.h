/* Adds counting, cache probes and call tracking to each block that Valgrind translates. */
#ifndef VGT_TOOL_INSTRUMENT_H
#define VGT_TOOL_INSTRUMENT_H

#include "tool/valgrind.h"

/* Sets the options of VEX that exact counts depend on. */
void instrument_init(void);

IRSB *instrument(VgCallbackClosure *closure, IRSB *in, const VexGuestLayout *layout,
                 const VexGuestExtents *extents, const VexArchInfo *architecture, IRType guest_word,
                 IRType host_word);

void instrument_discard(Addr translation, VexGuestExtents extents);

/* The instruction at which `tid` stands has faulted: counts those before it in its run. */
void instrument_count_until_fault(ThreadId tid);

#endif
