/* Paths and their costs in bulk: the PACKED_PATHS and PACKED_COSTS records of format/records.h. */
#ifndef VGT_TRACE_PACKED_H
#define VGT_TRACE_PACKED_H

#include "format/numbers.h"
#include "trace/cursor.h"
#include "trace/record_sink.h"
#include "trace/stream.h"

/* A function does the same work under many callers, but meets the caches in a new state each time.
 * So its work compresses best in rows, which repeat, and its misses in columns of their own. */
#define COLUMN_OF(metric) (1 << (FIRST_METRIC_COLUMN + VGT_##metric))
#define PACKED_COLUMN_GROUPS(X)                                                           \
    X(1 << CALLS_COLUMN | COLUMN_OF(INSTRUCTIONS) | COLUMN_OF(READS) | COLUMN_OF(WRITES)) \
    X(COLUMN_OF(I1_MISSES)) X(COLUMN_OF(D1_MISSES)) X(COLUMN_OF(LL_MISSES))

/* Writes all of a stream's roots and paths, and then their costs. */
void packed_write_paths(const TraceStream *stream, RecordSink sink);

/* Reads the rows of one such record. */
typedef struct {
    const uint8_t *at, *end; /* `at` is NULL after a malformed row */
    uint64_t id;             /* of the path whose row was last begun */
    uint64_t columns, call;
} PackedRows;

static inline PackedRows packed_rows(const VgtRecord *record)
{
    if (record->kind == VGT_RECORD_PACKED_PATHS) {
        VgtBytes rows = record->packed_paths.rows;
        return (PackedRows){rows.data, rows.data + rows.size, record->packed_paths.first - 1, 0, 0};
    }
    VgtBytes rows = record->packed_costs.rows;
    uint64_t columns = record->packed_costs.columns;
    bool is_known = columns && !(columns >> COST_COLUMNS);
    return (PackedRows){is_known ? rows.data : NULL, rows.data + rows.size,
                        record->packed_costs.first - 1, columns, 0};
}

/* Begins the next row. False at the end, and after a malformed one. */
static inline bool packed_next_row(PackedRows *rows)
{
    rows->id++;
    return rows->at && rows->at < rows->end;
}

static inline uint64_t packed_next_value(PackedRows *rows)
{
    uint64_t value = 0;
    if (rows->at)
        rows->at = vgt_get_number(rows->at, rows->end, &value);
    return value;
}

/* Reads a row of PACKED_PATHS as a PATH record. */
static inline void packed_read_path(PackedRows *rows, VgtRecord *path)
{
    uint64_t step = packed_next_value(rows);
    rows->call += (uint64_t)vgt_unzigzag(packed_next_value(rows));
    path->kind = VGT_RECORD_PATH;
    path->path.id = rows->id;
    path->path.parent_distance = step / 2;
    path->path.call = rows->call;
    path->path.reentry = step % 2;
}

/* As record_cursor_next, but gives the plain records that packed ones stand for. `rows` starts out
 * zeroed. */
bool packed_cursor_next(RecordCursor *cursor, PackedRows *rows, VgtRecord *record);

#endif
