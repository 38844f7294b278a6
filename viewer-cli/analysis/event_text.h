/* Events in words. */
#ifndef VGT_ANALYSIS_EVENT_TEXT_H
#define VGT_ANALYSIS_EVENT_TEXT_H

#include "model/timeline.h"

/* The syscall, signal, phase, reason to wait or kind of input that the event is about, or NULL. */
const char *event_name(const Event *event);

/* How a syscall ended: "returned", "interrupted", "no_return" or "unfinished". */
const char *syscall_outcome_name(const SyscallSpan *span);

/* "thread 2 in feed > write", "a timer" and so on. `waker` is a path of the image, or 0. */
void append_waker(GString *out, const Image *image, VgtWoken woken, uint64_t waker);

void event_append_text(GString *out, const Model *model, const Event *event);

#endif
