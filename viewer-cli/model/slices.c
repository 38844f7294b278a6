#include "model/slices.h"

#include "trace/costs.h"
#include "trace/cursor.h"

/* False if the record makes no sense. */
static bool add_record(Slices *slices, const TraceStream *stream, const VgtRecord *record,
                       VgtCosts *totals)
{
    if (record->kind == VGT_RECORD_SLICE) {
        uint32_t path = id_map_find(&stream->paths.ids, record->slice.path);
        Slice slice = {record->slice.end - record->slice.duration, record->slice.end,
                       record->slice.path, record->slice.depth};
        g_array_append_val(slices->slices, slice);
        return STREAM_PATH(stream, path)->call && record->slice.depth < VGT_MAX_SLICE_DEPTH &&
               record->slice.duration <= slice.end && !(slice.end >> MAX_COST_BITS);
    }
    if (record->kind == VGT_RECORD_RESOLUTION) {
        Resolution resolution = {record->resolution.time, record->resolution.shortest};
        g_array_append_val(slices->resolutions, resolution);
    } else if (record->kind == VGT_RECORD_SAMPLE) {
        if (!costs_add_checked(totals, &record->sample.elapsed))
            return false;
        g_array_append_vals(slices->samples, totals, 1);
    }
    return true;
}

Slices *slices_load(const Model *model, const Image *image, GError **error)
{
    g_autoptr(Slices) slices = g_new(Slices, 1);
    *slices = (Slices){g_array_new(FALSE, FALSE, sizeof(Slice)),
                       g_array_new(FALSE, FALSE, sizeof(Resolution)),
                       g_array_new(FALSE, FALSE, sizeof(VgtCosts))};
    g_autoptr(RecordCursor) cursor =
        record_cursor_new(model->file, image->stream->name, VGT_SECTION_SLICES);
    VgtCosts totals = {0};
    for (VgtRecord record; record_cursor_next(cursor, &record);)
        if (!add_record(slices, image->stream, &record, &totals)) {
            set_bad_record_error(error, &record);
            return NULL;
        }
    return record_cursor_check(cursor, error) ? g_steal_pointer(&slices) : NULL;
}

void slices_free(Slices *slices)
{
    if (!slices)
        return;
    g_array_unref(slices->slices);
    g_array_unref(slices->resolutions);
    g_array_unref(slices->samples);
    g_free(slices);
}
