/* Paths and their costs in bulk: the PACKED_PATHS and PACKED_COSTS records of format/records.h. */
#ifndef VGT_TRACE_PACKED_H
#define VGT_TRACE_PACKED_H

#include "format/numbers.h"
#include "trace/cursor.h"
#include "trace/record_sink.h"
#include "trace/stream.h"

/* Writes all of a stream's roots and paths, and then their costs. */
void packed_write_paths(const TraceStream *stream, RecordSink sink);

/* Reads the rows of one such record. */
typedef struct {
    const uint8_t *at, *end; /* `at` is NULL after a malformed row */
    uint64_t id;             /* of the path whose row was last begun */
    uint64_t columns, call;
} PackedRows;

PackedRows packed_rows(const VgtRecord *record);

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
void packed_read_path(PackedRows *rows, VgtRecord *path);

/* As record_cursor_next, but gives the plain records that packed ones stand for. `rows` starts out
 * zeroed. */
bool packed_cursor_next(RecordCursor *cursor, PackedRows *rows, VgtRecord *record);

#endif
