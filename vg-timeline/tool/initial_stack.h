/* The arguments, environment and auxiliary vector that the program starts with. */
#ifndef VGT_TOOL_INITIAL_STACK_H
#define VGT_TOOL_INITIAL_STACK_H

#include "format/codec.h"
#include "tool/valgrind.h"

typedef struct {
    int argument_count;
    Addr arguments;   /* argv */
    VgtBytes command; /* the strings of argv; the program may overwrite them */
    Addr entry;       /* of the program itself, which runs after any loader */
} InitialStack;

/* Lays the stack out anew as the kernel would have: without Valgrind's preload and library folder
 * in the environment, and with `first_argument`, unless that is NULL, as argv[0]. */
InitialStack initial_stack_rebuild(ThreadId tid, const char *first_argument);

#endif
