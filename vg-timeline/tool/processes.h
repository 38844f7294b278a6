/* The life of a process: its start, fork, exec and end. */
#ifndef VGT_TOOL_PROCESSES_H
#define VGT_TOOL_PROCESSES_H

#include "tool/valgrind.h"

/* Opens the trace, before the program runs. */
void processes_init(void);
/* Before the image's first instruction. */
void processes_start(ThreadId tid);
void processes_exec_failed(void);

#endif
