/* `if (!table) table = build();`, `if (first) { first = false; ... }` and the guard of a C++ static
 * have one form: a branch on a variable, whose initial value leads into code that changes it, and
 * which the rest of the routine leaves alone. Counters, dirty flags and free lists do not have it.
 */
#include "code/once.h"

enum {
    NEARBY_STEPS = 6,
    MAX_KEPT_RESULTS = 2, /* unoptimised code tests the result of a test */
    MAX_SETTERS = 4,      /* calls behind a guard that are searched for the store */
    MAX_SETTER_BYTES = 4096
};

typedef struct {
    Operand place;
    bool is_member;
    int64_t initial;
} Variable;

static int64_t sign_extended(int64_t value, unsigned bytes)
{
    unsigned unused = bytes && bytes < sizeof value ? 8 * (sizeof value - bytes) : 0;
    return (int64_t)((uint64_t)value << unused) >> unused;
}

/* Follows a tested register back to its load, or to the OP_SET that keeps an earlier test's result.
 * `flipped` gathers what `!flag` compiles to. */
static const Step *find_load(const Body *body, const Step *test, int64_t *flipped)
{
    Register held = test->code.target.base;
    for (const Step *step = test; step > body->steps && test - step < NEARBY_STEPS;) {
        const Instruction *code = &(--step)->code;
        if (code->operation >= OP_CALL || held >= REGISTER_COUNT)
            break;
        if (!(code->written >> held & 1))
            continue;
        if (code->operation == OP_FLIP && code->source.kind == OPERAND_CONSTANT)
            *flipped ^= code->source.value;
        else if (code->operation == OP_MOVE && code->source.kind == OPERAND_REGISTER)
            held = code->source.base;
        else
            return code->operation == OP_SET ||
                           (code->operation == OP_MOVE && code->source.kind == OPERAND_MEMORY)
                       ? step
                       : NULL;
    }
    return NULL;
}

static Variable variable_at(const Body *body, const Step *step, Operand place)
{
    Variable variable = {.place = place};
    const Binary *binary = body->routine->binary;
    Pointer base = {0};
    if (place.base < REGISTER_COUNT)
        variable.is_member = !body_pointer_in(body, step - body->steps, place.base, &base);
    const Pointer *export = base.symbol ? g_hash_table_lookup(binary->exports, base.symbol) : NULL;
    if (!variable.is_member && place.base != REGISTER_THREAD && (export || !base.symbol))
        variable.initial =
            binary_initial_value(binary, (export ?: &base)->address + place.value, place.bytes);
    variable.initial = sign_extended(variable.initial, place.bytes);
    return variable;
}

static bool holds_at_first(const Body *body, guint step, int depth, Variable *variable,
                           bool *holds);

/* What a test sees while its variable has the initial value. */
static bool first_value(const Body *body, const Step *test, int depth, Variable *variable,
                        int64_t *value)
{
    int64_t flipped = 0;
    const Step *load =
        test->code.target.kind == OPERAND_MEMORY ? test : find_load(body, test, &flipped);
    if (!load)
        return false;
    if (load->code.operation == OP_SET) {
        bool holds = false;
        bool is_known = depth < MAX_KEPT_RESULTS &&
                        holds_at_first(body, load - body->steps, depth + 1, variable, &holds);
        *value = holds ^ flipped;
        return is_known;
    }
    const Operand *place = load == test ? &test->code.target : &load->code.source;
    if (place->is_indexed || body_is_local(body, place))
        return false;
    *variable = variable_at(body, load, *place);
    *value = variable->initial ^ flipped;
    return true;
}

/* False unless the step's condition compares a variable with a constant. */
static bool holds_at_first(const Body *body, guint step, int depth, Variable *variable, bool *holds)
{
    const Step *test = body_condition_of(body, step);
    if (!test || !body->steps[step].code.condition)
        return false;
    const Operand *left = &test->code.target, *right = &test->code.source;
    bool is_self_test = test->code.operation == OP_TEST && left->kind == OPERAND_REGISTER &&
                        right->kind == OPERAND_REGISTER && left->base == right->base;
    int64_t value, other = sign_extended(right->value, left->bytes);
    if ((right->kind != OPERAND_CONSTANT && !is_self_test) ||
        !first_value(body, test, depth, variable, &value))
        return false;
    if (test->code.operation == OP_TEST) {
        value &= is_self_test ? value : other;
        other = 0;
    }
    *holds = body->steps[step].code.condition & (value < other    ? IF_LESS
                                                 : value == other ? IF_EQUAL
                                                                  : IF_GREATER);
    return true;
}

