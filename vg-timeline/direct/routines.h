/* The routines in routines.S that direct code calls, and the layouts that they rely on. Arguments
 * are in rdi and rsi. All keep the program's integer registers. They clobber the flags unless
 * noted, and only those for the caches and for the flags keep the copies of vector registers. */
#ifndef VGT_DIRECT_ROUTINES_H
#define VGT_DIRECT_ROUTINES_H

/* layouts.c holds each of these to its structure. */
#define STATE_COUNTER 8
#define STATE_REGISTERS 16
#define STATE_FLAGS_OPERATION 144
#define STATE_FLAGS_OPERAND 152
#define STATE_IP 184
#define SPENDING_CHARGED 0
#define SPENDING_CHARGED_ITERATIONS 16
#define SPENDING_CURRENT 24
#define SPENDING_INSTRUCTIONS 32
#define SPENDING_READS 40
#define SPENDING_WRITES 48
#define SPENDING_ITERATIONS 96
#define FRAME_SLOT 0
#define FRAME_RETURN_ADDRESS 8
#define FRAME_PATH 16
#define FRAME_CALL 24
#define FRAME_START 32
#define FRAME_RESUME 40
#define FRAME_BYTES 48
#define CALL_LAST_FROM 0
#define CALL_LAST_TO 8
#define CALL_RETURN_ADDRESS 16
#define CALL_LAST_FORWARD 24
#define CALL_FORWARD_TARGET 32
#define CALL_CALLEE 40
#define FUNCTION_FORWARDS 22
#define FUNCTION_WATCHED 23
#define STEP_FROM 0
#define STEP_CALL 8
#define STEP_TO 16
#define STEP_BYTES_BITS 5
#define STEP_BITS 11
#define SITE_LAST_TARGET 0
#define SITE_LAST_CALL 8
#define PATH_CALLS 16
#define PATH_UNNOTICED 35

/* An address's entry in `direct_targets` is given by the top bits of its low half times this. */
#define TARGET_HASH 0x61c88647
#define TARGET_BITS 13

#define OVERFLOW_BIT 11 /* of rflags */

#ifndef __ASSEMBLER__

#include <stdint.h>

typedef const uint8_t Routine[];

/* Where the indirect transfer under way leads. */
extern uint64_t direct_target;

/* The program's flags as `lahf; seto %al` gives them, or 0 while VEX's state has them. */
extern uint16_t direct_flags;

/* Jumped to from VEX's world, with direct code's address, and the rounding mode in eax. */
extern Routine direct_enter;

/* Jumped to, with an address of the program's. */
extern Routine direct_find;  /* goes on there */
extern Routine direct_leave; /* goes on there in VEX's code */
extern Routine direct_yield; /* the block counter has run out */
/* Jumped to, with the Edge. */
extern Routine direct_link;

/* Calls the C function in rsi with rdi, the stack pointer and `direct_target`. Meanwhile, all state
 * is in memory. */
extern Routine direct_call_c;

/* As in stacks.h. The first two take the Call or Site, and the code to return to. */
extern Routine direct_call, direct_call_indirect;
extern Routine direct_jump, direct_forward; /* from a Site; the second from a PLT's */
extern Routine direct_return; /* jumped to, with the target and the instruction's address */

/* As in caches.h. */
extern Routine direct_access, direct_access_series, direct_fetch_absent;

/* As data_note_access. */
extern Routine direct_note_access;

extern Routine direct_restore_flags;      /* keeps rdi */
extern Routine direct_clear_upper_halves; /* of the vector registers at rdi; keeps the flags */

#endif
#endif
