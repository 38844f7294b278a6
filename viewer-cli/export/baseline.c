#include "export/baseline.h"

#include "trace/canonical.h"
#include "trace/costs.h"
#include "trace/cursor.h"
#include "trace/writer.h"

typedef bool Writer(const Model *model, const TraceFile *file, FILE *out, GError **error);

static bool outlines_the_run(VgtRecordKind kind)
{
    return kind == VGT_RECORD_PHASE || kind == VGT_RECORD_INPUT ||
           kind == VGT_RECORD_THREAD_START || kind == VGT_RECORD_THREAD_NAME ||
           kind == VGT_RECORD_FORK || kind == VGT_RECORD_EXEC || kind == VGT_RECORD_EXIT;
}

/* An event that remains takes over the costs of those that went before it. */
static bool copy_section(TraceWriter *writer, const TraceFile *file, uint64_t stream,
                         VgtSection section, GError **error)
{
    g_autoptr(RecordCursor) cursor = record_cursor_new(file, stream, section);
    VgtCosts elapsed = {0};
    for (VgtRecord record; record_cursor_next(cursor, &record);) {
        if (record.kind == VGT_RECORD_IMAGE) {
            record.image.baseline = 1;
            record.image.wall_time = record.image.data = 0;
        } else if (section == VGT_SECTION_TIMELINE) {
            costs_add(&elapsed, &record.event.elapsed);
            if (!outlines_the_run(record.kind))
                continue;
            record.event.elapsed = elapsed;
            elapsed = (VgtCosts){0};
        }
        trace_writer_add(writer, &record);
    }
    return record_cursor_check(cursor, error);
}

static bool copy_streams(const Model *model, const TraceFile *sealed, FILE *out, GError **error)
{
    static const VgtSection kept[] = {VGT_SECTION_PROFILE, VGT_SECTION_TIMELINE,
                                      VGT_SECTION_STARTUP};
    g_autoptr(TraceWriter) writer = trace_writer_new(out);
    g_autoptr(TraceDigests) digests = trace_digests_new();
    for (guint i = 0; i < model->images->len; i++) {
        uint64_t stream = ((const Image *)model->images->pdata[i])->stream->name;
        trace_writer_start_stream(writer, stream);
        for (size_t section = 0; section < G_N_ELEMENTS(kept); section++)
            if (!copy_section(writer, sealed, stream, kept[section], error))
                return false;
        TraceDigest digest = trace_writer_end_stream(writer);
        trace_writer_add_digest(writer, stream, &digest);
        trace_digests_set(digests, stream, &digest);
        trace_digests_chain(digests, stream, &digests->run);
    }
    trace_writer_start_stream(writer, TRACE_WHOLE_RUN);
    if (!copy_section(writer, sealed, TRACE_WHOLE_RUN, VGT_SECTION_SOURCE, error))
        return false;
    trace_writer_end_stream(writer);
    trace_writer_add_digest(writer, TRACE_WHOLE_RUN, &digests->run);
    return true;
}

static GBytes *write_to_memory(const Model *model, const TraceFile *file, Writer *write,
                               GError **error)
{
    char *bytes;
    size_t size;
    FILE *memory = open_memstream(&bytes, &size);
    if (!memory)
        g_error("out of memory");
    bool written = write(model, file, memory, error);
    if (fclose(memory) != 0)
        g_error("out of memory");
    g_autoptr(GBytes) content = g_bytes_new_take(bytes, size);
    return written ? g_steal_pointer(&content) : NULL;
}

static bool seal(const Model *model G_GNUC_UNUSED, const TraceFile *file, FILE *out, GError **error)
{
    return trace_write_sealed(file, out, error);
}

GBytes *make_baseline(const Model *model, GError **error)
{
    if (trace_file_is_sealed(model->file))
        return write_to_memory(model, model->file, copy_streams, error);
    g_autoptr(GBytes) content = write_to_memory(model, model->file, seal, error);
    g_autoptr(TraceFile) sealed = content ? trace_file_new(content, error) : NULL;
    return sealed ? write_to_memory(model, sealed, copy_streams, error) : NULL;
}
