/* Reads the records of one section of one stream, holding one chunk in memory at a time. */
#ifndef VGT_TRACE_CURSOR_H
#define VGT_TRACE_CURSOR_H

#include "format/codec.h"
#include "trace/file.h"

typedef struct RecordCursor RecordCursor;

/* The file must hold the stream. */
RecordCursor *record_cursor_new(const TraceFile *file, uint64_t stream, VgtSection section);
void record_cursor_free(RecordCursor *cursor);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RecordCursor, record_cursor_free)

/* False at the end or at damage. The record's bytes are valid until the next call. */
bool record_cursor_next(RecordCursor *cursor, VgtRecord *record);

/* Passes over everything before the last chunk, without decompressing it. */
void record_cursor_skip_to_last_chunk(RecordCursor *cursor);

/* Fails if the cursor stopped at damage. */
bool record_cursor_check(const RecordCursor *cursor, GError **error);

const char *record_kind_name(VgtRecordKind kind);

/* For a record that is well formed but makes no sense. Returns false. */
bool set_bad_record_error(GError **error, const VgtRecord *record);

#endif
