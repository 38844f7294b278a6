/* Adds to a block what keeps the shadow stack right: see core/stacks.h. */
#ifndef VGT_TOOL_TRANSFERS_H
#define VGT_TOOL_TRANSFERS_H

#include "core/code.h"
#include "tool/valgrind.h"

/* The instruction that is being instrumented. */
typedef struct {
    Function *function;
    Addr address;
    unsigned length;
} Place;

/* Call for each statement of a block, in order, before adding it to `out`. `is_borrowed` says that
 * VEX, not the program, lowers the stack pointer. */
void transfers_begin_block(const IRSB *in);
void transfers_watch_stack_pointer(IRSB *out, const IRStmt *statement, bool is_borrowed);

/* For going from `place` to `target`, if `guard` holds or is NULL. */
void transfers_add(IRSB *out, Place place, IRJumpKind kind, IRExpr *target, IRExpr *guard);

#endif
