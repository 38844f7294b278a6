/* The core's handler of faults expects the program's registers in VEX's state. This puts them there
 * first. Direct code keeps its own, and stores them again when it stops, so it can go on if the
 * core only has to grow the stack. As with VEX, flags that the block would not have read are stale.
 */
#include "core/paths.h"
#include "direct/blocks.h"
#include "direct/direct.h"
#include "direct/registers.h"
#include "tool/caches.h"
#include "tool/valgrind.h"

typedef void Handler(Int signal, vki_siginfo_t *information, struct vki_ucontext *context);

static Handler *handler_of_core;
static Run *faulting_run;

static void store_registers(VexGuestAMD64State *state, const struct vki_sigcontext *saved)
{
    const uint64_t values[REGISTER_COUNT] = {saved->rax, saved->rcx, saved->rdx, saved->rbx,
                                             saved->rsp, saved->rbp, saved->rsi, saved->rdi,
                                             saved->r8,  saved->r9,  saved->r10, saved->r11,
                                             saved->r12, saved->r13, saved->r14, saved->r15};
    ULong *registers = (ULong *)((char *)state + STATE_REGISTERS);
    for (unsigned number = 0; number < REGISTER_COUNT; number++)
        if (!lives_in_state(number))
            registers[number] = values[home_of(number)];
    caches_time = values[TIME];
}

static void store_progress(const Progress *vectors)
{
    Progress now = vectors[PROGRESS_VECTOR];
    uint64_t accesses = now.accesses - progress_of(&spending.totals).accesses;
    spending.charged = vectors[CHARGED_VECTOR];
    spending.totals.of[VGT_INSTRUCTIONS] = now.instructions;
    spending.totals.of[VGT_READS] += (uint32_t)accesses;
    spending.totals.of[VGT_WRITES] += accesses >> 32;
}

static void store_flags(VexGuestAMD64State *state, uint64_t flags)
{
    state->guest_CC_OP = 0; /* "the operand is the flags" */
    state->guest_CC_DEP1 = flags;
}

static void store_state(const Block *block, const struct vki_sigcontext *saved)
{
    VexGuestAMD64State *state = (VexGuestAMD64State *)saved->rbp;
    unsigned index = block->run->instruction_count - 1;
    while ((uintptr_t)block->body + block->places[index] % PLACE_HOLDS_FLAGS > saved->rip)
        index--;
    state->guest_RIP = runs_address_of(&block->run->instructions[index]);
    store_registers(state, saved);
    store_progress((const Progress *)saved->fpstate->xmm_space);
    if (block->places[index] & PLACE_HOLDS_FLAGS)
        store_flags(state, saved->eflags);
    else if (direct_flags)
        store_flags(state, direct_flags >> 8 | (direct_flags & 1) << OVERFLOW_BIT);
}

static void handle_fault(Int signal, vki_siginfo_t *information, struct vki_ucontext *context)
{
    /* One that another process sent can arrive anywhere, and waits for the end of a block. */
    bool is_from_kernel = information->si_code > 0;
    const Block *block =
        is_from_kernel ? blocks_holding((uint8_t *)context->uc_mcontext.rip) : NULL;
    if (block) {
        store_state(block, &context->uc_mcontext);
        faulting_run = block->run;
    }
    handler_of_core(signal, information, context);
    if (block)
        faulting_run = NULL;
}

Int WRAP(vgPlain_sigaction)(Int signal, const vki_sigaction_toK_t *action,
                            vki_sigaction_fromK_t *old)
{
    vki_sigaction_toK_t own;
    bool is_fault = signal == VKI_SIGSEGV || signal == VKI_SIGBUS || signal == VKI_SIGFPE ||
                    signal == VKI_SIGILL;
    if (is_fault && action && action->ksa_handler != VKI_SIG_DFL &&
        action->ksa_handler != VKI_SIG_IGN) {
        own = *action;
        handler_of_core = (Handler *)(void *)action->ksa_handler;
        own.ksa_handler = (void *)handle_fault;
        action = &own;
    }
    Int result = REAL(vgPlain_sigaction)(signal, action, old);
    if (!result && old && old->ksa_handler == (void *)handle_fault)
        old->ksa_handler = (void *)handler_of_core;
    return result;
}

Run *direct_faulting_run(void)
{
    Run *run = faulting_run;
    faulting_run = NULL;
    if (!run)
        return NULL;
    run_counts[run->slot]--;
    VgtCosts costs = runs_implied_costs(run, run->instruction_count);
    for (int metric = 0; metric < VGT_STORED_METRIC_COUNT; metric++)
        spending.totals.of[metric] -= costs.of[metric];
    return run;
}
