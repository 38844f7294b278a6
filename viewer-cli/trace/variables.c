#include "trace/variables.h"

void trace_write_variables(const TraceFile *file G_GNUC_UNUSED,
                           const TraceStream *stream G_GNUC_UNUSED,
                           const ObjectFiles *objects G_GNUC_UNUSED, RecordSink sink G_GNUC_UNUSED)
{
}
