#include "direct/direct.h"

#include "direct/blocks.h"
#include "direct/registers.h"
#include "tool/amd64.h"
#include "tool/options.h"
#include "tool/probes.h"

uint64_t direct_target;
uint16_t direct_flags;
/* direct_enter calls direct_stop_rounding if the rounding mode has one of these bits. */
uint32_t direct_rounding_mask = UINT32_MAX;

static bool is_enabled;

/* Whether an option asks for something that only VEX's code does. */
static bool needs_vex(void)
{
    enum {
        CHECK_ALL_CODE = 2,
        FULL_OPTIMISATION = 2
    };
    const VexControl *vex = &VG_(clo_vex_control);
    bool keeps_more_loads = vex->iropt_level < FULL_OPTIMISATION ||
                            VG_MAX(vex->iropt_register_updates_default, VG_(clo_px_file_backed)) >
                                VexRegUpdUnwindregsAtMemAccess;
    return !options.direct || options.branch_sim || keeps_more_loads || VG_(clo_vgdb) ||
           VG_(clo_smc_check) == CHECK_ALL_CODE;
}

/* Blocks depend on bytes that have not run yet, which a program is free to patch. */
static void change_protection(Addr start, SizeT bytes, Bool readable, Bool writable,
                              Bool executable)
{
    if (writable && blocks_lie_in((CodeRange){start, start + bytes}))
        WRAP(vgPlain_discard_translations)(start, bytes, "vgtimeline");
}

void direct_init(void)
{
    VG_(track_change_mem_mprotect)(change_protection);
    VexArch architecture;
    VexArchInfo processor;
    VG_(machine_get_VexArchInfo)(&architecture, &processor);
    is_enabled = !needs_vex() && processor.hwcaps & VEX_HWCAPS_AMD64_AVX2 && blocks_init();
    vectors_are_wide = is_enabled;
}

/* What the core takes for the translation of a direct block. */
static void put_way_in(Code *code, const uint8_t *entry)
{
    /* It starts with the countdown that the core expects, and skips when it links blocks forward.
     */
    const uint8_t *start = code->at;
    put(code, GROUP_FF, DO_DECREMENT, at_offset(STATE, STATE_COUNTER));
    PUT(code, 0x70 | IF_NOT_NEGATIVE, 3);
    put(code, GROUP_FF, DO_JUMP, at_offset(STATE, offsetof(VexGuestAMD64State, host_EvC_FAILADDR)));
    tl_assert(code->at - start == LibVEX_evCheckSzB(VexArchAMD64));

    put(code, LOAD, RAX, at_offset(STATE, offsetof(VexGuestAMD64State, guest_SSEROUND)));
    put_load_constant(code, SCRATCH_ADDRESS, (uintptr_t)entry);
    put_load_constant(code, SCRATCH_VALUE, (uintptr_t)direct_enter);
    put(code, GROUP_FF, DO_JUMP, in_register(SCRATCH_VALUE));
}

VexTranslateResult WRAP(LibVEX_Translate)(VexTranslateArgs *arguments)
{
    const VgCallbackClosure *closure = arguments->callback_opaque;
    Addr address = arguments->guest_bytes_addr;
    bool is_ordinary = closure->nraddr == address && arguments->disp_cp_xindir &&
                       !arguments->preamble_function && !arguments->addProfInc;
    const uint8_t *entry = is_enabled && is_ordinary ? blocks_entry_at(address) : NULL;
    if (!entry)
        return probes_translate(arguments);
    Code code = {arguments->host_bytes, false};
    put_way_in(&code, entry);
    *arguments->host_bytes_used = (Int)(code.at - arguments->host_bytes);
    *arguments->guest_extents = (VexGuestExtents){.base = {address}, .len = {1}, .n_used = 1};
    return (VexTranslateResult){.status = VexTransOK, .offs_profInc = -1, .n_guest_instrs = 1};
}

/* The ways in to an area must go with it. */
void WRAP(vgPlain_discard_translations)(Addr start, ULong bytes, const HChar *who)
{
    if (!bytes)
        return;
    CodeRange range =
        blocks_discard((CodeRange){start, start + bytes < start ? UINT64_MAX : start + bytes});
    REAL(vgPlain_discard_translations)(range.start, range.end - range.start, who);
}

/* The processor always rounds to nearest, as it does for VEX, which makes an exception for
 * conversions. Once a program asks for another mode, those are left to VEX. The core is then told
 * to discard everything. */
void direct_stop_rounding(VexGuestAMD64State *state)
{
    direct_rounding_mask = 0;
    blocks_refuse(ROUNDS);
    state->guest_CMSTART = 0;
    state->guest_CMLEN = UINT64_MAX;
}

/* For direct_restore_flags. */
void direct_compute_flags(const VexGuestAMD64State *state)
{
    enum {
        ALWAYS_SET = 2
    };
    uint64_t flags = LibVEX_GuestAMD64_get_rflags(state);
    direct_flags = (uint16_t)((flags | ALWAYS_SET) << 8 | (flags >> OVERFLOW_BIT & 1));
}
