/* Shorthand for building VEX IR. */
#ifndef VGT_TOOL_IR_H
#define VGT_TOOL_IR_H

#include <stdint.h>

#include "tool/valgrind.h"

static inline IRExpr *ir_word(uint64_t value)
{
    return IRExpr_Const(IRConst_U64(value));
}

static inline IRExpr *ir_pointer(const void *pointer)
{
    return ir_word((uintptr_t)pointer);
}

/* Evaluates `expression` here, since the operands of flat IR must be temporaries or constants. */
static inline IRExpr *ir_value(IRSB *block, IRExpr *expression)
{
    IRTemp temporary = newIRTemp(block->tyenv, typeOfIRExpr(block->tyenv, expression));
    addStmtToIRSB(block, IRStmt_WrTmp(temporary, expression));
    return IRExpr_RdTmp(temporary);
}

static inline IRExpr *ir_register(IRSB *block, int offset)
{
    return ir_value(block, IRExpr_Get(offset, Ity_I64));
}

/* `guard` may be NULL. */
#define IR_CALL(block, guard, function, arguments) \
    ir_call(block, guard, #function, (void *)(function), arguments)

static inline void ir_call(IRSB *block, IRExpr *guard, const char *name, void *function,
                           IRExpr **arguments)
{
    IRDirty *call = unsafeIRDirty_0_N(0, name, function, arguments);
    if (guard)
        call->guard = guard;
    addStmtToIRSB(block, IRStmt_Dirty(call));
}

#endif
