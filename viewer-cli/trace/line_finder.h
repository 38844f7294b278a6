/* Makes a run's VGT_SECTION_SOURCE: the lines and inline chains of the code that it used. */
#ifndef VGT_TRACE_LINE_FINDER_H
#define VGT_TRACE_LINE_FINDER_H

#include "trace/object_files.h"
#include "trace/record_sink.h"

typedef struct LineFinder LineFinder;

LineFinder *line_finder_new(const ObjectFiles *files);
void line_finder_free(LineFinder *finder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LineFinder, line_finder_free)

/* Notes the stream's addresses. Needs TRACE_DETAIL_INSTRUCTION_COSTS. */
void line_finder_add_stream(LineFinder *finder, const TraceStream *stream);

/* May follow the last stream, so that the DWARF is read while the caller does other work. */
void line_finder_start(LineFinder *finder);

void line_finder_write(LineFinder *finder, RecordSink sink);

#endif
