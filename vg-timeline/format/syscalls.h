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

/* The one letter of `arguments` that the recorder acts on: it stores that string. It is for paths
 * and names, never for data or environment values. */
enum {
    VGT_ARGUMENT_STRING = 's'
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
