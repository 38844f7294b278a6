/* One image's heap and mappings over time. format/heap_records.h has the rules. Times are the
 * instructions since the image began. */
#ifndef VGT_MODEL_HEAP_H
#define VGT_MODEL_HEAP_H

#include "model/model.h"

/* The memory of one kind that one call path took. */
typedef struct {
    uint32_t path; /* its id, for model/stack.h; 0 for what a forked child inherited */
    VgtMemoryKind kind;
    struct {
        VGT_FIELDS_TURNOVER(VGT_MEMBER)
    } turnover;
} Account;

typedef struct {
    uint32_t account; /* an index in `accounts` */
    uint64_t bytes, blocks;
} Balance;

typedef struct {
    uint64_t time, bytes, blocks;
    VgtPhase phase;
    guint balance_count; /* how many of the ledger's `balances` lead up to it */
} Snapshot;

typedef struct {
    /* In order of time, and never empty: the first holds nothing. Each is the highest moment of a
     * stretch of time, or a state that lasted; draw it until the next. The last is the state at
     * the image's end, unless its recording was cut short. */
    GArray *snapshots;
    guint peak;       /* the first of the largest snapshots */
    GArray *balances; /* each replaces its account's previous one */
} Ledger;

typedef struct {
    uint32_t path; /* its id */
    uint64_t bytes;
} StackDepth;

typedef struct {
    const Image *image;
    bool allocator_seen; /* if not, the heap's ledger means nothing */
    GArray *accounts;
    Ledger ledgers[VGT_LEDGER_COUNT];
    GArray *stack_depths; /* one for each thread that ended */
} Heap;

#define HEAP_ACCOUNT(heap, index) (&g_array_index((heap)->accounts, Account, index))
#define LEDGER_SNAPSHOT(ledger, index) (&g_array_index((ledger)->snapshots, Snapshot, index))

Heap *heap_load(const Model *model, const Image *image, GError **error);
void heap_free(Heap *heap);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Heap, heap_free)

/* The Balances of all accounts that hold something at a snapshot, which add up to it. */
GArray *heap_balances_at(const Heap *heap, VgtLedger which, guint snapshot);

#endif
