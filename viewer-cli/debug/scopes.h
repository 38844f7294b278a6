/* An object's code as nested ranges of addresses: units, their functions, and the calls inlined
 * into those. A scope's entries are read when an address first leads into it. */
#ifndef VGT_DEBUG_SCOPES_H
#define VGT_DEBUG_SCOPES_H

#include "debug/lines.h"

typedef struct {
    Dwarf_Die die;
    GArray *ranges; /* of the scopes directly inside; NULL until they are read */
    bool searched_everywhere;
    /* Left to the user of this module. */
    const DebugFunction *function;
    const DebugPlace *inlined_at;
} Scope;

typedef struct Scopes Scopes;

Scopes *scopes_new(Dwarf *dwarf);
void scopes_free(Scopes *scopes);

/* Each gives the next scope inwards that holds `address`, or NULL. */
Scope *scopes_unit_at(Scopes *scopes, uint64_t address);
Scope *scopes_function_at(Scopes *scopes, Scope *unit, uint64_t address);
Scope *scopes_inlined_at(Scopes *scopes, Scope *function, uint64_t address);

#endif
