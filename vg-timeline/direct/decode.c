#include "direct/decode.h"

enum {
    MAX_INSTRUCTION_BYTES = 15,
    OPCODES = 4 << MAP_SHIFT,
    MAX_FORMS_OF_OPCODE = 8,
    REX_B = 1,
    REX_X = 2,
    REX_R = 4
};

static const Form *forms_by_opcode[OPCODES][MAX_FORMS_OF_OPCODE];

static void index_forms(const Form *form)
{
    for (; form->opcode_count; form++)
        for (unsigned i = 0; i < form->opcode_count; i++) {
            const Form **entry = forms_by_opcode[form->opcode + i];
            while (*entry)
                entry++;
            *entry = form;
        }
}

static const Form *find_form(Opcode opcode, uint8_t modrm)
{
    if (!forms_by_opcode[0][0]) {
        index_forms(integer_forms);
        index_forms(vector_forms);
    }
    const Form *const *forms = forms_by_opcode[opcode % OPCODES];
    unsigned prefix = 1U << (opcode >> PREFIX_SHIFT & 3);
    unsigned unfit = (modrm >= 0xc0 ? ONLY_MEMORY : ONLY_REGISTER) | (opcode & AVX ? 0 : ONLY_AVX);
    for (unsigned i = 0; i < MAX_FORMS_OF_OPCODE && forms[i]; i++) {
        const Form *form = forms[i];
        if (form->prefixes & prefix && (!form->digits || form->digits >> (modrm >> 3 & 7) & 1) &&
            !(form->traits & unfit) && (!(opcode & AVX) || form->traits & (ONLY_AVX | ALSO_AVX)))
            return form;
    }
    return NULL;
}

typedef struct {
    const uint8_t *at;
    unsigned extensions; /* REX_R, REX_X and REX_B */
    bool short_addresses;
} Reader;

static bool read_prefixes(Reader *reader, Decoded *decoded)
{
    for (const uint8_t *end = reader->at + MAX_INSTRUCTION_BYTES; reader->at < end; reader->at++) {
        uint8_t byte = *reader->at;
        Opcode prefix = byte == 0x66 ? PREFIX_66 : byte == 0xf3 ? PREFIX_F3 : PREFIX_F2;
        switch (byte) {
        case 0x66:
        case 0xf3:
        case 0xf2:
            if (decoded->opcode & PREFIX_F2 && (decoded->opcode & PREFIX_F2) != prefix)
                return false;
            decoded->opcode |= prefix;
            break;
        case 0xf0:
            decoded->opcode |= LOCKED;
            break;
        case 0x64:
            decoded->in_thread_storage = true;
            break;
        case 0x67:
            reader->short_addresses = true;
            break;
        case 0x2e: /* cs and ds are padding, hints or `notrack` */
        case 0x3e:
            break;
        default:
            return true;
        }
    }
    return false;
}

static bool read_avx_prefix(Reader *reader, Decoded *decoded)
{
    bool is_long = *reader->at++ == 0xc4;
    unsigned first = *reader->at++, last = is_long ? *reader->at++ : first;
    unsigned map = is_long ? first & 31 : 1;
    if (decoded->opcode || map < 1 || map > 3)
        return false;
    reader->extensions = ~first >> 5 & (is_long ? REX_R | REX_X | REX_B : REX_R);
    decoded->operands[FIELD_THIRD].number = ~last >> 3 & 15;
    decoded->opcode = AVX | map << MAP_SHIFT | (last & 3) << PREFIX_SHIFT |
                      (last & 4 ? AVX_256 : 0) | (is_long && last & 0x80 ? WIDE : 0);
    return true;
}

static bool read_opcode(Reader *reader, Decoded *decoded)
{
    if (!read_prefixes(reader, decoded))
        return false;
    if ((*reader->at & 0xfe) == 0xc4) {
        if (!read_avx_prefix(reader, decoded))
            return false;
    } else {
        if (*reader->at >> 4 == 4) {
            reader->extensions = *reader->at & 7;
            decoded->opcode |= WITH_REX | (*reader->at++ & 8 ? WIDE : 0);
        }
        if (*reader->at == 0x0f) {
            uint8_t next = *++reader->at;
            decoded->opcode |= next == 0x38 ? MAP_0F38 : next == 0x3a ? MAP_0F3A : MAP_0F;
            reader->at += next == 0x38 || next == 0x3a;
        }
    }
    decoded->opcode |= *reader->at++;
    return true;
}

