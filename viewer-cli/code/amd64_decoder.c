#include <Zydis/Zydis.h>

#include "code/instruction.h"

#define CALLER_SAVED (((1U << REGISTER_STACK) - 1) | ~0U << REGISTER_FIRST_VECTOR)

enum {
    OPCODE_POP = 0x58,
    OPCODE_ADD_BYTE = 0x83,
    OPCODE_RETURN = 0xc3,
    ADD_TO_STACK_POINTER = 0xc4, /* the byte after OPCODE_ADD_BYTE */
    PREFIX_HIGH_REGISTER = 0x41
};

struct Decoder {
    ZydisDecoder zydis;
    uint8_t whole[ZYDIS_REGISTER_MAX_VALUE + 1]; /* the Register that each is a part of */
};

/* In the order of Register. */
static const ZydisRegister general_registers[REGISTER_FIRST_VECTOR] = {
    ZYDIS_REGISTER_RAX, ZYDIS_REGISTER_RDI, ZYDIS_REGISTER_RSI, ZYDIS_REGISTER_RDX,
    ZYDIS_REGISTER_RCX, ZYDIS_REGISTER_R8,  ZYDIS_REGISTER_R9,  ZYDIS_REGISTER_R10,
    ZYDIS_REGISTER_R11, ZYDIS_REGISTER_RSP, ZYDIS_REGISTER_RBP, ZYDIS_REGISTER_RBX,
    ZYDIS_REGISTER_R12, ZYDIS_REGISTER_R13, ZYDIS_REGISTER_R14, ZYDIS_REGISTER_R15};

static Register whole_register(ZydisRegister part)
{
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, part);
    for (int i = 0; i < REGISTER_FIRST_VECTOR; i++) {
        if (whole == general_registers[i])
            return i;
        if ((int)whole == ZYDIS_REGISTER_ZMM0 + i)
            return REGISTER_FIRST_VECTOR + i;
    }
    return REGISTER_NONE;
}

