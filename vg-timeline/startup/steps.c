#include "startup/steps.h"

#include "tool/caches.h"

static Step *newest;  /* of all threads' open steps, which are few */
static Step *current; /* of the running thread's */
static uint32_t running_thread;
static uint64_t last_id;

static VgtCosts charged;
/* For the current step. A large program makes tens of thousands of lookups, so they are summed. */
static struct {
    VgtCosts own, in_lookups;
    uint64_t lookups;
} unwritten;

static void charge(void)
{
    caches_settle();
    VgtCosts *sum = current && current->in_lookup ? &unwritten.in_lookups : &unwritten.own;
    for (int metric = 0; metric < VGT_STORED_METRIC_COUNT; metric++)
        sum->of[metric] += spending.totals.of[metric] - charged.of[metric];
    charged = spending.totals;
}

static bool is_zero(const VgtCosts *costs)
{
    for (int metric = 0; metric < VGT_STORED_METRIC_COUNT; metric++)
        if (costs->of[metric])
            return false;
    return true;
}

void steps_write_costs(void)
{
    charge();
    uint64_t id = current ? current->id : 0;
    if (unwritten.lookups || !is_zero(&unwritten.in_lookups))
        writer_put(&(VgtRecord){.kind = VGT_RECORD_LOOKUP_COST,
                                .lookup_cost = {id, unwritten.lookups, unwritten.in_lookups}});
    if (!is_zero(&unwritten.own))
        writer_put(&(VgtRecord){.kind = VGT_RECORD_STEP_COST, .step_cost = {id, unwritten.own}});
    __builtin_memset(&unwritten, 0, sizeof unwritten);
}

static Step *innermost_of(uint32_t thread)
{
    Step *step = newest;
    while (step && step->thread != thread)
        step = step->older;
    return step;
}

static uint32_t define_function(Function *function)
{
    return function ? code_define_function(function) : 0;
}

static void end_innermost_of(uint32_t thread)
{
    steps_write_costs();
    Step *step = innermost_of(thread), **link = &newest;
    while (*link != step)
        link = &(*link)->older;
    *link = step->older;
    writer_put(&(VgtRecord){.kind = VGT_RECORD_STEP_END,
                            .step_end = {.step = step->id,
                                         .library = libraries_define(step->library),
                                         .function = define_function(step->function),
                                         .failed_opens = step->failed_opens}});
    step->id = 0;
    current = innermost_of(running_thread);
}

void steps_end(Step *step)
{
    while (step->id)
        end_innermost_of(step->thread);
}

void steps_end_all(void)
{
    while (current)
        end_innermost_of(running_thread);
}

static void leave_frame(void *data, bool returned)
{
    Step *step = data;
    if (returned && step->id && step->on_return)
        step->on_return(step);
    steps_end(step);
    host_free(step, sizeof *step);
}

Step *steps_begin(Step model, VgtBytes request)
{
    steps_write_costs();
    writer_put(&(VgtRecord){
        .kind = VGT_RECORD_STEP,
        .step = {.parent = current ? current->id : 0,
                 .kind = model.kind,
                 .path = paths_define(spending.current),
                 .library = libraries_define(model.library),
                 .function = define_function(model.function),
                 .start = model.function ? function_start_of(model.function, model.entry) : 0,
                 .list = model.list,
                 .position = model.position,
                 .request = request,
                 .registration = model.registration ? paths_define(model.registration) : 0}});
    model.id = ++last_id;
    model.thread = running_thread;
    model.call = current_call();
    model.older = newest;
    newest = current = host_alloc(sizeof *current);
    *current = model;
    stacks_watch_return(leave_frame, current);
    return current;
}

Step *steps_current(void)
{
    return current;
}

bool steps_current_is(VgtStepKind kind)
{
    return current && current->kind == kind;
}

static void end_lookup(void *step, bool returned)
{
    charge();
    ((Step *)step)->in_lookup = false;
}

void steps_begin_lookup(void)
{
    charge();
    current->in_lookup = true;
    unwritten.lookups++;
    stacks_watch_return(end_lookup, current);
}

void steps_note_first_call(Function *function)
{
    steps_write_costs();
    writer_put(&(VgtRecord){.kind = VGT_RECORD_FIRST_CALL,
                            .first_call.function = code_define_function(function)});
}

void steps_switch_thread(uint32_t thread)
{
    Step *next = innermost_of(thread);
    if (next != current)
        steps_write_costs();
    running_thread = thread;
    current = next;
}

void steps_start_stream(void)
{
    for (; newest; newest = newest->older)
        newest->id = 0;
    current = NULL;
    running_thread = 1;
    last_id = 0;
    charged = (VgtCosts){0};
    __builtin_memset(&unwritten, 0, sizeof unwritten);
}
