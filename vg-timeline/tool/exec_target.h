/* Decides whether the recorder can follow an exec without changing what it does. */
#ifndef VGT_TOOL_EXEC_TARGET_H
#define VGT_TOOL_EXEC_TARGET_H

#include <stdbool.h>
#include <stdint.h>

#include "format/records.h"

typedef struct {
    VgtExecKind kind;
    bool is_script; /* the kernel makes a script's argv[0] itself */
} ExecTarget;

ExecTarget exec_target_examine(const char *path, uintptr_t environment);

#endif
