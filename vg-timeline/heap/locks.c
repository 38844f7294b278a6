/* Counts a lock when the outermost lock function returns with it. It was contended if the thread
 * went to the kernel to wait for it or, for a spin lock, found it held. */
#include <asm/errno.h>
#include <linux/futex.h>

#include "heap/calls.h"
#include "heap/visibility.h"
#include "tool/system.h"

enum {
    MUTEX_BYTES = 40,
    GLIBC_SPIN_LOCK_FREE = 1, /* and 0 or less when held */
    MUSL_SPIN_LOCK_HELD = EBUSY
};

static int32_t spin_word(const LockCall *call)
{
    int32_t word = GLIBC_SPIN_LOCK_FREE;
    program_read(call->subject, &word, sizeof word);
    return word;
}

static bool had_to_spin(const LockCall *call)
{
    return call->spin_word != GLIBC_SPIN_LOCK_FREE &&
           (call->spin_word || spin_word(call) != MUSL_SPIN_LOCK_HELD);
}

static bool has_lock(VgtAction action, int result)
{
    return action == VGT_LOCKS_ALWAYS || !result || result == EOWNERDEAD ||
           (action == VGT_LOCKS_AFTER_WAITING && result == ETIMEDOUT);
}

static void lock_ends(void *data, bool returned)
{
    LockCall *call = data;
    VgtAction action = call->entry->point.action;
    Function *function = call->entry->function;
    call->entry = NULL;
    if (!returned || !has_lock(action, (int)calls_result()))
        return;
    Path *path = calls_path_now(call->path, call->root);
    calls_spend(path, function, function->address, VGT_LOCKS, 1);
    if (call->waited || (action == VGT_LOCKS_BY_SPINNING && had_to_spin(call)))
        calls_spend(path, function, function->address, VGT_CONTENDED_LOCKS, 1);
}

static void lock_begins(const void *data)
{
    const Entry *entry = data;
    LockCall *call = &calls_open()->lock;
    if (call->entry)
        return;
    *call =
        (LockCall){.entry = entry, .path = spending.current, .root = threads_active()->stacks.root};
    if (entry->point.subject)
        call->subject = calls_argument(entry->point.subject);
    if (entry->point.action == VGT_LOCKS_BY_SPINNING)
        call->spin_word = spin_word(call);
    stacks_watch_return(lock_ends, call);
}

static Hook hook_at(Function *function, Addr address)
{
    const Entry *entry = calls_entry_at(function, address, true);
    if (!entry)
        return (Hook){0};
    visibility_lock_found();
    return (Hook){lock_begins, entry};
}

static void syscall_begins(UWord number, const UWord *arguments)
{
    int command = (int)arguments[1] & FUTEX_CMD_MASK;
    if (number != __NR_futex ||
        (command != FUTEX_WAIT && command != FUTEX_WAIT_BITSET && command != FUTEX_LOCK_PI))
        return;
    /* Waiting for a condition is not waiting for its mutex. */
    LockCall *call = &calls_open()->lock;
    if (call->entry && (call->entry->point.action != VGT_LOCKS_AFTER_WAITING ||
                        arguments[0] - call->subject < MUTEX_BYTES))
        call->waited = true;
}

const Observer locks_observer = {.hook_at = hook_at, .syscall_begins = syscall_begins};
