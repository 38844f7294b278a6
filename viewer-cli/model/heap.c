#include "model/heap.h"

#include "trace/costs.h"
#include "trace/cursor.h"

typedef struct {
    Heap *heap;
    IdMap account_ids; /* to an index, plus 1 */
    GArray *held;      /* a Balance for each account */
    Snapshot pending[VGT_LEDGER_COUNT];
} Loader;

static bool is_count(uint64_t value)
{
    return !(value >> MAX_COST_BITS);
}

static bool is_call_path(const Loader *loader, uint64_t id)
{
    const TraceStream *stream = loader->heap->image->stream;
    return STREAM_PATH(stream, id_map_find(&stream->paths.ids, id))->call;
}

static bool add_account(Loader *loader, const VgtRecord *record)
{
    Account account = {.path = (uint32_t)record->account.path, .kind = record->account.kind};
    if (record->account.kind >= VGT_MEMORY_KIND_COUNT ||
        (record->account.path && !is_call_path(loader, record->account.path)) ||
        !id_map_add(&loader->account_ids, record->account.id))
        return false;
    g_array_append_val(loader->heap->accounts, account);
    g_array_set_size(loader->held, loader->heap->accounts->len);
    return true;
}

static bool add_balance(Loader *loader, const VgtRecord *record)
{
    uint32_t number = id_map_find(&loader->account_ids, record->balance.account);
    if (!number || !is_count(record->balance.bytes | record->balance.blocks))
        return false;
    Balance balance = {number - 1, record->balance.bytes, record->balance.blocks};
    Balance *held = &g_array_index(loader->held, Balance, balance.account);
    VgtLedger which = vgt_ledger_of(HEAP_ACCOUNT(loader->heap, balance.account)->kind);
    Snapshot *pending = &loader->pending[which];
    pending->bytes += balance.bytes - held->bytes;
    pending->blocks += balance.blocks - held->blocks;
    pending->balance_count++;
    *held = balance;
    g_array_append_val(loader->heap->ledgers[which].balances, balance);
    return is_count(pending->bytes | pending->blocks);
}

static bool add_snapshot(Loader *loader, const VgtRecord *record)
{
    if (record->snapshot.ledger >= VGT_LEDGER_COUNT || record->snapshot.phase >= VGT_PHASE_COUNT)
        return false;
    Ledger *ledger = &loader->heap->ledgers[record->snapshot.ledger];
    Snapshot *snapshot = &loader->pending[record->snapshot.ledger];
    if (record->snapshot.time < snapshot->time || !is_count(record->snapshot.time))
        return false;
    snapshot->time = record->snapshot.time;
    snapshot->phase = record->snapshot.phase;
    if (snapshot->bytes > LEDGER_SNAPSHOT(ledger, ledger->peak)->bytes)
        ledger->peak = ledger->snapshots->len;
    g_array_append_vals(ledger->snapshots, snapshot, 1);
    return true;
}

static bool set_turnover(Loader *loader, const VgtRecord *record)
{
    uint32_t number = id_map_find(&loader->account_ids, record->turnover.account);
    if (!number)
        return false;
    Account *account = HEAP_ACCOUNT(loader->heap, number - 1);
#define COPY(type, field) account->turnover.field = record->turnover.field;
    VGT_FIELDS_TURNOVER(COPY)
#undef COPY
    return true;
}

/* False if the record makes no sense. */
static bool add_record(Loader *loader, const VgtRecord *record)
{
    switch (record->kind) {
    case VGT_RECORD_ACCOUNT:
        return add_account(loader, record);
    case VGT_RECORD_BALANCE:
        return add_balance(loader, record);
    case VGT_RECORD_SNAPSHOT:
        return add_snapshot(loader, record);
    case VGT_RECORD_TURNOVER:
        return set_turnover(loader, record);
    case VGT_RECORD_STACK_DEPTH: {
        StackDepth depth = {(uint32_t)record->stack_depth.path, record->stack_depth.bytes};
        g_array_append_val(loader->heap->stack_depths, depth);
        return is_call_path(loader, record->stack_depth.path) && is_count(depth.bytes);
    }
    default:
        return false;
    }
}

static Ledger empty_ledger(void)
{
    return (Ledger){.snapshots = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Snapshot)), 1),
                    .balances = g_array_new(FALSE, FALSE, sizeof(Balance))};
}

static Heap *heap_new(const Image *image)
{
    Heap *heap = g_new(Heap, 1);
    heap->image = image;
    heap->allocator_seen = !(image->stream->unseen_metrics >> VGT_ALLOCS & 1);
    heap->accounts = g_array_new(FALSE, FALSE, sizeof(Account));
    heap->stack_depths = g_array_new(FALSE, FALSE, sizeof(StackDepth));
    heap->ledgers[VGT_LEDGER_HEAP] = empty_ledger();
    heap->ledgers[VGT_LEDGER_MAPPED] = empty_ledger();
    return heap;
}

Heap *heap_load(const Model *model, const Image *image, GError **error)
{
    g_autoptr(Heap) heap = heap_new(image);
    g_autoptr(GArray) held = g_array_new(FALSE, TRUE, sizeof(Balance));
    g_autoptr(RecordCursor) cursor =
        record_cursor_new(model->file, image->stream->name, VGT_SECTION_HEAP);
    Loader loader = {.heap = heap, .held = held};
    bool sound = true;
    for (VgtRecord record; sound && record_cursor_next(cursor, &record);)
        sound = add_record(&loader, &record) || set_bad_record_error(error, &record);
    id_map_clear(&loader.account_ids);
    return sound && record_cursor_check(cursor, error) ? g_steal_pointer(&heap) : NULL;
}

void heap_free(Heap *heap)
{
    if (!heap)
        return;
    for (Ledger *ledger = heap->ledgers; ledger < heap->ledgers + VGT_LEDGER_COUNT; ledger++) {
        g_array_unref(ledger->snapshots);
        g_array_unref(ledger->balances);
    }
    g_array_unref(heap->accounts);
    g_array_unref(heap->stack_depths);
    g_free(heap);
}

GArray *heap_balances_at(const Heap *heap, VgtLedger which, guint snapshot)
{
    const Ledger *ledger = &heap->ledgers[which];
    GArray *held = g_array_new(FALSE, FALSE, sizeof(Balance));
    bool *is_known = g_new0(bool, heap->accounts->len);
    for (guint i = LEDGER_SNAPSHOT(ledger, snapshot)->balance_count; i-- > 0;) {
        const Balance *balance = &g_array_index(ledger->balances, Balance, i);
        if (!is_known[balance->account] && (balance->bytes || balance->blocks))
            g_array_append_vals(held, balance, 1);
        is_known[balance->account] = true;
    }
    g_free(is_known);
    return held;
}
