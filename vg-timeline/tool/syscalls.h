/* Records syscalls. Arguments and results come as the trace is to show them. */
#ifndef VGT_TOOL_SYSCALLS_H
#define VGT_TOOL_SYSCALLS_H

#include "tool/valgrind.h"

void syscalls_begin(ThreadId tid, UWord number, const UWord *arguments);
void syscalls_end(ThreadId tid, UWord number, const UWord *arguments, long result);

#endif
