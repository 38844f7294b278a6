#include "direct/forms.h"

enum {
    A = 1 << RAX,
    C = 1 << RCX,
    D = 1 << RDX
};

#define DIGIT(n) (1 << (n))

/* 66 gives these 16-bit operands. */
#define SIZED(first, count, ...)                                                      \
    {                                                                                 \
        .opcode = (first), .opcode_count = (count), .prefixes = NP | P66, __VA_ARGS__ \
    }
#define ONLY(prefix, first, count, ...)                                               \
    {                                                                                 \
        .opcode = (first), .opcode_count = (count), .prefixes = (prefix), __VA_ARGS__ \
    }
/* Two opcodes: for bytes, and for the other sizes. */
#define PAIR(first, more_traits, ...) \
    SIZED(first, 2, .access_size = BY_OPERAND, .traits = BYTE_IF_EVEN | (more_traits), __VA_ARGS__)

#define LOCKABLE_IF(use) ((use)&WRITTEN ? LOCKABLE : 0)
#define ARITHMETIC(digit, use, carry_in, more_traits)                                             \
    PAIR(8 * (digit), LOCKABLE_IF(use) | (more_traits), .reg = READ, .rm = (use),                 \
         .flags_read = (carry_in), .flags_set = ALL_FLAGS),                                       \
        PAIR(8 * (digit) + 2, more_traits, .reg = (use), .rm = READ, .flags_read = (carry_in),    \
             .flags_set = ALL_FLAGS),                                                             \
        PAIR(8 * (digit) + 4, NO_MODRM, .also_reads = A, .also_writes = (use)&WRITTEN ? A : 0,    \
             .constant_size = BY_OPERAND_TO_4, .flags_read = (carry_in), .flags_set = ALL_FLAGS), \
        PAIR(0x80, LOCKABLE_IF(use), .digits = DIGIT(digit), .rm = (use),                         \
             .constant_size = BY_OPERAND_TO_4, .flags_read = (carry_in), .flags_set = ALL_FLAGS), \
        SIZED(0x83, 1, .digits = DIGIT(digit), .rm = (use), .access_size = BY_OPERAND,            \
              .constant_size = 1, .flags_read = (carry_in), .flags_set = ALL_FLAGS,               \
              .traits = LOCKABLE_IF(use))

/* Rotations also change the overflow flag, and leave the rest. */
#define ROTATIONS (DIGIT(0) | DIGIT(1))
#define SHIFTS (DIGIT(4) | DIGIT(5) | DIGIT(7))

#define BIT_MANIPULATION(prefix, first, ...) \
    ONLY(prefix, first, 1, .rm = READ, .access_size = BY_W, .traits = ONLY_AVX, __VA_ARGS__)

