#include "debug/scopes.h"

#include <dwarf.h>
#include <gelf.h>

enum {
    MAX_NESTING = 200
};

typedef struct {
    uint64_t start, end;
    Scope *scope;
} Range;

struct Scopes {
    Dwarf *dwarf;
    GArray *units; /* NULL until they are read */
    GPtrArray *all;
    uint64_t code_start; /* linkers put what they discard below this */
};

/* Which entries may have the wanted ones among their descendants. */
typedef bool Container(int tag);

static GArray *ranges_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(Range));
}

static void free_scope(gpointer data)
{
    Scope *scope = data;
    g_clear_pointer(&scope->ranges, g_array_unref);
    g_free(scope);
}

static Scope *add_scope(Scopes *scopes, const Dwarf_Die *die)
{
    Scope *scope = g_memdup2(&(Scope){.die = *die}, sizeof *scope);
    g_ptr_array_add(scopes->all, scope);
    return scope;
}

static void add_ranges(Scopes *scopes, GArray *ranges, Dwarf_Die *die)
{
    Scope *scope = NULL;
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
        if (start < scopes->code_start || start >= end)
            continue;
        scope = scope ?: add_scope(scopes, die);
        g_array_append_vals(ranges, &(Range){start, end, scope}, 1);
    }
}

static int compare_starts(gconstpointer a, gconstpointer b)
{
    uint64_t left = ((const Range *)a)->start, right = ((const Range *)b)->start;
    return (left > right) - (left < right);
}

/* Where a linker has merged copies of a function, several entries claim it. The first wins. */
static void sort_and_clip(GArray *ranges)
{
    g_array_sort(ranges, compare_starts);
    Range *range = (Range *)ranges->data;
    guint kept = 0;
    for (guint i = 0; i < ranges->len; i++) {
        if (kept)
            range[i].start = MAX(range[i].start, range[kept - 1].end);
        if (range[i].start < range[i].end)
            range[kept++] = range[i];
    }
    g_array_set_size(ranges, kept);
}

static Scope *find(const GArray *ranges, uint64_t address)
{
    for (guint low = 0, high = ranges->len; low < high;) {
        guint middle = low + (high - low) / 2;
        const Range *range = &g_array_index(ranges, Range, middle);
        if (address < range->start)
            high = middle;
        else if (address >= range->end)
            low = middle + 1;
        else
            return range->scope;
    }
    return NULL;
}

static void collect(Scopes *scopes, GArray *ranges, Dwarf_Die *parent, int wanted,
                    Container *is_container, int depth)
{
    Dwarf_Die die;
    for (int end = dwarf_child(parent, &die); !end; end = dwarf_siblingof(&die, &die)) {
        int tag = dwarf_tag(&die);
        if (tag == wanted &&
            (dwarf_hasattr(&die, DW_AT_low_pc) || dwarf_hasattr(&die, DW_AT_ranges)))
            add_ranges(scopes, ranges, &die);
        if (is_container(tag) && depth < MAX_NESTING)
            collect(scopes, ranges, &die, wanted, is_container, depth + 1);
    }
}

static void read_inside(Scopes *scopes, Scope *scope, int wanted, Container *is_container)
{
    if (!scope->ranges)
        scope->ranges = ranges_new();
    Dwarf_Die parent = scope->die, split;
    uint8_t unit_type;
    if (wanted == DW_TAG_subprogram &&
        dwarf_cu_info(parent.cu, NULL, &unit_type, NULL, &split, NULL, NULL, NULL) == 0 &&
        unit_type == DW_UT_skeleton && split.addr)
        parent = split;
    collect(scopes, scope->ranges, &parent, wanted, is_container, 0);
    sort_and_clip(scope->ranges);
}

static bool is_namespace(int tag)
{
    return tag == DW_TAG_namespace || tag == DW_TAG_module;
}

static bool is_block(int tag)
{
    return tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block;
}

