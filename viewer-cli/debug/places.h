/* Source files, functions and lines, as DWARF has them. Names and paths are bytes, not text.
 *
 * A DebugPlaces keeps one of each, so equal ones are one pointer. Each has an id: its position,
 * from 1, in the list of its type. */
#ifndef VGT_DEBUG_PLACES_H
#define VGT_DEBUG_PLACES_H

#include <glib.h>

typedef struct {
    guint id;
    const char *path;
} DebugSource;

typedef struct {
    guint id;
    const char *name;          /* its mangled symbol if the DWARF has that, or else qualified */
    const DebugSource *source; /* where it is defined; may be NULL */
    guint line, column;
} DebugFunction;

typedef struct DebugPlace {
    guint id;
    const DebugFunction *function; /* NULL in assembly that names none */
    const DebugSource *source;
    guint line, column;                  /* the column may be 0 */
    const struct DebugPlace *inlined_at; /* the call that `function` replaces; NULL in a real one */
} DebugPlace;

enum {
    DEBUG_MAX_INLINE_DEPTH = 250 /* deeper calls count as part of their callers */
};

/* Distinct values, in order of id. */
typedef struct {
    GPtrArray *list;
    GHashTable *set;
} DebugPool;

typedef struct {
    DebugPool sources, functions, places;
    GStringChunk *text;
} DebugPlaces;

DebugPlaces *debug_places_new(void);
void debug_places_free(DebugPlaces *places);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DebugPlaces, debug_places_free)

/* Each copies text, and ignores `id`. What `wanted` refers to must be in `places` already. */
const DebugSource *debug_places_source(DebugPlaces *places, const char *path);
const DebugFunction *debug_places_function(DebugPlaces *places, DebugFunction wanted);
const DebugPlace *debug_places_place(DebugPlaces *places, DebugPlace wanted);

/* The place in the real function that holds all of the chain. */
const DebugPlace *debug_place_outermost(const DebugPlace *place);

#endif
