/* Every record as it stands in the file, unchecked, for looking into a trace that does not load. */
#include <inttypes.h>

#include "export/export.h"
#include "export/fields.h"
#include "trace/costs.h"
#include "trace/packed.h"

static void write_costs(FILE *out, const VgtCosts *field)
{
    const char *separator = "";
    fputc('{', out);
    for (int metric = 0; metric < VGT_STORED_METRIC_COUNT; metric++) {
        if (!field->of[metric])
            continue;
        fprintf(out, "%s%s:%" PRIu64, separator, stored_metric_name(metric), field->of[metric]);
        separator = ",";
    }
    fputc('}', out);
}

static void write_record(FILE *out, const VgtRecord *record)
{
    fputs(record_kind_name(record->kind), out);
    for (const Field *field = record_fields(record->kind); field->name; field++) {
        fprintf(out, " %s=", field->name);
        if (field->type == FIELD_COSTS) {
            write_costs(out, field_value(record, field));
        } else if (field->type == FIELD_BYTES) {
            g_autofree char *text = field_text(record, field);
            fprintf(out, "\"%s\"", text);
        } else {
            put_field_number(out, record, field);
        }
    }
    fputc('\n', out);
}

static bool write_stream(const TraceFile *file, uint64_t stream, FILE *out, GError **error)
{
    fprintf(out, "stream %" PRIu64 "\n", stream);
    for (VgtSection section = 0; section < VGT_SECTION_END; section++) {
        g_autoptr(RecordCursor) cursor = record_cursor_new(file, stream, section);
        PackedRows rows = {0};
        for (VgtRecord record; !ferror(out) && packed_cursor_next(cursor, &rows, &record);)
            write_record(out, &record);
        if (!record_cursor_check(cursor, error))
            return false;
    }
    return true;
}

bool export_records(const TraceFile *file, FILE *out, GError **error)
{
    const GArray *streams = trace_file_streams(file);
    for (guint i = 0; i < streams->len; i++)
        if (!write_stream(file, g_array_index(streams, uint64_t, i), out, error))
            return false;
    if (!write_stream(file, TRACE_WHOLE_RUN, out, error))
        return false;
    if (trace_file_is_torn(file))
        fputs("cut short: part of the file is lost or torn\n", out);
    return true;
}
