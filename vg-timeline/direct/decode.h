/* Takes one instruction of the program apart. Needs nothing of Valgrind's. */
#ifndef VGT_DIRECT_DECODE_H
#define VGT_DIRECT_DECODE_H

#include "direct/forms.h"

enum {
    /* So many bytes may be read for any instruction. */
    DECODE_READS_BYTES = 32
};

/* The fields that can name a register. */
typedef enum {
    FIELD_REG,
    FIELD_THIRD,
    FIELD_RM,
    FIELD_IN_CONSTANT,
    FIELD_COUNT
} Field;

typedef struct {
    uint8_t number;
    uint8_t use; /* 0 if `number` is no register */
} Operand;

typedef struct {
    uint64_t address;
    const Form *form;
    Opcode opcode; /* without REX's register bits and the third operand */
    Operand operands[FIELD_COUNT];
    /* If it `is_memory`. One that was relative to the instruction is an address of its own. */
    Where memory;
    int64_t constant;
    /* As bits: the integer registers, and above them the vector registers. */
    uint32_t reads, writes;
    uint8_t action, length, constant_bytes, operand_bytes;
    uint8_t access_bytes;   /* 0 unless `memory` is accessed */
    bool in_thread_storage; /* with an fs prefix */
    uint8_t flags_read, flags_set;
    bool changes_flags; /* perhaps without setting any for sure */
    uint8_t flags_live; /* afterwards; set by plan.c */
} Decoded;

/* False if it is not in the tables of forms. */
bool decode(const uint8_t *bytes, Decoded *decoded);

static inline uint64_t decoded_end(const Decoded *decoded)
{
    return decoded->address + decoded->length;
}

static inline bool decoded_ends_block(const Decoded *decoded)
{
    return decoded->action >= BRANCHES;
}

/* For a transfer: whether its target is `decoded_target`. */
static inline bool decoded_is_direct(const Decoded *decoded)
{
    return decoded->constant_bytes;
}

static inline uint64_t decoded_target(const Decoded *decoded)
{
    return decoded_end(decoded) + (uint64_t)decoded->constant;
}

/* For its operand in memory. */
static inline bool decoded_has_constant_address(const Decoded *decoded)
{
    return decoded->memory.base == NO_REGISTER && decoded->memory.index == NO_REGISTER &&
           !decoded->in_thread_storage;
}

static inline bool decoded_is_atomic(const Decoded *decoded)
{
    enum {
        EXCHANGE = 0x87
    };
    return decoded->opcode & LOCKED ||
           (decoded->memory.is_memory && ((decoded->opcode & (MAP_0F3A | 0xff)) | 1) == EXCHANGE);
}

/* As in Cachegrind, reading and then writing the same bytes is one access, a read. */
static inline unsigned decoded_reads(const Decoded *decoded)
{
    return (decoded->access_bytes && decoded->form->rm & READ) + (decoded->action == POPS) +
           (decoded->action == LEAVES) + (decoded->action == RETURNS);
}

static inline unsigned decoded_writes(const Decoded *decoded)
{
    return (decoded->access_bytes && !(decoded->form->rm & READ)) + (decoded->action == PUSHES) +
           (decoded->action == CALLS);
}

#endif
