/* The steps that are under way. Whatever a thread spends is charged to its innermost one. */
#ifndef VGT_STARTUP_STEPS_H
#define VGT_STARTUP_STEPS_H

#include "core/stacks.h"
#include "startup/libraries.h"

typedef struct Step Step;

struct Step {
    VgtStepKind kind;
    VgtStepList list;
    uint64_t position, failed_opens;
    Library *library;
    Function *function;
    uint64_t entry; /* the address in `function` at which it begins */
    Path *registration;
    /* If not NULL, called when its function returns. It may set `library` and `function`. */
    void (*on_return)(Step *step);

    /* These belong to steps.c. */
    uint64_t id; /* 0 once it has ended */
    uint32_t thread;
    bool in_lookup;
    Call *call;
    Step *older;
};

/* Begins a copy of `model`. It ends with steps_end, or at the latest when the innermost frame is
 * gone. Only then is it freed. */
Step *steps_begin(Step model, VgtBytes request);
/* Also ends the steps inside it. */
void steps_end(Step *step);

/* The running thread's innermost step, or NULL. */
Step *steps_current(void);
bool steps_current_is(VgtStepKind kind);

/* Counts the innermost frame as one symbol lookup of the current step. */
void steps_begin_lookup(void);

void steps_note_first_call(Function *function);

void steps_switch_thread(uint32_t thread);
/* Ends all steps of the running thread. */
void steps_end_all(void);
/* Forgets the steps that a forked child has inherited. */
void steps_start_stream(void);
/* Brings the section's clock up to date. */
void steps_write_costs(void);

/* The call that entered the running function. */
static inline Call *current_call(void)
{
    return code_call_by_id(spending.current->call);
}

/* Whether that is a call through a pointer. Only those remember their last target. */
static inline bool entered_through_pointer(void)
{
    const Site *site = current_call()->site;
    return site->kind == VGT_CALL_PLAIN && site->last_call;
}

#endif
