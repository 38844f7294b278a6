#include "debug/die_names.h"

#include <dwarf.h>
#include <stdbool.h>

enum {
    MAX_STEPS = 64 /* along references or scopes, which damaged DWARF can make endless */
};

struct DieNames {
    GHashTable *children; /* an entry's address to its Dwarf_Dies */
};

DieNames *die_names_new(void)
{
    DieNames *names = g_new(DieNames, 1);
    names->children = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    return names;
}

void die_names_free(DieNames *names)
{
    g_hash_table_unref(names->children);
    g_free(names);
}

static bool follow(Dwarf_Die *die, unsigned reference)
{
    Dwarf_Attribute attribute;
    Dwarf_Die target;
    if (!dwarf_formref_die(dwarf_attr(die, reference, &attribute), &target))
        return false;
    *die = target;
    return true;
}

Dwarf_Die die_origin(Dwarf_Die die)
{
    for (int step = 0; step < MAX_STEPS && follow(&die, DW_AT_abstract_origin);)
        step++;
    return die;
}

/* The entry that stands inside the scopes to which `die` belongs. */
static Dwarf_Die declaration_of(Dwarf_Die die)
{
    for (int step = 0; step < MAX_STEPS &&
                       (follow(&die, DW_AT_abstract_origin) || follow(&die, DW_AT_specification));)
        step++;
    return die;
}

static GArray *children_of(DieNames *names, Dwarf_Die *parent)
{
    GArray *children = g_hash_table_lookup(names->children, parent->addr);
    if (children)
        return children;
    children = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die));
    Dwarf_Die child;
    for (int end = dwarf_child(parent, &child); !end; end = dwarf_siblingof(&child, &child))
        g_array_append_val(children, child);
    g_hash_table_insert(names->children, parent->addr, children);
    return children;
}

/* Entries lie in preorder, so `die` is inside the last child that starts at or before it. */
static bool find_parent(DieNames *names, Dwarf_Die *die, Dwarf_Die *parent)
{
    if (!dwarf_diecu(die, parent, NULL, NULL))
        return false;
    for (int step = 0; step < MAX_STEPS; step++) {
        GArray *children = children_of(names, parent);
        guint low = 0;
        for (guint high = children->len; low < high;) {
            guint middle = low + (high - low) / 2;
            if (g_array_index(children, Dwarf_Die, middle).addr <= die->addr)
                low = middle + 1;
            else
                high = middle;
        }
        if (low == 0)
            return false;
        if (g_array_index(children, Dwarf_Die, low - 1).addr == die->addr)
            return step > 0;
        *parent = g_array_index(children, Dwarf_Die, low - 1);
    }
    return false;
}

Dwarf_Die die_names_definition(DieNames *names, Dwarf_Die *function)
{
    if (dwarf_hasattr_integrate(function, DW_AT_decl_line))
        return *function;
    Dwarf_Die declaration = declaration_of(*function), owner;
    return find_parent(names, &declaration, &owner) ? owner : *function;
}

/* NULL for a scope that is no part of a name, such as a block. */
static const char *scope_name(Dwarf_Die *scope, const char *member)
{
    const char *name = dwarf_diename(scope);
    switch (dwarf_tag(scope)) {
    case DW_TAG_namespace:
        return name ?: "(anonymous namespace)";
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
        return name ?: g_str_has_prefix(member, "operator()") ? "{lambda}" : "{unnamed type}";
    case DW_TAG_subprogram:
        return name;
    default:
        return NULL;
    }
}

static bool is_plain_c(Dwarf_Die *die)
{
    Dwarf_Die unit;
    int language = dwarf_diecu(die, &unit, NULL, NULL) ? dwarf_srclang(&unit) : -1;
    return language == DW_LANG_C89 || language == DW_LANG_C99 || language == DW_LANG_C11;
}

char *die_names_spell(DieNames *names, Dwarf_Die *function)
{
    Dwarf_Attribute attribute;
    const char *symbol = dwarf_formstring(
        dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute)
            ?: dwarf_attr_integrate(function, DW_AT_MIPS_linkage_name, &attribute));
    if (symbol)
        return g_strdup(symbol);
    GString *name = g_string_new(dwarf_diename(function) ?: "{unnamed function}");
    Dwarf_Die inner = declaration_of(*function), scope;
    for (int step = is_plain_c(&inner) ? MAX_STEPS : 0;
         step < MAX_STEPS && find_parent(names, &inner, &scope); step++) {
        const char *prefix = scope_name(&scope, name->str);
        if (prefix)
            g_string_prepend(g_string_prepend(name, "::"), prefix);
        inner = prefix ? declaration_of(scope) : scope;
    }
    return g_string_free(name, FALSE);
}
