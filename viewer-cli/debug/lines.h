/* The line and the chain of inlined calls at each address of an object. Only those parts of the
 * DWARF are read that the addresses lead to. */
#ifndef VGT_DEBUG_LINES_H
#define VGT_DEBUG_LINES_H

#include "debug/debug_file.h"
#include "debug/places.h"

typedef struct DebugLines DebugLines;

/* NULL if the file has no DWARF. The file must outlive the result. Each has its own handle on the
 * DWARF, so that several threads can each use one. */
DebugLines *debug_lines_new(DebugFile *file);
void debug_lines_free(DebugLines *lines);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DebugLines, debug_lines_free)

/* The innermost place, which lives as long as `lines`, or NULL. Code to which the compiler gives no
 * line stands on the line that defines its function. */
const DebugPlace *debug_lines_at(DebugLines *lines, uint64_t address);

/* Names the compilation unit that holds the address, in the same way for each DebugLines. */
uint64_t debug_lines_unit_at(DebugLines *lines, uint64_t address);

/* Frees `lines` but for the places that it has handed out. */
DebugPlaces *debug_lines_finish(DebugLines *lines);

#endif
