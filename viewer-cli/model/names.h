/* What the kernel's and the format's numbers are called. The names live as long as the process. */
#ifndef VGT_MODEL_NAMES_H
#define VGT_MODEL_NAMES_H

#include <stdint.h>

#include "format/records.h"

enum {
    KERNEL_SIGRTMIN = 32, /* glibc's SIGRTMIN leaves out the signals that it keeps for itself */
    KERNEL_SIGRTMAX = 64
};

/* Never NULL. Unknown numbers give "syscall_999", "errno_999" and "signal_999". */
const char *syscall_name(uint64_t number);
const char *errno_name(int number);
const char *signal_name(uint64_t number);

const char *wait_reason_name(VgtWaitReason reason);
const char *woken_name(VgtWoken woken);

typedef struct {
    const char *name, *meaning;
    const char *option; /* the one that pins it, or NULL */
} InputKind;

extern const InputKind input_kinds[VGT_INPUT_KIND_COUNT];

#endif
