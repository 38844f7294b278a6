/* Machine code, reduced to what the analyses of calls need. amd64_decoder.c fills it in. */
#ifndef VGT_CODE_INSTRUCTION_H
#define VGT_CODE_INSTRUCTION_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Whole registers, named for their use in the calling convention where they have one. */
typedef enum {
    REGISTER_RESULT,
    REGISTER_ARGUMENT_1,
    REGISTER_ARGUMENT_2,
    REGISTER_ARGUMENT_3,
    REGISTER_ARGUMENT_4,
    REGISTER_ARGUMENT_5,

    REGISTER_STACK = 9, /* a call may change those before it */
    REGISTER_FRAME,

    REGISTER_FIRST_VECTOR = 16,
    REGISTER_COUNT = 32,
    /* As the base of an address: */
    REGISTER_NONE = REGISTER_COUNT, /* the offset is the address */
    REGISTER_THREAD
} Register;

typedef enum {
    OPERAND_NONE,
    OPERAND_REGISTER,
    OPERAND_CONSTANT,
    OPERAND_MEMORY
} OperandKind;

typedef struct {
    int64_t value; /* a constant, or the offset from the base */
    uint8_t kind;
    uint8_t base; /* the register itself, or that of an address */
    uint8_t bytes;
    bool is_indexed;
} Operand;

typedef enum {
    OP_OTHER,
    OP_NOTHING,
    OP_MOVE,
    OP_ADDRESS, /* takes the address of `source` */
    OP_SELECT,  /* may or may not move */
    OP_ADJUST,  /* adds, subtracts or masks: a pointer stays in its block */
    OP_FLIP,    /* exclusive or */
    OP_SET,     /* to whether its condition holds */
    OP_TEST,
    OP_COMPARE,
    OP_CALL,
    OP_JUMP,
    OP_BRANCH,
    OP_RETURN,
    OP_TRAP,
    OP_SYSCALL,
    OP_UNDECODED
} Operation;

/* When a condition holds: a set of the results of a signed comparison. 0 for other conditions. */
enum {
    IF_LESS = 1,
    IF_EQUAL = 2,
    IF_GREATER = 4,
    IF_UNEQUAL = IF_LESS | IF_GREATER
};

typedef struct {
    uint64_t address;
    Operand target, source; /* a call or jump goes to `target` */
    uint32_t written;       /* a bit for each register; a call writes all that it may */
    uint8_t length, operation, condition;
    bool writes_target, sets_flags;
} Instruction;

typedef struct Decoder Decoder;

Decoder *decoder_new(void);
void decoder_free(Decoder *decoder);

/* Whether a function's bytes hold a usual epilogue. This is far faster than decoding. */
bool has_epilogue(const uint8_t *bytes, size_t size);

/* What cannot be decoded is OP_UNDECODED, with a length of 1. */
Instruction decoder_read(const Decoder *decoder, const uint8_t *bytes, size_t size,
                         uint64_t address);

#endif
