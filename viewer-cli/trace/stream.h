/* One stream in memory: its definitions, its summed costs and an outline of its timeline, all
 * checked. The events themselves stay in the file. See format/records.h for what the fields mean.
 *
 * Definitions refer to each other by their index in a Definitions table, where 0 stands for none.
 * A path's parent has a smaller index than the path. Everything is read-only once loaded. */
#ifndef VGT_TRACE_STREAM_H
#define VGT_TRACE_STREAM_H

#include <string.h>

#include "format/codec.h"
#include "trace/cost_table.h"
#include "trace/file.h"
#include "trace/id_map.h"

/* How much to load. Each level includes those before it. */
typedef enum {
    TRACE_DETAIL_DEFINITIONS,
    TRACE_DETAIL_PATH_COSTS,
    TRACE_DETAIL_INSTRUCTION_COSTS
} TraceDetail;

typedef struct {
    uint32_t id;
    VgtObjectKind kind;
    VgtBytes file, build_id;
    uint64_t bias;
} TraceObject;

typedef struct {
    uint32_t id, object;
    VgtFunctionKind kind;
    uint64_t offset, size;
    VgtBytes name, aliases;
    GHashTable *instruction_rows; /* `start` to a row of instruction_costs; may be NULL */
} TraceFunction;

typedef struct {
    uint32_t id, caller, callee;
    VgtCallKind kind;
    uint64_t site;
} TraceCall;

typedef struct {
    uint32_t id, parent, call; /* a root has neither parent nor call */
    uint32_t root : 31;        /* in `roots` */
    uint32_t reentry : 1;
} TracePath;

typedef struct {
    uint32_t id, parent, depth;
    VgtBytes name;
} TraceRegion;

typedef struct {
    uint32_t path, thread, region;
    uint32_t thread_id;
    VgtPhase phase;
    VgtCosts placed;           /* the sum of its paths' costs */
    uint64_t wall_nanoseconds; /* the sum of its paths' */
    VgtCosts unplaced; /* what events show after the last checkpoint of a cut-short stream */
} TraceRoot;

typedef struct {
    uint32_t id, function;
    uint64_t start, count;
    VgtBytes instructions;
} TraceRun;

typedef struct {
    uint32_t id;
    VgtBytes name;
} TraceThread;

typedef struct {
    IdMap ids;
    GArray *rows;
    size_t row_bytes;
} Definitions;

typedef struct {
    uint64_t name;
    VgtRecord image;
    Definitions objects, functions, calls, regions, paths, runs, threads;
    GArray *roots;
    CostTable *path_costs, *instruction_costs;
    VgtCosts checkpoint;
    uint64_t unseen_metrics; /* a bit for each */

    uint64_t *wall_nanoseconds; /* in syscalls, by path index; NULL unless recorded */
    uint64_t total_wall_nanoseconds;
    uint64_t input_count;
    GArray *forks; /* the children's stream names, in order */
    bool has_end;  /* whether `end` holds an EXIT or EXEC event */
    VgtRecord end;
    bool whole; /* it has its end, and costs up to there */

    GStringChunk *bytes;
} TraceStream;

#define STREAM_ROW(stream, table, Type, index) (&g_array_index((stream)->table.rows, Type, index))
#define STREAM_OBJECT(stream, index) STREAM_ROW(stream, objects, TraceObject, index)
#define STREAM_FUNCTION(stream, index) STREAM_ROW(stream, functions, TraceFunction, index)
#define STREAM_CALL(stream, index) STREAM_ROW(stream, calls, TraceCall, index)
#define STREAM_REGION(stream, index) STREAM_ROW(stream, regions, TraceRegion, index)
#define STREAM_PATH(stream, index) STREAM_ROW(stream, paths, TracePath, index)
#define STREAM_RUN(stream, index) STREAM_ROW(stream, runs, TraceRun, index)
#define STREAM_THREAD(stream, index) STREAM_ROW(stream, threads, TraceThread, index)
#define STREAM_ROOT(stream, index) (&g_array_index((stream)->roots, TraceRoot, index))

TraceStream *trace_stream_new(uint64_t name);
void trace_stream_free(TraceStream *stream);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TraceStream, trace_stream_free)

void definitions_grow(Definitions *definitions);

/* Appends a zeroed row for `id` and returns it, or NULL if the id is taken or out of range. */
static inline void *definitions_add(Definitions *definitions, uint64_t id)
{
    if (!id_map_add(&definitions->ids, id))
        return NULL;
    if (G_UNLIKELY(definitions->ids.count == definitions->rows->len))
        definitions_grow(definitions);
    return definitions->rows->data + definitions->ids.count * definitions->row_bytes;
}

/* The index of a thread, which is defined by its first mention. 0 if out of range. */
uint32_t trace_stream_mention_thread(TraceStream *stream, uint64_t id);

static inline VgtBytes bytes_of_string(const char *string)
{
    return (VgtBytes){(const uint8_t *)string, strlen(string)};
}

/* A copy that lives as long as the stream, with a NUL after it. */
VgtBytes trace_stream_keep(TraceStream *stream, VgtBytes bytes);

/* The root of the path with this id, or NULL. */
static inline TraceRoot *trace_stream_root_of(const TraceStream *stream, uint64_t path_id)
{
    uint32_t path = id_map_find(&stream->paths.ids, path_id);
    return path ? STREAM_ROOT(stream, STREAM_PATH(stream, path)->root) : NULL;
}

#endif
