/* routines.h says what each routine does, and registers.h what the registers hold. */
#include "direct/routines.h"
#include "libvex_trc_values.h"

#define SP %r14
#define TIME %r15
#define IN_STATE(number) STATE_REGISTERS + 8 * number(%rbp)
/* Direct code may overwrite the word at rsp. */
#define OWN_STACK_BYTES 16

.macro routine name
    .globl \name
    .type \name, @function
    .p2align 5
\name:
.endm

.macro for_each_home action
    \action %rax, 0
    \action %rcx, 1
    \action %rdx, 2
    \action %rbx, 3
    \action SP, 4
    \action %r13, 5
    \action %r10, 6
    \action %r11, 7
    \action %r8, 8
    \action %r12, 12
    \action %r9, 13
.endm

.macro spill_one home, number
    mov \home, IN_STATE(\number)
.endm

.macro fill_one home, number
    mov IN_STATE(\number), \home
.endm

.macro accesses_in_memory to
    mov spending + SPENDING_WRITES(%rip), \to
    shl $32, \to
    add spending + SPENDING_READS(%rip), \to
.endm

/* Puts everything but the flags where VEX's code and C expect it. */
.macro spill
    for_each_home spill_one
    mov TIME, caches_time(%rip)
    vmovdqu %xmm14, spending + SPENDING_CHARGED(%rip)
    vmovq %xmm15, spending + SPENDING_INSTRUCTIONS(%rip)
    vpextrq $1, %xmm15, %rax
    accesses_in_memory %rcx
    sub %rcx, %rax
    mov %eax, %ecx
    shr $32, %rax
    add %rcx, spending + SPENDING_READS(%rip)
    add %rax, spending + SPENDING_WRITES(%rip)
.endm

.macro fill
    accesses_in_memory %rax
    vmovq spending + SPENDING_INSTRUCTIONS(%rip), %xmm15
    vpinsrq $1, %rax, %xmm15, %xmm15
    vmovq spending + SPENDING_CHARGED(%rip), %xmm14
    vpinsrq $1, spending + SPENDING_CHARGED + 8(%rip), %xmm14, %xmm14
    mov caches_time(%rip), TIME
    for_each_home fill_one
.endm

/* Stops at the address in rdi. */
.macro stop
    mov %rdi, STATE_IP(%rbp)
    spill
    add $OWN_STACK_BYTES, %rsp
    movzwl direct_flags(%rip), %eax
    test %eax, %eax
    jz 1f
    movzbl %ah, %ecx
    and $1, %eax
    shl $OVERFLOW_BIT, %eax
    or %ecx, %eax
    movq $0, STATE_FLAGS_OPERATION(%rbp) /* "the operand is the flags" */
    mov %rax, STATE_FLAGS_OPERAND(%rbp)
1:
.endm

    .text

routine direct_enter
    test %eax, direct_rounding_mask(%rip)
    jnz .Lrounding_changed
    sub $OWN_STACK_BYTES, %rsp
    movw $0, direct_flags(%rip)
    /* Direct code neither makes nor charges iterations of `rep`. */
    mov spending + SPENDING_ITERATIONS(%rip), %rax
    cmp %rax, spending + SPENDING_CHARGED_ITERATIONS(%rip)
    je 1f
    mov %rdi, %rbx
    mov spending + SPENDING_CURRENT(%rip), %rdi
    call paths_make_current
    mov %rbx, %rdi
1:  fill
    jmp *%rdi
.Lrounding_changed:
    mov %rbp, %rdi
    call direct_stop_rounding
    mov $VEX_TRC_JMP_INVALICACHE, %ebp
    jmp vgPlain_disp_cp_xassisted

routine direct_leave
    stop
    jmp vgPlain_disp_cp_xindir

routine direct_yield
    stop
    jmp *(%rbp)

