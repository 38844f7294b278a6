#include "analysis/signatures/elf_names.h"

#include "debug/lines.h"
#include "model/locations.h"

typedef struct {
    const Binary *binary;
    const Object *object;
    DebugLines *lines;     /* may be NULL */
    GHashTable *functions; /* DebugFunction to Function */
    GHashTable *locations; /* DebugPlace to Location */
} Named;

struct ElfNames {
    CostGraph *graph;
    const Binary *subject;
    GHashTable *binaries; /* to Named */
    GHashTable *inlined;  /* Function to GraphFunction */
};

static void free_named(gpointer data)
{
    Named *named = data;
    g_clear_pointer(&named->lines, debug_lines_free);
    g_hash_table_unref(named->functions);
    g_hash_table_unref(named->locations);
    g_free(named);
}

ElfNames *elf_names_new(CostGraph *graph, const Binary *subject)
{
    ElfNames *names = g_new(ElfNames, 1);
    *names = (ElfNames){graph, subject, g_hash_table_new_full(NULL, NULL, NULL, free_named),
                        g_hash_table_new(NULL, NULL)};
    return names;
}

void elf_names_free(ElfNames *names)
{
    g_hash_table_unref(names->binaries);
    g_hash_table_unref(names->inlined);
    g_free(names);
}

static const Object *object_named(const ElfNames *names, const char *file, VgtBytes build_id)
{
    return symbols_add_object(names->graph->symbols,
                              &(TraceObject){.file = bytes_of_string(file), .build_id = build_id});
}

static Named *named_for(ElfNames *names, const Binary *binary)
{
    Named *named = g_hash_table_lookup(names->binaries, binary);
    if (named)
        return named;
    /* The separate debug files of the system's libraries take long to open, and explain little. */
    bool wants_lines = binary == names->subject || !binary->separate_symbols;
    named = g_new(Named, 1);
    *named = (Named){binary, object_named(names, binary->path, elf_build_id(binary->functions)),
                     wants_lines ? debug_lines_new(binary->file) : NULL,
                     g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL)};
    g_hash_table_insert(names->binaries, (gpointer)binary, named);
    return named;
}

bool elf_names_have_lines(ElfNames *names, const Binary *binary)
{
    return named_for(names, binary)->lines != NULL;
}

static const Location *line_in(const ElfNames *names, const DebugSource *source, Location wanted)
{
    if (!source)
        return NULL;
    Locations *locations = names->graph->locations;
    wanted.file = locations_file(locations, &(TraceSourceFile){.path = source->path}, false);
    return locations_intern(locations, wanted);
}

static const Location *definition_of(const ElfNames *names, const Function *function,
                                     const DebugFunction *debug)
{
    return debug ? line_in(names, debug->source,
                           (Location){.function = function, .line = debug->line})
                 : NULL;
}

GraphFunction *elf_names_routine(ElfNames *names, const Routine *routine)
{
    const Named *named = routine->binary ? named_for(names, routine->binary) : NULL;
    const char *library = routine->library ? routine->library->name : "";
    TraceFunction source = {.kind = routine->symbol ? VGT_FUNCTION_NAMED : VGT_FUNCTION_UNNAMED,
                            .offset = routine->start,
                            .name = bytes_of_string(routine->symbol ?: ""),
                            .aliases = routine->aliases};
    const Object *object = named ? named->object : object_named(names, library, (VgtBytes){0});
    const Function *function = symbols_add_function(names->graph->symbols, &source, object);
    const DebugPlace *place =
        named && named->lines ? debug_lines_at(named->lines, routine->start) : NULL;
    const DebugFunction *debug = place ? debug_place_outermost(place)->function : NULL;
    GraphFunction *found =
        cost_graph_function(names->graph, function, definition_of(names, function, debug), library);
    found->known = routine->known;
    found->is_subject |= routine->binary == names->subject;
    return found;
}

GraphFunction *elf_names_label(ElfNames *names, const char *label)
{
    Symbols *symbols = names->graph->symbols;
    return cost_graph_function(names->graph,
                               symbols_add_inlined(symbols, symbols->no_object, label), NULL, "");
}

GraphFunction *elf_names_inlined(ElfNames *names, const InlinedCopy *copy)
{
    return g_hash_table_lookup(names->inlined, copy->function);
}

static const Function *function_for(const ElfNames *names, const Named *named,
                                    const DebugFunction *debug)
{
    const Function *function = g_hash_table_lookup(named->functions, debug);
    if (!function) {
        function =
            symbols_add_inlined(names->graph->symbols, named->object, debug ? debug->name : "");
        g_hash_table_insert(named->functions, (gpointer)debug, (gpointer)function);
    }
    return function;
}

static void add_inlined(ElfNames *names, const Named *named, const Location *location,
                        const DebugFunction *debug)
{
    GraphFunction *function = elf_names_inlined(names, location->copy);
    if (!function) {
        function = cost_graph_function(names->graph, location->function,
                                       definition_of(names, location->function, debug), "");
        function->is_subject |= named->binary == names->subject;

        g_hash_table_insert(names->inlined, (gpointer)location->function, function);
    }
}

/* Recurses no deeper than DEBUG_MAX_INLINE_DEPTH. */
static const Location *location_for(ElfNames *names, const Named *named, const DebugPlace *place)
{
    const Location *location = place ? g_hash_table_lookup(named->locations, place) : NULL;
    if (!place || location)
        return location;
    location = line_in(names, place->source,
                       (Location){.function = function_for(names, named, place->function),
                                  .line = place->line,
                                  .column = place->column,
                                  .inlined_at = location_for(names, named, place->inlined_at)});
    if (location && location->copy)
        add_inlined(names, named, location, place->function);
    g_hash_table_insert(named->locations, (gpointer)place, (gpointer)location);
    return location;
}

const Location *elf_names_locate(ElfNames *names, const Binary *binary, uint64_t address)
{
    const Named *named = named_for(names, binary);
    return named->lines ? location_for(names, named, debug_lines_at(named->lines, address)) : NULL;
}
