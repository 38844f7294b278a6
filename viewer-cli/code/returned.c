/* Follows a pointer forwards through registers and the stack frame. A set of holders has a bit for
 * each register, and then for each stack slot in the order in which they first take the pointer. */
#include "code/returned.h"

enum {
    MAX_SLOTS = 32
};

typedef uint64_t Holders;

typedef struct {
    const Body *body;
    Operand slots[MAX_SLOTS];
    guint slot_count;
    Holders *before; /* for each step */
} Flow;

static Holders holder_of(Register held)
{
    return held < REGISTER_COUNT ? (Holders)1 << held : 0;
}

static Holders holder_at(Flow *flow, const Operand *operand, bool may_add)
{
    if (operand->kind == OPERAND_REGISTER)
        return holder_of(operand->base);
    if (operand->kind != OPERAND_MEMORY || !body_is_local(flow->body, operand))
        return 0;
    guint slot = 0;
    while (slot < flow->slot_count &&
           (flow->slots[slot].base != operand->base || flow->slots[slot].value != operand->value))
        slot++;
    if (slot == flow->slot_count && may_add && slot < MAX_SLOTS)
        flow->slots[flow->slot_count++] = *operand;
    return slot < flow->slot_count ? (Holders)1 << (REGISTER_COUNT + slot) : 0;
}

static bool passes_argument_back(const Step *step, Holders holders)
{
    return step_known(step) == KNOWN_RETURNS_ARGUMENT && holders & holder_of(REGISTER_ARGUMENT_1);
}

static Holders holders_after(Flow *flow, const Step *step, Holders holders)
{
    const Instruction *code = &step->code;
    if (step_known(step) == KNOWN_FREES && holders & holder_of(REGISTER_ARGUMENT_1))
        return 0;
    bool from_source = holders & holder_at(flow, &code->source, false);
    bool from_target = holders & holder_at(flow, &code->target, false);
    bool holds = (code->operation == OP_MOVE && from_source) ||
                 (code->operation == OP_SELECT && (from_source || from_target)) ||
                 (code->operation == OP_ADJUST && from_target && !from_source) ||
                 (code->operation == OP_ADDRESS && holders & holder_of(code->source.base));
    Holders target = code->writes_target ? holder_at(flow, &code->target, holds) : 0;
    Holders after = holders & ~(code->written | target);
    if (holds && code->target.bytes >= sizeof(uint64_t))
        after |= target;
    return passes_argument_back(step, holders) ? after | holder_of(REGISTER_RESULT) : after;
}

/* Where a branch goes if the pointer is null, or `count`. */
static guint null_side(Flow *flow, guint branch)
{
    const Body *body = flow->body;
    uint8_t condition = body->steps[branch].code.condition;
    const Step *test =
        condition == IF_EQUAL || condition == IF_UNEQUAL ? body_condition_of(body, branch) : NULL;
    if (!test || !(flow->before[test - body->steps] & holder_at(flow, &test->code.target, false)))
        return body->count;
    const Operand *other = &test->code.source;
    bool is_with_null = test->code.operation == OP_TEST
                            ? other->base == test->code.target.base
                            : other->kind == OPERAND_CONSTANT && other->value == 0;
    return is_with_null ? body_branch_side(body, branch, condition == IF_EQUAL) : body->count;
}

static void follow(Flow *flow, guint start, Register first_holder)
{
    const Body *body = flow->body;
    flow->before = g_new0(Holders, body->count);
    flow->before[start] = holder_of(first_holder);
    g_autoptr(GArray) pending = g_array_append_val(g_array_new(FALSE, FALSE, sizeof start), start);
    while (pending->len) {
        guint step = g_array_index(pending, guint, pending->len - 1);
        g_array_set_size(pending, pending->len - 1);
        Holders after = holders_after(flow, &body->steps[step], flow->before[step]);
        guint not_taken = null_side(flow, step);
        FOR_EACH_LINK(next, &body->next, step)
        {
            if (*next != not_taken && after & ~flow->before[*next]) {
                flow->before[*next] |= after;
                g_array_append_vals(pending, next, 1);
            }
        }
    }
}

static bool gives_back(const Step *step, Holders holders)
{
    return step->code.operation == OP_RETURN ? holders & holder_of(REGISTER_RESULT)
                                             : step->leaves && passes_argument_back(step, holders);
}

static bool points_through(const Operand *operand, Holders holders)
{
    return operand->kind == OPERAND_MEMORY && holders & holder_of(operand->base);
}

/* A unique_ptr or a vector is returned in memory that the first argument points to. A method that
 * returns *this looks the same, except that it reads its object before it writes to it. */
static bool builds_result_at(const Body *body, guint store)
{
    Flow flow = {.body = body};
    follow(&flow, body->entry, REGISTER_ARGUMENT_1);
    g_autofree Holders *before = flow.before;
    bool builds = points_through(&body->steps[store].code.target, before[store]);
    bool has_written = false, returns = false;
    for (guint i = body->entry; i < body->count && builds; i++) {
        const Instruction *code = &body->steps[i].code;
        bool is_target = points_through(&code->target, before[i]);
        if (code->operation == OP_MOVE && is_target)
            has_written = true;
        else if (code->operation != OP_ADDRESS && code->operation != OP_NOTHING)
            builds = has_written || !(is_target || points_through(&code->source, before[i]));
        returns |= gives_back(&body->steps[i], before[i]);
    }
    return builds && returns;
}

bool is_result_returned(const Body *body, guint call)
{
    if (body->steps[call].leaves)
        return true;
    if (body->next.first[call] == body->next.first[call + 1])
        return false;
    Flow flow = {.body = body};
    follow(&flow, call + 1, REGISTER_RESULT);
    g_autofree Holders *before = flow.before;
    bool returned = false;
    for (guint i = 0; i < body->count && !before[call]; i++) {
        const Instruction *code = &body->steps[i].code;
        if (!before[i])
            continue;
        bool escapes = code->writes_target && code->target.kind == OPERAND_MEMORY &&
                       before[i] & holder_at(&flow, &code->source, false) &&
                       !body_is_local(body, &code->target) &&
                       !points_through(&code->target, before[i]);
        if (escapes && !builds_result_at(body, i))
            return false;
        returned |= escapes || gives_back(&body->steps[i], before[i]);
    }
    return returned;
}
