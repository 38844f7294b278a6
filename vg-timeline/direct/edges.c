#include "direct/edges.h"

#include "direct/routines.h"
#include "tool/timeline.h"

static Edge *add_unlinked(Area *area, Opcode transfer, uint64_t target, bool is_fetched)
{
    Edge *edge = blocks_allocate(sizeof *edge);
    *edge =
        (Edge){.area = area,
               .target = target,
               .end = put_branch(&hot_code, transfer, blocks_stub((uintptr_t)edge, direct_link)),
               .is_jump = transfer == JUMP,
               .is_branch = transfer != JUMP && transfer != CALL,
               .is_fetched = is_fetched};
    return edge;
}

Edge *edges_add(Area *area, Opcode transfer, uint64_t target, bool is_fetched)
{
    const Block *known = blocks_known(area, target);
    const uint8_t *code = !known ? NULL : is_fetched ? known->body : known->entry;
    if (!code)
        return add_unlinked(area, transfer, target, is_fetched);
    put_branch(&hot_code, transfer, code);
    return NULL;
}

void edges_add_resumption(Area *area, uint64_t target)
{
    Edge *edge = add_unlinked(area, JUMP, target, false);
    edge->next_resumption = area->resumptions;
    area->resumptions = edge;
}

void edges_drop(const Area *area)
{
    for (const Edge *edge = area->resumptions; edge; edge = edge->next_resumption)
        put_branch(&(Code){edge->end - JUMP_BYTES, true}, JUMP, direct_find);
}

static bool is_last_jump(const Edge *edge)
{
    return edge && edge->is_jump && edge->end == hot_code.at;
}

/* Turns `jcc target; jmp other` into `jncc other; jmp target`. */
static void invert(Edge *branch)
{
    Edge *other = branch->otherwise;
    uint8_t *branch_end = branch->end, *jump_end = other->end;
    int32_t distance;
    __builtin_memcpy(&distance, jump_end - sizeof distance, sizeof distance);
    branch_end[-1 - (int)sizeof distance] ^= 1;
    aim(branch_end, jump_end + distance);
    other->end = branch_end;
    other->is_jump = false;
    branch->end = jump_end;
    branch->is_jump = true;
}

const void *edges_follow(Edge *edge)
{
    timeline_time_passes();
    direct_target = edge->target;
    Block *block = blocks_known(edge->area, edge->target);
    if (!block && edge->is_branch && is_last_jump(edge->otherwise) &&
        edge->otherwise->end == edge->end + JUMP_BYTES)
        invert(edge);
    uint8_t *end = edge->end;
    bool can_replace = is_last_jump(edge);
    if (!block)
        block = blocks_translate(edge->area, edge->target, edge->is_fetched,
                                 can_replace ? JUMP_BYTES : 0);
    const uint8_t *code = !block->body       ? blocks_stub(edge->target, direct_leave)
                          : edge->is_fetched ? block->body
                                             : blocks_entry(block);
    if (code != end - JUMP_BYTES)
        aim(end, code);
    edge->is_jump = false;
    return code;
}
