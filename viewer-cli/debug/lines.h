/* The line and the chain of inlined calls at each address of an object. Only those parts of the
 * DWARF are read that the addresses lead to. Names and paths are bytes, not text.
 *
 * Results live as long as their DebugLines, and equal ones are one pointer. Each has an id: its
 * position, from 1, among those of its type that have been handed out. */
#ifndef VGT_DEBUG_LINES_H
#define VGT_DEBUG_LINES_H

#include "debug/debug_file.h"

typedef struct {
    guint id;
    char *path;
} DebugSource;

typedef struct {
    guint id;
    const char *name;          /* its mangled symbol if the DWARF has that, or else qualified */
    const DebugSource *source; /* where it is defined; may be NULL */
    guint line;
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

typedef struct DebugLines DebugLines;

/* NULL if the file has no DWARF. The file must outlive the result. */
DebugLines *debug_lines_new(DebugFile *file);
void debug_lines_free(DebugLines *lines);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DebugLines, debug_lines_free)

/* The innermost place, or NULL. Code to which the compiler gives no line stands on the line that
 * defines its function. */
const DebugPlace *debug_lines_at(DebugLines *lines, uint64_t address);

/* The place in the real function that holds all of the chain. */
const DebugPlace *debug_place_outermost(const DebugPlace *place);

/* All that has been handed out, in order of id. */
const GPtrArray *debug_lines_sources(const DebugLines *lines);
const GPtrArray *debug_lines_functions(const DebugLines *lines);
const GPtrArray *debug_lines_places(const DebugLines *lines);

#endif
