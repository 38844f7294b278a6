/* A run's VGT_SECTION_SOURCE in memory, checked. See format/source_records.h for the fields.
 * Rows refer to each other by index, and row 0 of files, functions and places stands for none. */
#ifndef VGT_TRACE_LOAD_SOURCE_H
#define VGT_TRACE_LOAD_SOURCE_H

#include "trace/file.h"
#include "trace/record_sink.h"

typedef struct {
    const char *path;
    uint64_t fingerprint;
    bool newer;
} TraceSourceFile;

typedef struct {
    const char *name;
    uint32_t file, line;
    bool is_inlined; /* somewhere */
} TraceSourceFunction;

typedef struct {
    uint32_t function, file, line, column, inlined_at;
    uint32_t depth; /* of inlined calls */
} TracePlace;

typedef struct {
    VgtBytes file, build_id;
    uint64_t fingerprint;
    GArray *files, *functions, *places;
    GArray *addresses, *place_indexes; /* uint64_t and uint32_t, side by side */
    bool has_inlining;
} TraceLines;

typedef struct {
    GPtrArray *objects; /* TraceLines */
    GStringChunk *bytes;
    bool has_inlining, is_damaged;
} TraceSource;

/* What the file holds, which is nothing unless it is sealed. */
TraceSource *trace_load_source(const TraceFile *file, GError **error);
void trace_source_free(TraceSource *source);

/* Takes more records. */
RecordSink trace_source_sink(TraceSource *source);

/* The index of the innermost place of an instruction that ran, or 0. */
uint32_t trace_lines_at(const TraceLines *lines, uint64_t address);

#define LINES_FILE(lines, index) (&g_array_index((lines)->files, TraceSourceFile, index))
#define LINES_FUNCTION(lines, index) \
    (&g_array_index((lines)->functions, TraceSourceFunction, index))
#define LINES_PLACE(lines, index) (&g_array_index((lines)->places, TracePlace, index))

#endif
