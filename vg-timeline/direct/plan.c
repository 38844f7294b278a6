#include "direct/plan.h"

#include "direct/registers.h"

enum {
    MAX_LOOKAHEAD = 16
};

static bool decode_within(CodeRange readable, uint64_t address, Decoded *decoded)
{
    return range_holds(readable, address) && readable.end - address >= DECODE_READS_BYTES &&
           decode((const uint8_t *)address, decoded);
}

/* Which flags the code at `address` may read before it sets them. Hand-written code can pass flags
 * through a call or a return, so the ABI is not trusted. */
static unsigned flags_live_at(CodeRange readable, uint64_t address)
{
    unsigned live = 0, undecided = ALL_FLAGS;
    Decoded next;
    for (int i = 0; undecided && i < MAX_LOOKAHEAD && decode_within(readable, address, &next);
         i++) {
        live |= next.flags_read & undecided;
        undecided &= ~(next.flags_read | next.flags_set);
        if (!decoded_ends_block(&next))
            address = decoded_end(&next);
        else if (decoded_is_direct(&next) && next.action != BRANCHES)
            address = decoded_target(&next);
        else
            break;
    }
    return live | undecided;
}

static unsigned flags_live_after_block(CodeRange readable, const Decoded *last)
{
    if (!decoded_ends_block(last))
        return flags_live_at(readable, decoded_end(last));
    if (!decoded_is_direct(last))
        return ALL_FLAGS;
    return flags_live_at(readable, decoded_target(last)) |
           (last->action == BRANCHES ? flags_live_at(readable, decoded_end(last)) : 0);
}

static void find_live_flags(Plan *plan, CodeRange readable)
{
    bool changes_flags = false;
    for (unsigned i = 0; i < plan->count; i++)
        changes_flags |= plan->instructions[i].changes_flags;
    /* Flags that only pass through cost nothing to keep. */
    unsigned live = changes_flags
                        ? flags_live_after_block(readable, &plan->instructions[plan->count - 1])
                        : ALL_FLAGS;
    for (Decoded *decoded = plan->instructions + plan->count; decoded-- > plan->instructions;) {
        decoded->flags_live = (uint8_t)live;
        live = (live & ~decoded->flags_set) | decoded->flags_read;
    }
    plan->flags_live = (uint8_t)live;
}

/* `and $0` and `or $-1`. */
static bool ignores_old_value(const Decoded *decoded)
{
    if ((decoded->opcode & (MAP_0F3A | 0xfc)) != 0x80)
        return false;
    unsigned operation = decoded->operands[FIELD_REG].number & 7;
    return operation == DO_AND ? !decoded->constant : operation == DO_OR && decoded->constant == -1;
}

/* For these VEX may bring the flags up to date, which keeps alive what they come from. */
static bool may_need_whole_state(const Decoded *decoded)
{
    bool is_fence = decoded->action == COPIED && (decoded->opcode & ~WITH_REX) == (MAP_0F | 0xae);
    return is_fence || decoded_is_atomic(decoded) ||
           (decoded->form->reg | decoded->form->rm) & VECTOR;
}

/* VEX drops a load whose value the block does not use, so Cachegrind never counts it. Counts must
 * not depend on the translator. Here a comparison whose flags are dead, such as Go's check for nil,
 * stops being an access. False if the block has any other load that VEX may drop. */
static bool discount_dead_loads(Plan *plan)
{
    const uint32_t always_stored = 1U << RSP;
    uint32_t live = UINT32_MAX;
    unsigned live_flags = ALL_FLAGS, read_flags = ALL_FLAGS;
    for (Decoded *decoded = plan->instructions + plan->count; decoded-- > plan->instructions;) {
        bool stores =
            decoded_writes(decoded) || (decoded->access_bytes && decoded->form->rm & WRITTEN);
        bool is_used = decoded->writes & (live | always_stored) || stores ||
                       decoded_ends_block(decoded) ||
                       (decoded->changes_flags && live_flags & (decoded->flags_set ?: ALL_FLAGS));
        if (!is_used && decoded_reads(decoded)) {
            if (decoded->writes || read_flags & decoded->flags_set)
                return false;
            decoded->access_bytes = 0;
        }
        if (decoded->access_bytes && ignores_old_value(decoded))
            return false;
        live = (live & ~decoded->writes) |
               (is_used && !ignores_old_value(decoded) ? decoded->reads : 0);
        live_flags = (live_flags & ~decoded->flags_set) | (is_used ? decoded->flags_read : 0);
        read_flags = may_need_whole_state(decoded)
                         ? ALL_FLAGS
                         : (read_flags & ~decoded->flags_set) | decoded->flags_read;
    }
    return true;
}

static bool is_for_vex(const Decoded *decoded)
{
    /* `rol $3, %rdi` starts a client request. */
    const uint8_t *bytes = (const uint8_t *)decoded->address;
    if (bytes[0] == 0x48 && bytes[1] == SHIFT && bytes[2] == 0xc7 && bytes[3] == 3)
        return true;
    const Operand *reg = &decoded->operands[FIELD_REG], *third = &decoded->operands[FIELD_THIRD];
    /* mulx would need a third scratch register. */
    if (reg->use & third->use & WRITTEN && lives_in_state(reg->number) &&
        lives_in_state(third->number))
        return true;
    if (decoded->action == POPS)
        return decoded->writes & 1U << RSP;
    /* A call to the next instruction only reads the instruction pointer. */
    return decoded->action == CALLS && decoded_is_direct(decoded) && !decoded->constant;
}

bool plan_block(Plan *plan, uint64_t address, CodeRange function, CodeRange readable,
                unsigned refused_traits)
{
    Decoded *last;
    plan->count = 0;
    do {
        last = &plan->instructions[plan->count++];
        if (!decode_within(readable, address, last) || last->form->traits & refused_traits ||
            is_for_vex(last))
            return false;
        address = decoded_end(last);
    } while (!decoded_ends_block(last) && range_holds(function, address) &&
             plan->count < MAX_BLOCK_INSTRUCTIONS);
    if (!discount_dead_loads(plan))
        return false;
    find_live_flags(plan, readable);
    return true;
}
