#include "trace/site_facts.h"

#include "trace/cursor.h"

enum {
    ALL_FACTS = VGT_SITE_RETURNED | VGT_SITE_ONCE | VGT_SITE_FAILING
};

void trace_write_site_facts(const TraceStream *stream, const uint8_t *facts, RecordSink sink)
{
    g_autofree uint32_t *order = id_map_sorted(&stream->calls.ids);
    for (const uint32_t *index = order; *index; index++)
        if (facts[*index])
            sink.add(sink.target,
                     &(VgtRecord){.kind = VGT_RECORD_SITE,
                                  .site = {STREAM_CALL(stream, *index)->id, facts[*index]}});
}

uint8_t *trace_load_site_facts(const TraceFile *file, const TraceStream *stream, SiteFinder *finder,
                               GError **error)
{
    g_autofree uint8_t *facts = trace_file_is_sealed(file)
                                    ? g_new0(uint8_t, stream->calls.ids.count + 1)
                                    : site_finder_facts(finder, stream);
    g_autoptr(RecordCursor) cursor = record_cursor_new(file, stream->name, VGT_SECTION_SITES);
    for (VgtRecord record; record_cursor_next(cursor, &record);) {
        uint32_t call = id_map_find(&stream->calls.ids, record.site.call);
        if (!call) {
            set_corrupt_error(error, "a record of kind 'site' names no call");
            return NULL;
        }
        facts[call] = record.site.facts & ALL_FACTS;
    }
    return record_cursor_check(cursor, error) ? g_steal_pointer(&facts) : NULL;
}
