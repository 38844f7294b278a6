#include "code/sites.h"

#include "code/fate.h"
#include "code/returned.h"

enum {
    /* Following a result takes time in proportion to the routine, and long ones are no factories.
     */
    MAX_FACTORY_STEPS = 2000,
    ACTION_STEPS = 60 /* how far before sigaction its structure may be filled in */
};

static Routine *routine_starting_at(const Body *body, Pointer pointer)
{
    Routine *routine = program_routine_of(body->program, body->routine->binary, pointer);
    return routine && routine->binary && (pointer.symbol || routine->start == pointer.address)
               ? routine
               : NULL;
}

/* The handler is in a structure, so this takes the last routine whose address was taken. */
static Routine *find_action(const Body *body, guint call)
{
    for (guint at = call; at-- > 0 && call - at <= ACTION_STEPS;) {
        Pointer pointer;
        Routine *routine =
            body_pointer_from(body, at, &pointer) ? routine_starting_at(body, pointer) : NULL;
        if (routine && routine->known == KNOWN_NOT)
            return routine;
    }
    return NULL;
}

static Routine *find_callback(const Body *body, guint call)
{
    static const Register arguments[] = {[KNOWN_RUNS_ARGUMENT_ONCE] = REGISTER_ARGUMENT_2,
                                         [KNOWN_SORTS] = REGISTER_ARGUMENT_4,
                                         [KNOWN_SEARCHES] = REGISTER_ARGUMENT_5,
                                         [KNOWN_SEARCHES_TREE] = REGISTER_ARGUMENT_3,
                                         [KNOWN_SETS_HANDLER] = REGISTER_ARGUMENT_2};
    Known known = step_known(&body->steps[call]);
    if (known == KNOWN_SETS_ACTION)
        return find_action(body, call);
    Pointer pointer;
    return arguments[known] && body_pointer_in(body, call, arguments[known], &pointer)
               ? routine_starting_at(body, pointer)
               : NULL;
}

GArray *find_sites(const Body *body, bool with_members)
{
    GArray *sites = g_array_new(FALSE, FALSE, sizeof(Site));
    g_autofree bool *failing = NULL;
    g_autofree Guard *guards = NULL;
    for (guint i = 0; i < body->count; i++) {
        const Step *step = &body->steps[i];
        Operation operation = step->code.operation;
        if (!step_calls(step) && operation != OP_SYSCALL && operation != OP_UNDECODED)
            continue;
        if (!failing) {
            failing = find_failing_steps(body);
            guards = find_guards(body, with_members);
        }
        Site site = {step->code.address,
                     i,
                     operation == OP_SYSCALL,
                     step->callee,
                     find_callback(body, i),
                     failing[i] ? VGT_SITE_FAILING : 0,
                     guards[i]};
        g_array_append_val(sites, site);
    }
    return sites;
}

bool site_returns_result(const Body *body, const Site *site)
{
    return step_calls(&body->steps[site->step]) && body->count <= MAX_FACTORY_STEPS &&
           is_result_returned(body, site->step);
}