static bool can_hold_functions(int tag)
{
    return is_namespace(tag) || is_block(tag) || tag == DW_TAG_subprogram ||
           tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type ||
           tag == DW_TAG_enumeration_type;
}

/* What .debug_aranges says: a unit's offset to its Ranges, which have no scope yet. */
static GHashTable *read_listed_ranges(const Scopes *scopes)
{
    GHashTable *of_unit = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    Dwarf_Aranges *list;
    size_t count;
    if (dwarf_getaranges(scopes->dwarf, &list, &count) != 0)
        return of_unit;
    for (size_t i = 0; i < count; i++) {
        Dwarf_Addr start;
        Dwarf_Word bytes;
        Dwarf_Off unit;
        if (dwarf_getarangeinfo(dwarf_onearange(list, i), &start, &bytes, &unit) != 0 ||
            start < scopes->code_start || start >= start + bytes)
            continue;
        GArray *ranges = g_hash_table_lookup(of_unit, GSIZE_TO_POINTER(unit));
        if (!ranges)
            g_hash_table_insert(of_unit, GSIZE_TO_POINTER(unit), ranges = ranges_new());
        g_array_append_vals(ranges, &(Range){start, start + bytes, NULL}, 1);
    }
    return of_unit;
}

/* Asking a unit itself makes libdw read its abbreviations, but Clang lists none. */
static void read_units(Scopes *scopes)
{
    scopes->units = ranges_new();
    g_autoptr(GHashTable) listed = read_listed_ranges(scopes);
    Dwarf_Die die;
    for (Dwarf_CU *unit = NULL;
         dwarf_get_units(scopes->dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0;) {
        if (!die.addr)
            continue;
        GArray *ranges = g_hash_table_lookup(listed, GSIZE_TO_POINTER(dwarf_dieoffset(&die)));
        if (!ranges) {
            add_ranges(scopes, scopes->units, &die);
            continue;
        }
        Scope *scope = add_scope(scopes, &die);
        for (guint i = 0; i < ranges->len; i++)
            g_array_index(ranges, Range, i).scope = scope;
        g_array_append_vals(scopes->units, ranges->data, ranges->len);
    }
    sort_and_clip(scopes->units);
}

Scope *scopes_unit_at(Scopes *scopes, uint64_t address)
{
    if (!scopes->units)
        read_units(scopes);
    return find(scopes->units, address);
}

Scope *scopes_function_at(Scopes *scopes, Scope *unit, uint64_t address)
{
    /* Types make up most of a unit, and few functions are defined inside one. */
    if (!unit->ranges)
        read_inside(scopes, unit, DW_TAG_subprogram, is_namespace);
    Scope *function = find(unit->ranges, address);
    if (function || unit->searched_everywhere)
        return function;
    unit->searched_everywhere = true;
    read_inside(scopes, unit, DW_TAG_subprogram, can_hold_functions);
    return find(unit->ranges, address);
}

Scope *scopes_inlined_at(Scopes *scopes, Scope *function, uint64_t address)
{
    if (!function->ranges)
        read_inside(scopes, function, DW_TAG_inlined_subroutine, is_block);
    return find(function->ranges, address);
}

static uint64_t lowest_code_address(Elf *elf)
{
    uint64_t lowest = UINT64_MAX;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR)
            lowest = MIN(lowest, header.sh_addr);
    return lowest;
}

Scopes *scopes_new(Dwarf *dwarf)
{
    Scopes *scopes = g_new(Scopes, 1);
    *scopes = (Scopes){dwarf, NULL, g_ptr_array_new_with_free_func(free_scope),
                       lowest_code_address(dwarf_getelf(dwarf))};
    return scopes;
}

void scopes_free(Scopes *scopes)
{
    g_clear_pointer(&scopes->units, g_array_unref);
    g_ptr_array_unref(scopes->all);
    g_free(scopes);
}
