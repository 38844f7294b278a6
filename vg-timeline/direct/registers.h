/* What the processor's registers hold in direct code. routines.S has the same in its own words.
 *
 *   rax, rbx, rcx, rdx      the program's own
 *   r8 to r14               seven more of the program's; the other five stay in VEX's state
 *   rsp, rbp                Valgrind's stack and VEX's state, as in VEX's code
 *   rdi, rsi                scratch, and the arguments of routines
 *   r15                     caches_time
 *   xmm0 to xmm13           copies of the program's vector registers, within one block
 *   xmm14, xmm15            spending.charged, and the Progress of spending.totals
 *   flags                   the program's, from where a block sets them to its next probe */
#ifndef VGT_DIRECT_REGISTERS_H
#define VGT_DIRECT_REGISTERS_H

#include "tool/amd64_assembler.h"

#define STATE RBP
#define PROGRAM_SP R14
#define TIME R15
#define SCRATCH_ADDRESS RDI
#define SCRATCH_VALUE RSI

enum {
    VECTOR_COPIES = 14,
    CHARGED_VECTOR = 14,
    PROGRESS_VECTOR = 15
};

/* The processor's register for one of the program's, or NO_REGISTER. Instructions that imply a
 * register imply one of the first four, which therefore keep their own. */
static inline Register home_of(unsigned number)
{
    static const uint8_t homes[REGISTER_COUNT] = {
        RAX, RCX,         RDX,         RBX,         PROGRAM_SP, R13, R10,         R11,
        R8,  NO_REGISTER, NO_REGISTER, NO_REGISTER, R12,        R9,  NO_REGISTER, NO_REGISTER};
    return homes[number];
}

static inline bool lives_in_state(unsigned number)
{
    return home_of(number) == NO_REGISTER;
}

#endif
