/* Futexes, with queues in order of arrival, and the kernel's duties to them when a thread ends. */
#ifndef VGT_REPEAT_FUTEX_H
#define VGT_REPEAT_FUTEX_H

#include "repeat/task.h"

Handling futex_before(Task *task);
void futex_after(Task *task);
/* Runs in the ending thread. */
void futex_end_task(Task *task);

#endif