Decoder *decoder_new(void)
{
    Decoder *decoder = g_new(Decoder, 1);
    ZydisDecoderInit(&decoder->zydis, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    for (int part = 0; part <= ZYDIS_REGISTER_MAX_VALUE; part++)
        decoder->whole[part] = whole_register(part);
    return decoder;
}

void decoder_free(Decoder *decoder)
{
    g_free(decoder);
}

#define ID(name) ZYDIS_MNEMONIC_##name

static const uint8_t operations[ZYDIS_MNEMONIC_MAX_VALUE + 1] = {
    [ID(NOP)] = OP_NOTHING,       [ID(ENDBR64)] = OP_NOTHING, [ID(PUSH)] = OP_NOTHING,
    [ID(MOV)] = OP_MOVE,          [ID(MOVZX)] = OP_MOVE,      [ID(MOVSX)] = OP_MOVE,
    [ID(MOVSXD)] = OP_MOVE,       [ID(MOVQ)] = OP_MOVE,       [ID(MOVD)] = OP_MOVE,
    [ID(MOVUPS)] = OP_MOVE,       [ID(MOVAPS)] = OP_MOVE,     [ID(MOVDQU)] = OP_MOVE,
    [ID(MOVDQA)] = OP_MOVE,       [ID(VMOVQ)] = OP_MOVE,      [ID(VMOVUPS)] = OP_MOVE,
    [ID(VMOVAPS)] = OP_MOVE,      [ID(VMOVDQU)] = OP_MOVE,    [ID(VMOVDQA)] = OP_MOVE,
    [ID(LEA)] = OP_ADDRESS,       [ID(CMOVZ)] = OP_SELECT,    [ID(CMOVNZ)] = OP_SELECT,
    [ID(PUNPCKLQDQ)] = OP_SELECT, [ID(ADD)] = OP_ADJUST,      [ID(SUB)] = OP_ADJUST,
    [ID(AND)] = OP_ADJUST,        [ID(XOR)] = OP_FLIP,        [ID(TEST)] = OP_TEST,
    [ID(CMP)] = OP_COMPARE,       [ID(CALL)] = OP_CALL,       [ID(JMP)] = OP_JUMP,
    [ID(RET)] = OP_RETURN,        [ID(UD2)] = OP_TRAP,        [ID(HLT)] = OP_TRAP,
    [ID(INT3)] = OP_TRAP,         [ID(SYSCALL)] = OP_SYSCALL, [ID(SETZ)] = OP_SET,
    [ID(SETNZ)] = OP_SET,
};

static const uint8_t conditions[ZYDIS_MNEMONIC_MAX_VALUE + 1] = {
    [ID(SETZ)] = IF_EQUAL,
    [ID(SETNZ)] = IF_UNEQUAL,
    [ID(JZ)] = IF_EQUAL,
    [ID(JNZ)] = IF_UNEQUAL,
    [ID(JL)] = IF_LESS,
    [ID(JS)] = IF_LESS,
    [ID(JNLE)] = IF_GREATER,
    [ID(JLE)] = IF_LESS | IF_EQUAL,
    [ID(JNL)] = IF_GREATER | IF_EQUAL,
    [ID(JNS)] = IF_GREATER | IF_EQUAL,
};

/* `next` is the address of the next instruction. */
static Operand operand_of(const Decoder *decoder, const ZydisDecodedOperand *given, uint64_t next)
{
    uint8_t bytes = given->size / CHAR_BIT;
    if (given->type == ZYDIS_OPERAND_TYPE_REGISTER)
        return (Operand){0, OPERAND_REGISTER, decoder->whole[given->reg.value], bytes, false};
    if (given->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        return (Operand){(int64_t)(given->imm.value.u + (given->imm.is_relative ? next : 0)),
                         OPERAND_CONSTANT, REGISTER_NONE, bytes, false};
    Operand memory = {given->mem.disp.value, OPERAND_MEMORY, decoder->whole[given->mem.base], bytes,
                      given->mem.index != ZYDIS_REGISTER_NONE};
    if (given->mem.base == ZYDIS_REGISTER_RIP)
        memory.value = (int64_t)((uint64_t)memory.value + next);
    if (given->mem.segment == ZYDIS_REGISTER_FS)
        memory.base = REGISTER_THREAD;
    return memory;
}

static void find_writes(const Decoder *decoder, const ZydisDecodedOperand *operands, int count,
                        Instruction *instruction)
{
    for (int i = 0; i < count; i++) {
        if (!(operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE))
            continue;
        instruction->writes_target |= i == 0 && instruction->target.kind != OPERAND_NONE;
        if (operands[i].type != ZYDIS_OPERAND_TYPE_REGISTER)
            continue;
        Register whole = decoder->whole[operands[i].reg.value];
        instruction->written |= whole < REGISTER_COUNT ? 1U << whole : 0;
        instruction->sets_flags |= operands[i].reg.value == ZYDIS_REGISTER_RFLAGS;
    }
    if (instruction->operation == OP_CALL || instruction->operation == OP_SYSCALL) {
        instruction->written |= CALLER_SAVED;
        instruction->sets_flags = true;
    }
}

static bool is_pop(uint8_t byte)
{
    return (byte & ~7) == OPCODE_POP;
}

/* Each form has three bytes at least, so that an offset is unlikely to look like one. */
bool has_epilogue(const uint8_t *bytes, size_t size)
{
    for (size_t at = 3; at < size; at++)
        if (bytes[at] == OPCODE_RETURN &&
            (at + 1 == size ||
             (bytes[at - 3] == OPCODE_ADD_BYTE && bytes[at - 2] == ADD_TO_STACK_POINTER) ||
             (is_pop(bytes[at - 1]) &&
              (is_pop(bytes[at - 2]) || bytes[at - 2] == PREFIX_HIGH_REGISTER ||
               bytes[at - 3] == ADD_TO_STACK_POINTER))))
            return true;
    return false;
}

Instruction decoder_read(const Decoder *decoder, const uint8_t *bytes, size_t size,
                         uint64_t address)
{
    ZydisDecoderContext context;
    ZydisDecodedInstruction raw;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder->zydis, &context, bytes, size, &raw)) ||
        ZYAN_FAILED(ZydisDecoderDecodeOperands(&decoder->zydis, &context, &raw, operands,
                                               raw.operand_count)))
        return (Instruction){.address = address, .length = 1, .operation = OP_UNDECODED};
    Instruction instruction = {.address = address,
                               .target.base = REGISTER_NONE,
                               .source.base = REGISTER_NONE,
                               .length = raw.length,
                               .operation = operations[raw.mnemonic],
                               .condition = conditions[raw.mnemonic]};
    if (raw.operand_count_visible > 0)
        instruction.target = operand_of(decoder, &operands[0], address + raw.length);
    /* In AVX-512 a mask comes second. */
    int source =
        raw.operand_count_visible > 2 && operands[1].encoding == ZYDIS_OPERAND_ENCODING_MASK ? 2
                                                                                             : 1;
    if (raw.operand_count_visible > source)
        instruction.source = operand_of(decoder, &operands[source], address + raw.length);
    if (instruction.operation == OP_OTHER && raw.raw.imm[0].is_relative)
        instruction.operation = OP_BRANCH;
    find_writes(decoder, operands, raw.operand_count, &instruction);
    return instruction;
}
