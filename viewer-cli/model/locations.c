#include "model/locations.h"

#include <string.h>

#include "model/printable.h"
#include "model/system_code.h"

struct Locations {
    GHashTable *files;              /* by raw path */
    GHashTable *copies, *locations; /* sets */
};

static void free_file(gpointer data)
{
    SourceFile *file = data;
    g_free(file->path);
    g_free(file->name);
    g_free(file->raw_path);
    g_free(file);
}

static guint hash_call(const Function *function, const Location *site)
{
    return function->index * 0x9e3779b1U + (site ? site->index : 0) * 0x85ebca6bU;
}

static guint hash_copy(gconstpointer copy)
{
    return hash_call(((const InlinedCopy *)copy)->function, ((const InlinedCopy *)copy)->site);
}

static gboolean copies_equal(gconstpointer a, gconstpointer b)
{
    const InlinedCopy *left = a, *right = b;
    return left->function == right->function && left->site == right->site;
}

static guint hash_location(gconstpointer data)
{
    const Location *location = data;
    return hash_call(location->function, location->inlined_at) + location->line * 127 +
           location->column;
}

static gboolean locations_equal(gconstpointer a, gconstpointer b)
{
    const Location *left = a, *right = b;
    return left->function == right->function && left->inlined_at == right->inlined_at &&
           left->file == right->file && left->line == right->line && left->column == right->column;
}

Locations *locations_new(void)
{
    Locations *locations = g_new(Locations, 1);
    *locations = (Locations){g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_file),
                             g_hash_table_new_full(hash_copy, copies_equal, g_free, NULL),
                             g_hash_table_new_full(hash_location, locations_equal, g_free, NULL)};
    return locations;
}

void locations_free(Locations *locations)
{
    g_hash_table_unref(locations->locations);
    g_hash_table_unref(locations->copies);
    g_hash_table_unref(locations->files);
    g_free(locations);
}

const SourceFile *locations_file(Locations *locations, const TraceSourceFile *file, bool is_system)
{
    SourceFile *kept = g_hash_table_lookup(locations->files, file->path);
    if (!kept) {
        const char *slash = strrchr(file->path, '/');
        kept = g_new(SourceFile, 1);
        *kept = (SourceFile){.index = g_hash_table_size(locations->files),
                             .path = printable_string(file->path),
                             .name = printable_string(slash ? slash + 1 : file->path),
                             .is_system = is_system || is_system_source(file->path),
                             .raw_path = g_strdup(file->path),
                             .fingerprint = file->fingerprint};
        g_hash_table_insert(locations->files, kept->raw_path, kept);
    }
    kept->was_newer |= file->newer;
    return kept;
}

static const InlinedCopy *intern_copy(Locations *locations, InlinedCopy wanted)
{
    InlinedCopy *copy = g_hash_table_lookup(locations->copies, &wanted);
    if (!copy) {
        wanted.index = g_hash_table_size(locations->copies);
        copy = g_memdup2(&wanted, sizeof wanted);
        g_hash_table_add(locations->copies, copy);
    }
    return copy;
}

const Location *locations_intern(Locations *locations, Location wanted)
{
    Location *location = g_hash_table_lookup(locations->locations, &wanted);
    if (!location) {
        wanted.index = g_hash_table_size(locations->locations);
        if (wanted.inlined_at)
            wanted.copy = intern_copy(
                locations, (InlinedCopy){.function = wanted.function, .site = wanted.inlined_at});
        location = g_memdup2(&wanted, sizeof wanted);
        g_hash_table_add(locations->locations, location);
    }
    return location;
}
