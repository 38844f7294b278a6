/* Shared by the probes.  x86-64 Linux only. */
#ifndef PROBE_H
#define PROBE_H

#ifdef __ASSEMBLER__
// clang-format off

#define FUNC(name) .text; .globl name; .type name, @function; name:
#define END(name)  .size name, . - name

        .section .note.GNU-stack, "", @progbits

/* Valgrind may read no symbols from a binary without initialised data. */
        .data
        .quad   0

// clang-format on
#else

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef __cplusplus
#define C_LINKAGE extern "C"
#else
#define C_LINKAGE
#endif

/* Defines a function whose instructions no compiler can change. */
#define ASSEMBLY(name, code)                                                \
    __asm__(".pushsection .text\n.globl " #name "\n"                        \
            ".type " #name ", @function\n" #name ":\n.cfi_startproc\n" code \
            "\n.cfi_endproc\n.size " #name ", . - " #name "\n.popsection")

/* Defines void name(void), which executes exactly `cost` instructions per call
   (even, at least 4) with any compiler: mov, (cost-2)/2 x (dec, jnz), ret. */
#define LEAF(name, cost)                                                          \
    ASSEMBLY(name, "mov $((" #cost " - 2) / 2), %ecx; 1: dec %ecx; jnz 1b; ret"); \
    C_LINKAGE void name(void)

/* For probes that are built with optimisation. KEEP needs its value up to that point, which also
   stops the call before it from becoming a jump. */
#define NOT_INLINED __attribute__((noinline))
#define KEEP(value) __asm__ volatile("" : : "r"(value) : "memory")

/* Exit status 99 means the probe's own premise does not hold. */
#define CHECK(cond)                                                    \
    do {                                                               \
        if (!(cond)) {                                                 \
            fprintf(stderr, "line %d: failed: %s\n", __LINE__, #cond); \
            _exit(99);                                                 \
        }                                                              \
    } while (0)

/* One unbuffered write of a string literal and a newline. */
#define SAY(text) CHECK(write(1, text "\n", sizeof text) == sizeof text)

#endif
#endif
