#include "debug/lines.h"

#include <dwarf.h>
#include <string.h>

#include "debug/die_names.h"
#include "debug/scopes.h"

struct DebugLines {
    Dwarf *dwarf;
    Scopes *scopes;
    DieNames *die_names;
    DebugPlaces *places;
    GHashTable *source_of_entry;    /* by the address of the name in a unit's table of files */
    GHashTable *function_of_origin; /* by the entry's address */
};

DebugLines *debug_lines_new(DebugFile *file)
{
    Dwarf *dwarf = debug_file_begin_dwarf(file, DWARF_FOR_LINES);
    if (!dwarf)
        return NULL;
    DebugLines *lines = g_new(DebugLines, 1);
    *lines = (DebugLines){.dwarf = dwarf,
                          .scopes = scopes_new(dwarf),
                          .die_names = die_names_new(),
                          .places = debug_places_new(),
                          .source_of_entry = g_hash_table_new(NULL, NULL),
                          .function_of_origin = g_hash_table_new(NULL, NULL)};
    return lines;
}

DebugPlaces *debug_lines_finish(DebugLines *lines)
{
    DebugPlaces *places = lines->places;
    g_hash_table_unref(lines->function_of_origin);
    g_hash_table_unref(lines->source_of_entry);
    die_names_free(lines->die_names);
    scopes_free(lines->scopes);
    dwarf_end(lines->dwarf);
    g_free(lines);
    return places;
}

void debug_lines_free(DebugLines *lines)
{
    if (lines)
        debug_places_free(debug_lines_finish(lines));
}

/* A build that hides its folder leaves relative paths, and they stay so. */
static char *whole_path(Dwarf_Die *unit, const char *name)
{
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr_integrate(unit, DW_AT_comp_dir, &attribute));
    bool is_whole = !folder || g_path_is_absolute(name) ||
                    (g_str_has_prefix(name, folder) && name[strlen(folder)] == '/');
    g_autofree char *joined = is_whole ? g_strdup(name) : g_build_filename(folder, name, NULL);
    g_autofree char *tidy = g_canonicalize_filename(joined, "/");
    if (g_str_has_prefix(joined, "../"))
        return g_steal_pointer(&joined);
    return g_strdup(g_path_is_absolute(joined) ? tidy : tidy + 1);
}

static const DebugSource *source_named(DebugLines *lines, Dwarf_Die *unit, const char *name)
{
    const DebugSource *source = name ? g_hash_table_lookup(lines->source_of_entry, name) : NULL;
    if (name && !source) {
        g_autofree char *path = whole_path(unit, name);
        source = debug_places_source(lines->places, path);
        g_hash_table_insert(lines->source_of_entry, (gpointer)name, (gpointer)source);
    }
    return source;
}

/* dwarf_decl_file would refuse file 0, which DWARF 5 uses. */
static const DebugSource *source_attribute(DebugLines *lines, Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word index;
    Dwarf_Die unit;
    Dwarf_Half version;
    Dwarf_Files *files;
    if (dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &index) != 0 ||
        !dwarf_cu_die(attribute.cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) ||
        (index == 0 && version < 5) || dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return NULL;
    return source_named(lines, &unit, dwarf_filesrc(files, index, NULL, NULL));
}

static guint number_attribute(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &number) == 0 ? number : 0;
}

static const DebugFunction *function_of(DebugLines *lines, const Scope *scope)
{
    Dwarf_Die origin = die_origin(scope->die);
    const DebugFunction *function = g_hash_table_lookup(lines->function_of_origin, origin.addr);
    if (!function) {
        g_autofree char *name = die_names_spell(lines->die_names, &origin);
        Dwarf_Die definition = die_names_definition(lines->die_names, &origin);
        DebugFunction wanted = {.name = name,
                                .source = source_attribute(lines, &definition, DW_AT_decl_file),
                                .line = number_attribute(&definition, DW_AT_decl_line),
                                .column = number_attribute(&definition, DW_AT_decl_column)};
        function = debug_places_function(lines->places, wanted);
        g_hash_table_insert(lines->function_of_origin, origin.addr, (gpointer)function);
    }
    return function;
}

/* `scope` may be NULL. */
static const DebugPlace *place_in(DebugLines *lines, const Scope *scope, const DebugSource *source,
                                  guint line, guint column)
{
    DebugPlace place = {.source = source, .line = line, .column = column};
    if (scope) {
        place.function = scope->function;
        place.inlined_at = scope->inlined_at;
    }
    if ((!source || !line) && scope && scope->function->source) {
        place.source = scope->function->source;
        place.line = scope->function->line;
        place.column = 0;
    }
    return place.source ? debug_places_place(lines->places, place) : NULL;
}

static const Scope *innermost_scope(DebugLines *lines, Scope *unit, uint64_t address)
{
    Scope *scope = scopes_function_at(lines->scopes, unit, address);
    if (scope && !scope->function)
        scope->function = function_of(lines, scope);
    for (int depth = 0; scope && depth < DEBUG_MAX_INLINE_DEPTH; depth++) {
        Scope *inner = scopes_inlined_at(lines->scopes, scope, address);
        if (inner && !inner->function) {
            inner->function = function_of(lines, inner);
            inner->inlined_at =
                place_in(lines, scope, source_attribute(lines, &inner->die, DW_AT_call_file),
                         number_attribute(&inner->die, DW_AT_call_line),
                         number_attribute(&inner->die, DW_AT_call_column));
        }
        if (!inner || !inner->inlined_at)
            break;
        scope = inner;
    }
    return scope;
}

const DebugPlace *debug_lines_at(DebugLines *lines, uint64_t address)
{
    Scope *unit = scopes_unit_at(lines->scopes, address);
    if (!unit)
        return NULL;
    Dwarf_Line *row = dwarf_getsrc_die(&unit->die, address);
    int line = 0, column = 0;
    dwarf_lineno(row, &line);
    dwarf_linecol(row, &column);
    const DebugSource *source = source_named(lines, &unit->die, dwarf_linesrc(row, NULL, NULL));
    return place_in(lines, innermost_scope(lines, unit, address), source, line, column);
}

uint64_t debug_lines_unit_at(DebugLines *lines, uint64_t address)
{
    Scope *unit = scopes_unit_at(lines->scopes, address);
    return unit ? dwarf_dieoffset(&unit->die) : 0;
}
