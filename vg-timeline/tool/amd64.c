#include "tool/amd64.h"

#include "tool/system.h"

#define GUEST(name) offsetof(VexGuestAMD64State, guest_##name)
const int syscall_argument_registers[] = {GUEST(RDI), GUEST(RSI), GUEST(RDX),
                                          GUEST(R10), GUEST(R8),  GUEST(R9)};

/* The core's accessors take longer than an allocation or a quick syscall does. The registers of the
 * thread that last ran, which are those most often wanted, are reached directly. */
static ThreadId last_to_run = VG_INVALID_THREADID;
static volatile char *its_registers;

void WRAP(vgPlain_disp_run_translations)(HWord *results, volatile void *guest_state, Addr code)
{
    last_to_run = VG_(get_running_tid)();
    its_registers = guest_state;
    REAL(vgPlain_disp_run_translations)(results, guest_state, code);
}

UWord register_get(ThreadId tid, int offset)
{
    if (tid == last_to_run)
        return *(volatile UWord *)(its_registers + offset);
    UWord value;
    VG_(get_shadow_regs_area)(tid, (UChar *)&value, 0, offset, sizeof value);
    return value;
}

void register_set(ThreadId tid, int offset, UWord value)
{
    if (tid == last_to_run)
        *(volatile UWord *)(its_registers + offset) = value;
    else
        VG_(set_shadow_regs_area)(tid, 0, offset, sizeof value, (const UChar *)&value);
}

long kernel_call(long number, long a, long b, long c, long d, long e, long f)
{
    register long r10 __asm__("r10") = d;
    register long r8 __asm__("r8") = e;
    register long r9 __asm__("r9") = f;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
}

long kernel_spawn(const char *program, const char *const *arguments)
{
    static const char *const no_variables[] = {NULL};
    long result = __NR_vfork;
    /* The child shares this stack, so all that it does must be in here. */
    __asm__ volatile("syscall\n"
                     "test %%rax, %%rax\n"
                     "jnz 1f\n"
                     "mov %[execve], %%eax\n"
                     "syscall\n"
                     "mov %[exit], %%eax\n"
                     "mov $127, %%edi\n"
                     "syscall\n"
                     "1:"
                     : "+a"(result)
                     : "D"(program), "S"(arguments),
                       "d"(no_variables), [execve] "i"(__NR_execve), [exit] "i"(__NR_exit)
                     : "rcx", "r11", "memory", "cc");
    return result;
}

bool instruction_compares_and_exchanges(Addr address)
{
    const uint8_t *bytes = (const uint8_t *)address;
    if (*bytes++ != 0xf0)
        return false;
    bytes += (*bytes & 0xf0) == 0x40; /* REX */
    return bytes[0] == 0x0f && bytes[1] == 0xb1;
}

void code_visit_targets(Addr start, SizeT bytes, void (*visit)(Addr target, void *data), void *data)
{
    enum {
        LOAD = 0x8b,
        LEA = 0x8d,
        CALL = 0xe8,
        JUMP = 0xe9,
        INDIRECT = 0xff
    };
    if (!program_can_read(start, bytes))
        return;
    const uint8_t *code = (const uint8_t *)start;
    int32_t displacement;
    for (SizeT at = 1; at + sizeof displacement <= bytes; at++) {
        VG_(memcpy)(&displacement, code + at, sizeof displacement);
        Addr target = start + at + sizeof displacement + (Addr)(int64_t)displacement;
        /* The opcode of an instruction whose operand is relative to the next one. */
        uint8_t opcode = at > 1 && (code[at - 1] & 0xc7) == 0x05 ? code[at - 2] : 0;
        bool is_direct = code[at - 1] == CALL || code[at - 1] == JUMP || opcode == LEA;
        bool reads_slot = opcode == INDIRECT || opcode == LOAD;
        if (is_direct || (reads_slot && program_read(target, &target, sizeof target)))
            visit(target, data);
    }
}

bool instruction_repeats(Addr address, unsigned length)
{
    const uint8_t *bytes = (const uint8_t *)address;
    uint8_t opcode = bytes[length - 1];
    bool moves_or_compares = opcode >= 0xa4 && opcode <= 0xa7;
    bool stores_loads_or_scans = opcode >= 0xaa && opcode <= 0xaf;
    if (!moves_or_compares && !stores_loads_or_scans)
        return false;
    bool repeats = false;
    for (unsigned i = 0; i + 1 < length; i++) {
        bool is_rex = bytes[i] >> 4 == 4, is_size_or_fs_gs = bytes[i] >= 0x64 && bytes[i] <= 0x67;
        bool is_segment = (bytes[i] & 0xe7) == 0x26;
        if (bytes[i] == 0xf2 || bytes[i] == 0xf3)
            repeats = true;
        else if (!is_rex && !is_size_or_fs_gs && !is_segment)
            return false;
    }
    return repeats;
}

bool syscall_number_is_constant(Addr end, unsigned number)
{
    enum {
        SEARCH_BYTES = 40,
        MOV_TO_EAX = 0xb8
    };
    if (!program_can_read(end - SEARCH_BYTES, SEARCH_BYTES))
        return false;
    for (Addr at = end - SEARCH_BYTES; at + 1 + sizeof number <= end; at++)
        if (*(const uint8_t *)at == MOV_TO_EAX &&
            !VG_(memcmp)((const void *)(at + 1), &number, sizeof number))
            return true;
    return false;
}

/* The target of the last call in `call *%reg; mov %eax,%edi; call target`, or 0. */
static Addr target_if_result_is_passed_on(Addr address)
{
    enum {
        OPCODE_BYTES = 5,
        TOTAL_BYTES = OPCODE_BYTES + sizeof(int32_t)
    };
    const uint8_t *bytes = (const uint8_t *)address;
    if (bytes[0] != 0xff || (bytes[1] & 0xf8) != 0xd0 || bytes[2] != 0x89 || bytes[3] != 0xc7 ||
        bytes[4] != 0xe8)
        return 0;
    int32_t distance;
    VG_(memcpy)(&distance, bytes + OPCODE_BYTES, sizeof distance);
    return address + TOTAL_BYTES + (Addr)distance;
}

Addr find_exit_near(Addr address)
{
    enum {
        SEARCH_BYTES = 4096,
        MARGIN_BYTES = 16
    };
    const NSegment *segment = VG_(am_find_nsegment)(address);
    if (!segment || !segment->hasR)
        return 0;
    Addr target = 0;
    for (Addr distance = 0; !target && distance < SEARCH_BYTES; distance++) {
        if (address + distance + MARGIN_BYTES <= segment->end)
            target = target_if_result_is_passed_on(address + distance);
        if (!target && address - distance >= segment->start &&
            address - distance + MARGIN_BYTES <= segment->end)
            target = target_if_result_is_passed_on(address - distance);
    }
    return target;
}

bool vectors_are_wide;

void call_preserving_vectors(void (*function)(void *), void *argument)
{
    enum {
        SSE_AND_AVX = 6,
        STATE_BYTES = 832
    };
    /* Its header has to be zero. */
    static _Alignas(64) char state[STATE_BYTES];
    if (vectors_are_wide)
        __asm__ volatile("xsave %0" : "+m"(state) : "a"(SSE_AND_AVX), "d"(0) : "memory");
    else
        __asm__ volatile("fxsave %0" : "=m"(state) : : "memory");
    function(argument);
    if (vectors_are_wide)
        __asm__ volatile("xrstor %0" : : "m"(state), "a"(SSE_AND_AVX), "d"(0) : "memory");
    else
        __asm__ volatile("fxrstor %0" : : "m"(state) : "memory");
}
