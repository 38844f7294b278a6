/* Observers add to the trace what the program's calls and requests mean: allocations, constructors,
 * regions. Each is a row in observers.c, and fills in the members that it needs. */
#ifndef VGT_TOOL_OBSERVERS_H
#define VGT_TOOL_OBSERVERS_H

#include "core/elf_file.h"
#include "tool/threads.h"

/* Runs before an instruction, with the registers up to date and its function on the stack. */
typedef struct {
    void (*run)(const void *data);
    const void *data;
} Hook;

typedef struct {
    /* A stream has begun. In a forked child, the observer still has its parent's state. */
    void (*stream_begins)(bool forked);
    /* All threads have ended, and the last checkpoint follows. Not called in a killed process. */
    void (*stream_ends)(void);
    /* A thread has stopped running translated code: at a syscall, or when its quantum ends. */
    void (*time_passes)(void);

    /* Code is about to run in an object for the first time. `elf` may be NULL. */
    void (*object_found)(Object *object, const ElfFile *elf);
    /* A block that starts at `address` is being translated, which comes just before its first run
     * and may happen again. A result with `run` is called each time the block runs. */
    Hook (*hook_at)(Function *function, Addr address);
    /* An indirect call or a jump has reached a function whose `watched` is set. */
    void (*watched_entry)(Function *function, Addr target);

    /* `parent` is NULL for a stream's first thread. */
    void (*thread_begins)(const Thread *parent, const Thread *thread);
    /* Costs belong to this thread from now on. Not called for a stream's first turn. */
    void (*thread_resumes)(const Thread *thread);
    /* The thread need not be the active one. */
    void (*thread_ends)(Thread *thread);

    /* The active thread has taken the process into a later phase. */
    void (*phase_begins)(VgtPhase phase);

    /* For the active thread. The end of a syscall is reported only if it returns. */
    void (*syscall_begins)(UWord number, const UWord *arguments);
    void (*syscall_ends)(UWord number, const UWord *arguments, long result);

    /* By mmap, munmap, mremap or brk. A mapping replaces what was there. */
    void (*memory_mapped)(Addr address, SizeT bytes);
    void (*memory_unmapped)(Addr address, SizeT bytes);

    /* A client request of the active thread. False if it is not this observer's. */
    bool (*request)(const UWord *arguments, UWord *result);
} Observer;

extern const Observer startup_observer, heap_observer, locks_observer, data_observer,
    regions_observer;

/* Ended by NULL. */
extern const Observer *const observers[];

#define OBSERVERS_TELL(member, ...)                                          \
    for (const Observer *const *observer = observers; *observer; observer++) \
        if ((*observer)->member)                                             \
    (*observer)->member(__VA_ARGS__)

/* Passes on the hooks for a block that starts at `address`, which is being translated. */
void observers_for_each_hook(Function *function, Addr address, void (*add)(Hook hook, void *data),
                             void *data);

Bool observers_handle_request(ThreadId tid, UWord *arguments, UWord *result);

#endif
