/* The machine code of probes; probes.h has the idea.
 *
 * VEX never keeps a value in rax, rcx, rdx, r11 or the flags from one statement to the next, so a
 * probe may use those. Its usual case falls through. The other case jumps to a stub after the end
 * of the translation, which calls into caches.c with every other register preserved. */
#include "tool/probes.h"

#include "core/paths.h"
#include "tool/caches.h"

enum {
    /* Probe number n is a PUT to this offset plus n words. */
    FIRST_MARKER_OFFSET = 1 << 24,
    MAX_PROBES = 2048,
    /* Keeps what one marker expands to within the 128 bytes that VEX gives an instruction. */
    MAX_WAITING = 2,
    MAX_STUB_BYTES = 48
};

enum {
    RAX,
    RCX,
    RDX,
    R11 = 11
};

typedef struct {
    bool is_register;
    unsigned number;
    int64_t constant;
} Operand;

typedef struct {
    const Probe *probe;
    Operand operand;
    uint32_t jump_ends[2]; /* in the translation; the probe's code ends at the last */
    unsigned jump_count;
} Stub;

typedef struct {
    uint8_t *start, *at;
    uint32_t position; /* of `start` in the translation */
} Code;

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

static void put_bytes(Code *code, const void *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        *code->at++ = ((const uint8_t *)bytes)[i];
}

#define PUT(code, ...) \
    put_bytes(code, (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))

static void put_32(Code *code, uint64_t value)
{
    put_bytes(code, &value, sizeof(uint32_t));
}

static bool fits_32(uint64_t value)
{
    return value <= INT32_MAX;
}

/* mov $value, reg */
static void load_constant(Code *code, unsigned reg, uint64_t value)
{
    bool wide = value > UINT32_MAX;
    if (wide || reg >= 8)
        PUT(code, 0x40 | wide << 3 | reg >> 3);
    PUT(code, 0xb8 | (reg & 7));
    put_bytes(code, &value, wide ? sizeof(uint64_t) : sizeof(uint32_t));
}

/* mov operand, reg; for the first eight registers */
static void load_operand(Code *code, unsigned reg, Operand operand)
{
    if (operand.is_register)
        PUT(code, 0x48 | operand.number >> 3, 0x8b, 0xc0 | reg << 3 | (operand.number & 7));
    else
        load_constant(code, reg, (uint64_t)operand.constant);
}

/* An instruction on the memory at `address`. `field` is its register, or the rest of its opcode. */
static void on_memory(Code *code, bool wide, uint8_t opcode, unsigned field, const void *address)
{
    bool far = !fits_32((uintptr_t)address);
    if (far)
        load_constant(code, R11, (uintptr_t)address);
    if (wide || far)
        PUT(code, 0x40 | wide << 3 | far);
    if (far) {
        PUT(code, opcode, field << 3 | (R11 & 7));
    } else {
        PUT(code, opcode, field << 3 | 4, 0x25);
        put_32(code, (uintptr_t)address);
    }
}

/* addq $amount, total */
static void add_to_total(Code *code, VgtMetric metric, uint64_t amount)
{
    if (!amount)
        return;
    bool small = amount <= INT8_MAX;
    on_memory(code, true, small ? 0x83 : 0x81, 0, &spending.totals.of[metric]);
    put_bytes(code, &amount, small ? sizeof(uint8_t) : sizeof(uint32_t));
}

static Stub *new_stub(const Probe *probe, Operand operand)
{
    stubs[stub_count] = (Stub){.probe = probe, .operand = operand};
    return &stubs[stub_count++];
}

enum {
    IF_NOT_EQUAL = 0x85,
    IF_NEGATIVE = 0x88
};

static void jump_to_stub(Code *code, uint8_t condition, Stub *stub)
{
    PUT(code, 0x0f, condition, 0, 0, 0, 0);
    stub->jump_ends[stub->jump_count++] = code->position + (uint32_t)(code->at - code->start);
}

static void expand_fetch(Code *code, const Probe *probe)
{
    on_memory(code, true, 0x8b, RAX, &spending.totals.of[VGT_INSTRUCTIONS]); /* mov clock, rax */
    if (probe->retired)
        PUT(code, 0x48, 0x83, 0xc0, probe->retired);        /* add $retired, rax */
    on_memory(code, true, 0x83, 7, &probe->line->last_use); /* cmpq $0, stamp */
    PUT(code, 0);
    on_memory(code, true, 0x89, RAX, &probe->line->last_use); /* mov rax, stamp */
    jump_to_stub(code, IF_NEGATIVE, new_stub(probe, (Operand){0}));
}

