#include "page/rows.h"

const char *const row_kind_names[ROW_KIND_COUNT] = {
#define X(identifier, name) name,
    ROW_KINDS(X)
#undef X
};

typedef struct {
    Series start, length, label, tone, count;
    Series text, stack, counters; /* texts and counters are numbered from 1, with 0 for none */
    Block last;                   /* may still grow, so only its details are in the series */
    guint last_count;
} Row;

static Row *row_of(Lane *lane, RowKind kind, guint depth)
{
    if (!lane->rows[kind])
        lane->rows[kind] = g_ptr_array_new_with_free_func(g_free);
    while (lane->rows[kind]->len <= depth)
        g_ptr_array_add(lane->rows[kind], g_new0(Row, 1));
    return lane->rows[kind]->pdata[depth];
}

static void close_last(Row *row)
{
    if (!row->last_count)
        return;
    series_add(&row->start, row->last.start);
    series_add(&row->length, row->last.end - row->last.start);
    series_add(&row->label, row->last.label);
    series_add(&row->tone, row->last.tone);
    series_add(&row->count, row->last_count);
}

static void add_details(Row *row, RowTables *tables, RowKind kind, const Block *block)
{
    series_add(&row->text, block->text ? 1 + strings_index(&tables->texts, block->text) : 0);
    series_add(&row->stack,
               block->path ? page_stacks_index(tables->stacks, block->image, block->path) : 0);
    series_add(&row->counters,
               block->counters ? 1 + cost_series_add(&tables->counters[kind], block->counters) : 0);
}

bool lane_add(Lane *lane, RowTables *tables, RowKind kind, guint depth, Block block)
{
    if (depth >= VGT_MAX_SLICE_DEPTH)
        return false;
    Row *row = row_of(lane, kind, depth);
    block.start = MAX(block.start, row->last.end);
    block.end = MAX(block.end, block.start);
    if (row->last_count && kind != ROW_CALL && kind != ROW_PHASE &&
        block.end - row->last.start < tables->grain) {
        row->last.end = block.end;
        row->last_count++;
        tables->merged_blocks++;
        return false;
    }
    close_last(row);
    add_details(row, tables, kind, &block);
    row->last = block;
    row->last_count = 1;
    return true;
}

void lane_add_arrow(Lane *lane, guint from_lane, uint64_t from, uint64_t to, guint stack)
{
    series_add(&lane->arrow_lane, from_lane);
    series_add(&lane->arrow_from, from);
    series_add(&lane->arrow_to, to);
    series_add(&lane->arrow_stack, stack);
}

static json_t *take_row(Row *row, const char *kind, guint depth, size_t id, PagePart *part)
{
    close_last(row);
    json_t *json =
        PART_TAKE_SERIES(part, {"start", &row->start}, {"length", &row->length},
                         {"label", &row->label}, {"tone", &row->tone}, {"count", &row->count});
    json_object_update_new(
        json, json_pack("{s:s,s:i,s:I}", "kind", kind, "depth", depth, "id", (json_int_t)id));
    return json;
}

json_t *lane_take(Lane *lane, PagePart *part, json_t *details, PagePart *details_part)
{
    json_t *rows = json_array();
    for (RowKind kind = 0; kind < ROW_KIND_COUNT; kind++) {
        g_autoptr(GPtrArray) of_kind = g_steal_pointer(&lane->rows[kind]);
        for (guint depth = 0; of_kind && depth < of_kind->len; depth++) {
            Row *row = of_kind->pdata[depth];
            json_array_append_new(
                rows, take_row(row, row_kind_names[kind], depth, json_array_size(details), part));
            json_array_append_new(details, PART_TAKE_SERIES(details_part, {"text", &row->text},
                                                            {"stack", &row->stack},
                                                            {"counters", &row->counters}));
        }
    }
    return json_pack("{s:o,s:o}", "rows", rows, "arrows",
                     PART_TAKE_SERIES(part, {"lane", &lane->arrow_lane},
                                      {"from", &lane->arrow_from}, {"to", &lane->arrow_to},
                                      {"stack", &lane->arrow_stack}));
}
