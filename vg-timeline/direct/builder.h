/* A block while it is being translated: what the files that write its code share. */
#ifndef VGT_DIRECT_BUILDER_H
#define VGT_DIRECT_BUILDER_H

#include "direct/blocks.h"
#include "direct/registers.h"
#include "direct/routines.h"
#include "tool/amd64_lookups.h"

/* Every write goes to VEX's state at once, so a copy can be dropped at any time. */
typedef struct {
    uint8_t copy_of[REGISTER_COUNT]; /* if its `bytes` is not 0 */
    uint8_t bytes[REGISTER_COUNT];   /* how many of the copy's are right */
    uint8_t original_of[VECTOR_COPIES];
    unsigned next_copy;
} VectorCopies;

typedef struct {
    Area *area;
    Block *block;
    Function *function;
    const Decoded *decoded;         /* the current instruction */
    const Instruction *instruction; /* its entry in the block's run */
    uint64_t last_line;             /* the number of the one that was fetched last */
    unsigned unprobed_accesses;     /* of the series of pushes or pops under way */

    /* Whichever of the program's flags are live are in one of these places, or in both. */
    bool flags_in_processor, flags_saved;

    VectorCopies vectors;
    bool uses_upper_halves;
    /* For a block that branches to its own start: the code after the loads that it can do once. */
    const uint8_t *loop_start;
    VectorCopies vectors_at_loop_start;

    /* The registers that hold the stack pointer give or take some arithmetic, as bits, and those of
     * them that are far below it. */
    uint32_t follow_sp, far_below_sp;
    bool loaded_sp;
} Builder;

static const LookupRegisters lookup_registers = {SCRATCH_ADDRESS, SCRATCH_VALUE, TIME};

FOLDED Where in_state(unsigned number)
{
    return at_offset(STATE, STATE_REGISTERS + number * sizeof(uint64_t));
}

FOLDED void put_move(Register to, Register from)
{
    put(&hot_code, WIDE | LOAD, to, in_register(from));
}

/* The argument must be in SCRATCH_ADDRESS. */
FOLDED void put_call_of_c(Code *code, const void *function)
{
    put_load_constant(code, SCRATCH_VALUE, (uintptr_t)function);
    put_branch(code, CALL, direct_call_c);
}

/* probes.c. Each may overwrite the scratch registers. */

/* These three keep SCRATCH_ADDRESS. The first goes before anything that clobbers the flags. */
void flags_give_way(Builder *builder, unsigned live);
/* Leaves them in the processor too. */
void flags_save(Builder *builder);
void flags_bring_back(Builder *builder);

void probe_count(const Run *run);
void probe_fetch(const CodeLine *line, const Instruction *instruction);
/* These two take the address in SCRATCH_ADDRESS. The first is for the instruction's operand in
 * memory; `live` is the flags to keep. */
void probe_operand(Builder *builder, unsigned live);
/* For the word that it pushes or pops, and the `unprobed_accesses` before it. */
void probe_stack(Builder *builder);

/* operands.c */

/* The current instruction's operand in memory. `for_probe` readies probe_operand. */
Where operands_reach_memory(const Builder *builder, bool for_probe);
/* Returns the register that holds one of the program's, which is `scratch` if it has no home. */
Register operands_read(unsigned number, Register scratch);
void operands_write(unsigned number, Register from);
/* Writes the instruction with the processor's registers in place of the program's. */
void operands_copy_instruction(Builder *builder, Where memory);
void operands_forget_vectors(Builder *builder);
/* `numbers` has a bit for each vector register. */
void operands_load_vectors(Builder *builder, unsigned numbers);
/* Whether the copies that `earlier` had are still there. */
bool operands_keep_vectors(const Builder *builder, const VectorCopies *earlier);

/* stack_pointer.c: what transfers.c does for VEX's blocks. Call around each instruction. */

void stack_pointer_before(Builder *builder);
void stack_pointer_after(Builder *builder);

/* exits.c */

void exits_add_transfer(Builder *builder);
/* For a block that ends without one. */
void exits_go_on(Builder *builder);

#endif