/* An address in a register is told only by its offset. */
static bool writes(const Body *body, const Instruction *code, const Variable *variable)
{
    const Operand *target = &code->target, *place = &variable->place;
    return code->writes_target && target->kind == OPERAND_MEMORY && !target->is_indexed &&
           target->value == place->value && !body_is_local(body, target) &&
           (target->base == place->base ||
            (target->base < REGISTER_COUNT && place->base < REGISTER_COUNT));
}

static bool changes(const Instruction *code, const Variable *variable)
{
    return code->operation == OP_MOVE &&
           (code->source.kind != OPERAND_CONSTANT ||
            sign_extended(code->source.value, code->target.bytes) != variable->initial);
}

static bool callee_sets(const Body *body, const Routine *callee, const Variable *variable)
{
    if (callee->binary != body->routine->binary || variable->place.base < REGISTER_COUNT ||
        callee->end - callee->start > MAX_SETTER_BYTES)
        return false;
    bool sets = false;
    for (uint64_t address = callee->start; address < callee->end;) {
        Instruction code = program_decode(body->program, callee->binary, address);
        if (writes(body, &code, variable) && !(sets = changes(&code, variable)))
            return false;
        address += code.length;
    }
    return sets;
}

/* The steps that can be reached without going from `branch` to `side`. */
static bool *steps_outside(const Body *body, guint branch, guint side)
{
    /* The same links, but with that one leading back to its start. */
    size_t bytes = (body->next.first[body->count] + 1) * sizeof(guint);
    g_autofree guint *steps = g_memdup2(body->next.steps, bytes);
    for (guint i = body->next.first[branch]; i < body->next.first[branch + 1]; i++)
        if (steps[i] == side)
            steps[i] = branch;
    bool *outside = g_new0(bool, body->count);
    outside[body->entry] = true;
    body_spread(body, &(Links){body->next.first, steps}, outside);
    return outside;
}

static bool is_set_only_inside(const Body *body, const bool *inside, const bool *outside,
                               const Variable *variable)
{
    bool is_set = false, is_reset = false;
    for (guint i = 0; i < body->count; i++) {
        const Step *step = &body->steps[i];
        if (inside[i] && step_known(step) == KNOWN_GUARDS_STATIC && !variable->is_member)
            return true;
        if (writes(body, &step->code, variable)) {
            is_set |= inside[i];
            is_reset |= outside[i] ||
                        (inside[i] && !variable->is_member && !changes(&step->code, variable));
        }
    }
    for (guint i = 0, searched = 0; i < body->count && !is_set && !is_reset; i++)
        if (inside[i] && body->steps[i].callee && searched++ < MAX_SETTERS)
            is_set = callee_sets(body, body->steps[i].callee, variable);
    return is_set && !is_reset;
}

/* Rules out most branches before any of their ways is followed. */
static bool may_be_set(const Body *body, const Variable *variable)
{
    if (!variable->is_member)
        return true;
    for (guint i = 0; i < body->count; i++)
        if (writes(body, &body->steps[i].code, variable))
            return true;
    return false;
}

Guard *find_guards(const Body *body, bool with_members)
{
    Guard *guards = g_new0(Guard, body->count);
    for (guint branch = 0; branch < body->count; branch++) {
        Variable variable;
        bool taken;
        if (body->steps[branch].code.operation != OP_BRANCH ||
            !holds_at_first(body, branch, 0, &variable, &taken) ||
            (variable.is_member && !with_members) || !may_be_set(body, &variable))
            continue;
        guint side = body_branch_side(body, branch, taken);
        if (side == body->count)
            continue;
        g_autofree bool *outside = steps_outside(body, branch, side);
        if (outside[side])
            continue;
        g_autofree bool *inside = g_new0(bool, body->count);
        inside[side] = true;
        body_spread(body, &body->next, inside);
        for (guint i = 0; i < body->count; i++)
            inside[i] &= !outside[i];
        if (!is_set_only_inside(body, inside, outside, &variable))
            continue;
        for (guint i = 0; i < body->count; i++)
            if (inside[i] && (!guards[i].start || guards[i].is_member))
                guards[i] = (Guard){body->steps[side].code.address, variable.is_member};
    }
    return guards;
}
