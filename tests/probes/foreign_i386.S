/* A 32-bit program, which the recorder cannot trace. Prints "i386" and exits with 6. */
        .section .note.GNU-stack, "", @progbits

        .text
        .globl  _start
_start: mov     $4, %eax                /* write(1, text, 5) */
        mov     $1, %ebx
        mov     $text, %ecx
        mov     $5, %edx
        int     $0x80
        mov     $1, %eax                /* exit(6) */
        mov     $6, %ebx
        int     $0x80

        .data
text:   .ascii  "i386\n"
