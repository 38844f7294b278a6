/* Where the rest of the recorder meets repeat/: every syscall, signal, thread and process passes
 * through here on its way to the scheduler and the models. */
#ifndef VGT_REPEAT_INTERCEPT_H
#define VGT_REPEAT_INTERCEPT_H

#include "tool/options.h"
#include "tool/valgrind.h"

/* Before the image's first instruction, once the stream has begun. */
void intercept_start(ThreadId tid, uint64_t stream);

void intercept_thread_created(ThreadId parent, ThreadId child);
/* Runs in the new thread, and returns at its first turn. */
void intercept_thread_begins(ThreadId tid);
void intercept_thread_ends(ThreadId tid);
void intercept_before_running(ThreadId tid);

void intercept_before_kernel(ThreadId tid, UInt number, UWord *arguments, UInt argument_count);
void intercept_after_kernel(ThreadId tid, UInt number, UWord *arguments, UInt argument_count,
                            SysRes result);
void intercept_before_handler(ThreadId tid, int signal);

void intercept_before_fork(void);
void intercept_in_parent(void);
/* `now` is the virtual time of the fork. */
void intercept_in_child(ThreadId tid, uint64_t stream, uint64_t now);
/* `handover` is NULL if the new program is not traced. */
void intercept_before_exec(Handover *handover);
/* When the process begins to end, or commits to an exec. */
void intercept_stop(void);

#endif
