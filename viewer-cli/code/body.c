#include "code/body.h"

#include "code/fate.h"

enum {
    MAX_PARTS = 4,

    NEARBY_STEPS = 8
};

typedef struct {
    guint from, to;
} Link;

/* ---- Decoding ---- */

static bool jumps_directly(const Instruction *code)
{
    return (code->operation == OP_JUMP || code->operation == OP_BRANCH) &&
           code->target.kind == OPERAND_CONSTANT;
}

/* Without symbols, a cold part is told from a tail call by the way that it is entered. */
static bool is_own_part(const Routine *owner, const Routine *other, const Instruction *jump)
{
    if (!other || other->binary != owner->binary ||
        (uint64_t)jump->target.value - other->start >= other->end - other->start)
        return false;
    return other == owner || is_cold_part(other->symbol) ||
           other->start != (uint64_t)jump->target.value ||
           (!other->symbol && jump->operation == OP_BRANCH);
}

static void decode_part(const Body *body, const Routine *part, GArray *steps, GPtrArray *parts)
{
    const Binary *binary = part->binary;
    for (uint64_t address = part->start; address < part->end;) {
        Step step = {.code = program_decode(body->program, binary, address)};
        const Operand *target = &step.code.target;
        if (jumps_directly(&step.code) &&
            (uint64_t)target->value - part->start >= part->end - part->start) {
            Routine *other = program_routine_at(body->program, binary, target->value);
            bool is_known = g_ptr_array_find(parts, other, NULL);
            step.leaves = !is_known && (!is_own_part(body->routine, other, &step.code) ||
                                        parts->len == MAX_PARTS);
            if (step.leaves)
                step.callee = other;
            else if (!is_known)
                g_ptr_array_add(parts, other);
        }
        g_array_append_val(steps, step);
        /* Where the next instruction starts is then unknown. */
        if (step.code.operation == OP_UNDECODED)
            return;
        address += step.code.length;
    }
}

static int by_address(gconstpointer left, gconstpointer right)
{
    uint64_t a = ((const Step *)left)->code.address, b = ((const Step *)right)->code.address;
    return (a > b) - (a < b);
}

static void decode(Body *body)
{
    GArray *steps = g_array_new(FALSE, FALSE, sizeof(Step));
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    g_ptr_array_add(parts, (gpointer)body->routine);
    for (guint i = 0; i < parts->len; i++)
        decode_part(body, parts->pdata[i], steps, parts);
    if (parts->len > 1)
        g_array_sort(steps, by_address);
    Step tables = {.code = {.address = UINT64_MAX, .operation = OP_NOTHING}};
    body->count = g_array_append_val(steps, tables)->len;
    body->steps = (Step *)g_array_free(steps, FALSE);
}

/* `count` if no instruction starts there. */
static guint step_at(const Body *body, uint64_t address)
{
    const Step *found = bsearch(&(Step){.code.address = address}, body->steps, body->count,
                                sizeof(Step), by_address);
    return found ? (guint)(found - body->steps) : body->count;
}

/* ---- Control ---- */

static bool is_absolute(const Operand *operand)
{
    return operand->kind == OPERAND_MEMORY && operand->base == REGISTER_NONE &&
           !operand->is_indexed;
}

/* A switch adds an offset from a table to the table's address, or indexes a table of addresses. */
static bool jumps_through_table(const Body *body, guint index)
{
    const Operand *target = &body->steps[index].code.target;
    if (target->kind == OPERAND_MEMORY)
        return target->is_indexed && target->base == REGISTER_NONE;
    for (guint at = index; at-- > 0 && index - at <= NEARBY_STEPS;) {
        const Instruction *code = &body->steps[at].code;
        if (target->base < REGISTER_COUNT && code->written >> target->base & 1)
            return code->operation == OP_ADJUST ||
                   (code->source.is_indexed &&
                    (code->operation == OP_ADDRESS || code->source.base == REGISTER_NONE));
    }
    return false;
}