/* Also leaves the function's result in rdi. */
routine direct_call_c
    spill
    mov %rsp, %rbx
    and $-16, %rsp
    mov %rsi, %rax
    mov SP, %rsi
    mov direct_target(%rip), %rdx
    call *%rax
    mov %rbx, %rsp
    mov %rax, %rdi
    fill
    ret

routine direct_find
    imul $TARGET_HASH, %edi, %esi
    shr $32 - TARGET_BITS, %esi
    add %esi, %esi
    cmp %rdi, direct_targets(, %rsi, 8)
    jne 1f
    jmp *direct_targets + 8(, %rsi, 8)
1:  mov %rdi, direct_target(%rip)
    mov $blocks_find_target, %esi
    jmp 2f

routine direct_link
    mov $edges_follow, %esi
2:  call direct_call_c
    mov %rdi, %rsi
    mov direct_target(%rip), %rdi
    jmp *%rsi

/* The shortcuts for calls and returns. Each does what core/stacks.c would, in the case that needs no
 * search and no record. They borrow rax, rcx and rdx. */

.macro borrow
    mov %rax, -8(%rsp)
    mov %rcx, -16(%rsp)
    mov %rdx, -24(%rsp)
.endm

.macro give_back
    mov -8(%rsp), %rax
    mov -16(%rsp), %rcx
    mov -24(%rsp), %rdx
.endm

.macro unless_noticed otherwise
    testb $0x80, PATH_UNNOTICED(%rdx)
    jnz \otherwise
.endm

/* Puts in rdx where the Call in `call` leads from the path in rcx. */
.macro find_path call, otherwise
    mov CALL_LAST_TO(\call), %rdx
    cmp %rcx, CALL_LAST_FROM(\call)
    je 8f
    lea (%rcx, \call, 8), %edx
    imul $TARGET_HASH, %edx, %edx
    shr $32 - STEP_BITS, %edx
    shl $STEP_BYTES_BITS, %edx
    cmp %rcx, paths_recent_steps + STEP_FROM(%rdx)
    jne \otherwise
    cmp \call, paths_recent_steps + STEP_CALL(%rdx)
    jne \otherwise
    mov paths_recent_steps + STEP_TO(%rdx), %rdx
8:  unless_noticed \otherwise
.endm

/* For a jump by the Call in rsi. Goes to `otherwise` if its callee is watched, or already runs in the
 * frame in rax or one that shares its slot, or if those are many. The slot must be a real one. */
.macro unless_plain_jump otherwise
    mov CALL_CALLEE(%rsi), %rdx
    cmpb $0, FUNCTION_WATCHED(%rdx)
    jne \otherwise
    mov %rax, %rcx
8:  mov FRAME_CALL(%rcx), %rdx
    mov CALL_CALLEE(%rdx), %rdx
    cmp %rdx, CALL_CALLEE(%rsi)
    je \otherwise
    mov FRAME_SLOT(%rcx), %rdx
    sub $FRAME_BYTES, %rcx
    cmp %rdx, FRAME_SLOT(%rcx)
    je 8b
    add $8 * FRAME_BYTES, %rcx
    cmp %rax, %rcx
    jb \otherwise
.endm

/* Charges the current path, and makes rdx current. */
.macro switch_path
    mov spending + SPENDING_CURRENT(%rip), %rcx
    vpsubq %xmm14, %xmm15, %xmm0
    vmovdqa %xmm15, %xmm14
    vpaddd (%rcx), %xmm0, %xmm0
    vmovdqu %xmm0, (%rcx)
    mov %rdx, spending + SPENDING_CURRENT(%rip)
.endm

/* Completes the frame in rax for the Call in `call`, which leads to the path in rdx. */
.macro begin_frame call
    mov %rdx, FRAME_PATH(%rax)
    mov \call, FRAME_CALL(%rax)
    vmovq %xmm15, FRAME_START(%rax)
    incl PATH_CALLS(%rdx)
    switch_path
.endm

