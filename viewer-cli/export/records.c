/* Every record as it stands in the file, unchecked, for looking into a trace that does not load. */
#include <inttypes.h>

#include "export/export.h"
#include "model/printable.h"
#include "trace/costs.h"
#include "trace/cursor.h"

static void write_NUMBER(FILE *out, const uint64_t *field)
{
    fprintf(out, "%" PRIu64, *field);
}

#define write_DELTA write_NUMBER

static void write_SIGNED(FILE *out, const int64_t *field)
{
    fprintf(out, "%" PRId64, *field);
}

static void write_BYTES(FILE *out, const VgtBytes *field)
{
    g_autofree char *text = printable(field->data, field->size);
    fprintf(out, "\"%s\"", text);
}

static void write_COSTS(FILE *out, const VgtCosts *field)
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
#define FIELD(type, name)      \
    fputs(" " #name "=", out); \
    write_##type(out, &fields->name);
#define X(identifier, member, section)                        \
    if (record->kind == VGT_RECORD_##identifier) {            \
        __typeof__(&record->member) fields = &record->member; \
        VGT_FIELDS_##identifier(FIELD)                        \
    }
    VGT_RECORD_KINDS(X)
#undef X
#undef FIELD
    fputc('\n', out);
}

bool export_records(const TraceFile *file, FILE *out, GError **error)
{
    const GArray *streams = trace_file_streams(file);
    for (guint i = 0; i < streams->len; i++) {
        uint64_t stream = g_array_index(streams, uint64_t, i);
        fprintf(out, "stream %" PRIu64 "\n", stream);
        for (VgtSection section = 0; section < VGT_SECTION_END; section++) {
            g_autoptr(RecordCursor) cursor = record_cursor_new(file, stream, section);
            for (VgtRecord record; !ferror(out) && record_cursor_next(cursor, &record);)
                write_record(out, &record);
            if (!record_cursor_check(cursor, error))
                return false;
        }
    }
    if (trace_file_is_torn(file))
        fputs("cut short: part of the file is lost or torn\n", out);
    return true;
}
