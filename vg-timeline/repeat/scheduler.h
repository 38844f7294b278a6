/* Runs threads in an order that depends only on what they execute.
 *
 * One thread has the turn. The others sleep on futex words of their own, without Valgrind's lock.
 * The turn passes, first come first served, when its holder waits or has used its quantum. Waits
 * are modelled here, so that the kernel never decides who wakes first.
 *
 * What comes from outside the process is looked at only when no thread can run, or at long
 * intervals. That hides when it arrived. A thread that stays in the kernel, in a wait that is not
 * modelled, has the turn taken from it; the run goes on, but need not repeat. */
#ifndef VGT_REPEAT_SCHEDULER_H
#define VGT_REPEAT_SCHEDULER_H

#include "repeat/descriptors.h"
#include "repeat/task.h"

Task *scheduler_add_task(ThreadId tid);
/* NULL once the process is ending. */
Task *scheduler_task(ThreadId tid);
/* NULL if no thread of this process has that id. */
Task *scheduler_task_with_id(int real_id);
Task *scheduler_first_task(void);
Task *scheduler_first_waiting(void);
/* The holder of the turn; may be NULL. */
Task *scheduler_running(void);
uint64_t scheduler_cpu_time(const Task *task);

/* Returns when `task` may run the program's code, after any switch and signals that are due. */
void scheduler_continue(Task *task);
/* Ends the quantum. */
void scheduler_yield(void);
/* How many of Valgrind's block counts may pass before scheduler_continue must run again. */
uint32_t scheduler_blocks_allowed(void);

/* False if the syscall was cut off. Otherwise `wait->woken` says what ended the wait. */
bool scheduler_wait(Task *task, Wait *wait);
/* Ends a wait on behalf of the running thread. */
void scheduler_wake(Task *task, VgtWoken woken);
/* Moves a waiting thread behind all others. */
void scheduler_requeue(Task *task);
/* Lets a waiting thread look at its signals, at the next switch. */
void scheduler_nudge(Task *task);
/* Wakes threads whose descriptors something in this process has made ready. */
void scheduler_check_own_descriptors(FileObject changed, VgtWoken woken);
/* Writes the WAIT event, once. */
void scheduler_record_wait(Wait *wait);
/* The same for a wait that is left to the kernel. */
void scheduler_record_outside_wait(VgtWaitReason reason);

/* Nothing but the kernel can end a wait of the only thread. */
bool scheduler_is_alone(void);
void scheduler_enter_kernel(Task *task);
void scheduler_leave_kernel(Task *task);

void scheduler_remove_task(Task *task);
/* In a forked child. */
void scheduler_keep_only(Task *task);
/* Lets every thread go on to its end. */
void scheduler_stop(void);

#endif
