/* The instructions whose results depend on the machine or the moment: cpuid, rdtsc, rdrand. */
#ifndef VGT_REPEAT_AMD64_INSTRUCTIONS_H
#define VGT_REPEAT_AMD64_INSTRUCTIONS_H

#include "tool/valgrind.h"

/* VEX carries each out by a helper. This points such a call at a repeatable one. */
void instructions_pin(IRDirty *call);

#endif
