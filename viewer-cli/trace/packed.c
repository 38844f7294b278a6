#include "trace/packed.h"

#include "trace/costs.h"

enum {
    ROWS_PER_RECORD = 4096
};

/* Consecutive ids that share a record. */
typedef struct {
    uint32_t first, count;
} Span;

typedef struct {
    RecordSink sink;
    Span span;
    uint64_t call;
    uint8_t *rows, *end;
} Packer;

static bool continues(Span span, uint32_t id)
{
    return id == span.first + span.count && span.count < ROWS_PER_RECORD;
}

static void flush_paths(Packer *packer)
{
    VgtRecord record = {
        .kind = VGT_RECORD_PACKED_PATHS,
        .packed_paths = {packer->span.first, {packer->rows, packer->end - packer->rows}}};
    if (packer->span.count)
        packer->sink.add(packer->sink.target, &record);
    *packer = (Packer){.sink = packer->sink, .rows = packer->rows, .end = packer->rows};
}

/* Unlike those of paths, the records of costs run on over roots. */
static GArray *spans_of(const TraceStream *stream, const uint32_t *order)
{
    GArray *spans = g_array_new(FALSE, FALSE, sizeof(Span));
    while (*order) {
        Span span = {STREAM_PATH(stream, *order)->id, 0};
        for (; *order && continues(span, STREAM_PATH(stream, *order)->id); order++)
            span.count++;
        g_array_append_val(spans, span);
    }
    return spans;
}

static void pack_paths(Packer *packer, const TraceStream *stream, const uint32_t *order)
{
    for (; *order; order++) {
        const TracePath *path = STREAM_PATH(stream, *order);
        if (!path->call) {
            const TraceRoot *root = STREAM_ROOT(stream, path->root);
            flush_paths(packer);
            packer->sink.add(packer->sink.target,
                             &(VgtRecord){.kind = VGT_RECORD_ROOT,
                                          .root = {path->id, root->thread_id, root->phase,
                                                   STREAM_REGION(stream, root->region)->id}});
            continue;
        }
        if (!continues(packer->span, path->id)) {
            flush_paths(packer);
            packer->span.first = path->id;
        }
        packer->span.count++;
        uint64_t distance = path->id - STREAM_PATH(stream, path->parent)->id,
                 call = STREAM_CALL(stream, path->call)->id;
        packer->end = vgt_put_number(packer->end, 2 * distance + path->reentry);
        packer->end = vgt_put_number(packer->end, vgt_zigzag((int64_t)(call - packer->call)));
        packer->call = call;
    }
    flush_paths(packer);
}

G_ALWAYS_INLINE static inline void pack_costs(Packer *packer, const TraceStream *stream,
                                              const uint32_t *order, const GArray *spans,
                                              uint64_t columns)
{
    const CostTable costs = *stream->path_costs;
    for (guint i = 0; i < spans->len; i++) {
        Span span = g_array_index(spans, Span, i);
        uint8_t *end = packer->rows;
        for (const uint32_t *last = order + span.count; order < last; order++) {
            uint32_t index = *order;
#pragma GCC unroll 8
            for (uint64_t rest = columns; rest; rest &= rest - 1)
                end = vgt_put_number(end, cost_table_value(&costs, index, __builtin_ctzll(rest)));
        }
        packer->sink.add(
            packer->sink.target,
            &(VgtRecord){
                .kind = VGT_RECORD_PACKED_COSTS,
                .packed_costs = {span.first, columns, {packer->rows, end - packer->rows}}});
    }
}

static void write_rare_costs(const TraceStream *stream, const uint32_t *order, RecordSink sink)
{
    VgtRecord record = {.kind = VGT_RECORD_PATH_COST};
    VgtCosts *costs = &record.path_cost.costs;
    for (; *order; order++) {
        if (!cost_table_row(stream->path_costs, *order)->is_wide)
            continue;
        cost_table_get(stream->path_costs, *order, costs);
        for (int column = FIRST_METRIC_COLUMN; column < COMMON_COLUMNS; column++)
            costs->of[column - FIRST_METRIC_COLUMN] = 0;
        record.path_cost.path = STREAM_PATH(stream, *order)->id;
        if (!costs_are_zero(costs))
            sink.add(sink.target, &record);
    }
}

void packed_write_paths(const TraceStream *stream, RecordSink sink)
{
    g_autofree uint32_t *order = id_map_sorted(&stream->paths.ids);
    g_autofree uint8_t *rows =
        g_malloc((size_t)ROWS_PER_RECORD * COMMON_COLUMNS * VGT_MAX_NUMBER_BYTES);
    Packer packer = {.sink = sink, .rows = rows, .end = rows};
    pack_paths(&packer, stream, order);
    g_autoptr(GArray) spans = spans_of(stream, order);
#define X(columns) pack_costs(&packer, stream, order, spans, columns);
    PACKED_COLUMN_GROUPS(X)
#undef X
    write_rare_costs(stream, order, sink);
}

/* False if it is all zero. */
static bool read_costs(PackedRows *rows, VgtRecord *record)
{
    *record = (VgtRecord){.kind = VGT_RECORD_PATH_COST, .path_cost = {.path = rows->id}};
    uint64_t any = 0;
    for (uint64_t rest = rows->columns; rest; rest &= rest - 1) {
        int column = __builtin_ctzll(rest);
        uint64_t *value = column == CALLS_COLUMN
                              ? &record->path_cost.calls
                              : &record->path_cost.costs.of[column - FIRST_METRIC_COLUMN];
        any |= *value = packed_next_value(rows);
    }
    return any != 0;
}

bool packed_cursor_next(RecordCursor *cursor, PackedRows *rows, VgtRecord *record)
{
    for (;;) {
        while (packed_next_row(rows)) {
            if (!rows->columns)
                packed_read_path(rows, record);
            if (!rows->columns || read_costs(rows, record))
                return true;
        }
        if (!record_cursor_next(cursor, record))
            return false;
        if (record->kind != VGT_RECORD_PACKED_PATHS && record->kind != VGT_RECORD_PACKED_COSTS)
            return true;
        *rows = packed_rows(record);
    }
}
