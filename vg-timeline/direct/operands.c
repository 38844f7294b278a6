/* Gives an instruction the processor's registers in place of the program's. */
#include "direct/builder.h"
#include "tool/valgrind.h"

Register operands_read(unsigned number, Register scratch)
{
    if (!lives_in_state(number))
        return home_of(number);
    put(&hot_code, WIDE | LOAD, scratch, in_state(number));
    return scratch;
}

void operands_write(unsigned number, Register from)
{
    if (lives_in_state(number))
        put(&hot_code, WIDE | STORE, from, in_state(number));
    else if (home_of(number) != from)
        put_move(home_of(number), from);
}

/* Such an instruction cannot have a REX prefix, and so can name only the first eight registers. */
static bool has_high_byte(const Decoded *decoded)
{
    return (decoded->operands[FIELD_REG].use | decoded->operands[FIELD_RM].use) & HIGH_BYTE;
}

static void load_address(Where memory)
{
    if (memory.base != SCRATCH_ADDRESS || memory.index != NO_REGISTER || memory.offset)
        put(&hot_code, WIDE | LOAD_ADDRESS, SCRATCH_ADDRESS, memory);
}

Where operands_reach_memory(const Builder *builder, bool for_probe)
{
    const Decoded *decoded = builder->decoded;
    const Where computed = at_offset(SCRATCH_ADDRESS, 0);
    Where memory = decoded->memory;
    if (decoded_has_constant_address(decoded)) {
        if (fits_32(memory.offset))
            return memory;
        put_load_constant(&hot_code, SCRATCH_ADDRESS, (uint64_t)memory.offset);
        return computed;
    }
    if (memory.base != NO_REGISTER)
        memory.base = operands_read(memory.base, SCRATCH_ADDRESS);
    if (memory.index != NO_REGISTER)
        memory.index = operands_read(memory.index, SCRATCH_VALUE);
    if (decoded->in_thread_storage) {
        load_address(memory);
        put(&hot_code, WIDE | LOAD, SCRATCH_VALUE,
            at_offset(STATE, offsetof(VexGuestAMD64State, guest_FS_CONST)));
        memory = (Where){true, SCRATCH_ADDRESS, SCRATCH_VALUE, 0, 0};
    }
    bool needs_scratch =
        memory.base == SCRATCH_ADDRESS || memory.index == SCRATCH_VALUE || has_high_byte(decoded);
    /* The access itself need not wait for this. */
    if (needs_scratch || for_probe)
        load_address(memory);
    return needs_scratch ? computed : memory;
}

static void move_vector(bool stores, unsigned copy, unsigned number, unsigned bytes)
{
    enum {
        LOAD_VECTOR = AVX | MAP_0F | 0x10,
        STORE_VECTOR = AVX | MAP_0F | 0x11
    };
    put(&hot_code, (stores ? STORE_VECTOR : LOAD_VECTOR) | (bytes == sizeof(U256) ? AVX_256 : 0),
        copy, at_offset(STATE, offsetof(VexGuestAMD64State, guest_YMM0) + number * sizeof(U256)));
}

void operands_forget_vectors(Builder *builder)
{
    builder->vectors = (VectorCopies){0};
}

/* `taken` is the copies that this instruction already uses, as bits. */
static unsigned vector_copy(Builder *builder, Operand operand, bool is_256, unsigned taken)
{
    VectorCopies *vectors = &builder->vectors;
    unsigned number = operand.number;
    if (!vectors->bytes[number]) {
        while (taken >> vectors->next_copy % VECTOR_COPIES & 1)
            vectors->next_copy++;
        unsigned copy = vectors->next_copy++ % VECTOR_COPIES;
        if (vectors->copy_of[vectors->original_of[copy]] == copy)
            vectors->bytes[vectors->original_of[copy]] = 0;
        vectors->original_of[copy] = (uint8_t)number;
        vectors->copy_of[number] = (uint8_t)copy;
        vectors->bytes[number] = 1; /* it has a copy, if nothing of use in it */
    }
    unsigned needed = is_256 ? sizeof(U256) : sizeof(U128);
    if (operand.use & READ && vectors->bytes[number] < needed) {
        move_vector(false, vectors->copy_of[number], number, needed);
        vectors->bytes[number] = (uint8_t)needed;
    }
    return vectors->copy_of[number];
}

