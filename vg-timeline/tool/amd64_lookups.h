/* The machine code that finds a line in I1 or D1, for both translators. A hit falls through. The
 * other case jumps to a stub, which calls into caches.c and comes back. All clobber the flags. */
#ifndef VGT_TOOL_AMD64_LOOKUPS_H
#define VGT_TOOL_AMD64_LOOKUPS_H

#include "tool/amd64_assembler.h"
#include "tool/caches.h"

/* The first two are overwritten, and a stub passes its two arguments in them. */
typedef struct {
    Register address, line;
    Register time; /* holds `caches_time`, unless it is NO_REGISTER */
} LookupRegisters;

/* Where the jump to the stub ends, and where the stub goes back to. */
typedef struct {
    uint8_t *jump_end, *resume;
} Detour;

/* Falls back on `spare` for an address that is not below 2 GiB. */
FOLDED Where reach(Code *code, const void *address, Register spare)
{
    if (fits_32((intptr_t)address))
        return at_address(address);
    put_load_constant(code, spare, (uintptr_t)address);
    return at_offset(spare, 0);
}

FOLDED void put_stamp(Code *code, LookupRegisters registers, Where stamp)
{
    Register time = registers.time;
    if (time == NO_REGISTER)
        put(code, WIDE | LOAD, time = registers.address, at_address(&caches_time));
    put(code, WIDE | GROUP_FF, DO_INCREMENT, in_register(time));
    if (registers.time == NO_REGISTER)
        put(code, WIDE | STORE, time, at_address(&caches_time));
    put(code, WIDE | STORE, time, stamp);
}

FOLDED Detour put_fetch_lookup(Code *code, LookupRegisters registers, const CodeLine *line)
{
    Where stamp = reach(code, &line->last_use, registers.line);
    /* Without a sign, an absent line's stamp is above any time. */
    if (registers.time == NO_REGISTER)
        put_arithmetic(code, WIDE, DO_COMPARE, stamp, 0);
    else
        put(code, WIDE | COMPARE_TO_REGISTER, registers.time, stamp);
    uint8_t *jump_end =
        put_jump_if(code, registers.time == NO_REGISTER ? IF_NEGATIVE : IF_ABOVE, code->at);
    put_stamp(code, registers, stamp);
    return (Detour){jump_end, code->at};
}

FOLDED void put_fetch_arguments(Code *code, LookupRegisters registers, const CodeLine *line,
                                const Instruction *instruction)
{
    put_load_constant(code, registers.address, (uintptr_t)line);
    put_load_constant(code, registers.line, (uintptr_t)instruction);
}

FOLDED Detour put_hit_unless(Code *code, LookupRegisters registers, Condition missed)
{
    uint8_t *jump_end = put_jump_if(code, missed, code->at);
    put_stamp(code, registers, at_offset(registers.line, offsetof(DataLine, last_use)));
    return (Detour){jump_end, code->at};
}

/* For the address in `registers.address`. */
FOLDED Detour put_access_lookup(Code *code, LookupRegisters registers, unsigned bytes)
{
    Register address = registers.address, line = registers.line;
    unsigned line_bits = caches_d1.shape.line_bits;
    put(code, LOAD, line, in_register(address));
    put_with_constant(code, SHIFT, DO_SHIFT_RIGHT, in_register(line), line_bits, 1);
    put(code, LOAD_16_BITS, line, in_register(line));
    put(code, LOAD, line, in_table(caches_d1.hints, line, 2));
    put(code, WIDE | SUBTRACT, address, at_offset(line, offsetof(DataLine, start)));
    put_arithmetic(code, WIDE, DO_COMPARE, in_register(address), (1 << line_bits) - (int)bytes);
    return put_hit_unless(code, registers, IF_ABOVE);
}

FOLDED void put_instruction_argument(Code *code, LookupRegisters registers,
                                     const Instruction *instruction, unsigned bytes)
{
    put_load_constant(code, registers.line, caches_accessor(instruction, bytes));
}

FOLDED void put_access_arguments(Code *code, LookupRegisters registers,
                                 const Instruction *instruction, unsigned bytes)
{
    put(code, WIDE | ADD, registers.address, at_offset(registers.line, offsetof(DataLine, start)));
    put_instruction_argument(code, registers, instruction, bytes);
}

#endif
