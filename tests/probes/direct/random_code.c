/* random_code SEED COUNT: runs random sequences of instructions and branches from a file, and
 * prints a line for each: its bytes, its fault, and a hash of the registers, flags and memory that
 * it leaves. The processor gives the right output. */
#include "cases.h"

enum {
    CASE_BYTES = 512,
    MAX_CASES = 100000,
    MAX_STEPS = 8,
    DATA_BYTES = 768,
    DEFINED_FLAGS = 0x8c5 /* the half-carry is undefined after most instructions */
};

static _Alignas(4096) uint8_t draft[(MAX_CASES + 1) * CASE_BYTES], mapped[sizeof draft];
static _Alignas(64) uint8_t data[DATA_BYTES];
static unsigned lengths[MAX_CASES], rounds_left;

/* A flag that is undefined may keep an old value on one processor and not on another. */
static void define_flags(Code *code, const Decoded *decoded)
{
    enum {
        DO_ADD_WITH_CARRY = 2
    };
    unsigned opcode = decoded->opcode & (MAP_0F3A | 0xff),
             digit = decoded->operands[FIELD_REG].number & 7;
    bool is_unary = (opcode | 1) == 0xf7, is_multiplication = opcode == 0x69 || opcode == 0x6b;
    bool defines_all = (opcode < 0xc0 && !is_multiplication) || (opcode | 1) == 0xff ||
                       (is_unary && digit < 4) || (decoded->form->reg & VECTOR);
    bool defines_carry =
        !(is_unary && digit >= 6) && (opcode | 1) != (MAP_0F | 0xbd) && decoded->operand_bytes >= 4;
    if (decoded->changes_flags && !defines_all)
        put_arithmetic(code, WIDE, defines_carry ? DO_ADD_WITH_CARRY : DO_COMPARE,
                       in_register(R8 + random_below(8)), 1);
}

/* Each step may be skipped by a branch, and some cases are loops. False if VEX would get any block
 * of it. */
static bool write_case(unsigned number)
{
    uint8_t *start = draft + number * CASE_BYTES, *block_starts[2 * MAX_STEPS + 1] = {start};
    Code code = {start, false};
    unsigned block_count = 1;
    bool loops = !random_below(4);
    for (unsigned steps = 1 + random_below(MAX_STEPS); steps; steps--) {
        uint8_t bytes[2 * DECODE_READS_BYTES], *branch_end = NULL;
        Decoded decoded = random_instruction(bytes);
        if (!loops && !random_below(5))
            block_starts[block_count++] = branch_end =
                put_jump_if(&code, random_below(16), code.at);
        unsigned offset = 32 * (1 + random_below(4)) + (random_below(8) ? 0 : random_below(32));
        put_aimed(&code, &decoded, random_below(200) ? (uintptr_t)data + offset : offset,
                  mapped - draft);
        define_flags(&code, &decoded);
        if (branch_end)
            aim(branch_end, block_starts[block_count++] = code.at);
    }
    if (loops) {
        put(&code, GROUP_FF, DO_DECREMENT, at_address(&rounds_left));
        put_jump_if(&code, IF_NOT_EQUAL, start);
    }
    lengths[number] = (unsigned)(code.at - start);
    put_case_end(&code);
    static Plan plan;
    CodeRange all = {(uintptr_t)draft, (uintptr_t)draft + sizeof draft};
    for (unsigned i = 0; i < block_count; i++)
        if (!plan_block(&plan, (uintptr_t)block_starts[i], all, all, 0))
            return false;
    return true;
}

static void fill_at_random(void *memory, size_t bytes)
{
    for (uint64_t *word = memory; bytes; bytes -= sizeof *word)
        *word++ = random_below(4) ? random_word() >> (random_below(2) ? 0 : random_below(64))
                                  : random_below(3);
}

static uint64_t hash(uint64_t value, const void *memory, size_t bytes)
{
    for (const uint64_t *word = memory; bytes; bytes -= sizeof *word) {
        value = (value ^ *word++) * UINT64_C(0x9e3779b97f4a7c15);
        value ^= value >> 29;
    }
    return value;
}

static void try_case(unsigned number)
{
    fill_at_random(&context, sizeof context);
    fill_at_random(data, sizeof data);
    context.flags = random_word() & DEFINED_FLAGS;
    context.registers[RSP] = (uintptr_t)data + DATA_BYTES / 2;
    rounds_left = 3;
    int signal = run_case(mapped + number * CASE_BYTES);
    context.flags &= signal ? UINT64_MAX : DEFINED_FLAGS;
    for (const uint8_t *byte = draft + number * CASE_BYTES; lengths[number]--; byte++) {
        putchar_unlocked("0123456789abcdef"[*byte >> 4]);
        putchar_unlocked("0123456789abcdef"[*byte & 15]);
    }
    printf(" %d %lx\n", signal, hash(hash(0, &context, sizeof context), data, sizeof data));
}

int main(int count, char **arguments)
{
    unsigned cases = count == 3 ? (unsigned)strtoul(arguments[2], NULL, 10) : 0;
    if (!cases || cases > MAX_CASES)
        return 2;
    random_state = strtoul(arguments[1], NULL, 10);
    for (unsigned number = 0; number < cases;)
        number += write_case(number);
    FILE *file = fopen("random_code.bin", "w+");
    if (!file || fwrite(draft, CASE_BYTES, cases + 1, file) != cases + 1 || fflush(file) ||
        mmap(mapped, (cases + 1) * CASE_BYTES, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_FIXED,
             fileno(file), 0) != mapped)
        return 1;
    catch_faults();
    for (unsigned number = 0; number < cases; number++)
        try_case(number);
    return 0;
}
