/* What the program can learn about the machine: its CPUs, its memory, and files under /proc. */
#ifndef VGT_REPEAT_MACHINE_H
#define VGT_REPEAT_MACHINE_H

#include "repeat/task.h"

void machine_after(Task *task);

#endif
