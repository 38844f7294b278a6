/* The ends of blocks. Flags that are live there go to `direct_flags`. As in VEX's code, a transfer
 * that is backward or indirect counts down the block counter, so every loop can be preempted. */
#include "core/stacks.h"
#include "direct/builder.h"
#include "direct/edges.h"
#include "direct/translate.h"
#include "tool/options.h"

static void count_down(const void *when_done)
{
    put(&hot_code, GROUP_FF, DO_DECREMENT, at_offset(STATE, STATE_COUNTER));
    put_jump_if(&hot_code, IF_NEGATIVE, when_done);
}

static bool is_backward(const Builder *builder, uint64_t target)
{
    return target <= builder->decoded->address;
}

static void count_down_if_backward(const Builder *builder, uint64_t target)
{
    if (is_backward(builder, target))
        count_down(blocks_stub(target, direct_yield));
}

static bool is_fetched(const Builder *builder, uint64_t target)
{
    return target / options.i1.line_bytes == builder->last_line;
}

static Site *site_of(const Builder *builder, VgtCallKind kind)
{
    return code_site(builder->function, builder->decoded->address, builder->decoded->length, kind);
}

static void set_target(uint64_t target)
{
    put_load_constant(&hot_code, SCRATCH_ADDRESS, target);
    put(&hot_code, WIDE | STORE, SCRATCH_ADDRESS, at_address(&direct_target));
}

static void get_target(void)
{
    put(&hot_code, WIDE | LOAD, SCRATCH_ADDRESS, at_address(&direct_target));
}

static void report_jump(const Builder *builder, Code *code)
{
    put_load_constant(code, SCRATCH_ADDRESS, (uintptr_t)site_of(builder, VGT_CALL_JUMP));
    put_branch(code, CALL, builder->function->forwards ? direct_forward : direct_jump);
}

/* A CALL or JUMP to `direct_target`. Each has its own, so that it is predicted on its own. */
static void go_to_target(Opcode transfer)
{
    enum {
        MULTIPLY = 0x69,
        MOVE_IF_NOT_EQUAL = MAP_0F | 0x40 | IF_NOT_EQUAL
    };
    static const uint32_t unknown = 2 * UNKNOWN_TARGET;
    const Where index = in_register(SCRATCH_VALUE);
    get_target();
    count_down(direct_yield);
    put_with_constant(&hot_code, MULTIPLY, SCRATCH_VALUE, in_register(SCRATCH_ADDRESS), TARGET_HASH,
                      4);
    put_with_constant(&hot_code, SHIFT, DO_SHIFT_RIGHT, index, 32 - TARGET_BITS, 1);
    put(&hot_code, ADD, SCRATCH_VALUE, index);
    put(&hot_code, WIDE | COMPARE_TO_REGISTER, SCRATCH_ADDRESS,
        in_table(&direct_targets->address, SCRATCH_VALUE, 3));
    put(&hot_code, MOVE_IF_NOT_EQUAL, SCRATCH_VALUE, at_address(&unknown));
    if (transfer == CALL)
        put_arithmetic(&hot_code, WIDE, DO_ADD, in_register(RSP), sizeof(uint64_t));
    put(&hot_code, GROUP_FF, transfer == CALL ? DO_CALL : DO_JUMP,
        in_table(&direct_targets->code, SCRATCH_VALUE, 3));
}

static bool is_near(const Builder *builder, uint64_t target)
{
    return range_holds(builder->area->range, target);
}

/* Returns its edge, or NULL if it needs none. */
static Edge *jump_to(const Builder *builder, uint64_t target)
{
    bool leaves_function = !function_holds(builder->function, target);
    if (leaves_function || !is_near(builder, target))
        set_target(target);
    if (leaves_function)
        report_jump(builder, &hot_code);
    if (!is_near(builder, target)) {
        go_to_target(JUMP);
        return NULL;
    }
    count_down_if_backward(builder, target);
    /* Round a loop, this saves the jump from an entry to its body. */
    const Block *known = blocks_known(builder->area, target);
    if (known && known->body && !known->entry && !is_fetched(builder, target)) {
        translate_entry(known);
        put_branch(&hot_code, JUMP, known->body);
        return NULL;
    }
    return edges_add(builder->area, JUMP, target, is_fetched(builder, target));
}

/* Some processors run VEX's SSE code slowly while upper halves are in use. */
static void give_up_upper_halves(const Builder *builder)
{
    if (builder->uses_upper_halves)
        PUT(&hot_code, 0xc5, 0xf8, 0x77); /* vzeroupper */
}

void exits_go_on(Builder *builder)
{
    give_up_upper_halves(builder);
    flags_give_way(builder, builder->decoded->flags_live);
    jump_to(builder, decoded_end(builder->decoded));
}

static void loop(const Builder *builder, Condition condition)
{
    uint64_t start = decoded_target(builder->decoded);
    uint8_t *over = put_jump_if(&hot_code, condition ^ 1, hot_code.at);
    count_down_if_backward(builder, start);
    if (!is_fetched(builder, start))
        translate_entry(builder->block);
    put_branch(&hot_code, JUMP, builder->loop_start);
    aim(over, hot_code.at);
}

