#include "startup/handlers.h"

#include "startup/constructors.h"
#include "startup/steps.h"
#include "tool/amd64.h"

enum {
    MAX_FORWARDS = 2 /* through the PLT, and through a lazy bind */
};

typedef struct {
    const char *name;
    VgtStepList list;
    bool passes_argument; /* its second argument is the handler's first */
} Registrar;

static const Registrar registrars[] = {
    {"__cxa_atexit", VGT_LIST_ATEXIT, true},
    {"atexit", VGT_LIST_ATEXIT, false},
    {"on_exit", VGT_LIST_ON_EXIT, false},
    {"__cxa_thread_atexit", VGT_LIST_THREAD_EXIT, true},
    {"__cxa_thread_atexit_impl", VGT_LIST_THREAD_EXIT, true},
    {"at_quick_exit", VGT_LIST_QUICK_EXIT, false},
    {"__cxa_at_quick_exit", VGT_LIST_QUICK_EXIT, false},
};

typedef struct Registration {
    struct Registration *earlier;
    VgtStepList list;
    Library *library;
    Path *path;
    WrittenMark generation;
} Registration;

/* The latest Registration that has yet to run, by handler and argument. One destructor can serve
 * thousands of objects. */
static Table pending;

/* The functions that run handlers before the exit phase: at dlclose, and when a thread ends. */
static Table runners;

/* In a static program without symbols, no registration can be seen. Whatever the exiting thread
 * calls through a pointer is then taken for a handler, so every function must be watched. */
static bool sees_registrations;
static Function **functions;
static size_t function_count, function_capacity;
static uint32_t exiting_thread;

static uint64_t key_of(Addr handler, UWord handler_argument)
{
    return handler ^ (handler_argument << 32 | handler_argument >> 32);
}

static const Registrar *registrar_of(const Function *function)
{
    for (size_t i = 0; function && i < sizeof registrars / sizeof *registrars; i++)
        if (function_is_named(function, registrars[i].name))
            return &registrars[i];
    return NULL;
}

static void enter_registrar(const void *data)
{
    const Registrar *registrar = data;
    const Function *caller = current_call()->site->function;
    /* What the C library registers as it starts only runs the destructors, which are steps. */
    if (!caller || registrar_of(caller) || function_is_named(caller, "__libc_start_main"))
        return;
    Addr handler = register_now(REGISTER_ARGUMENT0);
    uint64_t key =
        key_of(handler, registrar->passes_argument ? register_now(REGISTER_ARGUMENT1) : 0);
    Registration **latest = table_find(&pending, key);
    if (!latest)
        table_add(&pending, key, latest = host_alloc_for_good(sizeof(Registration *)));
    Registration *registration = host_alloc(sizeof *registration);
    *registration = (Registration){*latest, registrar->list, libraries_at(caller->address),
                                   spending.current, writer_generation};
    *latest = registration;
    host_function_at(handler)->watched = true;
}

Hook handlers_hook_at(Function *function, Addr address)
{
    const Registrar *registrar = address == function->address ? registrar_of(function) : NULL;
    return registrar ? (Hook){enter_registrar, registrar} : (Hook){0};
}

/* A program that is not position-independent knows a library's function by its PLT stub. */
static void name_after_target(Step *step)
{
    const Call *call = step->call;
    for (int hops = 0; hops < MAX_FORWARDS && call->callee->forwards && call->last_forward; hops++)
        call = call->last_forward;
    step->function = call->callee;
}

static void begin_registered(Function *function, Addr target)
{
    Registration **latest = table_find(&pending, key_of(target, register_now(REGISTER_ARGUMENT0)));
    if (!latest || !*latest)
        latest = table_find(&pending, key_of(target, 0));
    Registration *registration = latest ? *latest : NULL;
    if (!registration)
        return;
    *latest = registration->earlier;
    /* A forked child has none of its parent's threads. */
    Path *path = registration->generation == writer_generation
                     ? registration->path
                     : paths_under_root(registration->path, threads_active()->stacks.root);
    steps_begin((Step){.kind = VGT_STEP_EXIT_HANDLER,
                       .list = registration->list,
                       .library = registration->library,
                       .function = function,
                       .entry = target,
                       .registration = path,
                       .on_return = name_after_target},
                (VgtBytes){0});
    host_free(registration, sizeof *registration);
}

static bool exit_is_between_steps(void)
{
    return threads_active()->number == exiting_thread && !steps_current();
}

static void begin_unregistered(Function *function, Addr target)
{
    if (exit_is_between_steps() && entered_through_pointer() && !constructors_include(target) &&
        current_call()->site->last_call->callee == function && !function->forwards)
        steps_begin((Step){.kind = VGT_STEP_EXIT_HANDLER,
                           .library = libraries_at(target),
                           .function = function,
                           .entry = target},
                    (VgtBytes){0});
}

void handlers_watched_entry(Function *function, Addr target)
{
    const Function *caller = current_call()->site->function;
    if (!sees_registrations)
        begin_unregistered(function, target);
    else if (exit_is_between_steps() || (caller && table_find(&runners, caller->id)))
        begin_registered(function, target);
}

void handlers_note_object(const Object *object, const ElfFile *elf)
{
    /* A program that starts with other files has the C library's exported symbols. */
    if (object->kind == VGT_OBJECT_PROGRAM)
        sees_registrations |= elf_mentions_symbol(elf, "exit");
    else
        sees_registrations |= threads_phase() == VGT_PHASE_LOADER;
}

void handlers_note_function(Function *function, Addr address)
{
    if (function_is_named(function, "__cxa_finalize") ||
        function_is_named(function, "__call_tls_dtors"))
        table_add(&runners, function->id, function);
    if (sees_registrations)
        return;
    functions =
        array_reserve(functions, &function_capacity, function_count + 1, sizeof(Function *));
    functions[function_count++] = function;
    if (exiting_thread) {
        /* The call that has just reached it took it for unwatched. */
        function->watched = true;
        current_call()->site->last_target = NO_TARGET;
        begin_unregistered(function, address);
    }
}

void handlers_exit_begins(void)
{
    exiting_thread = threads_active()->number;
    for (size_t i = 0; !sees_registrations && i < function_count; i++)
        functions[i]->watched = true;
    /* A site may remember one of them from before it was watched. */
    code_forget_targets();
}

void handlers_start_stream(void)
{
    /* A child that was forked during exit goes on with it, as its own first thread. */
    exiting_thread = exiting_thread != 0;
}
