/* What the recorder knows about amd64, apart from the code that amd64_probes.c generates. */
#ifndef VGT_TOOL_AMD64_H
#define VGT_TOOL_AMD64_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "tool/valgrind.h"

enum {
    SYSCALL_INSTRUCTION_BYTES = 2
};

/* Offsets in the guest state. */
enum {
    REGISTER_SP = offsetof(VexGuestAMD64State, guest_RSP),
    REGISTER_IP = offsetof(VexGuestAMD64State, guest_RIP),
    REGISTER_ARGUMENT0 = offsetof(VexGuestAMD64State, guest_RDI),
    REGISTER_ARGUMENT1 = offsetof(VexGuestAMD64State, guest_RSI),
    REGISTER_ARGUMENT2 = offsetof(VexGuestAMD64State, guest_RDX),
    REGISTER_RESULT = offsetof(VexGuestAMD64State, guest_RAX),
    REGISTER_ARGUMENT3 = offsetof(VexGuestAMD64State, guest_RCX),
    REGISTER_SYSCALL_NUMBER = offsetof(VexGuestAMD64State, guest_RAX),
    REGISTER_SYSCALL_RESULT = REGISTER_SYSCALL_NUMBER,
    REGISTER_THREAD_POINTER = offsetof(VexGuestAMD64State, guest_FS_CONST),
    REGISTER_BLOCK_COUNTER = offsetof(VexGuestAMD64State, host_EvC_COUNTER)
};

extern const int syscall_argument_registers[6];

UWord register_get(ThreadId tid, int offset);

/* Of the running thread. */
static inline UWord register_now(int offset)
{
    return register_get(VG_(get_running_tid)(), offset);
}

void register_set(ThreadId tid, int offset, UWord value);

/* A syscall of the recorder's own. Errors are negative numbers. */
long kernel_call(long number, long a, long b, long c, long d, long e, long f);

/* KERNEL(poll, descriptors, count, 0): takes integers and pointers, and fills in the rest. */
#define KERNEL(name, ...) KERNEL_WITH_SIX(__NR_##name, __VA_ARGS__, 0, 0, 0, 0, 0, 0)
#define KERNEL_WITH_SIX(number, a, b, c, d, e, f, ...) \
    kernel_call(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

/* Runs a program with no environment, without copying this process. Returns its pid or an error. */
long kernel_spawn(const char *program, const char *const *arguments);

/* Whether the instruction is a string operation under rep, repe or repne. */
bool instruction_repeats(Addr address, unsigned length);

/* Whether the instruction is `lock cmpxchg`, unlike the others that VEX makes an exchange of. */
bool instruction_compares_and_exchanges(Addr address);

/* Passes on each address that the code calls, jumps to or takes, directly or through a slot of
 * the GOT. Instructions are not told apart, so some addresses are by chance. */
void code_visit_targets(Addr start, SizeT bytes, void (*visit)(Addr target, void *data),
                        void *data);

/* Whether the code before the syscall instruction that ends at `end` loads `number` as a constant,
 * as the C library's wrappers do and its `syscall` function does not. */
bool syscall_number_is_constant(Addr end, unsigned number);

/* Finds `exit` in a stripped C library, from the code near `address` that passes it the result of
 * main. Returns 0 if there is none. */
Addr find_exit_near(Addr address);

/* Whether translated code keeps values in the upper halves of vector registers. */
extern bool vectors_are_wide;

/* Calls a function that may use vector registers from one that must preserve them. It cannot nest.
 */
void call_preserving_vectors(void (*function)(void *), void *argument);

#endif
