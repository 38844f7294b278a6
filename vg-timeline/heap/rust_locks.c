#include "heap/rust_locks.h"

#include "heap/calls.h"
#include "tool/amd64.h"
#include "tool/ir.h"
#include "tool/objects.h"
#include "tool/probes.h"

enum {
    WRITE_LOCKED = (1 << 30) - 1
};

typedef struct {
    unsigned locks; /* the VgtRustLocks whose slow paths it refers to */
    bool is_atomic; /* one of core::sync::atomic, which an unoptimised build calls */
} Traits;

static void add_slow_path(Addr target, void *traits)
{
    ((Traits *)traits)->locks |= vgt_rust_slow_path(objects_symbol_at(target));
}

static const Traits *traits_of(const Function *function)
{
    static Table by_function;
    Traits *traits = table_find(&by_function, (uintptr_t)function);
    if (traits)
        return traits;
    table_add(&by_function, (uintptr_t)function, traits = host_alloc(sizeof *traits));
    traits->is_atomic = vgt_bytes_hold(function->name, "4core4sync6atomic") &&
                        vgt_bytes_hold(function->name, "compare_exchange");
    if (function->name.size)
        code_visit_targets(function->address, function->mapped_bytes, add_slow_path, traits);
    return traits;
}

static unsigned locks_of_running_code(void)
{
    for (const Path *path = spending.current; path->parent; path = paths_parent(path)) {
        const Traits *traits = traits_of(code_call_by_id(path->call)->callee);
        if (!traits->is_atomic)
            return traits->locks;
    }
    return 0;
}

static unsigned locks_that_change(uint32_t from, uint32_t to)
{
    return to - from == WRITE_LOCKED ? VGT_RUST_WRITE_LOCK
           : to - from == 1          ? VGT_RUST_READ_LOCK | (from ? 0 : VGT_RUST_MUTEX)
                                     : 0;
}

static void exchanged(Function *function, Addr address, UWord known_locks, UWord from, UWord to)
{
    if (locks_that_change((uint32_t)from, (uint32_t)to) & (known_locks ?: locks_of_running_code()))
        calls_spend(spending.current, function, address, VGT_LOCKS, 1);
}

static IRExpr *widened(IRSB *block, IRExpr *value)
{
    return ir_value(block, IRExpr_Unop(Iop_32Uto64, value));
}

bool rust_locks_watches(const Function *function, Addr address)
{
    const Traits *traits = instruction_compares_and_exchanges(address) ? traits_of(function) : NULL;
    return traits && (traits->locks || traits->is_atomic);
}

void rust_locks_watch(IRSB *block, Function *function, Addr address, const IRCAS *exchange)
{
    if (typeOfIRExpr(block->tyenv, exchange->dataLo) != Ity_I32 ||
        !rust_locks_watches(function, address))
        return;
    const Traits *traits = traits_of(function);
    probes_flush(block);
    IRExpr *succeeded = ir_value(
        block, IRExpr_Binop(Iop_CasCmpEQ32, IRExpr_RdTmp(exchange->oldLo), exchange->expdLo));
    IRExpr *from = widened(block, exchange->expdLo), *to = widened(block, exchange->dataLo);
    IR_CALL(
        block, succeeded, exchanged,
        mkIRExprVec_5(ir_pointer(function), ir_word(address), ir_word(traits->locks), from, to));
}
