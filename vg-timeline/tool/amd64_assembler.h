/* Writes amd64 machine code. */
#ifndef VGT_TOOL_AMD64_ASSEMBLER_H
#define VGT_TOOL_AMD64_ASSEMBLER_H

#include <stdbool.h>

#include "core/host.h"

typedef enum {
    RAX,
    RCX,
    RDX,
    RBX,
    RSP,
    RBP,
    RSI,
    RDI,
    R8,
    R9,
    R10,
    R11,
    R12,
    R13,
    R14,
    R15,
    REGISTER_COUNT,
    NO_REGISTER = REGISTER_COUNT
} Register;

typedef struct {
    uint8_t *at;
    bool stays_here; /* it runs where it is written, within 2 GiB of the recorder */
} Code;

/* The operand that a ModRM byte's `rm` field describes. */
typedef struct {
    bool is_memory;
    uint8_t base; /* or the register itself */
    uint8_t index, scale_bits;
    int64_t offset; /* has 32 bits, unless it is an address of its own */
} Where;

FOLDED Where in_register(unsigned number)
{
    return (Where){false, (uint8_t)number, NO_REGISTER, 0, 0};
}

FOLDED Where at_offset(Register base, int64_t offset)
{
    return (Where){true, base, NO_REGISTER, 0, offset};
}

/* These two need an address below 2 GiB. */
FOLDED Where at_address(const void *address)
{
    return at_offset(NO_REGISTER, (intptr_t)address);
}

FOLDED Where in_table(const void *table, Register index, unsigned scale_bits)
{
    return (Where){true, NO_REGISTER, index, (uint8_t)scale_bits, (intptr_t)table};
}

/* An opcode byte, or-ed with what goes before it. */
typedef uint32_t Opcode;
enum {
    MAP_SHIFT = 8,
    MAP_0F = 1 << MAP_SHIFT,
    MAP_0F38 = 2 << MAP_SHIFT,
    MAP_0F3A = 3 << MAP_SHIFT,
    PREFIX_SHIFT = 10,
    PREFIX_66 = 1 << PREFIX_SHIFT,
    PREFIX_F3 = 2 << PREFIX_SHIFT,
    PREFIX_F2 = 3 << PREFIX_SHIFT,
    WIDE = 1 << 12,     /* the W bit: 64-bit operands */
    WITH_REX = 1 << 13, /* byte registers 4 to 7 are spl to dil, not ah to bh */
    LOCKED = 1 << 14,
    AVX = 1 << 15,     /* has a VEX prefix; the name is Valgrind's in this project */
    AVX_256 = 1 << 16, /* its L bit */
    THIRD_SHIFT = 17   /* its vvvv field */
};

enum {
    ADD = 0x03,
    SUBTRACT = 0x2b,
    COMPARE_TO_REGISTER = 0x39,
    STORE = 0x89,
    LOAD = 0x8b,
    LOAD_BYTE = MAP_0F | 0xb6,
    LOAD_16_BITS = MAP_0F | 0xb7,
    LOAD_ADDRESS = 0x8d,
    STORE_CONSTANT = 0xc7,
    SHIFT = 0xc1,
    CALL = 0xe8,
    JUMP = 0xe9,
    GROUP_FF = 0xff
};

/* What goes in the `reg` field of an opcode that stands for several operations. */
enum {
    DO_ADD = 0,
    DO_OR = 1,
    DO_AND = 4,
    DO_SUBTRACT = 5,
    DO_COMPARE = 7,
    DO_SHIFT_RIGHT = 5,
    DO_INCREMENT = 0,
    DO_DECREMENT = 1,
    DO_CALL = 2,
    DO_JUMP = 4
};

/* Flipping the lowest bit gives the opposite. */
typedef enum {
    IF_BELOW = 0x2,
    IF_NOT_BELOW = 0x3,
    IF_EQUAL = 0x4,
    IF_NOT_EQUAL = 0x5,
    IF_ABOVE = 0x7,
    IF_NEGATIVE = 0x8,
    IF_NOT_NEGATIVE = 0x9
} Condition;

enum {
    JUMP_BYTES = 5
};

FOLDED void put_bytes(Code *code, const void *bytes, size_t count)
{
    __builtin_memcpy(code->at, bytes, count);
    code->at += count;
}

#define PUT(code, ...) \
    put_bytes(code, (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))

/* Overwrites eight bytes, whatever `bytes` is. */
FOLDED void put_number(Code *code, uint64_t value, unsigned bytes)
{
    __builtin_memcpy(code->at, &value, sizeof value);
    code->at += bytes;
}

FOLDED bool fits_8(int64_t value)
{
    return value == (int8_t)value;
}

FOLDED bool fits_32(int64_t value)
{
    return value == (int32_t)value;
}

