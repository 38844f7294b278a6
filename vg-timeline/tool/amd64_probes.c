/* The machine code of probes; probes.h has the idea.
 *
 * VEX never keeps a value in rax, rcx, rdx, r11 or the flags from one statement to the next, so a
 * probe may use those. Its usual case falls through. The other case jumps to a stub after the end
 * of the translation, which calls into caches.c with every other register preserved. */
#include "tool/probes.h"

#include "core/paths.h"
#include "tool/amd64_lookups.h"

enum {
    /* Probe number n is a PUT to this offset plus n words. */
    FIRST_MARKER_OFFSET = 1 << 24,
    MAX_PROBES = 2048,
    /* Keeps what one marker expands to within the 128 bytes that VEX gives an instruction. */
    MAX_WAITING = 2,
    MAX_STUB_BYTES = 48
};

static const LookupRegisters registers = {RAX, RCX, NO_REGISTER};

typedef struct {
    bool is_register;
    unsigned number;
    int64_t constant;
} Operand;

typedef struct {
    const Probe *probe;
    uint32_t jump_end, resume; /* in the translation */
} Stub;

uint32_t probed_run_slot;

/* The translation under way. */
static Probe probes[MAX_PROBES];
static Stub stubs[MAX_PROBES];
static unsigned probe_count, marked_count, expanded_count, stub_count;
static uint32_t emitted_bytes;

static void add_marker(IRSB *block, IRExpr *operand)
{
    Int offset = FIRST_MARKER_OFFSET + (Int)((probe_count - 1) * sizeof(UWord));
    addStmtToIRSB(block, IRStmt_Put(offset, operand));
    marked_count = probe_count;
}

void probes_flush(IRSB *block)
{
    if (marked_count < probe_count)
        add_marker(block, IRExpr_Const(IRConst_U64(0)));
}

Probe *probes_add(IRSB *block, Probe probe, IRExpr *operand)
{
    if (probe_count - marked_count >= MAX_WAITING - (probe.kind == PROBE_COUNT_IF))
        probes_flush(block);
    tl_assert(probe_count < MAX_PROBES);
    probes[probe_count++] = probe;
    if (operand)
        add_marker(block, operand);
    return &probes[probe_count - 1];
}

/* VEX may delay a load until its value is used. It must not pass a probe, which would then count
 * an instruction that goes on to fault. */
Bool WRAP(guest_amd64_state_requires_precise_mem_exns)(Int first, Int last,
                                                       VexRegisterUpdates updates)
{
    return first >= FIRST_MARKER_OFFSET ||
           REAL(guest_amd64_state_requires_precise_mem_exns)(first, last, updates);
}

static void load_operand(Code *code, Register reg, Operand operand)
{
    if (operand.is_register)
        put(code, WIDE | LOAD, reg, in_register(operand.number));
    else
        put_load_constant(code, reg, (uint64_t)operand.constant);
}

static void expand_count(Code *code, const Run *run)
{
    VgtCosts costs = runs_implied_costs(run, run->instruction_count);
    put(code, GROUP_FF, DO_INCREMENT, at_address(&run_counts[run->slot]));
    for (int metric = 0; metric < VGT_STORED_METRIC_COUNT; metric++)
        if (costs.of[metric])
            put_arithmetic(code, WIDE, DO_ADD, at_address(&spending.totals.of[metric]),
                           (int64_t)costs.of[metric]);
}

static void expand_count_if(Code *code, const Run *run, Operand condition)
{
    load_operand(code, RAX, condition);
    put_arithmetic(code, 0, DO_COMPARE, in_register(RAX), 0);
    uint8_t *jump_end = put_jump_if(code, IF_EQUAL, code->at);
    expand_count(code, run);
    aim(jump_end, code->at);
}

/* `start` is where the marker's code begins. */
static void expand(Code *code, const uint8_t *start, const Probe *probe, Operand operand)
{
    Detour detour = {0};
    switch (probe->kind) {
    case PROBE_FETCH:
        detour = put_fetch_lookup(code, registers, probe->line);
        break;
    case PROBE_ACCESS:
        load_operand(code, registers.address, operand);
        detour = put_access_lookup(code, registers, probe->bytes);
        break;
    case PROBE_ENTER:
        put_with_constant(code, STORE_CONSTANT, 0, at_address(&probed_run_slot),
                          probe->run ? probe->run->slot : 0, sizeof probed_run_slot);
        break;
    case PROBE_COUNT:
        expand_count(code, probe->run);
        break;
    case PROBE_COUNT_IF:
        expand_count_if(code, probe->run, operand);
        break;
    case PROBE_EVALUATE:
        break;
    }
    if (detour.resume)
        stubs[stub_count++] = (Stub){probe, emitted_bytes + (uint32_t)(detour.jump_end - start),
                                     emitted_bytes + (uint32_t)(detour.resume - start)};
}

