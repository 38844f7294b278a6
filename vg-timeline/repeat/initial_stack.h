/* The arguments, environment and auxiliary vector that the program starts with. */
#ifndef VGT_REPEAT_INITIAL_STACK_H
#define VGT_REPEAT_INITIAL_STACK_H

#include "format/codec.h"
#include "tool/valgrind.h"

typedef struct {
    int argument_count;
    Addr arguments;   /* argv */
    VgtBytes command; /* the strings of argv; the program may overwrite them */
    Addr entry;       /* of the program itself, which runs after any loader */
    size_t variable_count, variable_bytes;
} InitialStack;

/* Lays the stack out anew, at addresses that do not depend on where anything is installed or run.
 */
InitialStack initial_stack_rebuild(ThreadId tid);

#endif
