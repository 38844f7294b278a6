/* Names for functions that DWARF gives no mangled symbol: static ones, lambdas, and templates of
 * local types. DWARF has no links from child to parent, so the way down is remembered. */
#ifndef VGT_DEBUG_DIE_NAMES_H
#define VGT_DEBUG_DIE_NAMES_H

#include <elfutils/libdw.h>
#include <glib.h>

typedef struct DieNames DieNames;

DieNames *die_names_new(void);
void die_names_free(DieNames *names);

/* The entry that all copies of a function have in common, inlined or not. */
Dwarf_Die die_origin(Dwarf_Die die);

/* The entry that says where a function is written. For GCC's lambdas that is their type. */
Dwarf_Die die_names_definition(DieNames *names, Dwarf_Die *function);

/* The mangled symbol, or else a name like `ns::Class::method`. The caller frees it. */
char *die_names_spell(DieNames *names, Dwarf_Die *function);

#endif
