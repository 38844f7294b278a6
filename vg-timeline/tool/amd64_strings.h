/* A shortcut for `rep movs` and `rep stos`, of which VEX makes one block's run for each element. */
#ifndef VGT_TOOL_AMD64_STRINGS_H
#define VGT_TOOL_AMD64_STRINGS_H

#include "core/runs.h"
#include "tool/valgrind.h"

/* Adds it to the end of a block, whose `run` is one iteration of the instruction. */
void strings_add_shortcut(IRSB *block, const Run *run);

#endif
