/* Makes up instructions that the direct translator knows, and runs code with all registers set. */
#ifndef VGT_TESTS_CASES_H
#define VGT_TESTS_CASES_H

#define _GNU_SOURCE
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "../../unit/core_random.h"
#include "direct/plan.h"

static void random_encoding(uint8_t *bytes)
{
    for (size_t i = 0; i < 3 * sizeof(uint64_t); i += sizeof(uint64_t))
        memcpy(bytes + i, &(uint64_t){random_word()}, sizeof(uint64_t));
    unsigned map = random_below(4);
    if (map && !random_below(3)) {
        bytes[0] = 0xc4;
        bytes[1] = (bytes[1] & 0xe0) | map;
        bytes[2] |= random_below(2) ? 0x78 : 0; /* no third operand */
        return;
    }
    Code code = {bytes, false};
    Opcode opcode = map << MAP_SHIFT | (random_below(2) ? random_below(4) << PREFIX_SHIFT : 0) |
                    (random_below(16) ? 0 : LOCKED) | random_below(256);
    bool has_rex = random_below(3);
    if (has_rex)
        opcode |= WITH_REX | (random_below(2) ? WIDE : 0);
    unsigned numbers = has_rex ? REGISTER_COUNT : 8;
    put_opcode(&code, opcode, random_below(numbers),
               (Where){true, random_below(numbers), random_below(numbers), 0, 0});
    code.at[0] |= random_below(3) ? 0 : 0xc0; /* two registers */
}

/* One that does not end a block, and moves the stack pointer by at most a push or pop. */
static Decoded random_instruction(uint8_t *bytes)
{
    for (Decoded decoded;;) {
        random_encoding(bytes);
        if (!decode(bytes, &decoded) || decoded_ends_block(&decoded) || decoded.action == LEAVES ||
            decoded.writes & 1U << RSP || decoded.in_thread_storage)
            continue;
        Where memory = decoded.memory;
        if (!memory.is_memory || memory.base == NO_REGISTER ||
            (memory.base != memory.index &&
             (memory.base != RSP || (memory.index == NO_REGISTER && fits_8(memory.offset)))))
            return decoded;
    }
}

/* Writes code that runs the instruction with its operand at `address`, or up to 7 bytes lower if it
 * has an index and no base. `shift` is how much higher the code will lie when it runs. */
static void put_aimed(Code *code, const Decoded *decoded, uint64_t address, int64_t shift)
{
    Where memory = decoded->memory;
    int64_t rest = (int64_t)address - memory.offset;
    if (memory.is_memory && memory.index != NO_REGISTER) {
        int64_t index = memory.base == NO_REGISTER ? rest >> memory.scale_bits : random_below(999);
        put_load_constant(code, memory.index, (uint64_t)index);
        rest -= index * (1 << memory.scale_bits);
    }
    if (memory.is_memory && memory.base != NO_REGISTER && memory.base != RSP)
        put_load_constant(code, memory.base, (uint64_t)rest);
    put_bytes(code, (const void *)decoded->address, decoded->length);
    if (memory.is_memory && memory.base == NO_REGISTER && memory.index == NO_REGISTER) {
        uint8_t *field = code->at - decoded->constant_bytes - sizeof(int32_t);
        int32_t old;
        memcpy(&old, field, sizeof old);
        bool is_relative = old != memory.offset;
        memcpy(field, &(int32_t){address - (is_relative ? (intptr_t)code->at + shift : 0)},
               sizeof old);
    }
}

typedef struct {
    uint64_t registers[REGISTER_COUNT], flags;
    uint8_t vectors[REGISTER_COUNT][32];
} Context;

Context context;
const void *case_code;
extern const uint8_t case_end[];

/* Loads `context`, jumps to `case_code`, and stores it again when that jumps to `case_end`. */
void enter_case(void);
// clang-format off
#define EACH_REGISTER ".set at, 0; .irp r, rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15\n"
#define EACH_VECTOR ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15\n"
__asm__(".lcomm own_sp, 8\n"
        ".text\n"
        "enter_case: .irp r, rbx, rbp, r12, r13, r14, r15; push %\\r; .endr\n"
        "mov %rsp, own_sp; pushq context + 128; popf; jmp 1f\n"
        "1:" EACH_VECTOR "vmovdqu context + 136 + 32 * \\n, %ymm\\n; .endr\n"
        EACH_REGISTER "mov context + at, %\\r; .set at, at + 8; .endr\n"
        "jmp *case_code\n"
        "case_end:" EACH_REGISTER "mov %\\r, context + at; .set at, at + 8; .endr\n"
        EACH_VECTOR "vmovdqu %ymm\\n, context + 136 + 32 * \\n; .endr\n"
        "mov own_sp, %rsp; jmp 1f\n"
        "1: pushf; popq context + 128\n"
        ".irp r, r15, r14, r13, r12, rbp, rbx; pop %\\r; .endr; vzeroupper; ret");
// clang-format on

static void put_case_end(Code *code)
{
    static const void *const end = case_end;
    put(code, GROUP_FF, DO_JUMP, at_address(&end));
}

static sigjmp_buf after_fault;

static void on_fault(int signal, siginfo_t *information, void *saved)
{
    static const int order[] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP,
                                REG_RSI, REG_RDI, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                REG_R12, REG_R13, REG_R14, REG_R15};
    const greg_t *registers = ((ucontext_t *)saved)->uc_mcontext.gregs;
    for (int i = 0; i < REGISTER_COUNT; i++)
        context.registers[i] = (uint64_t)registers[order[i]];
    context.flags = (uint64_t)registers[REG_RIP];
    siglongjmp(after_fault, signal);
}

static void catch_faults(void)
{
    static char stack[1 << 16];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    struct sigaction action = {.sa_sigaction = on_fault,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
    sigaction(SIGSEGV, &action, NULL);
    sigaction(SIGFPE, &action, NULL);
    sigaction(SIGILL, &action, NULL);
}

/* Returns the signal of its fault, or 0. After a fault, `flags` is the instruction's address. */
static int run_case(const void *code)
{
    case_code = code;
    int signal = sigsetjmp(after_fault, 0);
    if (!signal)
        enter_case();
    return signal;
}

#endif
