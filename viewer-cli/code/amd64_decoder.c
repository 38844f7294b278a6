#include <capstone/capstone.h>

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
    csh handle;
    cs_insn *buffer;
    uint8_t whole[X86_REG_ENDING]; /* the Register that each of Capstone's is a part of */
};

#define NUMBERED(n)                                                     \
    {                                                                   \
        X86_REG_R##n, X86_REG_R##n##D, X86_REG_R##n##W, X86_REG_R##n##B \
    }

/* In the order of Register. */
static const x86_reg parts[REGISTER_FIRST_VECTOR][5] = {
    {X86_REG_RAX, X86_REG_EAX, X86_REG_AX, X86_REG_AL, X86_REG_AH},
    {X86_REG_RDI, X86_REG_EDI, X86_REG_DI, X86_REG_DIL},
    {X86_REG_RSI, X86_REG_ESI, X86_REG_SI, X86_REG_SIL},
    {X86_REG_RDX, X86_REG_EDX, X86_REG_DX, X86_REG_DL, X86_REG_DH},
    {X86_REG_RCX, X86_REG_ECX, X86_REG_CX, X86_REG_CL, X86_REG_CH},
    NUMBERED(8),
    NUMBERED(9),
    NUMBERED(10),
    NUMBERED(11),
    {X86_REG_RSP, X86_REG_ESP, X86_REG_SP, X86_REG_SPL},
    {X86_REG_RBP, X86_REG_EBP, X86_REG_BP, X86_REG_BPL},
    {X86_REG_RBX, X86_REG_EBX, X86_REG_BX, X86_REG_BL, X86_REG_BH},
    NUMBERED(12),
    NUMBERED(13),
    NUMBERED(14),
    NUMBERED(15),
};

Decoder *decoder_new(void)
{
    Decoder *decoder = g_new(Decoder, 1);
    if (cs_open(CS_ARCH_X86, CS_MODE_64, &decoder->handle) != CS_ERR_OK)
        g_error("Capstone was built without x86");
    cs_option(decoder->handle, CS_OPT_DETAIL, CS_OPT_ON);
    decoder->buffer = cs_malloc(decoder->handle);
    memset(decoder->whole, REGISTER_NONE, sizeof decoder->whole);
    for (int whole = 0; whole < REGISTER_FIRST_VECTOR; whole++) {
        for (size_t part = 0; part < G_N_ELEMENTS(parts[0]) && parts[whole][part]; part++)
            decoder->whole[parts[whole][part]] = whole;
        decoder->whole[X86_REG_XMM0 + whole] = decoder->whole[X86_REG_YMM0 + whole] =
            REGISTER_FIRST_VECTOR + whole;
    }
    return decoder;
}

void decoder_free(Decoder *decoder)
{
    cs_free(decoder->buffer, 1);
    cs_close(&decoder->handle);
    g_free(decoder);
}

#define ID(name) X86_INS_##name

static const uint8_t operations[X86_INS_ENDING] = {
    [ID(NOP)] = OP_NOTHING,   [ID(ENDBR64)] = OP_NOTHING,   [ID(PUSH)] = OP_NOTHING,
    [ID(MOV)] = OP_MOVE,      [ID(MOVABS)] = OP_MOVE,       [ID(MOVZX)] = OP_MOVE,
    [ID(MOVSX)] = OP_MOVE,    [ID(MOVSXD)] = OP_MOVE,       [ID(MOVQ)] = OP_MOVE,
    [ID(MOVD)] = OP_MOVE,     [ID(MOVUPS)] = OP_MOVE,       [ID(MOVAPS)] = OP_MOVE,
    [ID(MOVDQU)] = OP_MOVE,   [ID(MOVDQA)] = OP_MOVE,       [ID(VMOVQ)] = OP_MOVE,
    [ID(VMOVUPS)] = OP_MOVE,  [ID(VMOVAPS)] = OP_MOVE,      [ID(VMOVDQU)] = OP_MOVE,
    [ID(VMOVDQA)] = OP_MOVE,  [ID(LEA)] = OP_ADDRESS,       [ID(CMOVE)] = OP_SELECT,
    [ID(CMOVNE)] = OP_SELECT, [ID(PUNPCKLQDQ)] = OP_SELECT, [ID(ADD)] = OP_ADJUST,
    [ID(SUB)] = OP_ADJUST,    [ID(AND)] = OP_ADJUST,        [ID(XOR)] = OP_FLIP,
    [ID(TEST)] = OP_TEST,     [ID(CMP)] = OP_COMPARE,       [ID(CALL)] = OP_CALL,
    [ID(JMP)] = OP_JUMP,      [ID(RET)] = OP_RETURN,        [ID(UD2)] = OP_TRAP,
    [ID(HLT)] = OP_TRAP,      [ID(INT3)] = OP_TRAP,         [ID(SYSCALL)] = OP_SYSCALL,
    [ID(SETE)] = OP_SET,      [ID(SETNE)] = OP_SET,
};

