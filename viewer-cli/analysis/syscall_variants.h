/* Syscalls whose arguments depend on a command or flag. The registers of arguments that a call
 * ignores hold leftovers, which would only mislead. */
#ifndef VGT_ANALYSIS_SYSCALL_VARIANTS_H
#define VGT_ANALYSIS_SYSCALL_VARIANTS_H

#include <stdint.h>

/* The letters of format/syscalls.h for this very call. Never NULL. */
const char *syscall_argument_letters(uint64_t number, const uint64_t *arguments);

#endif
