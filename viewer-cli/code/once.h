/* Finds code that runs once because it sets the variable that guards it. */
#ifndef VGT_CODE_ONCE_H
#define VGT_CODE_ONCE_H

#include "code/body.h"

typedef struct {
    uint64_t start; /* the first instruction behind the guard; 0 for a step that has none */
    bool is_member; /* the variable is a field of some object, so it runs once for each of them */
} Guard;

/* One for each step. The caller frees the result. */
Guard *find_guards(const Body *body, bool with_members);

#endif
