/* The instructions that the direct translator knows, and what each does with its operands. */
#ifndef VGT_DIRECT_FORMS_H
#define VGT_DIRECT_FORMS_H

#include "tool/amd64_assembler.h"

typedef enum {
    COPIED, /* runs as it is, with other registers */
    IGNORED,
    PUSHES,
    POPS,
    LEAVES,
    CLEARS_UPPER_HALVES,
    /* These end a block. */
    BRANCHES,
    JUMPS,
    CALLS,
    RETURNS
} Action;

/* How an operand is used. */
enum {
    READ = 1,
    WRITTEN = 2,
    UPDATED = READ | WRITTEN,
    VECTOR = 4,
    BYTE = 8,
    HIGH_BYTE = 16, /* ah to bh */
    NAMED = 32      /* but its value does not matter */
};

/* Liveness tells the carry flag from the others, since inc and dec do. */
enum {
    CARRY = 1,
    OTHER_FLAGS = 2,
    ALL_FLAGS = CARRY | OTHER_FLAGS
};

/* The size of an access or a constant is a number of bytes, or one of these. */
enum {
    BY_OPERAND = 64, /* 1, 2, 4 or 8 */
    BY_OPERAND_TO_4,
    BY_W,      /* 4 or 8 */
    BY_SCALAR, /* 4 with F3, 8 with F2, else as the next */
    BY_VECTOR, /* 16 or 32 */
    BY_HALF,   /* of a vector */
    BY_QUARTER,
    BY_EIGHTH,
    BY_DUPLICATION /* 8 or 32 */
};

enum {
    NO_MODRM = 1 << 0,
    REGISTER_IN_OPCODE = 1 << 1, /* which counts as `rm` */
    BYTE_IF_EVEN = 1 << 2,
    ONLY_MEMORY = 1 << 3,
    ONLY_REGISTER = 1 << 4,
    ONLY_AVX = 1 << 5,
    ALSO_AVX = 1 << 6,
    CONDITIONAL = 1 << 7,    /* on the low bits of its opcode */
    MAY_SET_FLAGS = 1 << 8,  /* by a count that can be 0 */
    CANCELS_ITSELF = 1 << 9, /* with one register twice, that register's value does not matter */
    ROUNDS = 1 << 10,        /* VEX honours the program's rounding mode for it */
    LOCKABLE = 1 << 11,
    REGISTER_IN_CONSTANT = 1 << 12,
    BORROWS_STACK =
        1 << 13 /* VEX, unlike the processor, takes its operand by way of the program's stack */
};

/* Which of no prefix, 66, F3 and F2 a form takes. */
enum {
    NP = 1,
    P66 = 2,
    PF3 = 4,
    PF2 = 8
};

typedef struct {
    uint16_t opcode; /* with its map */
    uint8_t opcode_count, prefixes;
    uint8_t digits; /* the values of ModRM's `reg` field that select it, as bits; 0 for all */
    uint8_t action;
    /* Without AVX, what is said of `third` holds for the operand that is written. */
    uint8_t reg, rm, third;
    uint8_t access_size, constant_size;
    uint8_t flags_read, flags_set;   /* a flag that is left undefined counts as set */
    uint8_t also_reads, also_writes; /* of rax, rcx and rdx, as bits */
    uint16_t traits;
} Form;

/* Each ends with a row of zeros. The first row that fits an instruction is its form. */
extern const Form integer_forms[], vector_forms[];

#endif