static int32_t get_32(const uint8_t *bytes)
{
    int32_t value;
    __builtin_memcpy(&value, bytes, sizeof value);
    return value;
}

/* Recognises `mov reg, offset(rbp)` and `movq $constant, offset(rbp)` with a marker's offset. */
static bool decode_marker(const uint8_t *bytes, Int size, unsigned *probe, Operand *operand)
{
    enum {
        FROM_REGISTER_BYTES = 7,
        FROM_CONSTANT_BYTES = 11,
        OFFSET_AT = 3
    };
    bool from_register = size == FROM_REGISTER_BYTES && bytes[1] == 0x89;
    bool from_constant = size == FROM_CONSTANT_BYTES && bytes[1] == 0xc7;
    if ((!from_register && !from_constant) || (bytes[0] & 0xfb) != 0x48 ||
        (bytes[2] & 0xc7) != 0x85 || get_32(bytes + OFFSET_AT) < FIRST_MARKER_OFFSET)
        return false;
    *probe = (unsigned)(get_32(bytes + OFFSET_AT) - FIRST_MARKER_OFFSET) / sizeof(UWord);
    *operand = (Operand){.is_register = from_register,
                         .number = (bytes[0] & 4) << 1 | (bytes[2] >> 3 & 7),
                         .constant = from_constant ? get_32(bytes + FROM_REGISTER_BYTES) : 0};
    return true;
}

Int WRAP(emit_AMD64Instr)(Bool *is_counter, UChar *out, Int size, UWord a, UWord b, UWord c,
                          UWord d, UWord e, UWord f, UWord g)
{
    Int used = REAL(emit_AMD64Instr)(is_counter, out, size, a, b, c, d, e, f, g);
    unsigned last;
    Operand operand;
    if (decode_marker(out, used, &last, &operand)) {
        tl_assert(last >= expanded_count && last < probe_count &&
                  last - expanded_count < MAX_WAITING);
        Code code = {out, false};
        while (expanded_count <= last)
            expand(&code, out, &probes[expanded_count++], operand);
        used = (Int)(code.at - out);
        tl_assert(used + (Int)sizeof(uint64_t) <= size);
    }
    emitted_bytes += (uint32_t)used;
    return used;
}

/* A stub calls one of these. The recorder is compiled not to use vector registers, and the five
 * pushes leave the stack aligned. */
extern void probe_access(void), probe_fetch(void);

// clang-format off
#define CALL_INTO_C(function)                                 \
    "push %rdi; push %rsi; push %r8; push %r9; push %r10\n"   \
    "mov %rax, %rdi; mov %rcx, %rsi\n"                        \
    "call " #function "\n"                                    \
    "pop %r10; pop %r9; pop %r8; pop %rsi; pop %rdi\n"        \
    "ret\n"

__asm__(".pushsection .text\n"
        "probe_fetch:\n" CALL_INTO_C(caches_fetch_absent)
        "probe_access:\n" CALL_INTO_C(caches_access)
        ".popsection");
// clang-format on

static void add_stub(Code *code, uint8_t *translation, const Stub *stub)
{
    const Probe *probe = stub->probe;
    const Instruction *instruction = &probe->run->instructions[probe->instruction];
    aim(translation + stub->jump_end, code->at);
    if (probe->kind == PROBE_FETCH)
        put_fetch_arguments(code, registers, probe->line, instruction);
    else
        put_access_arguments(code, registers, instruction, probe->bytes);
    put_load_constant(code, RDX,
                      (uintptr_t)(probe->kind == PROBE_FETCH ? probe_fetch : probe_access));
    put(code, GROUP_FF, DO_CALL, in_register(RDX));
    put_branch(code, JUMP, translation + stub->resume);
}

VexTranslateResult probes_translate(VexTranslateArgs *arguments)
{
    probe_count = marked_count = expanded_count = stub_count = emitted_bytes = 0;
    VexTranslateResult result = REAL(LibVEX_Translate)(arguments);
    if (result.status != VexTransOK)
        return result;
    tl_assert2(expanded_count == probe_count &&
                   emitted_bytes == (uint32_t)*arguments->host_bytes_used,
               "this Valgrind generates code in a way that vgtimeline does not know");
    tl_assert(emitted_bytes + stub_count * MAX_STUB_BYTES <= (uint32_t)arguments->host_bytes_size);
    Code code = {arguments->host_bytes + emitted_bytes, false};
    for (unsigned i = 0; i < stub_count; i++)
        add_stub(&code, arguments->host_bytes, &stubs[i]);
    *arguments->host_bytes_used = (Int)(code.at - arguments->host_bytes);
    return result;
}
