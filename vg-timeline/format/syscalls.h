/* What the recorder and the viewer know about each Linux amd64 syscall. */
#ifndef VGT_FORMAT_SYSCALLS_H
#define VGT_FORMAT_SYSCALLS_H

#include <stdint.h>

typedef enum {
    VGT_WAITS_NEVER,    /* or only briefly, for a disk */
    VGT_WAITS_READABLE, /* until the descriptor in its first argument can be read */
    VGT_WAITS_WRITABLE, /* until the descriptor in its first argument has room */
    VGT_WAITS_MAYBE     /* for a time, a signal, a lock, a child or a set of descriptors */
} VgtSyscallWait;

/* The letters of `arguments` and `result`. A value that is 32 bits wide in the kernel may have
 * anything in the upper half of its register. */
enum {
    /* The one letter that the recorder acts on: it stores that string. It is for paths and names,
     * never for data or environment values. */
    VGT_ARGUMENT_STRING = 's',
    VGT_ARGUMENT_POINTER = 'p',
    VGT_ARGUMENT_DESCRIPTOR = 'f',
    VGT_ARGUMENT_DIRECTORY = 'a', /* a descriptor or AT_FDCWD */
    VGT_ARGUMENT_SIGNAL = 'g',
    VGT_ARGUMENT_MODE = 'm',
    VGT_ARGUMENT_INT = 'd',
    VGT_ARGUMENT_UNSIGNED = 'u',
    VGT_ARGUMENT_BITS = 'x', /* 32 of them */
    VGT_ARGUMENT_LONG = 'l',
    VGT_ARGUMENT_SIZE = 'z',
    VGT_ARGUMENT_LONG_BITS = 'X',
    VGT_ARGUMENT_UNUSED = '-' /* holds a place, but amd64 ignores it */
};

enum {
    VGT_MAX_SYSCALL_ARGUMENTS = 6
};

typedef struct {
    const char *name;
    const char *arguments; /* one letter for each, which says how to show it */
    char result;           /* likewise */
    VgtSyscallWait waits;
} VgtSyscall;

/* NULL for a number that the table lacks. */
const VgtSyscall *vgt_syscall(uint64_t number);

#endif
