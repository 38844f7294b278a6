/* Which functions are an allocator's or a lock's entry points: those that the recorder observes. */
#ifndef VGT_MODEL_ENTRY_POINTS_H
#define VGT_MODEL_ENTRY_POINTS_H

#include "model/symbols.h"

typedef enum {
    ROLE_NONE,
    ROLE_ALLOCATES, /* or resizes */
    ROLE_FREES,
    ROLE_LOCKS
} Role;

/* `symbol` is mangled, and may end in "@VERSION". */
Role symbol_role(const char *symbol);
Role function_role(const Function *function);

#endif
