/* Spells syscalls, errors and signals as strace does. A trace holds registers and paths, so what
 * a pointer points to is not shown. Any record and any number is safe, and the text is ASCII. */
#ifndef VGT_ANALYSIS_SYSCALL_TEXT_H
#define VGT_ANALYSIS_SYSCALL_TEXT_H

#include <glib.h>
#include <stdint.h>

#include "format/codec.h"

/* These names live as long as the process and are never NULL. Unknown numbers give "syscall_999",
 * "errno_999" and "signal_999". */
const char *syscall_name(uint64_t number);
const char *errno_name(int number);
const char *signal_name(uint64_t number);

/* openat(AT_FDCWD, "/x", O_RDONLY|O_CLOEXEC) */
void syscall_append_call(GString *out, const VgtRecord *syscall);

/* 3, 0x4000 or -1 ENOENT (No such file or directory) */
void syscall_append_result(GString *out, uint64_t number, int64_t result);

#endif
