/* Records syscalls. */
#ifndef VGT_TOOL_SYSCALLS_H
#define VGT_TOOL_SYSCALLS_H

#include "tool/valgrind.h"

void syscalls_before(ThreadId tid, UInt number, UWord *arguments, UInt argument_count);
void syscalls_after(ThreadId tid, UInt number, UWord *arguments, UInt argument_count,
                    SysRes result);

#endif
