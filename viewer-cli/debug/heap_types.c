#include "debug/heap_types.h"

#include <dwarf.h>
#include <string.h>

#include "debug/data_types.h"

typedef struct {
    HeapType *heap;
    guint line;
    bool reaches_bytes; /* some pointer is to void or char, which fits any block */
    GArray *fitting;    /* distinct types, as Dwarf_Dies */
} Search;

/* False unless `die` is a pointer. `bytes` is 0 if it points to void. */
static bool pointee_of(Dwarf_Die *die, Dwarf_Die *pointee, uint64_t *bytes)
{
    Dwarf_Die pointer;
    if (!die_type(die, &pointer) || dwarf_tag(&pointer) != DW_TAG_pointer_type)
        return false;
    *bytes = die_declared_type(&pointer, pointee) ? type_bytes(pointee) : 0;
    return true;
}

static void accept(HeapType *heap, Dwarf_Die *type)
{
    uint64_t bytes = type_bytes(type);
    if (!heap->is_found && bytes && heap->unit_bytes % bytes == 0) {
        heap->is_found = true;
        heap->type = *type;
    }
}

static void try_allocator(HeapType *heap, Dwarf_Die *function, const char *name)
{
    static const char *const of_rust[] = {"allocate_in<", "with_capacity_in<", "grow_amortized<"};
    Dwarf_Die type, origin = *function, child;
    uint64_t bytes;
    if (g_str_equal(name, "allocate") && pointee_of(function, &type, &bytes) && bytes)
        accept(heap, &type);
    Dwarf_Attribute attribute;
    dwarf_formref_die(dwarf_attr(function, DW_AT_abstract_origin, &attribute), &origin);
    for (size_t i = 0; i < G_N_ELEMENTS(of_rust); i++)
        for (int end = !g_str_has_prefix(name, of_rust[i]) || dwarf_child(&origin, &child); !end;
             end = dwarf_siblingof(&child, &child))
            if (dwarf_tag(&child) == DW_TAG_template_type_parameter &&
                !g_strcmp0(dwarf_diename(&child), "T") && die_declared_type(&child, &type))
                accept(heap, &type);
}

static void try_declaration(Dwarf_Die *variable, void *data)
{
    Search *search = data;
    Dwarf_Die type;
    uint64_t bytes;
    int line;
    if (dwarf_tag(variable) == DW_TAG_variable && dwarf_decl_line(variable, &line) == 0 &&
        (guint)line == search->line && pointee_of(variable, &type, &bytes) && bytes)
        accept(search->heap, &type);
}

static void *identity_of(Dwarf_Die type)
{
    dwarf_peel_type(&type, &type);
    return type.addr;
}

static void add_candidate(Dwarf_Die *die, Search *search)
{
    Dwarf_Die type;
    uint64_t bytes;
    if (!pointee_of(die, &type, &bytes) || !g_strcmp0(dwarf_diename(die), "argv"))
        return;
    search->reaches_bytes |= bytes <= 1;
    if (bytes <= 1 || search->heap->unit_bytes % bytes)
        return;
    for (guint i = 0; i < search->fitting->len; i++)
        if (identity_of(g_array_index(search->fitting, Dwarf_Die, i)) == identity_of(type))
            return;
    g_array_append_val(search->fitting, type);
}

/* The block may as well be stored in a member of the variable, or of what that points to. */
static void add_candidates(Dwarf_Die *variable, void *search)
{
    Dwarf_Die type, member;
    add_candidate(variable, search);
    if (!die_type(variable, &type))
        return;
    if (dwarf_tag(&type) == DW_TAG_array_type)
        add_candidate(&type, search);
    if (!type_is_record(&type) && !die_type(&type, &type))
        return;
    for (int end = !type_is_record(&type) || dwarf_child(&type, &member); !end;
         end = dwarf_siblingof(&member, &member))
        if (dwarf_tag(&member) == DW_TAG_member)
            add_candidate(&member, search);
}

static void try_only_fit(HeapType *heap, Dwarf_Die *function, Dwarf_Die *unit)
{
    g_autoptr(GArray) fitting = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die));
    Search search = {.heap = heap, .fitting = fitting};
    add_candidate(function, &search);
    variables_visit(function, false, add_candidates, &search);
    variables_visit(unit, false, add_candidates, &search);
    Dwarf_Die *exact = NULL, peeled;
    guint exact_count = 0;
    for (guint i = 0; i < fitting->len; i++) {
        Dwarf_Die *type = &g_array_index(fitting, Dwarf_Die, i);
        if (type_bytes(type) == heap->bytes && dwarf_peel_type(type, &peeled) == 0 &&
            type_is_record(&peeled) && !exact_count++)
            exact = type;
    }
    if (exact_count == 1)
        accept(heap, exact);
    else if (fitting->len == 1 && !search.reaches_bytes)
        accept(heap, (Dwarf_Die *)fitting->data);
}

static bool is_library_code(const DebugPlace *place)
{
    return g_str_has_prefix(place->source->path, "/usr/") ||
           strstr(place->source->path, "/library/");
}

void heap_type_seek(HeapType *heap, Scopes *scopes, DebugLines *lines, uint64_t address,
                    bool is_last)
{
    Scope *unit = scopes_unit_at(scopes, address);
    g_autoptr(GPtrArray) chain = g_ptr_array_new();
    for (Scope *scope = unit ? scopes_function_at(scopes, unit, address) : NULL;
         scope && chain->len < DEBUG_MAX_INLINE_DEPTH;
         scope = scopes_inlined_at(scopes, scope, address))
        g_ptr_array_add(chain, scope);
    const DebugPlace *place = debug_lines_at(lines, address);
    for (guint i = chain->len; i-- > 0 && place && !heap->is_found; place = place->inlined_at) {
        Dwarf_Die *function = &((Scope *)chain->pdata[i])->die;
        const char *name = dwarf_diename(function) ?: "";
        try_allocator(heap, function, name);
        if (is_library_code(place))
            continue;
        variables_visit(function, false, try_declaration,
                        &(Search){.heap = heap, .line = place->line});
        if (is_last && !strstr(name, "alloc")) {
            if (!heap->is_found)
                try_only_fit(heap, function, &unit->die);
            return;
        }
    }
}
