/* Names the bytes of a value by its DWARF type: `[2].count`. */
#ifndef VGT_DEBUG_FIELDS_H
#define VGT_DEBUG_FIELDS_H

#include <elfutils/libdw.h>
#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Accesses of `bytes` each, at offsets from `lowest` to `highest` that differ by multiples of
 * `period`. */
typedef struct {
    uint64_t lowest, highest, period, bytes;
    bool with_indexes;
} Reach;

/* Each appends the way to the innermost part that holds all of the reach, which may be nothing. */
void field_append(GString *name, Dwarf_Die type, Reach reach);
void field_append_in_array(GString *name, Dwarf_Die element, Reach reach);

/* Both are false for void. The second looks through typedefs and qualifiers. */
bool die_declared_type(Dwarf_Die *die, Dwarf_Die *type);
bool die_type(Dwarf_Die *die, Dwarf_Die *type);

/* 0 if it is unknown. */
uint64_t type_bytes(Dwarf_Die *type);

bool type_is_record(Dwarf_Die *type);

#endif