static void branch(Builder *builder)
{
    const Decoded *decoded = builder->decoded;
    Condition condition = decoded->opcode & 0xf;
    uint64_t target = decoded_target(decoded);
    flags_bring_back(builder);
    if (decoded->flags_live)
        flags_save(builder);
    Edge *taken = NULL;
    bool loops =
        builder->loop_start && operands_keep_vectors(builder, &builder->vectors_at_loop_start);
    if (loops)
        loop(builder, condition);
    give_up_upper_halves(builder);
    if (function_holds(builder->function, target) && is_near(builder, target) &&
        !is_backward(builder, target)) {
        taken = edges_add(builder->area, MAP_0F | 0x80 | condition, target,
                          is_fetched(builder, target));
    } else if (!loops) {
        uint8_t *over = put_jump_if(&hot_code, condition ^ 1, hot_code.at);
        jump_to(builder, target);
        aim(over, hot_code.at);
    }
    Edge *not_taken = jump_to(builder, decoded_end(decoded));
    if (taken)
        taken->otherwise = not_taken;
}

static void read_target(Builder *builder)
{
    const Decoded *decoded = builder->decoded;
    Register target = SCRATCH_VALUE;
    if (decoded->access_bytes)
        put(&hot_code, WIDE | LOAD, target, operands_reach_memory(builder, true));
    else
        target = operands_read(decoded->operands[FIELD_RM].number, target);
    put(&hot_code, WIDE | STORE, target, at_address(&direct_target));
    if (decoded->access_bytes)
        probe_operand(builder, 0);
}

/* Jump tables and threaded interpreters stay within their function, and need no call. */
static void report_jump_out(const Builder *builder)
{
    const Function *function = builder->function;
    uint64_t bytes = VG_MIN(function->mapped_bytes, INT32_MAX);
    put_load_constant(&hot_code, SCRATCH_VALUE, function->address);
    get_target();
    put(&hot_code, WIDE | SUBTRACT, SCRATCH_ADDRESS, in_register(SCRATCH_VALUE));
    put_arithmetic(&hot_code, WIDE, DO_COMPARE, in_register(SCRATCH_ADDRESS), (int64_t)bytes);
    put_jump_if(&hot_code, IF_NOT_BELOW, cold_code.at);
    put_arithmetic(&hot_code, WIDE, DO_COMPARE, at_address(&stack_load.old_sp), 0);
    put_jump_if(&hot_code, IF_NOT_EQUAL, cold_code.at);
    report_jump(builder, &cold_code);
    put_branch(&cold_code, JUMP, hot_code.at);
}

static void jump_indirectly(Builder *builder)
{
    read_target(builder);
    if (builder->function->forwards)
        report_jump(builder, &hot_code);
    else
        report_jump_out(builder);
    go_to_target(JUMP);
}

static void push_return_address(Builder *builder)
{
    const Where slot = at_offset(PROGRAM_SP, -(int64_t)sizeof(uint64_t));
    put_load_constant(&hot_code, SCRATCH_VALUE, decoded_end(builder->decoded));
    put(&hot_code, WIDE | STORE, SCRATCH_VALUE, slot);
    put(&hot_code, WIDE | LOAD_ADDRESS, PROGRAM_SP, slot);
    put_move(SCRATCH_ADDRESS, PROGRAM_SP);
    probe_stack(builder);
}

/* The program's call is a real one too, so that its return is predicted. The real stack stays as it
 * is: the call overwrites its top word, and the shadow stack keeps the code to resume. */
static void call(Builder *builder)
{
    const Decoded *decoded = builder->decoded;
    uint64_t target = decoded_target(decoded);
    Site *site = site_of(builder, VGT_CALL_PLAIN);
    /* Code elsewhere can be unmapped and replaced while this block lives. */
    bool is_fixed = decoded_is_direct(decoded) && is_near(builder, target);
    if (!decoded_is_direct(decoded))
        read_target(builder);
    else if (!is_fixed)
        set_target(target);
    push_return_address(builder);
    put_load_constant(&hot_code, SCRATCH_ADDRESS,
                      is_fixed ? (uintptr_t)code_call(site, host_function_at(target))
                               : (uintptr_t)site);
    put_load_constant(&hot_code, SCRATCH_VALUE, 0);
    uint8_t *resume = hot_code.at - sizeof(uint32_t);
    put_branch(&hot_code, CALL, is_fixed ? direct_call : direct_call_indirect);
    if (is_fixed) {
        count_down_if_backward(builder, target);
        PUT(&hot_code, 0x58 | SCRATCH_VALUE); /* pop */
        edges_add(builder->area, CALL, target, is_fetched(builder, target));
    } else {
        go_to_target(CALL);
    }
    __builtin_memcpy(resume, &hot_code.at, sizeof(uint32_t));
    /* Otherwise no return is matched with this call. */
    if (site->return_address && is_near(builder, site->return_address))
        edges_add_resumption(builder->area, site->return_address);
    else
        put_branch(&hot_code, JUMP, direct_find);
}

static void return_to_caller(Builder *builder)
{
    const Where slot = at_offset(PROGRAM_SP, 0);
    put(&hot_code, WIDE | LOAD, SCRATCH_VALUE, slot);
    put_move(SCRATCH_ADDRESS, PROGRAM_SP);
    probe_stack(builder);
    put(&hot_code, WIDE | LOAD, SCRATCH_ADDRESS, slot);
    put_arithmetic(&hot_code, WIDE, DO_ADD, in_register(PROGRAM_SP), sizeof(uint64_t));
    put_load_constant(&hot_code, SCRATCH_VALUE, builder->decoded->address);
    put_branch(&hot_code, JUMP, direct_return);
}

void exits_add_transfer(Builder *builder)
{
    const Decoded *decoded = builder->decoded;
    if (decoded->action == BRANCHES) {
        branch(builder);
        return;
    }
    give_up_upper_halves(builder);
    flags_give_way(builder, decoded->flags_live);
    if (decoded->action == CALLS)
        call(builder);
    else if (decoded->action == RETURNS)
        return_to_caller(builder);
    else if (decoded_is_direct(decoded))
        jump_to(builder, decoded_target(decoded));
    else
        jump_indirectly(builder);
}