/* Goes to `otherwise` if the frame that began at `start` needs a slice or has a watch. */
.macro unless_brief start, otherwise
    vmovq %xmm15, %rcx
    sub \start, %rcx
    cmp slices_shortest(%rip), %rcx
    jae \otherwise
.endm

routine direct_call_indirect
    mov %rax, -8(%rsp)
    mov direct_target(%rip), %rax
    cmp %rax, SITE_LAST_TARGET(%rdi)
    mov -8(%rsp), %rax
    je 1f
    push %rsi
    mov $stacks_call_indirect, %esi
    jmp .Lcall_in_c
1:  mov SITE_LAST_CALL(%rdi), %rdi

routine direct_call
    borrow
    mov stacks_top(%rip), %rax
    lea 8(SP), %rcx
    cmp %rcx, FRAME_SLOT(%rax)
    jb 1f
    cmp stacks_floor(%rip), SP
    jb 1f
    cmp stacks_last_frame(%rip), %rax
    je 1f
    cmpq $0, stack_load(%rip)
    jne 1f
    mov FRAME_PATH(%rax), %rcx
    find_path %rdi, 1f
    add $FRAME_BYTES, %rax
    mov %rax, stacks_top(%rip)
    mov SP, FRAME_SLOT(%rax)
    mov CALL_RETURN_ADDRESS(%rdi), %rcx
    mov %rcx, FRAME_RETURN_ADDRESS(%rax)
    mov %rsi, FRAME_RESUME(%rax)
    begin_frame %rdi
    give_back
    ret
1:  give_back
    push %rsi
    mov $stacks_call, %esi
.Lcall_in_c:
    call direct_call_c
    mov stacks_top(%rip), %rdi
    pop FRAME_RESUME(%rdi)
    ret

/* A tail call. */
routine direct_jump
    borrow
    mov direct_target(%rip), %rcx
    xor SITE_LAST_TARGET(%rdi), %rcx
    or stack_load(%rip), %rcx
    jnz .Ljump_in_c
    mov stacks_top(%rip), %rax
    cmp SP, FRAME_SLOT(%rax)
    jl .Ljump_in_c /* with a sign, NO_SLOT is below too */
    cmp stacks_last_frame(%rip), %rax
    je .Ljump_in_c
    mov FRAME_CALL(%rax), %rcx
    mov CALL_CALLEE(%rcx), %rcx
    cmpb $0, FUNCTION_FORWARDS(%rcx)
    jne .Ljump_in_c
    mov SITE_LAST_CALL(%rdi), %rsi
    unless_plain_jump .Ljump_in_c
    mov FRAME_PATH(%rax), %rcx
    find_path %rsi, .Ljump_in_c
    mov FRAME_SLOT(%rax), %rcx
    mov FRAME_RETURN_ADDRESS(%rax), %rdi
    add $FRAME_BYTES, %rax
    mov %rax, stacks_top(%rip)
    mov %rcx, FRAME_SLOT(%rax)
    mov %rdi, FRAME_RETURN_ADDRESS(%rax)
    movq $0, FRAME_RESUME(%rax)
    begin_frame %rsi
    give_back
    ret

/* The PLT's frame becomes that of the function that it last led to. */
routine direct_forward
    borrow
    mov stacks_top(%rip), %rax
    mov FRAME_CALL(%rax), %rsi
    test %rsi, %rsi
    jz .Ljump_in_c
    mov direct_target(%rip), %rcx
    xor CALL_FORWARD_TARGET(%rsi), %rcx
    or stack_load(%rip), %rcx
    jnz .Ljump_in_c
    cmp SP, FRAME_SLOT(%rax)
    jne .Ljump_in_c
    unless_brief FRAME_START(%rax), .Ljump_in_c
    mov CALL_LAST_FORWARD(%rsi), %rsi
    unless_plain_jump .Ljump_in_c
    mov FRAME_PATH - FRAME_BYTES(%rax), %rcx
    find_path %rsi, .Ljump_in_c
    begin_frame %rsi
    give_back
    ret
