/* Counts branches under --branch-sim=yes, and those that a simple predictor gets wrong. */
#ifndef VGT_TOOL_BRANCHES_H
#define VGT_TOOL_BRANCHES_H

#include "tool/transfers.h"

void branches_init(void);

/* For each exit of a block, before its transfer. `guard` is NULL for the last. */
void branches_add(IRSB *out, Place place, IRJumpKind kind, IRExpr *target, IRExpr *guard);

#endif
