/* Dies in the middle of a block, as fault_fatal.S does, in the way that FAULT_<kind> selects.
 *
 *   kind      instruction                   signal    completed
 *   movaps    a misaligned store            SIGSEGV          16
 *   load      a load from address 0         SIGSEGV          16
 *   divide    a division by zero            SIGFPE           16
 *   ud2       an invalid opcode             SIGILL           16
 *   int3      a trap, which completes       SIGTRAP          17
 *   jump      a jump to unmapped memory     SIGSEGV          17
 *
 * The stack is _start > crash.
 */
#include "probe.h"

FUNC(_start)
        call    crash
        ud2
END(_start)

FUNC(crash)
        mov     zero(%rip), %rcx
        .rept 14; inc %rbx; .endr
#if defined FAULT_movaps
        movaps  %xmm0, -7(%rsp)
#elif defined FAULT_load
        add     (%rcx), %rbx
#elif defined FAULT_divide
        div     %rcx
#elif defined FAULT_ud2
        ud2
#elif defined FAULT_int3
        int3
#elif defined FAULT_jump
        jmp     *%rcx
#endif
        .rept 20; inc %rbx; .endr
        ret
END(crash)

        .data
zero:   .quad   0
