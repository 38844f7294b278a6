#include "debug/data_types.h"

#include <dwarf.h>

enum {
    MAX_SCOPE_DEPTH = 64,
    /* The return address and the saved frame pointer. */
    FRAME_POINTER_DEPTH = 16
};

typedef struct {
    bool deep;
    void (*visit)(Dwarf_Die *variable, void *data);
    void *data;
} Walk;

static void walk_scope(Dwarf_Die *scope, const Walk *walk, unsigned depth)
{
    Dwarf_Die child;
    for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        bool is_far =
            tag == DW_TAG_namespace || tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
        if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter)
            walk->visit(&child, walk->data);
        else if (depth < MAX_SCOPE_DEPTH && (tag == DW_TAG_lexical_block || (is_far && walk->deep)))
            walk_scope(&child, walk, depth + 1);
    }
}

void variables_visit(Dwarf_Die *scope, bool deep, void (*visit)(Dwarf_Die *variable, void *data),
                     void *data)
{
    walk_scope(scope, &(Walk){deep, visit, data}, 0);
}

/* NULL unless the attribute is an expression of one operation. */
static const Dwarf_Op *only_operation(Dwarf_Die *die, unsigned name, Dwarf_Attribute *attribute)
{
    Dwarf_Op *operations;
    size_t count;
    return dwarf_getlocation(dwarf_attr(die, name, attribute), &operations, &count) == 0 &&
                   count == 1
               ? operations
               : NULL;
}

static void add_global(Dwarf_Die *variable, void *types)
{
    Dwarf_Attribute location, indexed;
    Dwarf_Die type;
    const Dwarf_Op *operation = only_operation(variable, DW_AT_location, &location);
    if (!operation || !die_type(variable, &type))
        return;
    Dwarf_Addr address = operation->number;
    if (operation->atom == DW_OP_addr || (operation->atom == DW_OP_addrx &&
                                          !dwarf_getlocation_attr(&location, operation, &indexed) &&
                                          !dwarf_formaddr(&indexed, &address)))
        g_hash_table_insert(types, GSIZE_TO_POINTER(address), g_memdup2(&type, sizeof type));
}

GHashTable *global_types(Dwarf *dwarf)
{
    GHashTable *types = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    Dwarf_Die die;
    for (Dwarf_CU *unit = NULL; dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0;)
        variables_visit(&die, true, add_global, types);
    return types;
}

typedef struct {
    GArray *locals;
    unsigned base; /* the operation that gives the frame base */
    uint64_t bytes;
} FrameSearch;

static bool offset_in_frame(const FrameSearch *frame, const Dwarf_Op *operation, int64_t *offset)
{
    unsigned base = operation->atom == DW_OP_fbreg ? frame->base : operation->atom;
    bool from_sp = operation->atom == DW_OP_fbreg ? base == DW_OP_reg7 : base == DW_OP_breg7;
    bool from_fp = operation->atom == DW_OP_fbreg && base == DW_OP_reg6;
    *offset = (int64_t)(operation->number - (from_sp   ? frame->bytes
                                             : from_fp ? FRAME_POINTER_DEPTH
                                                       : 0));
    return from_sp ? frame->bytes != 0 : from_fp || base == DW_OP_call_frame_cfa;
}

static void add_local(Dwarf_Die *variable, void *data)
{
    FrameSearch *frame = data;
    Dwarf_Attribute location;
    Local local = {.name = dwarf_diename(variable)};
    if (!local.name || !dwarf_attr(variable, DW_AT_location, &location) ||
        !die_type(variable, &local.type))
        return;
    local.bytes = type_bytes(&local.type);
    Dwarf_Addr base, start, end;
    Dwarf_Op *operations;
    size_t count;
    for (ptrdiff_t next = 0; (next = dwarf_getlocations(&location, next, &base, &start, &end,
                                                        &operations, &count)) > 0;)
        if (count == 1 && offset_in_frame(frame, operations, &local.offset))
            g_array_append_val(frame->locals, local);
}

GArray *frame_locals(Dwarf_Die *function, uint64_t frame_bytes)
{
    Dwarf_Attribute attribute;
    const Dwarf_Op *base = only_operation(function, DW_AT_frame_base, &attribute);
    FrameSearch frame = {g_array_new(FALSE, FALSE, sizeof(Local)), base ? base->atom : 0,
                         frame_bytes};
    variables_visit(function, true, add_local, &frame);
    return frame.locals;
}

const Local *local_at(const GArray *locals, int64_t offset)
{
    const Local *found = NULL;
    for (guint i = 0; i < locals->len; i++) {
        const Local *local = &g_array_index(locals, Local, i);
        if ((uint64_t)offset - (uint64_t)local->offset >= local->bytes)
            continue;
        /* An inlined call's parameter can be its caller's variable under another name. */
        if (found && (found->offset != local->offset || found->type.addr != local->type.addr))
            return NULL;
        found = found ?: local;
    }
    return found;
}
