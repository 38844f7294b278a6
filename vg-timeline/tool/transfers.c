#include "tool/transfers.h"

#include "core/stacks.h"
#include "tool/amd64.h"
#include "tool/ir.h"

/* For each temporary of the block: is it the stack pointer, give or take some arithmetic? */
static bool *follows_sp;
static size_t follows_sp_capacity;
static IRTemp large_frame; /* the last that lies far below the stack pointer */
static bool block_loads_sp;

void transfers_begin_block(const IRSB *in)
{
    size_t temporaries = (size_t)in->tyenv->types_used;
    follows_sp = array_reserve(follows_sp, &follows_sp_capacity, temporaries + 1, sizeof(bool));
    VG_(memset)(follows_sp, 0, temporaries);
    block_loads_sp = false;
    large_frame = IRTemp_INVALID;
}

static bool comes_from_sp(const IRExpr *value)
{
    switch (value->tag) {
    case Iex_RdTmp:
        return follows_sp[value->Iex.RdTmp.tmp];
    case Iex_Get:
        return value->Iex.Get.offset == REGISTER_SP;
    case Iex_Binop: {
        IROp operation = value->Iex.Binop.op;
        const IRExpr *left = value->Iex.Binop.arg1;
        return (operation == Iop_Add64 || operation == Iop_Sub64 || operation == Iop_And64) &&
               left->tag == Iex_RdTmp && follows_sp[left->Iex.RdTmp.tmp];
    }
    default:
        return false;
    }
}

static bool lowers_far(const IRExpr *value)
{
    if (value->tag != Iex_Binop || value->Iex.Binop.op == Iop_And64)
        return false;
    const IRExpr *amount = value->Iex.Binop.arg2;
    if (amount->tag != Iex_Const)
        return true;
    ULong bytes = amount->Iex.Const.con->Ico.U64;
    return (Long)(value->Iex.Binop.op == Iop_Sub64 ? bytes : -bytes) >= LARGE_FRAME_BYTES;
}

static void watch_floor(IRSB *out, IRExpr *sp)
{
    IRExpr *floor = ir_value(out, IRExpr_Load(Iend_LE, Ity_I64, ir_pointer(&stacks_floor)));
    IR_CALL(out, ir_value(out, IRExpr_Binop(Iop_CmpLT64U, sp, floor)), stacks_lower_floor,
            mkIRExprVec_1(sp));
}

void transfers_watch_stack_pointer(IRSB *out, const IRStmt *statement, bool is_borrowed)
{
    if (statement->tag == Ist_WrTmp) {
        IRTemp temporary = statement->Ist.WrTmp.tmp;
        follows_sp[temporary] = comes_from_sp(statement->Ist.WrTmp.data);
        if (follows_sp[temporary] && !is_borrowed && lowers_far(statement->Ist.WrTmp.data))
            large_frame = temporary;
    }
    if (statement->tag != Ist_Put || statement->Ist.Put.offset != REGISTER_SP)
        return;
    IRExpr *value = statement->Ist.Put.data;
    if (value->tag == Iex_RdTmp && value->Iex.RdTmp.tmp == large_frame)
        watch_floor(out, value);
    if (comes_from_sp(value) || typeOfIRExpr(out->tyenv, value) != Ity_I64)
        return;
    if (!block_loads_sp)
        addStmtToIRSB(out, IRStmt_Store(Iend_LE, ir_pointer(&stack_load.old_sp),
                                        ir_register(out, REGISTER_SP)));
    addStmtToIRSB(out, IRStmt_Store(Iend_LE, ir_pointer(&stack_load.new_sp), value));
    block_loads_sp = true;
    if (value->tag == Iex_RdTmp)
        follows_sp[value->Iex.RdTmp.tmp] = true;
}

static IRExpr *site_of(Place place, VgtCallKind kind)
{
    return ir_pointer(code_site(place.function, place.address, place.length, kind));
}

static void add_call(IRSB *out, Place place, IRExpr *target)
{
    Site *site = code_site(place.function, place.address, place.length, VGT_CALL_PLAIN);
    if (target->tag == Iex_Const) {
        Addr address = target->Iex.Const.con->Ico.U64;
        /* A call to the next instruction only reads the instruction pointer. */
        if (address == site->return_address)
            return;
        /* Code in another object can be unmapped and replaced while this translation lives. */
        Function *callee = host_function_at(address);
        if (callee->object == place.function->object) {
            IR_CALL(
                out, NULL, stacks_call,
                mkIRExprVec_2(ir_pointer(code_call(site, callee)), ir_register(out, REGISTER_SP)));
            return;
        }
    }
    IR_CALL(out, NULL, stacks_call_indirect,
            mkIRExprVec_3(ir_pointer(site), ir_register(out, REGISTER_SP), target));
}

/* Jump tables and threaded interpreters stay within their function, and need no call. */
static IRExpr *leaves_function_or_stack(IRSB *out, const Function *function, IRExpr *target)
{
    IRExpr *distance = ir_value(out, IRExpr_Binop(Iop_Sub64, target, ir_word(function->address)));
    IRExpr *load = ir_value(out, IRExpr_Load(Iend_LE, Ity_I64, ir_pointer(&stack_load.old_sp)));
    /* Negating a stack pointer sets the top bits, which puts the distance out of any range. */
    IRExpr *negated = ir_value(out, IRExpr_Binop(Iop_Sub64, ir_word(0), load));
    return ir_value(out, IRExpr_Binop(Iop_CmpLE64U, ir_word(function->mapped_bytes),
                                      ir_value(out, IRExpr_Binop(Iop_Or64, distance, negated))));
}

void transfers_add(IRSB *out, Place place, IRJumpKind kind, IRExpr *target, IRExpr *guard)
{
    if (kind == Ijk_Call) {
        add_call(out, place, target);
        return;
    }
    if (kind == Ijk_Ret) {
        IR_CALL(out, NULL, stacks_return,
                mkIRExprVec_3(ir_word(place.address), ir_register(out, REGISTER_SP), target));
        return;
    }
    if (target->tag != Iex_Const) {
        if (!place.function->forwards)
            guard = leaves_function_or_stack(out, place.function, target);
    } else if (function_holds(place.function, target->Iex.Const.con->Ico.U64)) {
        return;
    }
    IR_CALL(out, guard, stacks_jump,
            mkIRExprVec_3(site_of(place, VGT_CALL_JUMP), ir_register(out, REGISTER_SP), target));
}
