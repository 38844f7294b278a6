/* What translated blocks must not lose on the way from one to the next. Each line of output is the
 * same as without Valgrind. */
#include <fenv.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>

enum {
    PAGE = 4096
};

long carry_through_calls(long value), carry_through_fault(long value, long *page), patched(void),
    patch_own_caller(void (*patch)(void)), late_patch(long value);
extern uint8_t patched_constant[], resumed_constant[], late_code[];

// clang-format off
__asm__(".text\n"
        "is_small: cmp $5, %rdi; mov (%rsp), %rax; ret\n"
        "passes_on: lea 1f(%rip), %rax; jmp *%rax\n"
        "1: pause; ret\n" /* a block for VEX */
        "carry_through_calls: call is_small; call passes_on; mov $0, %eax; adc $10, %rax; ret\n"
        ".type carry_through_fault, @function\n"
        "carry_through_fault: mov $20, %r11d; cmp $5, %rdi; mov %rdi, (%rsi); adc $0, %r11\n"
        "mov %r11, %rax; ret\n"
        ".size carry_through_fault, . - carry_through_fault\n"
        ".p2align 12\n"
        "patched: mov $1, %eax; patched_constant = . - 4; ret\n"
        "patch_own_caller: push %rbx; call *%rdi; mov $1, %eax; resumed_constant = . - 4; pop %rbx; ret\n"
        /* Its second half is patched before it first runs, and then reads the carry. */
        "late_patch: cmp $5, %rdi; mov $7, %eax; jne late_code; xor %ecx, %ecx; ret\n"
        "late_code: add $0, %eax; ret\n"
        ".p2align 12");
// clang-format on

static _Alignas(PAGE) long guarded[PAGE / sizeof(long)];

static void unguard(int signal)
{
    mprotect(guarded, PAGE, PROT_READ | PROT_WRITE);
}

static void increment(uint8_t *constant)
{
    void *page = (void *)((uintptr_t)constant / PAGE * PAGE);
    mprotect(page, PAGE, PROT_READ | PROT_WRITE);
    ++*constant;
    mprotect(page, PAGE, PROT_READ | PROT_EXEC);
}

static void leave_alone(void)
{
}

static void patch_caller(void)
{
    increment(resumed_constant);
}

static long converted(double value)
{
    long result;
    __asm__ volatile("cvtsd2si %1, %0" : "=r"(result) : "x"(value));
    return result;
}

int main(void)
{
    printf("%ld %ld\n", carry_through_calls(4), carry_through_calls(6));

    signal(SIGSEGV, unguard);
    for (long value = 4; value <= 6; value += 2) {
        mprotect(guarded, PAGE, PROT_READ);
        printf("%ld\n", carry_through_fault(value, guarded));
    }

    for (int i = 0; i < 3; i++, increment(patched_constant))
        printf("%ld\n", patched());
    printf("%ld\n", patch_own_caller(leave_alone));
    printf("%ld\n", patch_own_caller(patch_caller));

    printf("%ld\n", late_patch(5));
    void *page = (void *)((uintptr_t)late_code / PAGE * PAGE);
    mprotect(page, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC);
    late_code[1] = 0xd0; /* add becomes adc */
    mprotect(page, PAGE, PROT_READ | PROT_EXEC);
    printf("%ld\n", late_patch(6));
    printf("%ld\n", late_patch(4));

    static const int modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TONEAREST};
    for (size_t i = 0; i < sizeof modes / sizeof *modes; i++) {
        fesetround(modes[i]);
        printf("%ld %ld\n", converted(2.25), converted(2.75));
    }
    return 0;
}
