#include "trace/packed.h"

#include "trace/costs.h"

enum {
    ROWS_PER_RECORD = 4096
};

/* A function does the same work under many callers, but meets the caches in a new state each time.
 * So its work compresses best in rows, which repeat, and its misses in columns of their own. */
#define COLUMN(metric) (UINT64_C(1) << (FIRST_METRIC_COLUMN + (metric)))
static const uint64_t column_groups[] = {
    1 << CALLS_COLUMN | COLUMN(VGT_INSTRUCTIONS) | COLUMN(VGT_READS) | COLUMN(VGT_WRITES),
    COLUMN(VGT_I1_MISSES), COLUMN(VGT_D1_MISSES), COLUMN(VGT_LL_MISSES)};

typedef struct {
    RecordSink sink;
    uint64_t columns; /* 0 for the paths themselves */
    uint64_t first, count, call;
    uint8_t *rows, *end;
} Packer;

static void flush(Packer *packer)
{
    VgtBytes rows = {packer->rows, packer->end - packer->rows};
    VgtRecord paths = {.kind = VGT_RECORD_PACKED_PATHS, .packed_paths = {packer->first, rows}};
    VgtRecord costs = {.kind = VGT_RECORD_PACKED_COSTS,
                       .packed_costs = {packer->first, packer->columns, rows}};
    if (packer->count)
        packer->sink.add(packer->sink.target, packer->columns ? &costs : &paths);
    packer->count = packer->call = 0;
    packer->end = packer->rows;
}

static void begin_row(Packer *packer, uint64_t id)
{
    if (id != packer->first + packer->count || packer->count == ROWS_PER_RECORD) {
        flush(packer);
        packer->first = id;
    }
    packer->count++;
}

static void pack_paths(Packer *packer, const TraceStream *stream, const uint32_t *order)
{
    for (; *order; order++) {
        const TracePath *path = STREAM_PATH(stream, *order);
        if (!path->call) {
            const TraceRoot *root = STREAM_ROOT(stream, path->root);
            flush(packer);
            packer->sink.add(
                packer->sink.target,
                &(VgtRecord){.kind = VGT_RECORD_ROOT,
                             .root = {path->id, STREAM_THREAD(stream, root->thread)->id,
                                      root->phase, STREAM_REGION(stream, root->region)->id}});
            continue;
        }
        begin_row(packer, path->id);
        uint64_t distance = path->id - STREAM_PATH(stream, path->parent)->id,
                 call = STREAM_CALL(stream, path->call)->id;
        packer->end = vgt_put_number(packer->end, 2 * distance + path->reentry);
        packer->end = vgt_put_number(packer->end, vgt_zigzag((int64_t)(call - packer->call)));
        packer->call = call;
    }
    flush(packer);
}

static void pack_costs(Packer *packer, const TraceStream *stream, const uint32_t *order)
{
    for (; *order; order++) {
        begin_row(packer, STREAM_PATH(stream, *order)->id);
        for (uint64_t rest = packer->columns; rest; rest &= rest - 1)
            packer->end = vgt_put_number(
                packer->end, cost_table_value(stream->path_costs, *order, __builtin_ctzll(rest)));
    }
    flush(packer);
}

static void write_rare_costs(const TraceStream *stream, const uint32_t *order, RecordSink sink)
{
    VgtRecord record = {.kind = VGT_RECORD_PATH_COST};
    VgtCosts *costs = &record.path_cost.costs;
    for (; *order; order++) {
        if (!cost_table_is_wide(stream->path_costs, *order))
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
    for (size_t group = 0; group < G_N_ELEMENTS(column_groups); group++) {
        packer.columns = column_groups[group];
        pack_costs(&packer, stream, order);
    }
    write_rare_costs(stream, order, sink);
}

PackedRows packed_rows(const VgtRecord *record)
{
    if (record->kind == VGT_RECORD_PACKED_PATHS) {
        VgtBytes rows = record->packed_paths.rows;
        return (PackedRows){rows.data, rows.data + rows.size, record->packed_paths.first - 1, 0, 0};
    }
    VgtBytes rows = record->packed_costs.rows;
    uint64_t columns = record->packed_costs.columns;
    bool is_known = columns && !(columns >> COST_COLUMNS);
    return (PackedRows){is_known ? rows.data : NULL, rows.data + rows.size,
                        record->packed_costs.first - 1, columns, 0};
}

void packed_read_path(PackedRows *rows, VgtRecord *path)
{
    uint64_t step = packed_next_value(rows);
    rows->call += (uint64_t)vgt_unzigzag(packed_next_value(rows));
    path->kind = VGT_RECORD_PATH;
    path->path.id = rows->id;
    path->path.parent_distance = step / 2;
    path->path.call = rows->call;
    path->path.reentry = step % 2;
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
