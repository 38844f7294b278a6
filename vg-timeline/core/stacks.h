/* Shadow stacks: which call path is running, through every kind of control transfer.
 *
 * A frame is known by its slot, the address of its return address. A call pushes one, and a return
 * to that address through that slot pops it. Everything else is settled by the stack pointer:
 *
 * - Frames whose slots lie below it are gone. That covers longjmp, exceptions and call/pop.
 * - A move into another function without a call is a tail call. It shares its caller's slot, and
 *   a later move back to a function with that slot returns to it, so loops do not pile up.
 * - Only a load of the stack pointer can change stacks. The next transfer then looks for the stack
 *   that has such a frame, and starts a new one if none has. Coroutines and signal handlers each
 *   have a shadow stack, so it does not matter where their memory lies.
 * - A stack that the program copies elsewhere, as Go does, starts afresh where it runs. */
#ifndef VGT_CORE_STACKS_H
#define VGT_CORE_STACKS_H

#include "core/paths.h"

typedef struct Stack Stack;

/* One thread's share. */
typedef struct {
    Path *root;
    Stack *home;                  /* the stack that it started on */
    Stack *current;               /* NULL until stacks_start */
    uint64_t first_sp, lowest_sp; /* on `home` */
    Path *deepest;                /* where that was; may be NULL in a forked child */
} ThreadStacks;

/* Generated code fills this in when it sets the stack pointer from anything but itself. */
typedef struct {
    uint64_t old_sp; /* 0 once the load has been dealt with */
    uint64_t new_sp;
} StackLoad;

extern StackLoad stack_load;

/* Smaller frames are not worth a test of their own: the next call notices them. */
enum {
    LARGE_FRAME_BYTES = 128
};

/* Generated code reports large frames that reach below this. Calls are noticed here. */
extern uint64_t stacks_floor;
void stacks_lower_floor(uint64_t sp);

/* Provided by the host: the current thread has left the handler of `signal`. */
void host_handler_left(unsigned signal, bool returned);

/* Provided by the host: an indirect call or jump has just reached `target`, in a watched function.
 */
void host_watched_entry(Function *function, uint64_t target);

/* `returned` is false if the frame was unwound, or its stack or thread is gone. Another thread may
 * then be the current one. */
typedef void ReturnWatcher(void *data, bool returned);

/* Calls `notify` once, when the innermost machine frame is gone. Watches end innermost first. */
void stacks_watch_return(ReturnWatcher *notify, void *data);

/* Makes `next` the thread that the functions below act on. */
void stacks_select(ThreadStacks *next);
void stacks_start(uint64_t sp, uint64_t ip);
/* For a thread that ends in this process. */
void stacks_end_slices(ThreadStacks *ending);
/* Frees a thread's stacks. Suspended coroutines stay, for other threads to resume. */
void stacks_finish(ThreadStacks *finished);
Path *stacks_path_of(const ThreadStacks *other);

/* In a forked child, whose instruction count starts again. */
void stacks_restart_slices(void);

/* Moves the stack under another root. `just_called` takes the innermost call's count along. */
void stacks_change_root(Path *root, bool just_called);
/* Forgets all frames: the loader's are not the program's callers. */
void stacks_restart(uint64_t ip);
/* Where the innermost call will return to, or 0. */
uint64_t stacks_return_address(void);
/* Where that address lies, or UINT64_MAX. */
uint64_t stacks_return_slot(void);

/* Makes every frame of every stack forget the translated code that it would return to. */
void stacks_forget_code(void);

/* Control transfers. `sp` is the stack pointer afterwards. direct/routines.S has shortcuts for
 * their usual cases. */
void stacks_call(Call *call, uint64_t sp);
void stacks_call_indirect(Site *site, uint64_t sp, uint64_t target);
void stacks_jump(Site *site, uint64_t sp, uint64_t target);
void stacks_return(uint64_t from, uint64_t sp, uint64_t target);

/* `sp` and `ip` are the handler's first. */
void stacks_enter_handler(unsigned signal, uint64_t interrupted_sp, uint64_t sp, uint64_t ip);
/* After rt_sigreturn, with the registers that it restored. */
void stacks_return_from_handler(uint64_t sp, uint64_t ip);
/* After a syscall, which may have been its function's last instruction. */
void stacks_resume(uint64_t sp, uint64_t ip);

#endif
