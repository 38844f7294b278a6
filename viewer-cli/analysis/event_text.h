/* Events in words. */
#ifndef VGT_ANALYSIS_EVENT_TEXT_H
#define VGT_ANALYSIS_EVENT_TEXT_H

#include "model/timeline.h"

/* The syscall, signal or phase that the event is about, or NULL. */
const char *event_name(const Event *event);

/* How a syscall ended: "returned", "interrupted", "no_return" or "unfinished". */
const char *syscall_outcome_name(const SyscallSpan *span);

void event_append_text(GString *out, const Model *model, const Event *event);

#endif
