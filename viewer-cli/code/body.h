/* A routine's instructions, with its cold parts, and the ways that control can take among them. */
#ifndef VGT_CODE_BODY_H
#define VGT_CODE_BODY_H

#include "code/program.h"

/* For each step, the steps from `first[step]` up to `first[step + 1]` in `steps`. */
typedef struct {
    guint *first, *steps;
} Links;

typedef struct {
    Instruction code;
    Routine *callee; /* of a call, or of a jump that leaves; NULL if it cannot be told */
    bool leaves;     /* it is a jump to another routine */
} Step;

typedef struct {
    Program *program;
    const Routine *routine;
    Step *steps; /* in order of address; the last stands for every jump table */
    guint count, entry;
    Links next, previous;
    bool has_frame_pointer;
} Body;

Body *body_new(Program *program, const Routine *routine);
void body_free(Body *body);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Body, body_free)

#define FOR_EACH_LINK(name, links, step)                            \
    for (const guint *name = (links)->steps + (links)->first[step]; \
         name < (links)->steps + (links)->first[(step) + 1]; name++)

static inline bool step_calls(const Step *step)
{
    return step->code.operation == OP_CALL || step->leaves;
}

static inline Known step_known(const Step *step)
{
    return step->callee ? step->callee->known : KNOWN_NOT;
}

bool body_is_local(const Body *body, const Operand *memory);

/* Marks all that `links` lead to from the steps that are marked. */
void body_spread(const Body *body, const Links *links, bool *marks);

/* What a register holds before a step, if that is the same on every way there. */
bool body_pointer_in(const Body *body, guint step, Register held, Pointer *pointer);

/* The constant address that a step loads or takes, if it does. */
bool body_pointer_from(const Body *body, guint step, Pointer *pointer);

/* The test or comparison that decides a branch or an OP_SET, or NULL. */
const Step *body_condition_of(const Body *body, guint branch);

/* The step that a branch leads to when it is taken, or not; `count` if that is outside. */
guint body_branch_side(const Body *body, guint branch, bool taken);

#endif
