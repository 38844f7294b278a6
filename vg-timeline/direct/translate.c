/* A block counts itself on entry, and faults.c takes that back if it faults. As in VEX's blocks, an
 * access is simulated only once it has succeeded. */
#include "direct/translate.h"

#include "direct/builder.h"
#include "tool/observers.h"
#include "tool/options.h"

static uint64_t line_of(uint64_t address)
{
    return address / options.i1.line_bytes;
}

/* Since instructions follow each other, one can lack only the line of its last byte. */
static void fetch(Builder *builder, const Decoded *decoded, unsigned live_flags)
{
    if (line_of(decoded_end(decoded) - 1) <= builder->last_line)
        return;
    flags_give_way(builder, live_flags);
    builder->last_line = line_of(decoded_end(decoded) - 1);
    probe_fetch(first_level_code_line(decoded_end(decoded) - 1),
                builder->instruction + (decoded - builder->decoded));
}

void translate_entry(const Block *block)
{
    probe_fetch(first_level_code_line(block->run->address), block->run->instructions);
}

static void note_possible_fault(const Builder *builder)
{
    if (builder->flags_in_processor && !builder->flags_saved)
        builder->block->places[builder->instruction->index] |= PLACE_HOLDS_FLAGS;
}

/* Makes the access without effect, so that it faults if the instruction would. */
static void fault_early(const Decoded *decoded, Where memory)
{
    enum {
        OR_CONSTANT = 0x83,
        OR_CONSTANT_TO_BYTE = 0x80
    };
    unsigned bytes = decoded->access_bytes;
    Opcode size = bytes == 8 ? WIDE : bytes == 2 ? PREFIX_66 : 0;
    if (decoded->form->rm & WRITTEN)
        put_with_constant(&hot_code, bytes == 1 ? OR_CONSTANT_TO_BYTE : size | OR_CONSTANT, DO_OR,
                          memory, 0, 1);
    else
        put(&hot_code,
            bytes == 1   ? LOAD_BYTE
            : bytes == 2 ? LOAD_16_BITS
                         : size | LOAD,
            SCRATCH_VALUE, memory);
}

static void copy(Builder *builder, unsigned live_before)
{
    const Decoded *decoded = builder->decoded;
    Where memory = {0};
    bool is_probed = !decoded->access_bytes;
    /* In `cmp memory; jcc`, a probe after the access would have to save the flags. */
    if (!is_probed && !live_before && decoded->flags_live && !(decoded->opcode & LOCKED) &&
        decoded->access_bytes <= sizeof(uint64_t)) {
        fault_early(decoded, operands_reach_memory(builder, true));
        probe_operand(builder, 0);
        is_probed = true;
    }
    if (live_before && (decoded->flags_read || decoded->changes_flags))
        flags_bring_back(builder);
    if (decoded->memory.is_memory)
        memory = operands_reach_memory(builder, !is_probed);
    note_possible_fault(builder);
    operands_copy_instruction(builder, memory);
    if (decoded->changes_flags) {
        builder->flags_in_processor = true;
        builder->flags_saved = false;
    }
    if (!is_probed)
        probe_operand(builder, decoded->flags_live);
}

static void move_sp(Register base, int64_t offset)
{
    put(&hot_code, WIDE | LOAD_ADDRESS, PROGRAM_SP, at_offset(base, offset));
}

static bool continues_series(const Decoded *first, const Decoded *second)
{
    return first->action == second->action && !first->access_bytes && !second->access_bytes &&
           line_of(decoded_end(first) - 1) == line_of(decoded_end(second) - 1);
}

/* Pushes or pops that cover no more than a line can use only the lines of the first and the last.
 */
static void use_stack(Builder *builder, int64_t offset)
{
    const Decoded *decoded = builder->decoded;
    unsigned index = builder->instruction->index;
    if (!options.data && index && index + 1 < builder->block->run->instruction_count &&
        continues_series(decoded - 1, decoded) && continues_series(decoded, decoded + 1) &&
        (builder->unprobed_accesses + 3) * sizeof(uint64_t) <= VG_MIN(options.d1.line_bytes, 64)) {
        builder->unprobed_accesses++;
        return;
    }
    put(&hot_code, WIDE | LOAD_ADDRESS, SCRATCH_ADDRESS, at_offset(PROGRAM_SP, offset));
    probe_stack(builder);
}

static void push(Builder *builder)
{
    const Decoded *decoded = builder->decoded;
    const Where slot = at_offset(PROGRAM_SP, -(int64_t)sizeof(uint64_t));
    note_possible_fault(builder);
    if (decoded->access_bytes) {
        put(&hot_code, WIDE | LOAD, SCRATCH_VALUE, operands_reach_memory(builder, true));
        put(&hot_code, WIDE | STORE, SCRATCH_VALUE, slot);
        probe_operand(builder, decoded->flags_live);
    } else if (decoded->constant_bytes) {
        put_with_constant(&hot_code, WIDE | STORE_CONSTANT, 0, slot, decoded->constant, 4);
    } else {
        Register from = operands_read(decoded->operands[FIELD_RM].number, SCRATCH_VALUE);
        put(&hot_code, WIDE | STORE, from, slot);
    }
    move_sp(PROGRAM_SP, slot.offset);
    use_stack(builder, 0);
}

