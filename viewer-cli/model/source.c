#include "model/source.h"

#include "base/job.h"
#include "debug/lines.h"
#include "model/demangle.h"
#include "model/locations.h"
#include "trace/line_finder.h"

/* A place is shared by a function and its clones, but mostly asked for by one at a time. */
typedef struct {
    const Function *real;
    const Location *location;
} Recent;

/* An object has lines from the trace, or from this machine, or none. */
typedef struct {
    const Object *owner; /* NULL if none of its functions ran */
    const TraceLines *lines;
    const SourceFile **files;   /* these three by the indexes of `lines` */
    const Function **functions; /* those that are inlined somewhere */
    Recent *recent;
    gsize is_sought; /* for g_once_init_enter */
    DebugFile *system_file;
    DebugLines *system_lines;
} ObjectSource;

struct Sources {
    TraceSource *trace;
    Locations *locations;
    ObjectSource *objects;
    guint object_count;
    GHashTable *definitions; /* the Location of each Function that is only ever inlined */
    bool wants_system_lines;
    Job opening;
};

/* Marks a call that is known to have no location. */
static const Location nowhere;

Sources *sources_new(TraceSource *source)
{
    Sources *sources = g_new(Sources, 1);
    *sources = (Sources){
        .trace = source, .locations = locations_new(), .definitions = g_hash_table_new(NULL, NULL)};
    return sources;
}

void sources_free(Sources *sources)
{
    job_finish(&sources->opening);
    for (guint i = 0; i < sources->object_count; i++) {
        ObjectSource *object = &sources->objects[i];
        g_free(object->files);
        g_free(object->functions);
        g_free(object->recent);
        debug_lines_free(object->system_lines);
        debug_file_free(object->system_file);
    }
    g_free(sources->objects);
    g_hash_table_unref(sources->definitions);
    locations_free(sources->locations);
    trace_source_free(sources->trace);
    g_free(sources);
}

/* The index of the DWARF's function whose out-of-line code this is, or 0. */
static uint32_t described_function(const TraceLines *lines, const Function *function)
{
    const TracePlace *place = LINES_PLACE(lines, trace_lines_at(lines, function->offset));
    while (place->inlined_at)
        place = LINES_PLACE(lines, place->inlined_at);
    return place->function;
}

/* NULL if the DWARF does not say. */
static const Location *definition_in(Sources *sources, const ObjectSource *object, uint32_t index,
                                     const Function *function)
{
    const TraceSourceFunction *described = LINES_FUNCTION(object->lines, index);
    Location wanted = {
        .function = function, .file = object->files[described->file], .line = described->line};
    return wanted.file ? locations_intern(sources->locations, wanted) : NULL;
}

/* A clone keeps its own row, and a folded function may go by the name of another. */
static bool stands_for(const Function *function, const TraceSourceFunction *described)
{
    if (!described->is_inlined || !function->symbol || *symbol_clone_suffix(function->symbol))
        return false;
    if (!function->aliases)
        return true;
    g_autofree char *ours = demangle_name(function->symbol);
    g_autofree char *theirs = demangle_name(described->name);
    return g_str_equal(ours, theirs);
}

static void join_real_functions(const Model *model)
{
    for (guint i = 0; i < model->symbols->functions->len; i++) {
        Function *function = model->symbols->functions->pdata[i];
        const ObjectSource *object = &model->sources->objects[function->object->index];
        uint32_t index = object->lines ? described_function(object->lines, function) : 0;
        if (index && !object->functions[index] &&
            stands_for(function, LINES_FUNCTION(object->lines, index))) {
            object->functions[index] = function;
            function->inlining = INLINED_SOMETIMES;
        }
    }
}

static void add_inlined_functions(const Model *model, const Object *owner)
{
    Sources *sources = model->sources;
    const ObjectSource *object = &sources->objects[owner->index];
    for (uint32_t index = 1; object->lines && index < object->lines->functions->len; index++) {
        const TraceSourceFunction *described = LINES_FUNCTION(object->lines, index);
        if (!described->is_inlined || object->functions[index])
            continue;
        const Function *function = symbols_add_inlined(model->symbols, owner, described->name);
        object->functions[index] = function;
        g_hash_table_insert(sources->definitions, (gpointer)function,
                            (gpointer)definition_in(sources, object, index, function));
    }
}

static void attach_lines(const Model *model, const TraceLines *lines)
{
    Object *owner = symbols_find_object(model->symbols, lines->file, lines->build_id);
    ObjectSource *object = owner ? &model->sources->objects[owner->index] : NULL;
    if (!object || object->lines)
        return;
    owner->fingerprint = lines->fingerprint;
    if (!lines->addresses->len)
        return;
    *object = (ObjectSource){.lines = lines,
                             .files = g_new0(const SourceFile *, lines->files->len),
                             .functions = g_new0(const Function *, lines->functions->len),
                             .recent = g_new0(Recent, lines->places->len)};
    for (uint32_t index = 1; index < lines->files->len; index++)
        object->files[index] =
            locations_file(model->sources->locations, LINES_FILE(lines, index), false);
}

/* Does what sealing would. */
static void find_lines_now(const Model *model)
{
    g_autoptr(ObjectFiles) files = object_files_new(model->file);
    g_autoptr(LineFinder) finder = line_finder_new(files);
    for (guint i = 0; i < model->images->len; i++)
        line_finder_add_stream(finder, ((const Image *)model->images->pdata[i])->stream);
    line_finder_write(finder, trace_source_sink(model->sources->trace));
}

