#include "code/fate.h"

enum {
    MAX_NESTING = 32 /* of routines without a return instruction; deeper ones count as returning */
};

/* What becomes of control that goes no further than this step, or FATE_UNSETTLED if none does. */
static Fate fate_at(const Body *body, guint index)
{
    const Step *step = &body->steps[index];
    if (step->code.operation == OP_TRAP)
        return FATE_FAILS;
    Fate of_callee = step->callee ? routine_fate(body->program, step->callee) : FATE_RETURNS;
    if (step->leaves || of_callee != FATE_RETURNS)
        return of_callee;
    return body->next.first[index] == body->next.first[index + 1] ? FATE_RETURNS : FATE_UNSETTLED;
}

static bool *steps_leading_to(const Body *body, Fate fate)
{
    bool *marks = g_new0(bool, body->count);
    for (guint i = 0; i < body->count; i++)
        marks[i] = fate_at(body, i) == fate;
    body_spread(body, &body->previous, marks);
    return marks;
}

static bool is_in_loop(const Body *body, guint step)
{
    g_autofree bool *later = g_new0(bool, body->count);
    FOR_EACH_LINK(next, &body->next, step)
    {
        later[*next] = true;
    }
    body_spread(body, &body->next, later);
    return later[step];
}

/* An event loop has no way out but its failures, and is still the normal path. So a loop that
 * makes calls counts as going on. */
static bool *find_doomed(const Body *body)
{
    bool *doomed = steps_leading_to(body, FATE_FAILS);
    g_autofree bool *goes_on = steps_leading_to(body, FATE_RETURNS);
    g_autofree bool *leaves = steps_leading_to(body, FATE_LEAVES);
    for (guint i = body->count; i-- > 0;) {
        Operation operation = body->steps[i].code.operation;
        if (doomed[i] && !goes_on[i] && !leaves[i] &&
            (operation == OP_CALL || operation == OP_SYSCALL) && is_in_loop(body, i)) {
            goes_on[i] = true;
            body_spread(body, &body->previous, goes_on);
        }
    }
    for (guint i = 0; i < body->count; i++)
        doomed[i] &= !goes_on[i] && !leaves[i];
    return doomed;
}

static bool has_return(const Program *program, const Routine *routine)
{
    size_t size = 0;
    const uint8_t *bytes = debug_file_bytes_at(routine->binary->file, routine->start, &size);
    if (has_epilogue(bytes, MIN(size, routine->end - routine->start)))
        return true;
    for (uint64_t address = routine->start; address < routine->end;) {
        Instruction instruction = program_decode(program, routine->binary, address);
        if (instruction.operation == OP_RETURN || instruction.operation == OP_UNDECODED)
            return true;
        address += instruction.length;
    }
    return false;
}

static Fate settle(Program *program, const Routine *routine)
{
    if (routine->known == KNOWN_FAILS || (routine->entry && routine->entry->fails))
        return FATE_FAILS;
    if (routine->known == KNOWN_LEAVES)
        return FATE_LEAVES;
    if (!routine->binary || routine->known != KNOWN_NOT || program->nesting > MAX_NESTING ||
        has_return(program, routine))
        return FATE_RETURNS;
    g_autoptr(Body) body = body_new(program, routine);
    g_autofree bool *doomed = find_doomed(body), *returns = steps_leading_to(body, FATE_RETURNS);
    return doomed[body->entry] ? FATE_FAILS : returns[body->entry] ? FATE_RETURNS : FATE_LEAVES;
}

Fate routine_fate(Program *program, Routine *routine)
{
    if (routine->fate == FATE_UNSETTLED) {
        routine->fate = FATE_RETURNS; /* for calls back into it */
        program->nesting++;
        routine->fate = settle(program, routine);
        program->nesting--;
    }
    return routine->fate;
}

bool *find_failing_steps(const Body *body)
{
    bool *failing = find_doomed(body);
    g_autofree bool *reached = g_new0(bool, body->count);
    reached[body->entry] = true;
    body_spread(body, &body->next, reached);
    for (guint i = 0; i < body->count; i++) {
        const Step *step = &body->steps[i];
        /* A routine without a name may be another's cold part, which has many ways in. */
        failing[i] |= !reached[i] && body->routine->symbol;
        failing[i] |= step->callee && routine_fate(body->program, step->callee) == FATE_FAILS;
    }
    return failing;
}
