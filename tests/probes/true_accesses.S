/* Instructions whose accesses VEX does not translate one for one. Needs AVX2 and FMA.
 *
 * Right result, with each function's ret:
 *   test_bits    1 read, no write: VEX takes a register's bits by way of the stack
 *   load_lanes   4 reads: VEX loads these vectors lane by lane
 *   check_nil    3 reads: the first comparison is never used, but the exchange keeps it
 */
#include "probe.h"

FUNC(test_bits)
        bt      %rax, %rdx
        bts     %eax, %r9d
        btr     %r10w, %dx
        btc     %rax, %rdx
        setc    %al
        ret
END(test_bits)

FUNC(load_lanes)
        vfmadd231ps (%rdi), %ymm1, %ymm0
        vfnmsub213pd (%rdi), %xmm1, %xmm2
        vmovddup (%rdi), %ymm3
        ret
END(load_lanes)

FUNC(check_nil)
        test    %al, (%rdi)
        lock xadd %eax, (%rdi)
        ret
END(check_nil)

FUNC(_start)
        lea     memory(%rip), %rdi
        call    test_bits
        call    load_lanes
        call    check_nil
        mov     $231, %eax              /* exit_group(0) */
        xor     %edi, %edi
        syscall
END(_start)

        .lcomm  memory, 32
