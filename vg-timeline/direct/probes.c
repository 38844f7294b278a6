/* The probes of direct code, and the keeping of the program's flags, which they clobber. */
#include "core/paths.h"
#include "direct/builder.h"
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

static void look_up(Builder *builder, unsigned bytes, unsigned argument, const void *routine)
{
    Detour detour = put_access_lookup(&hot_code, lookup_registers, bytes);
    aim(detour.jump_end, cold_code.at);
    put_access_arguments(&cold_code, lookup_registers, builder->instruction, argument);
    end_stub(detour, routine);
}

void probe_access(Builder *builder, unsigned bytes, unsigned live)
{
    flags_give_way(builder, live);
    look_up(builder, bytes, bytes, direct_access);
}

void probe_series(Builder *builder)
{
    int earlier = (int)builder->unprobed_accesses;
    builder->unprobed_accesses = 0;
    flags_give_way(builder, builder->decoded->flags_live);
    look_up(builder, sizeof(uint64_t),
            (uint8_t)(builder->decoded->action == PUSHES ? -earlier : earlier),
            direct_access_series);
}

void probe_access_at(Builder *builder, uint64_t address, unsigned bytes, unsigned live)
{
    unsigned line_bits = caches_d1.shape.line_bits;
    uint64_t number = address >> line_bits;
    if (!fits_32((int64_t)address) || (address + bytes - 1) >> line_bits != number) {
        put_load_constant(&hot_code, SCRATCH_ADDRESS, address);
        probe_access(builder, bytes, live);
        return;
    }
    flags_give_way(builder, live);
    put(&hot_code, LOAD, SCRATCH_VALUE, at_address(&caches_d1.hints[number % DATA_HINTS]));
    put_arithmetic(&hot_code, WIDE, DO_COMPARE, at_offset(SCRATCH_VALUE, offsetof(DataLine, start)),
                   (int64_t)(number << line_bits));
    Detour detour = put_hit_unless(&hot_code, lookup_registers, IF_NOT_EQUAL);
    aim(detour.jump_end, cold_code.at);
    put_load_constant(&cold_code, SCRATCH_ADDRESS, address);
    put_instruction_argument(&cold_code, lookup_registers, builder->instruction, bytes);
    end_stub(detour, direct_access);
}
