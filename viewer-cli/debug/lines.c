#include "debug/lines.h"

#include <dwarf.h>
#include <string.h>

#include "debug/die_names.h"
#include "debug/scopes.h"

/* Distinct values, in order of id. */
typedef struct {
    GPtrArray *list;
    GHashTable *set;
} Pool;

struct DebugLines {
    Scopes *scopes;
    DieNames *die_names;
    GStringChunk *names;
    Pool sources, functions, places;
    GHashTable *source_of_entry;    /* by the address of the name in a unit's table of files */
    GHashTable *function_of_origin; /* by the entry's address */
};

static guint hash_source(gconstpointer source)
{
    return g_str_hash(((const DebugSource *)source)->path);
}

static gboolean sources_equal(gconstpointer a, gconstpointer b)
{
    return g_str_equal(((const DebugSource *)a)->path, ((const DebugSource *)b)->path);
}

static guint hash_function(gconstpointer function)
{
    return g_direct_hash(((const DebugFunction *)function)->name);
}

static gboolean functions_equal(gconstpointer a, gconstpointer b)
{
    const DebugFunction *left = a, *right = b;
    return left->name == right->name && left->source == right->source && left->line == right->line;
}

static guint hash_place(gconstpointer data)
{
    const DebugPlace *place = data;
    return ((g_direct_hash(place->function) * 31 + g_direct_hash(place->inlined_at)) * 8191 +
            place->line) *
               127 +
           place->column;
}

static gboolean places_equal(gconstpointer a, gconstpointer b)
{
    const DebugPlace *left = a, *right = b;
    return left->function == right->function && left->source == right->source &&
           left->line == right->line && left->column == right->column &&
           left->inlined_at == right->inlined_at;
}

static void free_source(gpointer source)
{
    g_free(((DebugSource *)source)->path);
    g_free(source);
}

static Pool pool_new(GHashFunc hash, GEqualFunc equal, GDestroyNotify free_value)
{
    return (Pool){g_ptr_array_new_with_free_func(free_value), g_hash_table_new(hash, equal)};
}

static void pool_clear(Pool *pool)
{
    g_hash_table_unref(pool->set);
    g_ptr_array_unref(pool->list);
}

/* Every pooled type starts with its id. */
static void *pool_intern(Pool *pool, const void *value, size_t size)
{
    guint *kept = g_hash_table_lookup(pool->set, value);
    if (!kept) {
        kept = g_memdup2(value, size);
        g_ptr_array_add(pool->list, kept);
        *kept = pool->list->len;
        g_hash_table_add(pool->set, kept);
    }
    return kept;
}

DebugLines *debug_lines_new(DebugFile *file)
{
    Dwarf *dwarf = debug_file_dwarf(file);
    if (!dwarf)
        return NULL;
    DebugLines *lines = g_new(DebugLines, 1);
    *lines = (DebugLines){.scopes = scopes_new(dwarf),
                          .die_names = die_names_new(),
                          .names = g_string_chunk_new(1 << 16),
                          .sources = pool_new(hash_source, sources_equal, free_source),
                          .functions = pool_new(hash_function, functions_equal, g_free),
                          .places = pool_new(hash_place, places_equal, g_free),
                          .source_of_entry = g_hash_table_new(NULL, NULL),
                          .function_of_origin = g_hash_table_new(NULL, NULL)};
    return lines;
}

void debug_lines_free(DebugLines *lines)
{
    if (!lines)
        return;
    g_hash_table_unref(lines->function_of_origin);
    g_hash_table_unref(lines->source_of_entry);
    pool_clear(&lines->places);
    pool_clear(&lines->functions);
    pool_clear(&lines->sources);
    g_string_chunk_free(lines->names);
    die_names_free(lines->die_names);
    scopes_free(lines->scopes);
    g_free(lines);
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
    DebugSource *source = name ? g_hash_table_lookup(lines->source_of_entry, name) : NULL;
    if (name && !source) {
        DebugSource wanted = {.path = whole_path(unit, name)};
        source = pool_intern(&lines->sources, &wanted, sizeof wanted);
        if (source->path != wanted.path)
            g_free(wanted.path);
        g_hash_table_insert(lines->source_of_entry, (gpointer)name, source);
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
    DebugFunction *function = g_hash_table_lookup(lines->function_of_origin, origin.addr);
    if (!function) {
        g_autofree char *name = die_names_spell(lines->die_names, &origin);
        DebugFunction wanted = {.name = g_string_chunk_insert_const(lines->names, name),
                                .source = source_attribute(lines, &origin, DW_AT_decl_file),
                                .line = number_attribute(&origin, DW_AT_decl_line)};
        function = pool_intern(&lines->functions, &wanted, sizeof wanted);
        g_hash_table_insert(lines->function_of_origin, origin.addr, function);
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
    return place.source ? pool_intern(&lines->places, &place, sizeof place) : NULL;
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

const DebugPlace *debug_place_outermost(const DebugPlace *place)
{
    while (place && place->inlined_at)
        place = place->inlined_at;
    return place;
}

const GPtrArray *debug_lines_sources(const DebugLines *lines)
{
    return lines->sources.list;
}

const GPtrArray *debug_lines_functions(const DebugLines *lines)
{
    return lines->functions.list;
}

const GPtrArray *debug_lines_places(const DebugLines *lines)
{
    return lines->places.list;
}
