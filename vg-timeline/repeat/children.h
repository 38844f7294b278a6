/* Waiting for child processes. */
#ifndef VGT_REPEAT_CHILDREN_H
#define VGT_REPEAT_CHILDREN_H

#include "repeat/task.h"

bool children_may_exist(void);
/* After a fork, in either process, and at the start of an image. */
void children_count_again(void);

Handling children_before(Task *task);
void children_after(Task *task);

#endif
