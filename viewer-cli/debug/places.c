#include "debug/places.h"

enum {
    BYTES_PER_BLOCK = 64 << 10
};

static guint hash_source(gconstpointer source)
{
    return g_direct_hash(((const DebugSource *)source)->path);
}

static gboolean sources_equal(gconstpointer a, gconstpointer b)
{
    return ((const DebugSource *)a)->path == ((const DebugSource *)b)->path;
}

static guint hash_function(gconstpointer function)
{
    return g_direct_hash(((const DebugFunction *)function)->name);
}

static gboolean functions_equal(gconstpointer a, gconstpointer b)
{
    const DebugFunction *left = a, *right = b;
    return left->name == right->name && left->source == right->source &&
           left->line == right->line && left->column == right->column;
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

static DebugPool pool_new(GHashFunc hash, GEqualFunc equal)
{
    return (DebugPool){g_ptr_array_new_with_free_func(g_free), g_hash_table_new(hash, equal)};
}

static void pool_clear(DebugPool *pool)
{
    g_hash_table_unref(pool->set);
    g_ptr_array_unref(pool->list);
}

/* Every pooled type starts with its id. */
static void *pool_intern(DebugPool *pool, const void *value, size_t size)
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

DebugPlaces *debug_places_new(void)
{
    DebugPlaces *places = g_new(DebugPlaces, 1);
    *places = (DebugPlaces){
        pool_new(hash_source, sources_equal), pool_new(hash_function, functions_equal),
        pool_new(hash_place, places_equal), g_string_chunk_new(BYTES_PER_BLOCK)};
    return places;
}

void debug_places_free(DebugPlaces *places)
{
    pool_clear(&places->places);
    pool_clear(&places->functions);
    pool_clear(&places->sources);
    g_string_chunk_free(places->text);
    g_free(places);
}

const DebugSource *debug_places_source(DebugPlaces *places, const char *path)
{
    DebugSource wanted = {.path = g_string_chunk_insert_const(places->text, path)};
    return pool_intern(&places->sources, &wanted, sizeof wanted);
}

const DebugFunction *debug_places_function(DebugPlaces *places, DebugFunction wanted)
{
    wanted.name = g_string_chunk_insert_const(places->text, wanted.name);
    return pool_intern(&places->functions, &wanted, sizeof wanted);
}

const DebugPlace *debug_places_place(DebugPlaces *places, DebugPlace wanted)
{
    return pool_intern(&places->places, &wanted, sizeof wanted);
}

const DebugPlace *debug_place_outermost(const DebugPlace *place)
{
    while (place && place->inlined_at)
        place = place->inlined_at;
    return place;
}
