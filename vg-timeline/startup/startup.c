/* Divides start-up and exit into steps: loading each library, each constructor, each exit handler.
 *
 * loader.c, constructors.c and handlers.c see steps begin, and steps.c keeps their costs.
 * format/startup_records.h says what the trace holds. */
#include "startup/constructors.h"
#include "startup/handlers.h"
#include "startup/loader.h"
#include "startup/steps.h"

static void stream_begins(bool forked)
{
    steps_start_stream();
    handlers_start_stream();
}

static void object_found(Object *object, const ElfFile *elf)
{
    if (!elf)
        return;
    libraries_add(elf, object->kind, object->file, object->bias);
    loader_find_resolvers(object, elf);
    handlers_note_object(object, elf);
}

static bool runs_for_first_time(const Function *function)
{
    static bool *has_run;
    static size_t capacity;
    has_run = array_reserve(has_run, &capacity, function->id + 1, sizeof *has_run);
    bool is_first = !has_run[function->id];
    has_run[function->id] = true;
    return is_first;
}

static Hook hook_at(Function *function, Addr address)
{
    /* A block is translated just before it runs, so this needs no code in the block. */
    if (threads_active() && runs_for_first_time(function)) {
        steps_note_first_call(function);
        handlers_note_function(function, address);
    }
    Hook hook = constructors_hook_at(function, address);
    if (!hook.run)
        hook = loader_hook_at(function, address);
    return hook.run ? hook : handlers_hook_at(function, address);
}

static void watched_entry(Function *function, Addr target)
{
    loader_watched_entry(function);
    handlers_watched_entry(function, target);
}

static void thread_resumes(const Thread *thread)
{
    steps_switch_thread(thread->number);
}

static void phase_begins(VgtPhase phase)
{
    if (phase != VGT_PHASE_EXIT)
        return;
    /* A constructor that calls exit is over, though its frame stays. */
    steps_end_all();
    handlers_exit_begins();
}

const Observer startup_observer = {.stream_begins = stream_begins,
                                   .stream_ends = steps_write_costs,
                                   .object_found = object_found,
                                   .hook_at = hook_at,
                                   .watched_entry = watched_entry,
                                   .thread_resumes = thread_resumes,
                                   .phase_begins = phase_begins,
                                   .syscall_ends = loader_syscall_ends,
                                   .memory_unmapped = libraries_unmap};
