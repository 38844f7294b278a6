#include "repeat/amd64_instructions.h"

#include "repeat/clock.h"
#include "repeat/entropy.h"
#include "repeat/inputs.h"
#include "tool/options.h"
#include "tool/system.h"

enum {
    RDRAND_IN_LEAF_1 = 1 << 30,
    RDSEED_IN_LEAF_7 = 1 << 18,
    COUNTER_READ_NANOSECONDS = 10
};

typedef void Identify(VexGuestAMD64State *state, UWord a, UWord b, UWord c, UWord d, UWord e);

static Identify *real_identify;
static ULong (*real_random)(void);

/* Valgrind presents a fixed CPU, but for its random numbers. Programs then ask the kernel. */
static void identify(VexGuestAMD64State *state, UWord a, UWord b, UWord c, UWord d, UWord e)
{
    uint32_t leaf = (uint32_t)state->guest_RAX;
    real_identify(state, a, b, c, d, e);
    if (leaf == 1)
        state->guest_RCX &= ~(ULong)RDRAND_IN_LEAF_1;
    if (leaf == 7)
        state->guest_RBX &= ~(ULong)RDSEED_IN_LEAF_7;
}

/* Each reading takes time, so that two in one block differ. */
static ULong read_counter(void)
{
    clock_spend(COUNTER_READ_NANOSECONDS);
    return clock_read();
}

static void read_counter_and_cpu(VexGuestAMD64State *state)
{
    ULong counter = read_counter();
    state->guest_RAX = (uint32_t)counter;
    state->guest_RDX = counter >> 32;
    state->guest_RCX = 0;
}

/* 32 bits, and above them the flag for success. */
static ULong random_bits(void)
{
    if (!options.seeded) {
        inputs_note(VGT_INPUT_ENTROPY);
        return real_random();
    }
    uint32_t bits;
    entropy_fill(&bits, sizeof bits);
    return UINT64_C(1) << 32 | bits;
}

void instructions_pin(IRDirty *call)
{
    const IRCallee *callee = call->cee;
    const char *instruction = text_after_prefix(callee->name, "amd64g_dirtyhelper_");
    if (!instruction)
        return;
    void *replacement = NULL;
    if (text_after_prefix(instruction, "CPUID")) {
        real_identify = callee->addr;
        replacement = identify;
    } else if (!VG_(strcmp)(instruction, "RDTSC")) {
        replacement = read_counter;
    } else if (!VG_(strcmp)(instruction, "RDTSCP")) {
        replacement = read_counter_and_cpu;
    } else if (!VG_(strcmp)(instruction, "RDRAND") || !VG_(strcmp)(instruction, "RDSEED")) {
        real_random = callee->addr;
        replacement = random_bits;
    }
    if (replacement)
        call->cee = mkIRCallee(callee->regparms, callee->name, replacement);
}
