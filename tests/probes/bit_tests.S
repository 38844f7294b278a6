/* bt, bts, btr and btc on registers, for which VEX makes up accesses to the stack.
 *
 * Right result: test_bits has 6 instructions, 1 read, which is the ret's, and no write.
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

FUNC(_start)
        call    test_bits
        mov     $231, %eax              /* exit_group(0) */
        xor     %edi, %edi
        syscall
END(_start)