.Ljump_in_c:
    give_back
    mov $stacks_jump, %esi
    jmp direct_call_c

/* It ends with a real `ret`, which the processor predicts from the real `call` of direct code. */
routine direct_return
    borrow
    mov stacks_top(%rip), %rax
    lea -8(SP), %rcx
    cmp %rcx, FRAME_SLOT(%rax)
    jne .Lreturn_elsewhere
    /* Of frames with one slot, the outermost is the oldest, and was made by the call. */
1:  sub $FRAME_BYTES, %rax
    cmp %rcx, FRAME_SLOT(%rax)
    je 1b
    cmp %rdi, FRAME_BYTES + FRAME_RETURN_ADDRESS(%rax)
    jne .Lreturn_elsewhere
    unless_brief FRAME_BYTES + FRAME_START(%rax), .Lreturn_with_notice
    mov FRAME_PATH(%rax), %rdx
    unless_noticed .Lreturn_with_notice
    mov FRAME_BYTES + FRAME_RESUME(%rax), %rsi
    mov %rax, stacks_top(%rip)
    movq $0, stack_load(%rip)
    switch_path
    give_back
.Lresume:
    decl STATE_COUNTER(%rbp)
    js direct_yield
    test %rsi, %rsi
    jz 2f
    push %rsi
    ret
2:  push $direct_find
    ret
.Lreturn_elsewhere:
    movq $0, (%rsp)
    jmp 3f
.Lreturn_with_notice:
    mov FRAME_BYTES + FRAME_RESUME(%rax), %rcx
    mov %rcx, (%rsp)
3:  give_back
    mov %rdi, direct_target(%rip)
    mov %rsi, %rdi
    mov $stacks_return, %esi
    call direct_call_c
    mov (%rsp), %rsi
    mov direct_target(%rip), %rdi
    jmp .Lresume

/* For functions that read nothing of the state but the time, and that -mgeneral-regs-only keeps from
 * the vector registers. The seven pushes leave the stack aligned. */
.macro call_lightly function
.irp home, rax, rcx, rdx, r8, r9, r10, r11
    push %\home
.endr
    mov TIME, caches_time(%rip)
    call \function
    mov caches_time(%rip), TIME
.irp home, r11, r10, r9, r8, rdx, rcx, rax
    pop %\home
.endr
    ret
.endm

routine direct_access
    call_lightly caches_access

routine direct_access_series
    call_lightly caches_access_series

routine direct_fetch_absent
    call_lightly caches_fetch_absent

/* Now and then it calls into Valgrind's core, which uses vector registers. */
routine direct_note_access
    call_lightly note_access_keeping_progress

note_access_keeping_progress:
    sub $40, %rsp
    vmovdqu %xmm14, (%rsp)
    vmovdqu %xmm15, 16(%rsp)
    call data_note_access
    vmovdqu (%rsp), %xmm14
    vmovdqu 16(%rsp), %xmm15
    add $40, %rsp
    ret

routine direct_restore_flags
    mov %rax, %rsi
    movzwl direct_flags(%rip), %eax
    test %eax, %eax
    jz 2f
1:  add $0x7f, %al /* overflows if it is 1 */
    sahf
    mov %rsi, %rax
    ret
2:  .irp home, rcx, rdx, rsi, rdi, r8, r9, r10, r11, r11
    push %\home
    .endr
    mov $direct_compute_flags, %edi
    mov %rbp, %rsi
    call call_preserving_vectors
    .irp home, r11, r11, r10, r9, r8, rdi, rsi, rdx, rcx
    pop %\home
    .endr
    movzwl direct_flags(%rip), %eax
    jmp 1b

routine direct_clear_upper_halves
    vpxor %xmm0, %xmm0, %xmm0
.irp number, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    vmovdqu %xmm0, 32 * \number + 16(%rdi)
.endr
    ret

    .section .note.GNU-stack, "", @progbits
