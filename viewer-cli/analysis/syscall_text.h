/* Spells syscalls and their results as strace does. A trace holds registers and paths, so what
 * a pointer points to is not shown. Any record and any number is safe, and the text is ASCII. */
#ifndef VGT_ANALYSIS_SYSCALL_TEXT_H
#define VGT_ANALYSIS_SYSCALL_TEXT_H

#include <glib.h>
#include <stdint.h>

#include "format/codec.h"
#include "model/names.h"

/* openat(AT_FDCWD, "/x", O_RDONLY|O_CLOEXEC) */
void syscall_append_call(GString *out, const VgtRecord *syscall);

/* 3, 0x4000 or -1 ENOENT (No such file or directory) */
void syscall_append_result(GString *out, uint64_t number, int64_t result);

#endif