static void pop(Builder *builder, unsigned number, Register from)
{
    note_possible_fault(builder);
    Register to =
        lives_in_state(number) || home_of(number) == from ? SCRATCH_VALUE : home_of(number);
    put(&hot_code, WIDE | LOAD, to, at_offset(from, 0));
    move_sp(from, sizeof(uint64_t));
    operands_write(number, to);
    use_stack(builder, -(int64_t)sizeof(uint64_t));
}

static void clear_upper_halves(Builder *builder)
{
    put(&hot_code, WIDE | LOAD_ADDRESS, SCRATCH_ADDRESS,
        at_offset(STATE, offsetof(VexGuestAMD64State, guest_YMM0)));
    put_branch(&hot_code, CALL, direct_clear_upper_halves);
    operands_forget_vectors(builder);
}

static void add_instruction(Builder *builder, unsigned live_before)
{
    const Decoded *decoded = builder->decoded;
    stack_pointer_before(builder);
    switch (decoded->action) {
    case COPIED:
        copy(builder, live_before);
        break;
    case PUSHES:
        push(builder);
        break;
    case POPS:
        pop(builder, decoded->operands[FIELD_RM].number, PROGRAM_SP);
        break;
    case LEAVES:
        pop(builder, RBP, home_of(RBP));
        break;
    case CLEARS_UPPER_HALVES:
        clear_upper_halves(builder);
        break;
    default:
        break;
    }
    stack_pointer_after(builder);
}

static void add_hook(Hook hook, void *address)
{
    put_load_constant(&hot_code, SCRATCH_ADDRESS, (uintptr_t)address);
    put(&hot_code, WIDE | STORE, SCRATCH_ADDRESS, at_offset(STATE, STATE_IP));
    put_load_constant(&hot_code, SCRATCH_ADDRESS, (uintptr_t)hook.data);
    put_call_of_c(&hot_code, hook.run);
}

static Run *add_run(Area *area, Function *function, const Plan *plan)
{
    Instruction instructions[MAX_BLOCK_INSTRUCTIONS];
    for (unsigned i = 0; i < plan->count; i++) {
        const Decoded *decoded = &plan->instructions[i];
        instructions[i] = (Instruction){.length_and_flags = decoded->length,
                                        .reads = (uint8_t)decoded_reads(decoded),
                                        .writes = (uint8_t)decoded_writes(decoded)};
    }
    return runs_add(area->runs, function, plan->instructions->address, instructions, plan->count);
}

/* A sum in a vector register would otherwise go through memory on each round. */
static void begin_loop(Builder *builder, const Plan *plan)
{
    uint32_t read_first = 0;
    for (const Decoded *decoded = plan->instructions + plan->count; decoded-- > plan->instructions;)
        read_first = (read_first & ~decoded->writes) | decoded->reads;
    operands_load_vectors(builder, read_first >> REGISTER_COUNT);
    builder->loop_start = hot_code.at;
    builder->vectors_at_loop_start = builder->vectors;
}

static void begin_block(Builder *builder, const Plan *plan, bool is_fetched)
{
    Block *block = builder->block;
    const Decoded *last = plan->instructions + plan->count - 1;
    uint64_t address = plan->instructions->address;
    uint8_t *start = hot_code.at;
    observers_for_each_hook(builder->function, address, add_hook, (void *)address);
    bool has_hooks = hot_code.at != start;
    if (!is_fetched || has_hooks) {
        block->entry = start;
        translate_entry(block);
    }
    block->body = has_hooks ? start : hot_code.at;
    for (const Decoded *decoded = plan->instructions; decoded <= last; decoded++)
        builder->uses_upper_halves |= !!(decoded->opcode & AVX_256);
    if (!has_hooks && last->action == BRANCHES && decoded_target(last) == address)
        begin_loop(builder, plan);
    probe_count(block->run);
}

/* Whether the next instruction's line can be fetched before this one, which saves its flags. */
static bool can_fetch_ahead(const Decoded *decoded, unsigned live_before)
{
    return !live_before && decoded->flags_live && !decoded->memory.is_memory &&
           decoded->action == COPIED && !decoded->form->also_writes;
}

void translate(Area *area, Block *block, Function *function, const Plan *plan, bool is_fetched)
{
    const Decoded *first = plan->instructions, *last = first + plan->count - 1;
    block->run = add_run(area, function, plan);
    Builder builder = {.area = area,
                       .block = block,
                       .function = function,
                       .last_line = line_of(first->address),
                       .flags_saved = true,
                       .follow_sp = 1U << RSP};
    begin_block(&builder, plan, is_fetched);
    unsigned live = plan->flags_live;
    for (const Decoded *decoded = first; decoded <= last; live = decoded++->flags_live) {
        builder.decoded = decoded;
        builder.instruction = &block->run->instructions[decoded - first];
        block->places[decoded - first] = (uint16_t)(hot_code.at - block->body);
        fetch(&builder, decoded, live);
        if (decoded < last && can_fetch_ahead(decoded, live))
            fetch(&builder, decoded + 1, 0);
        add_instruction(&builder, live);
    }
    if (decoded_ends_block(last))
        exits_add_transfer(&builder);
    else
        exits_go_on(&builder);
}
