#include "analysis/strides.h"

#include <stdlib.h>

#include "model/merge.h"
#include "output/numbers.h"
#include "trace/cursor.h"

enum {
    LISTED_STRIDES = 10,
    /* A finding needs this part of all D1 misses, and this many misses for each 1,000 instructions.
     */
    NOTABLE_PART = 4,
    NOTABLE_MISSES_PER_THOUSAND = 5
};

typedef struct {
    const Function *function;
    const Location *location;
    int64_t bytes;
    uint64_t misses;
} Stride;

static guint line_of(const Stride *stride)
{
    return stride->location ? stride->location->line : 0;
}

static int by_place(gconstpointer a, gconstpointer b)
{
    const Stride *left = a, *right = b;
    int order = largest_first(left->function->index, right->function->index);
    order = order ?: largest_first(line_of(left), line_of(right));
    return order ?: largest_first(left->bytes, right->bytes);
}

static int most_misses_first(gconstpointer a, gconstpointer b)
{
    return largest_first(((const Stride *)a)->misses, ((const Stride *)b)->misses);
}

static bool read_strides(const Model *model, const Image *image, GArray *strides, GError **error)
{
    const TraceStream *stream = image->stream;
    g_autoptr(RecordCursor) cursor =
        record_cursor_new(model->file, stream->name, VGT_SECTION_OUTLIERS);
    for (VgtRecord record; record_cursor_next(cursor, &record);) {
        if (record.kind != VGT_RECORD_STRIDE)
            continue;
        uint32_t index = id_map_find(&stream->functions.ids, record.stride.function);
        if (!index || record.stride.misses > UINT32_MAX ||
            record.stride.bytes != (int32_t)record.stride.bytes)
            return set_corrupt_error(error, "a record of kind 'stride' has a bad id or value");
        const Function *function = image->functions[index];
        const Location *location = location_in_own_code(source_locate(
            model, function, STREAM_FUNCTION(stream, index)->offset + record.stride.start));
        Stride stride = {location ? location->function : function, location, record.stride.bytes,
                         record.stride.misses};
        g_array_append_val(strides, stride);
    }
    return record_cursor_check(cursor, error);
}

static void add_misses(void *sum, const void *more)
{
    ((Stride *)sum)->misses += ((const Stride *)more)->misses;
}

static void find_stride(Document *document, const Model *model, const Stride *stride)
{
    uint64_t misses = model->totals.of[VGT_D1_MISSES];
    if (stride->misses * NOTABLE_PART < misses ||
        stride->misses * 1000 < NOTABLE_MISSES_PER_THOUSAND * model->totals.of[VGT_INSTRUCTIONS])
        return;
    g_autofree char *name = function_in_prose(stride->function);
    g_autofree char *line = stride->location ? location_text(stride->location) : NULL;
    uint64_t bytes = llabs(stride->bytes);
    bool skips =
        bytes > ((const Image *)model->images->pdata[0])->stream->image.image.d1_line_bytes;
    document_remark(document, REMARK_FINDING,
                    "At least %s of D1 misses are in %s%s%s, with a stride of %s bytes%s.",
                    spell_share(MIN(stride->misses, misses), misses).text, name, line ? " at " : "",
                    line ? line : "", spell_count(bytes).text,
                    skips ? ": it skips through memory" : ": it sweeps memory in order");
}

bool add_strides(Document *document, const Model *model, GError **error)
{
    g_autoptr(GArray) strides = g_array_new(FALSE, FALSE, sizeof(Stride));
    for (guint i = 0; i < model->images->len; i++)
        if (!read_strides(model, model->images->pdata[i], strides, error))
            return false;
    sort_and_merge(strides, by_place, add_misses);
    g_array_sort(strides, most_misses_first);
    Table *table = document_add_table(document, "strides");
    table->is_for_programs = true;
    table_add_column(table, "bytes", NULL, 0);
    table_add_column(table, "d1_misses", NULL, 0);
    add_function_columns(table);
    add_line_columns(table);
    for (guint i = 0; i < MIN(strides->len, LISTED_STRIDES); i++) {
        const Stride *stride = &g_array_index(strides, Stride, i);
        table_add(table, INTEGER_VALUE(stride->bytes));
        table_add(table, COUNT_VALUE(stride->misses));
        add_function(table, stride->function);
        add_line(table, stride->location);
    }
    if (strides->len)
        find_stride(document, model, (const Stride *)strides->data);
    return true;
}
