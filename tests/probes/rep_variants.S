/* Every way for a rep instruction to end. Each function has 4 instructions, the rep and a ret.
 *
 *   function        what it does                           iterations   writes
 *   zero_count      rep movsb with %rcx = 0                         0        0
 *   fill_words      rep stosq                                     100      100
 *   copy_bytes      rep movsb                                      50       50
 *   equal_to_end    repe cmpsb until %rcx is 0                      9        0
 *   differs_midway  repe cmpsb; the 10th bytes differ              10        0
 *   differs_last    repe cmpsb; they differ and %rcx is 0          10        0
 *   finds_byte      repne scasb; the 8th byte matches               8        0
 *   finds_nothing   repne scasb until %rcx is 0                     5        0
 *   not_a_loop      rep nop, which is pause                         0        0
 *
 * Right result: 9 x 6 + 9 calls + 3 = 66 instructions, 192 iterations.
 */
#include "probe.h"

.macro  repeats name, count, target, instruction:vararg
FUNC(\name)
        lea     first(%rip), %rsi
        lea     \target(%rip), %rdi
        mov     $\count, %ecx
        mov     $'7', %eax
        \instruction
        ret
END(\name)
.endm

        repeats zero_count, 0, scratch, rep movsb
        repeats fill_words, 100, scratch, rep stosq
        repeats copy_bytes, 50, scratch, rep movsb
        repeats equal_to_end, 9, second, repe cmpsb
        repeats differs_midway, 16, second, repe cmpsb
        repeats differs_last, 10, second, repe cmpsb
        repeats finds_byte, 16, first, repne scasb
        repeats finds_nothing, 5, first, repne scasb
        repeats not_a_loop, 16, scratch, rep nop

FUNC(_start)
        .irp    name, zero_count, fill_words, copy_bytes, equal_to_end, differs_midway
        call    \name
        .endr
        .irp    name, differs_last, finds_byte, finds_nothing, not_a_loop
        call    \name
        .endr
        mov     $231, %eax              /* exit_group(0) */
        xor     %edi, %edi
        syscall
END(_start)

        .data
first:  .ascii  "0123456789abcdef"
second: .ascii  "012345678-abcdef"
scratch: .skip  800