static void find_direct_callee(Body *body, guint index)
{
    Step *step = &body->steps[index];
    const Operand *target = &step->code.target;
    const Binary *binary = body->routine->binary;
    if (step->code.operation == OP_JUMP && target->kind != OPERAND_CONSTANT)
        step->leaves = !jumps_through_table(body, index);
    Pointer pointer;
    if (step->code.operation == OP_CALL && target->kind == OPERAND_CONSTANT)
        step->callee = program_routine_at(body->program, binary, target->value);
    else if (step_calls(step) && is_absolute(target) &&
             binary_pointer_at(binary, target->value, &pointer))
        step->callee = program_routine_of(body->program, binary, pointer);
}

static bool goes_on(const Body *body, const Step *step)
{
    switch (step->code.operation) {
    case OP_CALL:
        return !step->callee || routine_fate(body->program, step->callee) == FATE_RETURNS;
    case OP_JUMP:
    case OP_RETURN:
    case OP_TRAP:
    case OP_UNDECODED:
        return false;
    default:
        return true;
    }
}

guint body_branch_side(const Body *body, guint branch, bool taken)
{
    const Instruction *code = &body->steps[branch].code;
    return step_at(body, taken ? (uint64_t)code->target.value : code->address + code->length);
}

static void add_link(GArray *links, guint from, guint to)
{
    g_array_append_vals(links, &(Link){from, to}, 1);
}

/* Tables are not read: a computed jump is taken to lead to all code that nothing else leads to. */
static GArray *find_links(const Body *body)
{
    GArray *links = g_array_new(FALSE, FALSE, sizeof(Link));
    guint tables = body->count - 1;
    bool has_tables = false;
    for (guint i = 0; i < tables; i++) {
        const Step *step = &body->steps[i];
        if (goes_on(body, step) && step[1].code.address == step->code.address + step->code.length)
            add_link(links, i, i + 1);
        guint target = jumps_directly(&step->code) ? body_branch_side(body, i, true) : body->count;
        if (target < tables)
            add_link(links, i, target);
        if (step->code.operation == OP_JUMP && !jumps_directly(&step->code) && !step->callee) {
            add_link(links, i, tables);
            has_tables = true;
        }
    }
    g_autofree bool *is_led_to = g_new0(bool, body->count);
    for (guint i = 0; i < links->len; i++)
        is_led_to[g_array_index(links, Link, i).to] = true;
    for (guint i = 0; has_tables && i < tables; i++)
        if (!is_led_to[i] && i != body->entry)
            add_link(links, tables, i);
    return links;
}

static void index_links(guint count, const GArray *all, bool forwards, Links *links)
{
    links->first = g_new0(guint, count + 2);
    links->steps = g_new(guint, all->len + 1);
    const Link *first = (const Link *)all->data;
    for (guint i = 0; i < all->len; i++)
        links->first[(forwards ? first[i].from : first[i].to) + 2]++;
    for (guint i = 2; i < count + 2; i++)
        links->first[i] += links->first[i - 1];
    for (guint i = 0; i < all->len; i++)
        links->steps[links->first[(forwards ? first[i].from : first[i].to) + 1]++] =
            forwards ? first[i].to : first[i].from;
}

Body *body_new(Program *program, const Routine *routine)
{
    Body *body = g_new0(Body, 1);
    body->program = program;
    body->routine = routine;
    decode(body);
    body->entry = MIN(step_at(body, routine->start), body->count - 1);
    for (guint i = 0; i < body->count; i++) {
        const Instruction *code = &body->steps[i].code;
        find_direct_callee(body, i);
        body->has_frame_pointer |= code->operation == OP_MOVE && i - body->entry < NEARBY_STEPS &&
                                   code->written == 1U << REGISTER_FRAME &&
                                   code->source.kind == OPERAND_REGISTER &&
                                   code->source.base == REGISTER_STACK;
    }
    g_autoptr(GArray) links = find_links(body);
    index_links(body->count, links, true, &body->next);
    index_links(body->count, links, false, &body->previous);
    for (guint i = 0; i < body->count; i++) {
        Step *step = &body->steps[i];
        Pointer pointer;
        if (step_calls(step) && step->code.target.kind == OPERAND_REGISTER &&
            body_pointer_in(body, i, step->code.target.base, &pointer))
            step->callee = program_routine_of(program, routine->binary, pointer);
    }
    return body;
}