// clang-format off
const Form integer_forms[] = {
    /* mov, lea, movsxd, movzx, movsx, cmov, set, xchg, bswap, movbe, movnti, cdqe, cqo */
    PAIR(0x88, 0, .reg = READ, .rm = WRITTEN),
    PAIR(0x8a, 0, .reg = WRITTEN, .rm = READ),
    PAIR(0xc6, 0, .digits = DIGIT(0), .rm = WRITTEN, .constant_size = BY_OPERAND_TO_4),
    ONLY(NP, 0xb0, 8, .rm = WRITTEN | BYTE, .constant_size = 1, .traits = REGISTER_IN_OPCODE),
    SIZED(0xb8, 8, .rm = WRITTEN, .constant_size = BY_OPERAND, .traits = REGISTER_IN_OPCODE),
    SIZED(0x8d, 1, .reg = WRITTEN, .traits = ONLY_MEMORY),
    ONLY(NP, 0x63, 1, .reg = WRITTEN, .rm = READ, .access_size = 4),
    SIZED(MAP_0F | 0xb6, 1, .reg = WRITTEN, .rm = READ | BYTE, .access_size = 1),
    SIZED(MAP_0F | 0xbe, 1, .reg = WRITTEN, .rm = READ | BYTE, .access_size = 1),
    ONLY(NP, MAP_0F | 0xb7, 1, .reg = WRITTEN, .rm = READ, .access_size = 2),
    ONLY(NP, MAP_0F | 0xbf, 1, .reg = WRITTEN, .rm = READ, .access_size = 2),
    SIZED(MAP_0F | 0x40, 16, .reg = UPDATED, .rm = READ, .access_size = BY_OPERAND, .traits = CONDITIONAL),
    ONLY(NP, MAP_0F | 0x90, 16, .digits = DIGIT(0), .rm = WRITTEN | BYTE, .access_size = 1, .traits = CONDITIONAL),
    PAIR(0x86, LOCKABLE, .reg = UPDATED, .rm = UPDATED),
    SIZED(0x90, 8, .rm = UPDATED, .also_reads = A, .also_writes = A, .traits = REGISTER_IN_OPCODE),
    ONLY(NP, MAP_0F | 0xc8, 8, .rm = UPDATED, .traits = REGISTER_IN_OPCODE),
    SIZED(MAP_0F38 | 0xf0, 1, .reg = WRITTEN, .rm = READ, .access_size = BY_OPERAND, .traits = ONLY_MEMORY),
    SIZED(MAP_0F38 | 0xf1, 1, .reg = READ, .rm = WRITTEN, .access_size = BY_OPERAND, .traits = ONLY_MEMORY),
    ONLY(NP, MAP_0F | 0xc3, 1, .reg = READ, .rm = WRITTEN, .access_size = BY_W, .traits = ONLY_MEMORY),
    SIZED(0x98, 1, .also_reads = A, .also_writes = A, .traits = NO_MODRM),
    SIZED(0x99, 1, .also_reads = A, .also_writes = D, .traits = NO_MODRM),

    /* add, or, adc, sbb, and, sub, xor, cmp, test, not, neg, inc, dec, xadd, cmpxchg */
    ARITHMETIC(0, UPDATED, 0, 0),
    ARITHMETIC(1, UPDATED, 0, 0),
    ARITHMETIC(2, UPDATED, CARRY, 0),
    ARITHMETIC(3, UPDATED, CARRY, CANCELS_ITSELF),
    ARITHMETIC(4, UPDATED, 0, 0),
    ARITHMETIC(5, UPDATED, 0, CANCELS_ITSELF),
    ARITHMETIC(6, UPDATED, 0, CANCELS_ITSELF),
    ARITHMETIC(7, READ, 0, 0),
    PAIR(0x84, 0, .reg = READ, .rm = READ, .flags_set = ALL_FLAGS),
    PAIR(0xa8, NO_MODRM, .also_reads = A, .constant_size = BY_OPERAND_TO_4, .flags_set = ALL_FLAGS),
    PAIR(0xf6, 0, .digits = DIGIT(0), .rm = READ, .constant_size = BY_OPERAND_TO_4, .flags_set = ALL_FLAGS),
    PAIR(0xf6, LOCKABLE, .digits = DIGIT(2), .rm = UPDATED),
    PAIR(0xf6, LOCKABLE, .digits = DIGIT(3), .rm = UPDATED, .flags_set = ALL_FLAGS),
    PAIR(0xfe, LOCKABLE, .digits = DIGIT(0) | DIGIT(1), .rm = UPDATED, .flags_set = OTHER_FLAGS),
    PAIR(MAP_0F | 0xc0, LOCKABLE, .reg = UPDATED, .rm = UPDATED, .flags_set = ALL_FLAGS),
    PAIR(MAP_0F | 0xb0, LOCKABLE | ONLY_MEMORY, .reg = READ, .rm = UPDATED, .also_reads = A, .also_writes = A, .flags_set = ALL_FLAGS),

    /* mul, div, imul, crc32 */
    PAIR(0xf6, 0, .digits = DIGIT(4) | DIGIT(5), .rm = READ, .also_reads = A, .also_writes = A | D, .flags_set = ALL_FLAGS),
    PAIR(0xf6, 0, .digits = DIGIT(6) | DIGIT(7), .rm = READ, .also_reads = A | D, .also_writes = A | D, .flags_set = ALL_FLAGS),
    SIZED(MAP_0F | 0xaf, 1, .reg = UPDATED, .rm = READ, .access_size = BY_OPERAND, .flags_set = ALL_FLAGS),
    SIZED(0x69, 1, .reg = WRITTEN, .rm = READ, .access_size = BY_OPERAND, .constant_size = BY_OPERAND_TO_4, .flags_set = ALL_FLAGS),
    SIZED(0x6b, 1, .reg = WRITTEN, .rm = READ, .access_size = BY_OPERAND, .constant_size = 1, .flags_set = ALL_FLAGS),
    ONLY(PF2, MAP_0F38 | 0xf0, 1, .reg = UPDATED, .rm = READ | BYTE, .access_size = 1),
    ONLY(PF2, MAP_0F38 | 0xf1, 1, .reg = UPDATED, .rm = READ, .access_size = BY_W),

    /* Shifts and rotations by a constant, by 1 and by cl; shld, shrd */
    PAIR(0xc0, 0, .digits = SHIFTS, .rm = UPDATED, .constant_size = 1, .flags_set = ALL_FLAGS),
    PAIR(0xc0, 0, .digits = ROTATIONS, .rm = UPDATED, .constant_size = 1, .flags_set = CARRY),
    PAIR(0xd0, 0, .digits = SHIFTS, .rm = UPDATED, .flags_set = ALL_FLAGS),
    PAIR(0xd0, 0, .digits = ROTATIONS, .rm = UPDATED, .flags_set = CARRY),
    PAIR(0xd2, MAY_SET_FLAGS, .digits = SHIFTS | ROTATIONS, .rm = UPDATED, .also_reads = C),
    ONLY(NP, MAP_0F | 0xa4, 1, .reg = READ, .rm = UPDATED, .constant_size = 1, .traits = MAY_SET_FLAGS | ONLY_REGISTER),
    ONLY(NP, MAP_0F | 0xac, 1, .reg = READ, .rm = UPDATED, .constant_size = 1, .traits = MAY_SET_FLAGS | ONLY_REGISTER),
    ONLY(NP, MAP_0F | 0xa5, 1, .reg = READ, .rm = UPDATED, .also_reads = C, .traits = MAY_SET_FLAGS | ONLY_REGISTER),
    ONLY(NP, MAP_0F | 0xad, 1, .reg = READ, .rm = UPDATED, .also_reads = C, .traits = MAY_SET_FLAGS | ONLY_REGISTER),

    /* bt, bts, btr, btc; bsf, bsr; popcnt, tzcnt, lzcnt */
    SIZED(MAP_0F | 0xa3, 1, .reg = READ, .rm = READ, .flags_set = CARRY, .traits = ONLY_REGISTER | BORROWS_STACK),
    SIZED(MAP_0F | 0xab, 1, .reg = READ, .rm = UPDATED, .flags_set = CARRY, .traits = ONLY_REGISTER | BORROWS_STACK),
    SIZED(MAP_0F | 0xb3, 1, .reg = READ, .rm = UPDATED, .flags_set = CARRY, .traits = ONLY_REGISTER | BORROWS_STACK),
    SIZED(MAP_0F | 0xbb, 1, .reg = READ, .rm = UPDATED, .flags_set = CARRY, .traits = ONLY_REGISTER | BORROWS_STACK),
    SIZED(MAP_0F | 0xba, 1, .digits = DIGIT(4), .rm = READ, .access_size = BY_OPERAND, .constant_size = 1, .flags_set = CARRY),
    SIZED(MAP_0F | 0xba, 1, .digits = DIGIT(5) | DIGIT(6) | DIGIT(7), .rm = UPDATED, .access_size = BY_OPERAND, .constant_size = 1, .flags_set = CARRY, .traits = LOCKABLE),
    SIZED(MAP_0F | 0xbc, 2, .reg = UPDATED, .rm = READ, .access_size = BY_OPERAND, .flags_set = ALL_FLAGS),
    ONLY(PF3, MAP_0F | 0xb8, 1, .reg = WRITTEN, .rm = READ, .access_size = BY_W, .flags_set = ALL_FLAGS),
    ONLY(PF3, MAP_0F | 0xbc, 2, .reg = WRITTEN, .rm = READ, .access_size = BY_W, .flags_set = ALL_FLAGS),

    /* andn, blsr to blsi, bzhi, bextr, pext and pdep, shlx to shrx, mulx, rorx */
    BIT_MANIPULATION(NP, MAP_0F38 | 0xf2, .reg = WRITTEN, .third = READ, .flags_set = ALL_FLAGS),
    BIT_MANIPULATION(NP, MAP_0F38 | 0xf3, .digits = DIGIT(1) | DIGIT(2) | DIGIT(3), .third = WRITTEN, .flags_set = ALL_FLAGS),
    BIT_MANIPULATION(NP, MAP_0F38 | 0xf5, .reg = WRITTEN, .third = READ, .flags_set = ALL_FLAGS),
    BIT_MANIPULATION(NP, MAP_0F38 | 0xf7, .reg = WRITTEN, .third = READ, .flags_set = ALL_FLAGS),
    BIT_MANIPULATION(PF3 | PF2, MAP_0F38 | 0xf5, .reg = WRITTEN, .third = READ),
    BIT_MANIPULATION(P66 | PF3 | PF2, MAP_0F38 | 0xf7, .reg = WRITTEN, .third = READ),
    BIT_MANIPULATION(PF2, MAP_0F38 | 0xf6, .reg = WRITTEN, .third = WRITTEN, .also_reads = D),
    BIT_MANIPULATION(PF2, MAP_0F3A | 0xf0, .reg = WRITTEN, .constant_size = 1),

    /* The stack */
    ONLY(NP, 0x50, 8, .action = PUSHES, .rm = READ, .traits = REGISTER_IN_OPCODE),
    ONLY(NP, 0x68, 1, .action = PUSHES, .constant_size = 4, .traits = NO_MODRM),
    ONLY(NP, 0x6a, 1, .action = PUSHES, .constant_size = 1, .traits = NO_MODRM),
    ONLY(NP, 0xff, 1, .action = PUSHES, .digits = DIGIT(6), .rm = READ, .access_size = 8),
    ONLY(NP, 0x58, 8, .action = POPS, .rm = WRITTEN, .traits = REGISTER_IN_OPCODE),
    ONLY(NP, 0xc9, 1, .action = LEAVES, .traits = NO_MODRM),

    /* Transfers. F2 is `bnd`, F3 makes `rep ret`, and 66 pads calls of __tls_get_addr. */
    ONLY(NP | PF2, 0x70, 16, .action = BRANCHES, .constant_size = 1, .traits = NO_MODRM | CONDITIONAL),
    ONLY(NP | PF2, MAP_0F | 0x80, 16, .action = BRANCHES, .constant_size = 4, .traits = NO_MODRM | CONDITIONAL),
    ONLY(NP | PF2, 0xeb, 1, .action = JUMPS, .constant_size = 1, .traits = NO_MODRM),
    ONLY(NP | PF2, 0xe9, 1, .action = JUMPS, .constant_size = 4, .traits = NO_MODRM),
    ONLY(NP | PF2, 0xff, 1, .action = JUMPS, .digits = DIGIT(4), .rm = READ, .access_size = 8),
    ONLY(NP | P66 | PF2, 0xe8, 1, .action = CALLS, .constant_size = 4, .traits = NO_MODRM),
    ONLY(NP | P66 | PF2, 0xff, 1, .action = CALLS, .digits = DIGIT(2), .rm = READ, .access_size = 8),
    ONLY(NP | PF3 | PF2, 0xc3, 1, .action = RETURNS, .traits = NO_MODRM),

    /* nop, endbr64, prefetches; fences */
    SIZED(MAP_0F | 0x1f, 1, .action = IGNORED, .digits = DIGIT(0)),
    ONLY(PF3, MAP_0F | 0x1e, 1, .action = IGNORED, .digits = DIGIT(7), .traits = ONLY_REGISTER),
    ONLY(NP, MAP_0F | 0x18, 1, .digits = 0x0f, .traits = ONLY_MEMORY),
    ONLY(NP, MAP_0F | 0x0d, 1, .action = IGNORED, .digits = DIGIT(0) | DIGIT(1), .traits = ONLY_MEMORY),
    ONLY(NP, MAP_0F | 0xae, 1, .digits = DIGIT(5) | DIGIT(6) | DIGIT(7), .traits = ONLY_REGISTER),
    {0}};
// clang-format on