/* Tests that the line of the byte `offset` past the operand leads the set of the operand's line. */
static void compare_first_tag(Code *code, Stub *stub, unsigned offset)
{
    const Cache *cache = &caches_d1;
    unsigned line_bits = cache->shape.line_bits, stride_bits = cache->set_stride_bits;
    Operand address = stub->operand;
    if (!address.is_register) {
        uint64_t first = (uint64_t)address.constant, tag = (first + offset) >> line_bits;
        const uint64_t *set = cache_set(cache, first >> line_bits);
        if (fits_32(tag)) {
            on_memory(code, true, 0x81, 7, set); /* cmpq $tag, set */
            put_32(code, tag);
        } else {
            load_constant(code, RAX, tag);
            on_memory(code, true, 0x39, RAX, set); /* cmp rax, set */
        }
        jump_to_stub(code, IF_NOT_EQUAL, stub);
        return;
    }
    unsigned high = address.number >> 3, low = address.number & 7;
    PUT(code, 0x48 | high, 0x8d, 0x40 | low); /* lea offset(address), rax */
    if (low == 4)
        PUT(code, 0x24);
    PUT(code, offset);
    if (high)
        PUT(code, 0x41);
    PUT(code, 0x8b, 0xc8 | low);            /* mov address, ecx */
    PUT(code, 0x48, 0xc1, 0xe8, line_bits); /* shr $line_bits, rax */
    PUT(code, 0x81, 0xe1);                  /* and $set_bits, ecx */
    put_32(code, cache->shape.set_mask << line_bits);
    if (stride_bits > line_bits)
        PUT(code, 0xc1, 0xe1, stride_bits - line_bits); /* shl, ecx */
    if (stride_bits < line_bits)
        PUT(code, 0xc1, 0xe9, line_bits - stride_bits); /* shr, ecx */
    PUT(code, 0x48, 0x3b, 0x81);                        /* cmp tags(rcx), rax */
    put_32(code, (uintptr_t)cache->tags);
    jump_to_stub(code, IF_NOT_EQUAL, stub);
}

static void expand_access(Code *code, const Probe *probe, Operand address)
{
    /* The tag of the last byte cannot be in the set of the first unless both are in one line, so
     * one test proves a hit that does not straddle. Only a cache with a single set needs two. */
    Stub *stub = new_stub(probe, address);
    if (!caches_d1.shape.set_mask)
        compare_first_tag(code, stub, 0);
    compare_first_tag(code, stub, probe->bytes - 1);
}

static void expand_count(Code *code, const Run *run)
{
    VgtCosts costs = runs_implied_costs(run, run->instruction_count);
    on_memory(code, false, 0xff, 0, &run_counts[run->slot]); /* incl count */
    for (int metric = 0; metric < VGT_STORED_METRIC_COUNT; metric++)
        add_to_total(code, metric, costs.of[metric]);
}

static void expand_count_if(Code *code, const Run *run, Operand condition)
{
    load_operand(code, RAX, condition);
    PUT(code, 0x85, 0xc0, 0x74, 0); /* test eax, eax; jz over */
    uint8_t *after_jump = code->at;
    expand_count(code, run);
    after_jump[-1] = (uint8_t)(code->at - after_jump);
}

static void expand(Code *code, const Probe *probe, Operand operand)
{
    switch (probe->kind) {
    case PROBE_FETCH:
        expand_fetch(code, probe);
        break;
    case PROBE_ACCESS:
        expand_access(code, probe, operand);
        break;
    case PROBE_ENTER:
        on_memory(code, false, 0xc7, 0, &probed_run_slot); /* movl $slot, probed_run_slot */
        put_32(code, probe->run ? probe->run->slot : 0);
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
        Code code = {out, out, emitted_bytes};
        while (expanded_count <= last)
            expand(&code, &probes[expanded_count++], operand);
        used = (Int)(code.at - out);
        tl_assert(used <= size);
    }
    emitted_bytes += (uint32_t)used;
    return used;
}