void body_free(Body *body)
{
    if (!body)
        return;
    g_free(body->next.first);
    g_free(body->next.steps);
    g_free(body->previous.first);
    g_free(body->previous.steps);
    g_free(body->steps);
    g_free(body);
}

void body_spread(const Body *body, const Links *links, bool *marks)
{
    g_autofree guint *pending = g_new(guint, body->count);
    guint count = 0;
    for (guint i = 0; i < body->count; i++)
        if (marks[i])
            pending[count++] = i;
    while (count) {
        guint step = pending[--count];
        FOR_EACH_LINK(other, links, step)
        {
            if (!marks[*other])
                marks[pending[count++] = *other] = true;
        }
    }
}

/* ---- Values ---- */

bool body_is_local(const Body *body, const Operand *memory)
{
    return memory->base == REGISTER_STACK ||
           (memory->base == REGISTER_FRAME && body->has_frame_pointer);
}

bool body_pointer_from(const Body *body, guint step, Pointer *pointer)
{
    const Instruction *code = &body->steps[step].code;
    const Binary *binary = body->routine->binary;
    if (code->operation == OP_MOVE && is_absolute(&code->source))
        return binary_pointer_at(binary, code->source.value, pointer);
    *pointer = (Pointer){.address = code->source.value};
    return (code->operation == OP_ADDRESS && is_absolute(&code->source)) ||
           (code->operation == OP_MOVE && code->source.kind == OPERAND_CONSTANT &&
            !binary->is_relocatable);
}

/* A question about a register, as it is after a step. */
typedef struct {
    guint step;
    Register held;
} Question;

/* False if the register may hold what the routine's caller left in it. */
static bool ask_before(const Body *body, Question question, uint32_t *asked, GArray *pending)
{
    if (question.step == body->entry || question.held >= REGISTER_COUNT)
        return false;
    FOR_EACH_LINK(earlier, &body->previous, question.step)
    {
        if (!(asked[*earlier] >> question.held & 1))
            g_array_append_vals(pending, &(Question){*earlier, question.held}, 1);
        asked[*earlier] |= 1U << question.held;
    }
    return true;
}

bool body_pointer_in(const Body *body, guint step, Register held, Pointer *pointer)
{
    g_autofree uint32_t *asked = g_new0(uint32_t, body->count);
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(Question));
    bool agrees = ask_before(body, (Question){step, held}, asked, pending), is_found = false;
    for (guint i = 0; agrees && i < pending->len; i++) {
        Question question = g_array_index(pending, Question, i);
        const Instruction *code = &body->steps[question.step].code;
        Pointer found;
        if (!(code->written >> question.held & 1)) {
            agrees = ask_before(body, question, asked, pending);
        } else if (code->operation == OP_MOVE && code->source.kind == OPERAND_REGISTER) {
            agrees = ask_before(body, (Question){question.step, code->source.base}, asked, pending);
        } else if ((agrees = body_pointer_from(body, question.step, &found))) {
            agrees =
                !is_found || (found.symbol == pointer->symbol && found.address == pointer->address);
            *pointer = found;
            is_found = true;
        }
    }
    return agrees && is_found;
}

const Step *body_condition_of(const Body *body, guint branch)
{
    for (guint at = branch; at-- > 0 && branch - at <= NEARBY_STEPS;) {
        const Step *step = &body->steps[at];
        if (step->code.operation == OP_TEST || step->code.operation == OP_COMPARE)
            return step;
        if (step->code.sets_flags || step->code.operation >= OP_CALL)
            break;
    }
    return NULL;
}