void sources_bind(const Model *model)
{
    Sources *sources = model->sources;
    if (!trace_file_is_sealed(model->file))
        find_lines_now(model);
    sources->object_count = model->symbols->objects->len;
    sources->objects = g_new0(ObjectSource, sources->object_count);
    for (guint i = 0; i < sources->trace->objects->len; i++)
        attach_lines(model, sources->trace->objects->pdata[i]);
    for (guint i = 0; i < model->symbols->functions->len; i++) {
        const Object *owner = ((const Function *)model->symbols->functions->pdata[i])->object;
        sources->objects[owner->index].owner = owner;
    }
    join_real_functions(model);
    for (guint i = 0; i < sources->object_count; i++)
        add_inlined_functions(model, model->symbols->objects->pdata[i]);
}

bool source_has_lines(const Model *model, const Object *object)
{
    return model->sources->objects[object->index].lines != NULL;
}

bool source_has_inlining(const Model *model, const Object *object)
{
    const TraceLines *lines = model->sources->objects[object->index].lines;
    return lines && lines->has_inlining;
}

void source_add_system_lines(const Model *model)
{
    model->sources->wants_system_lines = true;
    for (guint i = 0; i < model->images->len; i++)
        g_clear_pointer(&((const Image *)model->images->pdata[i])->derived->call_sites, g_free);
}

/* NULL if there are none. Either thread may be the first to ask. */
static DebugLines *system_lines_of(ObjectSource *object, const Object *owner)
{
    if (owner->build_id && *owner->build_id && g_once_init_enter(&object->is_sought)) {
        object->system_file =
            debug_file_open(owner->raw_file, owner->build_id, DEBUG_SEARCH_SYSTEM);
        object->system_lines = debug_lines_new(object->system_file);
        g_once_init_leave(&object->is_sought, TRUE);
    }
    return object->system_lines;
}

/* From the last, since the view will start with the first. */
static void open_system_lines(void *data)
{
    const Sources *sources = data;
    for (guint i = sources->object_count; i-- > 0;)
        if (!sources->objects[i].lines && sources->objects[i].owner)
            system_lines_of(&sources->objects[i], sources->objects[i].owner);
}

void source_expect_all_lines(const Model *model)
{
    Sources *sources = model->sources;
    job_finish(&sources->opening);
    if (sources->wants_system_lines)
        job_start(&sources->opening, open_system_lines, sources);
}

/* The outermost place, or NULL. */
static const DebugPlace *system_place(Sources *sources, const Object *owner, uint64_t address)
{
    DebugLines *lines = sources->wants_system_lines
                            ? system_lines_of(&sources->objects[owner->index], owner)
                            : NULL;
    return lines ? debug_place_outermost(debug_lines_at(lines, address)) : NULL;
}

static const Location *system_location(Sources *sources, const DebugSource *source, Location wanted)
{
    wanted.file =
        locations_file(sources->locations, &(TraceSourceFile){.path = source->path}, true);
    return locations_intern(sources->locations, wanted);
}

/* Recurses no deeper than DEBUG_MAX_INLINE_DEPTH. */
static const Location *location_of(Sources *sources, const ObjectSource *object, uint32_t index,
                                   const Function *real)
{
    Recent *recent = &object->recent[index];
    if (index && recent->real != real) {
        const TracePlace *place = LINES_PLACE(object->lines, index);
        Location wanted = {.function =
                               place->inlined_at ? object->functions[place->function] : real,
                           .file = object->files[place->file],
                           .line = place->line,
                           .column = place->column,
                           .inlined_at = location_of(sources, object, place->inlined_at, real)};
        *recent = (Recent){real, locations_intern(sources->locations, wanted)};
    }
    return recent->location;
}

const Location *source_locate(const Model *model, const Function *function, uint64_t address)
{
    Sources *sources = model->sources;
    const ObjectSource *object = &sources->objects[function->object->index];
    if (object->lines)
        return location_of(sources, object, trace_lines_at(object->lines, address), function);
    const DebugPlace *place = system_place(sources, function->object, address);
    return place
               ? system_location(
                     sources, place->source,
                     (Location){.function = function, .line = place->line, .column = place->column})
               : NULL;
}

const Location *source_of_call(const Image *image, uint32_t call)
{
    const TraceStream *stream = image->stream;
    if (!image->derived->call_sites)
        image->derived->call_sites = g_new0(const Location *, stream->calls.ids.count + 1);
    const Location **site = &image->derived->call_sites[call];
    uint32_t caller = STREAM_CALL(stream, call)->caller;
    if (!*site && caller) {
        uint64_t address =
            STREAM_FUNCTION(stream, caller)->offset + STREAM_CALL(stream, call)->site;
        *site = source_locate(image->model, image->functions[caller], address) ?: &nowhere;
    }
    return *site == &nowhere ? NULL : *site;
}

static const Location *declared_location(Sources *sources, const Function *function)
{
    const ObjectSource *object = &sources->objects[function->object->index];
    if (object->lines)
        return definition_in(sources, object, described_function(object->lines, function),
                             function);
    const DebugPlace *place = system_place(sources, function->object, function->offset);
    if (!place || !place->function || !place->function->source)
        return NULL;
    return system_location(sources, place->function->source,
                           (Location){.function = function, .line = place->function->line});
}

const Location *source_definition(const Model *model, const Function *function)
{
    if (function->inlining == INLINED_ALWAYS)
        return g_hash_table_lookup(model->sources->definitions, function);
    const Location *location = declared_location(model->sources, function)
                                   ?: source_locate(model, function, function->offset);
    while (location && location->inlined_at)
        location = location->inlined_at;
    return location;
}

const Location *location_in_own_code(const Location *location)
{
    while (location && location->file->is_system && location->inlined_at)
        location = location->inlined_at;
    return location;
}

char *location_text(const Location *location)
{
    return g_strdup_printf("%s:%u", location->file->name, location->line);
}