static const uint8_t conditions[X86_INS_ENDING] = {
    [ID(SETE)] = IF_EQUAL,
    [ID(SETNE)] = IF_UNEQUAL,
    [ID(JE)] = IF_EQUAL,
    [ID(JNE)] = IF_UNEQUAL,
    [ID(JL)] = IF_LESS,
    [ID(JS)] = IF_LESS,
    [ID(JG)] = IF_GREATER,
    [ID(JLE)] = IF_LESS | IF_EQUAL,
    [ID(JGE)] = IF_GREATER | IF_EQUAL,
    [ID(JNS)] = IF_GREATER | IF_EQUAL,
};

static Operand operand_of(const Decoder *decoder, const cs_insn *raw, int index)
{
    const cs_x86_op *given = &raw->detail->x86.operands[index];
    if (index >= raw->detail->x86.op_count)
        return (Operand){.base = REGISTER_NONE};
    if (given->type == X86_OP_REG)
        return (Operand){0, OPERAND_REGISTER, decoder->whole[given->reg], given->size, false};
    if (given->type == X86_OP_IMM)
        return (Operand){given->imm, OPERAND_CONSTANT, REGISTER_NONE, given->size, false};
    Operand memory = {given->mem.disp, OPERAND_MEMORY, decoder->whole[given->mem.base], given->size,
                      given->mem.index != X86_REG_INVALID};
    if (given->mem.base == X86_REG_RIP)
        memory.value = (int64_t)((uint64_t)memory.value + raw->address + raw->size);
    if (given->mem.segment == X86_REG_FS)
        memory.base = REGISTER_THREAD;
    return memory;
}

static uint32_t bit_of(Register whole)
{
    return whole < REGISTER_COUNT ? 1U << whole : 0;
}

/* Capstone's own flags for the access to operands are wrong for some common instructions. */
static void find_writes(const Decoder *decoder, const cs_insn *raw, Instruction *instruction)
{
    Operation operation = instruction->operation;
    instruction->writes_target = operation < OP_TEST && operation != OP_NOTHING &&
                                 raw->id != X86_INS_BT && instruction->target.kind != OPERAND_NONE;
    if (instruction->writes_target && instruction->target.kind == OPERAND_REGISTER)
        instruction->written = bit_of(instruction->target.base);
    if ((raw->id == X86_INS_XCHG || raw->id == X86_INS_XADD) &&
        instruction->source.kind == OPERAND_REGISTER)
        instruction->written |= bit_of(instruction->source.base);
    for (int i = 0; i < raw->detail->regs_write_count; i++) {
        instruction->written |= bit_of(decoder->whole[raw->detail->regs_write[i]]);
        instruction->sets_flags |= raw->detail->regs_write[i] == X86_REG_EFLAGS;
    }
    if (operation == OP_CALL || operation == OP_SYSCALL) {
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

Instruction decoder_read(Decoder *decoder, const uint8_t *bytes, size_t size, uint64_t address)
{
    cs_insn *raw = decoder->buffer;
    if (!cs_disasm_iter(decoder->handle, &bytes, &size, &(uint64_t){address}, raw))
        return (Instruction){.address = address, .length = 1, .operation = OP_UNDECODED};
    Instruction instruction = {.address = address,
                               .target = operand_of(decoder, raw, 0),
                               .source = operand_of(decoder, raw, 1),
                               .length = raw->size,
                               .operation = operations[raw->id],
                               .condition = conditions[raw->id]};
    if (instruction.operation == OP_OTHER && cs_insn_group(decoder->handle, raw, CS_GRP_JUMP))
        instruction.operation = OP_BRANCH;
    find_writes(decoder, raw, &instruction);
    return instruction;
}
