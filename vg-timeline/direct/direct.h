/* The direct translator, for amd64.
 *
 * VEX takes about 20 microseconds over a block, and its code keeps the program's registers and
 * flags in memory. But the program is already code for this processor. So for the blocks that are
 * made of common instructions and lie in a file, the recorder copies each instruction with its
 * registers renamed, puts the probes between them, and links the blocks itself. VEX translates all
 * others, and the two kinds count alike. To Valgrind's core, all direct code is one long
 * translation.
 *
 *   decode, *_forms   what an instruction is, and what it reads and writes
 *   plan              which blocks are taken, and where the flags are live
 *   translate         a block's code, with operands, probes, stack_pointer and exits
 *   blocks, edges     finding, linking and discarding blocks
 *   routines          calls, returns, and the ways out to C and VEX
 *   direct, faults    what Valgrind's core sees of all this */
#ifndef VGT_DIRECT_DIRECT_H
#define VGT_DIRECT_DIRECT_H

#include "core/runs.h"
#include "tool/valgrind.h"

void direct_init(void);

/* For routines.S. */
void direct_stop_rounding(VexGuestAMD64State *state);
void direct_compute_flags(const VexGuestAMD64State *state);

/* If direct code has just faulted: takes back its block's count, and returns its run. Else NULL. */
Run *direct_faulting_run(void);

#endif
