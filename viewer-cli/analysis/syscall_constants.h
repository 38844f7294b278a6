/* The names of the flags and commands that syscalls take. */
#ifndef VGT_ANALYSIS_SYSCALL_CONSTANTS_H
#define VGT_ANALYSIS_SYSCALL_CONSTANTS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Appends `value`, the significant bits of `arguments[index]`, as in O_RDONLY|O_CLOEXEC|0x8. If no
 * part of it has a name, appends nothing and returns false. */
bool syscall_append_constants(GString *out, uint64_t number, const uint64_t *arguments,
                              unsigned index, uint64_t value);

#endif
