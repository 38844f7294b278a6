/* Reports loads of the stack pointer and large frames, which core/stacks.h asks for. */
#include "core/stacks.h"
#include "direct/builder.h"

enum {
    SP_BIT = 1 << RSP
};

/* How the value that an instruction writes comes about: from `source` (or NO_REGISTER), by adding
 * `change` to it. */
typedef struct {
    Register source;
    int64_t change;
    bool is_move;
} Derivation;

#define UNKNOWN_CHANGE INT64_MIN

static Derivation derivation_of(const Decoded *decoded)
{
    Register reg = decoded->operands[FIELD_REG].number, rm = decoded->operands[FIELD_RM].number;
    bool is_memory = decoded->memory.is_memory;
    if (decoded->action == LEAVES)
        return (Derivation){RBP, 0, true};
    switch (decoded->opcode & ~WITH_REX) {
    case WIDE | STORE:
        return (Derivation){reg, 0, true};
    case WIDE | LOAD:
        return (Derivation){is_memory ? NO_REGISTER : rm, 0, true};
    case WIDE | LOAD_ADDRESS:
        return (Derivation){
            decoded->memory.base,
            decoded->memory.index == NO_REGISTER ? decoded->memory.offset : UNKNOWN_CHANGE, false};
    case WIDE | ADD:
    case WIDE | SUBTRACT:
        return (Derivation){reg, UNKNOWN_CHANGE, false};
    case WIDE | (ADD - 2): /* with the operands the other way round */
    case WIDE | (SUBTRACT - 2):
        return (Derivation){rm, UNKNOWN_CHANGE, false};
    case WIDE | 0x81:
    case WIDE | 0x83:
        if ((reg & 7) == DO_ADD || (reg & 7) == DO_SUBTRACT || (reg & 7) == DO_AND)
            return (Derivation){rm,
                                (reg & 7) == DO_ADD        ? decoded->constant
                                : (reg & 7) == DO_SUBTRACT ? -decoded->constant
                                                           : 0,
                                false};
        break;
    default:
        break;
    }
    return (Derivation){NO_REGISTER, 0, false};
}

static bool comes_from_sp(const Builder *builder, Derivation derivation)
{
    return builder->follow_sp >> derivation.source & 1;
}

static void note_sp(const uint64_t *field, Register from)
{
    put(&hot_code, WIDE | STORE, from, at_address(field));
}

void stack_pointer_before(Builder *builder)
{
    const Decoded *decoded = builder->decoded;
    bool leaves = decoded->action == LEAVES;
    if (!(decoded->writes & SP_BIT || leaves) || comes_from_sp(builder, derivation_of(decoded)))
        return;
    if (!builder->loaded_sp)
        note_sp(&stack_load.old_sp, PROGRAM_SP);
    builder->loaded_sp = true;
    /* If the instruction faults, nothing will have moved. */
    if (leaves || decoded->access_bytes)
        note_sp(&stack_load.new_sp, leaves ? home_of(RBP) : PROGRAM_SP);
}

static void watch_floor(Builder *builder)
{
    flags_give_way(builder, builder->decoded->flags_live);
    put(&hot_code, WIDE | COMPARE_TO_REGISTER, PROGRAM_SP, at_address(&stacks_floor));
    put_jump_if(&hot_code, IF_ABOVE, cold_code.at);
    put(&cold_code, WIDE | LOAD, SCRATCH_ADDRESS, in_register(PROGRAM_SP));
    put_call_of_c(&cold_code, stacks_lower_floor);
    put_branch(&cold_code, JUMP, hot_code.at);
    operands_forget_vectors(builder);
}

void stack_pointer_after(Builder *builder)
{
    const Decoded *decoded = builder->decoded;
    uint32_t written = (uint16_t)decoded->writes;
    if (!written)
        return;
    Derivation derivation = derivation_of(decoded);
    bool follows = decoded->action != LEAVES && comes_from_sp(builder, derivation);
    bool is_far = follows && (derivation.is_move ? builder->far_below_sp >> derivation.source & 1
                                                 : derivation.change <= -LARGE_FRAME_BYTES);
    builder->follow_sp = (builder->follow_sp & ~written) | (follows ? written : 0) | SP_BIT;
    builder->far_below_sp = (builder->far_below_sp & ~written) | (is_far ? written : 0);
    if (written & SP_BIT && !follows)
        note_sp(&stack_load.new_sp, PROGRAM_SP);
    if (written & SP_BIT && is_far)
        watch_floor(builder);
}