void operands_load_vectors(Builder *builder, unsigned numbers)
{
    for (; numbers; numbers &= numbers - 1)
        vector_copy(builder, (Operand){(uint8_t)__builtin_ctz(numbers), READ},
                    builder->uses_upper_halves, 0);
}

bool operands_keep_vectors(const Builder *builder, const VectorCopies *earlier)
{
    const VectorCopies *now = &builder->vectors;
    for (unsigned number = 0; number < REGISTER_COUNT; number++)
        if (earlier->bytes[number] && (now->bytes[number] < earlier->bytes[number] ||
                                       now->copy_of[number] != earlier->copy_of[number]))
            return false;
    return true;
}

/* An AVX instruction clears the upper half that it does not write. The others leave it. */
static void write_back_vector(Builder *builder, unsigned number)
{
    VectorCopies *vectors = &builder->vectors;
    vectors->bytes[number] = builder->decoded->opcode & AVX ? sizeof(U256) : sizeof(U128);
    move_vector(true, vectors->copy_of[number], number, vectors->bytes[number]);
}

/* `reg` and `third` can share a scratch register, since one is only written or the other absent. */
static Register integer_register(const Decoded *decoded, Field field)
{
    Operand operand = decoded->operands[field], reg = decoded->operands[FIELD_REG];
    if (operand.use & HIGH_BYTE)
        return operand.number;
    Register home = home_of(operand.number);
    if (home != NO_REGISTER && (home < R8 || !has_high_byte(decoded)))
        return home;
    bool is_reg_again = reg.use && !(reg.use & VECTOR) && reg.number == operand.number &&
                        !decoded->operands[FIELD_THIRD].use;
    Register scratch = field == FIELD_RM && !is_reg_again ? SCRATCH_ADDRESS : SCRATCH_VALUE;
    if (operand.use & READ || decoded->operand_bytes < 4 || operand.use & BYTE) {
        Register from = operands_read(operand.number, scratch);
        if (from != scratch)
            put_move(scratch, from);
    }
    return scratch;
}

void operands_copy_instruction(Builder *builder, Where memory)
{
    const Decoded *decoded = builder->decoded;
    uint8_t chosen[FIELD_COUNT];
    unsigned vectors_taken = 0;
    for (Field field = 0; field < FIELD_COUNT; field++) {
        Operand operand = decoded->operands[field];
        if (operand.use & VECTOR) {
            chosen[field] =
                (uint8_t)vector_copy(builder, operand, decoded->opcode & AVX_256, vectors_taken);
            vectors_taken |= 1U << chosen[field];
        } else {
            chosen[field] = operand.use ? integer_register(decoded, field) : operand.number & 7;
        }
    }

    Opcode opcode = decoded->opcode | (Opcode)chosen[FIELD_THIRD] << THIRD_SHIFT;
    Where rm = memory.is_memory ? memory : in_register(chosen[FIELD_RM]);
    unsigned traits = decoded->form->traits;
    int64_t constant =
        traits & REGISTER_IN_CONSTANT ? chosen[FIELD_IN_CONSTANT] << 4 : decoded->constant;
    put_opcode(&hot_code, traits & REGISTER_IN_OPCODE ? (opcode & ~7U) | (rm.base & 7) : opcode,
               chosen[FIELD_REG], rm);
    if (!(traits & (REGISTER_IN_OPCODE | NO_MODRM)))
        put_operands(&hot_code, chosen[FIELD_REG], rm, decoded->constant_bytes);
    put_number(&hot_code, (uint64_t)constant, decoded->constant_bytes);

    /* Where one register is written twice, as by mulx or xadd, the later write is `reg` or `rm`. */
    static const Field order[] = {FIELD_THIRD, FIELD_REG, FIELD_RM};
    for (size_t i = 0; i < sizeof order / sizeof *order; i++) {
        Operand operand = decoded->operands[order[i]];
        if (!(operand.use & WRITTEN) || operand.use & HIGH_BYTE)
            continue;
        if (operand.use & VECTOR)
            write_back_vector(builder, operand.number);
        else
            operands_write(operand.number, chosen[order[i]]);
    }
}
