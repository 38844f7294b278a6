/* Tells the loader, the constructors, main and exit apart, with or without symbols. */
#ifndef VGT_TOOL_PHASES_H
#define VGT_TOOL_PHASES_H

#include "core/code.h"
#include "repeat/initial_stack.h"

/* Returns the first phase. */
VgtPhase phases_init(const InitialStack *stack, Addr first_instruction);

/* Whether a translation of the code at `address` must call phases_reach first. */
bool phases_watches(const Function *function, Addr address);
void phases_reach(const void *code);

/* Whether the program is started by a C library. */
bool phases_has_c_library(void);

#endif