static int64_t read_signed(Reader *reader, unsigned bytes)
{
    if (!bytes)
        return 0;
    uint64_t value;
    __builtin_memcpy(&value, reader->at, sizeof value);
    reader->at += bytes;
    unsigned unused_bits = 64 - 8 * bytes;
    return (int64_t)(value << unused_bits) >> unused_bits;
}

static uint8_t extended(const Reader *reader, unsigned field, unsigned extension)
{
    return (field & 7) | (reader->extensions & extension ? 8 : 0);
}

/* True if the operand is relative to the end of the instruction. */
static bool read_modrm(Reader *reader, Decoded *decoded)
{
    unsigned modrm = *reader->at++, mode = modrm >> 6, base = modrm & 7;
    decoded->operands[FIELD_REG].number = extended(reader, modrm >> 3, REX_R);
    if (mode == 3) {
        decoded->operands[FIELD_RM].number = extended(reader, base, REX_B);
        return false;
    }
    Where memory = at_offset(NO_REGISTER, 0);
    bool has_sib = base == RSP;
    if (has_sib) {
        unsigned sib = *reader->at++, index = extended(reader, sib >> 3, REX_X);
        memory.index = index == RSP ? NO_REGISTER : index;
        memory.scale_bits = sib >> 6;
        base = sib & 7;
    }
    bool has_base = mode || base != RBP;
    if (has_base)
        memory.base = extended(reader, base, REX_B);
    memory.offset = read_signed(reader, mode == 1 ? 1 : mode == 2 || !has_base ? 4 : 0);
    decoded->memory = memory;
    return !has_base && !has_sib;
}

static uint8_t size_in_bytes(const Decoded *decoded, unsigned size)
{
    unsigned vector = decoded->opcode & AVX_256 ? 32 : 16, prefix = decoded->opcode & PREFIX_F2;
    switch (size) {
    case BY_OPERAND:
        return decoded->operand_bytes;
    case BY_OPERAND_TO_4:
        return decoded->operand_bytes < 4 ? decoded->operand_bytes : 4;
    case BY_W:
        return decoded->opcode & WIDE ? 8 : 4;
    case BY_SCALAR:
        return prefix == PREFIX_F3 ? 4 : prefix == PREFIX_F2 ? 8 : vector;
    case BY_VECTOR:
    case BY_HALF:
    case BY_QUARTER:
    case BY_EIGHTH:
        return vector >> (size - BY_VECTOR);
    case BY_DUPLICATION:
        return vector == 32 ? 32 : 8;
    default:
        return size;
    }
}

static uint8_t operand_size(const Decoded *decoded)
{
    unsigned traits = decoded->form->traits;
    if (traits & BYTE_IF_EVEN && !(decoded->opcode & 1))
        return 1;
    if (decoded->opcode & WIDE)
        return 8;
    return (decoded->opcode & PREFIX_F2) == PREFIX_66 && !(traits & (ONLY_AVX | ALSO_AVX)) ? 2 : 4;
}

static void find_uses(Decoded *decoded)
{
    const Form *form = decoded->form;
    Operand *operands = decoded->operands;
    operands[FIELD_REG].use = form->reg;
    operands[FIELD_RM].use = decoded->memory.is_memory ? 0 : form->rm;
    if (decoded->opcode & AVX)
        operands[FIELD_THIRD].use = form->third;
    else
        operands[form->reg ? FIELD_REG : FIELD_RM].use |= form->third;
    if (form->traits & REGISTER_IN_CONSTANT)
        operands[FIELD_IN_CONSTANT] = (Operand){decoded->constant >> 4 & 15, VECTOR | READ};

    Operand *source = &operands[decoded->opcode & AVX ? FIELD_THIRD : FIELD_REG];
    if (form->traits & CANCELS_ITSELF && operands[FIELD_RM].use &&
        source->number == operands[FIELD_RM].number) {
        source->use ^= READ | NAMED;
        operands[FIELD_RM].use ^= READ | NAMED;
    }
}

