/* Finds the instructions of a block, decides whether the direct translator takes it, and works out
 * where the flags are needed. Needs nothing of Valgrind's. */
#ifndef VGT_DIRECT_PLAN_H
#define VGT_DIRECT_PLAN_H

#include "direct/decode.h"

enum {
    MAX_BLOCK_INSTRUCTIONS = 60 /* as in VEX */
};

typedef struct {
    uint64_t start, end;
} CodeRange;

static inline bool range_holds(CodeRange range, uint64_t address)
{
    return address - range.start < range.end - range.start;
}

typedef struct {
    Decoded instructions[MAX_BLOCK_INSTRUCTIONS];
    unsigned count;
    uint8_t flags_live; /* at its start */
} Plan;

/* The block goes no further than its first transfer and the end of `function`. Only the bytes of
 * `readable` are looked at, and they must not change. False if the block is one for VEX. */
bool plan_block(Plan *plan, uint64_t address, CodeRange function, CodeRange readable,
                unsigned refused_traits);

#endif
