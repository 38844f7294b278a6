/* The probes of direct code, and the keeping of the program's flags, which they clobber. */
#include "core/paths.h"
#include "data/data.h"
#include "direct/builder.h"
#include "tool/options.h"
#include "tool/system.h"

void flags_save(Builder *builder)
{
    if (builder->flags_saved)
        return;
    put_move(SCRATCH_VALUE, RAX);
    PUT(&hot_code, 0x9f, 0x0f, 0x90, 0xc0); /* lahf; seto %al */
    put(&hot_code, PREFIX_66 | STORE, RAX, at_address(&direct_flags));
    put_move(RAX, SCRATCH_VALUE);
    builder->flags_saved = true;
}

void flags_give_way(Builder *builder, unsigned live)
{
    if (live)
        flags_save(builder);
    builder->flags_in_processor = false;
}

void flags_bring_back(Builder *builder)
{
    if (!builder->flags_in_processor)
        put_branch(&hot_code, CALL, direct_restore_flags);
    builder->flags_in_processor = true;
}

/* Blocks with equal costs share one, so that few are in use. */
static const Progress *constant_for(Progress progress)
{
    static Table constants;
    uint64_t key = progress.accesses << 8 | progress.instructions;
    Progress *constant = table_find(&constants, key);
    if (!constant) {
        table_add(&constants, key, constant = system_alloc_near(sizeof *constant));
        *constant = progress;
    }
    return constant;
}

void probe_count(const Run *run)
{
    enum {
        ADD_QUADWORDS = AVX | PREFIX_66 | MAP_0F | 0xd4
    };
    VgtCosts costs = runs_implied_costs(run, run->instruction_count);
    put(&hot_code, GROUP_FF, DO_INCREMENT, at_address(&run_counts[run->slot]));
    Where constant = reach(&hot_code, constant_for(progress_of(&costs)), SCRATCH_VALUE);
    put(&hot_code, ADD_QUADWORDS | PROGRESS_VECTOR << THIRD_SHIFT, PROGRESS_VECTOR, constant);
}

static void end_stub(Detour detour, const void *routine)
{
    put_branch(&cold_code, CALL, routine);
    put_branch(&cold_code, JUMP, detour.resume);
}

void probe_fetch(const CodeLine *line, const Instruction *instruction)
{
    Detour detour = put_fetch_lookup(&hot_code, lookup_registers, line);
    aim(detour.jump_end, cold_code.at);
    put_fetch_arguments(&cold_code, lookup_registers, line, instruction);
    end_stub(detour, direct_fetch_absent);
}

/* `size` is what the routine takes in place of a size. */
static void look_up(const Builder *builder, unsigned bytes, unsigned size, const void *routine)
{
    Detour detour = put_access_lookup(&hot_code, lookup_registers, bytes);
    aim(detour.jump_end, cold_code.at);
    put_access_arguments(&cold_code, lookup_registers, builder->instruction, size);
    end_stub(detour, routine);
}

/* False if the address does not allow this shorter way. */
static bool look_up_constant(const Builder *builder, uint64_t address, unsigned bytes)
{
    unsigned line_bits = caches_d1.shape.line_bits;
    uint64_t number = address >> line_bits;
    if (!fits_32((int64_t)address) || (address + bytes - 1) >> line_bits != number)
        return false;
    put(&hot_code, LOAD, SCRATCH_VALUE, at_address(&caches_d1.hints[number % DATA_HINTS]));
    put_arithmetic(&hot_code, WIDE, DO_COMPARE, at_offset(SCRATCH_VALUE, offsetof(DataLine, start)),
                   (int64_t)(number << line_bits));
    Detour detour = put_hit_unless(&hot_code, lookup_registers, IF_NOT_EQUAL);
    aim(detour.jump_end, cold_code.at);
    put_load_constant(&cold_code, SCRATCH_ADDRESS, address);
    put_instruction_argument(&cold_code, lookup_registers, builder->instruction, bytes);
    end_stub(detour, direct_access);
    return true;
}

static void probe_access(Builder *builder, VgtAccessKind kind, unsigned bytes)
{
    static uint64_t address;
    if (options.data)
        put(&hot_code, WIDE | STORE, SCRATCH_ADDRESS, at_address(&address));
    look_up(builder, bytes, bytes, direct_access);
    if (!options.data)
        return;
    Accessor *accessor = data_accessor((Accessor){.function = builder->function,
                                                  .address = builder->decoded->address,
                                                  .kind = kind,
                                                  .bytes = bytes});
    put(&hot_code, WIDE | LOAD, SCRATCH_ADDRESS, at_address(&address));
    put_load_constant(&hot_code, SCRATCH_VALUE, (uintptr_t)accessor);
    put_branch(&hot_code, CALL, direct_note_access);
    operands_forget_vectors(builder);
}

static VgtAccessKind kind_of_access(const Decoded *decoded)
{
    if (decoded_is_atomic(decoded))
        return VGT_ACCESS_ATOMIC;
    unsigned use = decoded->form->rm & UPDATED;
    return use == UPDATED ? VGT_ACCESS_UPDATE : use == READ ? VGT_ACCESS_READ : VGT_ACCESS_WRITE;
}

void probe_operand(Builder *builder, unsigned live)
{
    const Decoded *decoded = builder->decoded;
    flags_give_way(builder, live);
    if (decoded_has_constant_address(decoded)) {
        uint64_t address = (uint64_t)decoded->memory.offset;
        if (!options.data && look_up_constant(builder, address, decoded->access_bytes))
            return;
        put_load_constant(&hot_code, SCRATCH_ADDRESS, address);
    }
    probe_access(builder, kind_of_access(decoded), decoded->access_bytes);
}

void probe_stack(Builder *builder)
{
    const Decoded *decoded = builder->decoded;
    bool pushes = decoded->action == PUSHES || decoded->action == CALLS;
    int earlier = (int)builder->unprobed_accesses;
    builder->unprobed_accesses = 0;
    flags_give_way(builder, decoded->flags_live);
    if (earlier)
        look_up(builder, sizeof(uint64_t), (uint8_t)(pushes ? -earlier : earlier),
                direct_access_series);
    else
        probe_access(builder, pushes ? VGT_ACCESS_WRITE : VGT_ACCESS_READ, sizeof(uint64_t));
}