static void find_registers(Decoded *decoded)
{
    decoded->reads = decoded->form->also_reads;
    decoded->writes = decoded->form->also_writes;
    for (Operand *operand = decoded->operands; operand < decoded->operands + FIELD_COUNT;
         operand++) {
        if (!operand->use)
            continue;
        operand->use |= decoded->operand_bytes == 1 ? BYTE : 0;
        unsigned number = operand->number + (operand->use & VECTOR ? REGISTER_COUNT : 0);
        if (operand->use & BYTE && !(decoded->opcode & WITH_REX) && number >= RSP) {
            operand->use |= HIGH_BYTE;
            number -= RSP;
        }
        decoded->reads |= (uint32_t) !!(operand->use & READ) << number;
        decoded->writes |= (uint32_t) !!(operand->use & WRITTEN) << number;
    }
    if (decoded->memory.is_memory && decoded->action != IGNORED)
        decoded->reads |= (uint16_t)(1U << decoded->memory.base | 1U << decoded->memory.index);
    if (decoded->action == LEAVES)
        decoded->reads = decoded->writes = 1U << RBP;
}

static void find_flags(Decoded *decoded)
{
    const Form *form = decoded->form;
    decoded->flags_read = form->flags_read;
    decoded->flags_set = form->flags_set;
    decoded->changes_flags = form->flags_set || form->traits & MAY_SET_FLAGS;
    if (form->traits & CONDITIONAL) {
        unsigned condition = decoded->opcode & 0xe;
        decoded->flags_read = condition == IF_BELOW         ? CARRY
                              : condition == (IF_ABOVE ^ 1) ? ALL_FLAGS
                                                            : OTHER_FLAGS;
    }
    bool shifts_by_constant = (decoded->opcode % OPCODES | 1) == SHIFT;
    if (shifts_by_constant && !(decoded->constant & (decoded->operand_bytes == 8 ? 63 : 31)))
        decoded->flags_set = 0;
}

/* Rules out encodings that no compiler uses, and that the tables do not describe. */
static bool is_usual(const Reader *reader, const Decoded *decoded)
{
    if (decoded->action == IGNORED)
        return !(decoded->opcode & LOCKED);
    /* A linker pads a call that it has made direct. */
    if (reader->short_addresses && decoded->opcode != CALL)
        return false;
    if (decoded->opcode & LOCKED && !(decoded->form->traits & LOCKABLE && decoded->access_bytes))
        return false;
    if (decoded->in_thread_storage && !decoded->access_bytes)
        return false;
    if (decoded->opcode & AVX && !decoded->form->third && decoded->operands[FIELD_THIRD].number)
        return false;
    if (decoded->opcode & AVX_256 && !((decoded->form->reg | decoded->form->rm) & VECTOR))
        return false;
    return decoded->action == COPIED || decoded->operand_bytes != 2;
}

bool decode(const uint8_t *bytes, Decoded *decoded)
{
    enum {
        NOP = 0x90
    };
    *decoded = (Decoded){.address = (uintptr_t)bytes};
    Reader reader = {bytes, 0, false};
    if (!read_opcode(&reader, decoded))
        return false;
    const Form *form = decoded->form = find_form(decoded->opcode, *reader.at);
    if (!form)
        return false;
    bool is_nop = decoded->opcode % OPCODES == NOP && !(reader.extensions & REX_B);
    decoded->action = is_nop ? IGNORED : form->action;
    decoded->operand_bytes = operand_size(decoded);

    bool is_relative = false;
    if (form->traits & REGISTER_IN_OPCODE)
        decoded->operands[FIELD_RM].number = extended(&reader, decoded->opcode, REX_B);
    else if (!(form->traits & NO_MODRM))
        is_relative = read_modrm(&reader, decoded);
    decoded->constant_bytes = size_in_bytes(decoded, form->constant_size);
    decoded->constant = read_signed(&reader, decoded->constant_bytes);
    decoded->length = (uint8_t)(reader.at - bytes);
    if (is_relative)
        decoded->memory.offset = (int64_t)(decoded_end(decoded) + (uint64_t)decoded->memory.offset);
    if (decoded->memory.is_memory)
        decoded->access_bytes = size_in_bytes(decoded, form->access_size);

    if (!is_nop) {
        find_uses(decoded);
        find_registers(decoded);
        find_flags(decoded);
    }
    return decoded->length <= MAX_INSTRUCTION_BYTES && is_usual(&reader, decoded);
}
