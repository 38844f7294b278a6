/* Records the delivery of signals to handlers, and the handlers' ends. */
#ifndef VGT_TOOL_SIGNALS_H
#define VGT_TOOL_SIGNALS_H

#include "tool/valgrind.h"

void signals_before_delivery(ThreadId tid, Int signal, Bool alternate_stack);
void signals_after_return(ThreadId tid, Int signal);

#endif