/* A stub calls one of these with the instruction in r11, its access's size in the top byte of that,
 * and the address or code line in rdx. The recorder is compiled not to use vector registers, and
 * the five pushes leave the stack aligned. */
extern void probe_access(void), probe_access_in_set(void), probe_fetch(void);
enum {
    SIZE_SHIFT = 56,
    WAYS_SEARCHED = 8
};

// clang-format off
#define CALL_INTO_C(function)                                 \
    "push %rdi; push %rsi; push %r8; push %r9; push %r10\n"   \
    "mov %rdx, %rsi; mov %r11, %rdx; shr $56, %rdx\n"         \
    "mov %r11, %rdi; shl $8, %rdi; shr $8, %rdi\n"            \
    "call " #function "\n"                                    \
    "pop %r10; pop %r9; pop %r8; pop %rsi; pop %rdi\n"        \
    "ret\n"

__asm__(".pushsection .text\n"
        ".p2align 6\n"
        "probe_fetch:\n" CALL_INTO_C(caches_fetch_absent)
        /* Most accesses that get here are hits on an older line. With the tag still in rax and the
         * set in rcx, those need no more registers. */
        ".p2align 6\n"
        "probe_access_in_set:\n"
        ".irp way, 1, 2, 3, 4, 5, 6, 7\n"
        "cmp 8 * \\way(%rcx), %rax; je .Lhit\\way\n"
        ".endr\n"
        "probe_access:\n" CALL_INTO_C(caches_access)
        ".irp way, 7, 6, 5, 4, 3, 2, 1\n"
        ".Lhit\\way: mov 8 * \\way - 8(%rcx), %rdx; mov %rdx, 8 * \\way(%rcx)\n"
        ".endr\n"
        "mov %rax, (%rcx)\n"
        "ret\n"
        ".popsection");
// clang-format on

static void call_out(Code *code, const Stub *stub)
{
    static void (*const fetch)(void) = probe_fetch, (*const access)(void) = probe_access,
                        (*const access_in_set)(void) = probe_access_in_set;
    const Probe *probe = stub->probe;
    const void *routine = &access;
    if (probe->kind == PROBE_FETCH) {
        load_constant(code, RDX, (uintptr_t)probe->line);
        routine = &fetch;
    } else {
        load_operand(code, RDX, stub->operand);
    }
    if (stub->operand.is_register && caches_d1.shape.set_mask &&
        caches_d1.shape.ways >= WAYS_SEARCHED) {
        PUT(code, 0x81, 0xc1); /* add $tags, ecx */
        put_32(code, (uintptr_t)caches_d1.tags);
        routine = &access_in_set;
    }
    load_constant(code, R11,
                  (uintptr_t)&probe->run->instructions[probe->instruction] | (uint64_t)probe->bytes
                                                                                 << SIZE_SHIFT);
    on_memory(code, false, 0xff, 2, routine); /* call *routine */
}

static void add_stub(Code *code, const Stub *stub)
{
    uint32_t here = (uint32_t)(code->at - code->start);
    for (unsigned i = 0; i < stub->jump_count; i++)
        put_32(&(Code){.at = code->start + stub->jump_ends[i] - sizeof(uint32_t)},
               here - stub->jump_ends[i]);

    call_out(code, stub);
    PUT(code, 0xe9); /* jmp back */
    put_32(code, stub->jump_ends[stub->jump_count - 1] -
                     (uint64_t)(code->at + sizeof(uint32_t) - code->start));
}

VexTranslateResult WRAP(LibVEX_Translate)(VexTranslateArgs *arguments)
{
    probe_count = marked_count = expanded_count = stub_count = emitted_bytes = 0;
    VexTranslateResult result = REAL(LibVEX_Translate)(arguments);
    if (result.status != VexTransOK)
        return result;
    tl_assert2(expanded_count == probe_count &&
                   emitted_bytes == (uint32_t)*arguments->host_bytes_used,
               "this Valgrind generates code in a way that vgtimeline does not know");
    tl_assert(emitted_bytes + stub_count * MAX_STUB_BYTES <= (uint32_t)arguments->host_bytes_size);
    Code code = {arguments->host_bytes, arguments->host_bytes + emitted_bytes, 0};
    for (unsigned i = 0; i < stub_count; i++)
        add_stub(&code, &stubs[i]);
    *arguments->host_bytes_used = (Int)(code.at - code.start);
    return result;
}
