/* The predictor has the design and sizes of Cachegrind's, so that the two agree. A conditional
 * branch picks a two-bit counter by its address and the outcomes of the last seven; an indirect one
 * is expected to go where the last one in its slot went. Returns are taken to be foreseen. */
#include "tool/branches.h"

#include "core/paths.h"
#include "core/runs.h"
#include "tool/ir.h"
#include "tool/options.h"
#include "tool/timeline.h"

enum {
    HISTORIES = 1 << 7,
    CONDITION_SLOTS = 1 << 7,
    TARGET_SLOTS = 1 << 9,
    LIKELY_TAKEN = 2,
    SURELY_TAKEN = 3
};

static uint8_t confidence[HISTORIES][CONDITION_SLOTS];
static unsigned history;
static Addr last_targets[TARGET_SLOTS];

void branches_init(void)
{
    timeline_set_seen(VGT_BRANCHES, options.branch_sim);
    timeline_set_seen(VGT_MISPREDICTIONS, options.branch_sim);
}

static void count(VgtCosts *of_instruction, bool foreseen)
{
    of_instruction->of[VGT_BRANCHES]++;
    paths_spend(spending.current, VGT_BRANCHES, 1);
    if (foreseen)
        return;
    of_instruction->of[VGT_MISPREDICTIONS]++;
    paths_spend(spending.current, VGT_MISPREDICTIONS, 1);
}

static void follow_condition(VgtCosts *costs, Addr address, UWord taken)
{
    uint8_t *level = &confidence[history][address % CONDITION_SLOTS];
    count(costs, (*level >= LIKELY_TAKEN) == taken);
    *level += taken ? *level < SURELY_TAKEN : -(*level > 0);
    history = (2 * history + (unsigned)taken) % HISTORIES;
}

static void follow_target(VgtCosts *costs, Addr address, Addr target)
{
    count(costs, last_targets[address % TARGET_SLOTS] == target);
    last_targets[address % TARGET_SLOTS] = target;
}

void branches_add(IRSB *out, Place place, IRJumpKind kind, IRExpr *target, IRExpr *guard)
{
    if (!options.branch_sim || (kind != Ijk_Boring && kind != Ijk_Call) ||
        (!guard && target->tag == Iex_Const))
        return;
    IRExpr *costs = ir_pointer(runs_costs_at(place.function, place.address));
    if (!guard) {
        IR_CALL(out, NULL, follow_target, mkIRExprVec_3(costs, ir_word(place.address), target));
        return;
    }
    /* VEX may have turned the branch round, so that its exit leads to the next instruction. */
    if (target->Iex.Const.con->Ico.U64 == place.address + place.length)
        guard = ir_value(out, IRExpr_Unop(Iop_Not1, guard));
    IR_CALL(out, NULL, follow_condition,
            mkIRExprVec_3(costs, ir_word(place.address),
                          ir_value(out, IRExpr_Unop(Iop_1Uto64, guard))));
}
