/* What DWARF says that an object's variables are. */
#ifndef VGT_DEBUG_DATA_TYPES_H
#define VGT_DEBUG_DATA_TYPES_H

#include "debug/fields.h"

/* Visits the variables and parameters of a scope and its blocks. With `deep`, also those of the
 * namespaces, functions and inlined calls inside it. */
void variables_visit(Dwarf_Die *scope, bool deep, void (*visit)(Dwarf_Die *variable, void *data),
                     void *data);

/* From the address of each variable that has a fixed one, to its type's Dwarf_Die. */
GHashTable *global_types(Dwarf *dwarf);

typedef struct {
    const char *name;
    Dwarf_Die type;
    int64_t offset; /* from the stack pointer before the function's call */
    uint64_t bytes;
} Local;

/* The Locals that lie in a function's frame. `frame_bytes` is 0 if it is unknown. */
GArray *frame_locals(Dwarf_Die *function, uint64_t frame_bytes);

/* NULL if there is none, or if several take turns at that offset. */
const Local *local_at(const GArray *locals, int64_t offset);

#endif