/* Everything before the ModRM byte. */
FOLDED void put_opcode(Code *code, Opcode opcode, unsigned reg, Where rm)
{
    unsigned map = opcode >> MAP_SHIFT & 3, prefix = opcode >> PREFIX_SHIFT & 3;
    unsigned extensions = (reg & 8) >> 1 | (rm.index & 8) >> 2 | (rm.base & 8) >> 3;
    uint8_t *at = code->at;
    if (opcode & AVX) {
        *at++ = 0xc4;
        *at++ = (uint8_t)(~extensions << 5 | map);
        *at++ = (uint8_t)(!!(opcode & WIDE) << 7 | (~opcode >> THIRD_SHIFT & 15) << 3 |
                          !!(opcode & AVX_256) << 2 | prefix);
    } else {
        if (opcode & LOCKED)
            *at++ = 0xf0;
        if (prefix)
            *at++ = prefix == 1 ? 0x66 : prefix == 2 ? 0xf3 : 0xf2;
        if (extensions || opcode & (WIDE | WITH_REX))
            *at++ = (uint8_t)(0x40 | !!(opcode & WIDE) << 3 | extensions);
        if (map)
            *at++ = 0x0f;
        if (map > 1)
            *at++ = map == 2 ? 0x38 : 0x3a;
    }
    *at++ = (uint8_t)opcode;
    code->at = at;
}

FOLDED void put_operands(Code *code, unsigned reg, Where rm, unsigned constant_bytes)
{
    enum {
        WITH_SIB = 4,
        WITHOUT_BASE = 5
    };
    unsigned field = (reg & 7) << 3, base = rm.base & 7;
    unsigned sib = rm.scale_bits << 6 | (rm.index == NO_REGISTER ? RSP : rm.index & 7) << 3;
    if (!rm.is_memory) {
        PUT(code, 0xc0 | field | base);
        return;
    }
    if (rm.base == NO_REGISTER) {
        int64_t distance = rm.offset - (intptr_t)(code->at + 1 + sizeof(int32_t) + constant_bytes);
        bool is_relative = rm.index == NO_REGISTER && code->stays_here && fits_32(distance);
        if (is_relative)
            PUT(code, field | WITHOUT_BASE);
        else
            PUT(code, field | WITH_SIB, sib | WITHOUT_BASE);
        put_number(code, (uint64_t)(is_relative ? distance : rm.offset), sizeof(int32_t));
        return;
    }
    unsigned mode = !rm.offset && base != RBP ? 0 : fits_8(rm.offset) ? 1 : 2;
    if (rm.index == NO_REGISTER && base != RSP)
        PUT(code, mode << 6 | field | base);
    else
        PUT(code, mode << 6 | field | WITH_SIB, sib | base);
    put_number(code, (uint64_t)rm.offset, mode == 2 ? sizeof(int32_t) : mode);
}

FOLDED void put_with_constant(Code *code, Opcode opcode, unsigned reg, Where rm, int64_t constant,
                              unsigned constant_bytes)
{
    Code local = *code; /* the compiler cannot tell that the bytes do not overwrite `code` */
    put_opcode(&local, opcode, reg, rm);
    put_operands(&local, reg, rm, constant_bytes);
    if (constant_bytes)
        put_number(&local, (uint64_t)constant, constant_bytes);
    code->at = local.at;
}

FOLDED void put(Code *code, Opcode opcode, unsigned reg, Where rm)
{
    put_with_constant(code, opcode, reg, rm, 0, 0);
}

/* `size` is WIDE or 0, and `operation` one of DO_ADD to DO_COMPARE. */
FOLDED void put_arithmetic(Code *code, Opcode size, unsigned operation, Where rm, int64_t constant)
{
    bool small = fits_8(constant);
    put_with_constant(code, size | (small ? 0x83 : 0x81), operation, rm, constant, small ? 1 : 4);
}

/* Leaves the flags as they are. */
FOLDED void put_load_constant(Code *code, Register reg, uint64_t value)
{
    bool wide = value > UINT32_MAX;
    put_opcode(code, (wide ? WIDE : 0) | 0xb8 | (reg & 7), 0, in_register(reg));
    put_number(code, value, wide ? sizeof(uint64_t) : sizeof(uint32_t));
}

/* Sets the target of the jump or call that ends at `end`. */
FOLDED void aim(uint8_t *end, const void *target)
{
    int32_t distance = (int32_t)((const uint8_t *)target - end);
    __builtin_memcpy(end - sizeof distance, &distance, sizeof distance);
}

/* A CALL or JUMP. Like the next, it returns its end, for `aim` if the target is not known yet. */
FOLDED uint8_t *put_branch(Code *code, Opcode opcode, const void *target)
{
    put_opcode(code, opcode, 0, in_register(0));
    code->at += sizeof(int32_t);
    aim(code->at, target);
    return code->at;
}

FOLDED uint8_t *put_jump_if(Code *code, Condition condition, const void *target)
{
    return put_branch(code, MAP_0F | 0x80 | condition, target);
}

#endif
