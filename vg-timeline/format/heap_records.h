/* The heap over time. records.h explains the notation.
 *
 * There are two ledgers, one of heap blocks and one of mappings. Each has an account for every call
 * path that took memory. Single blocks are not in the trace. Times are the instructions that the
 * stream's image has run. */
#ifndef VGT_FORMAT_HEAP_RECORDS_H
#define VGT_FORMAT_HEAP_RECORDS_H

#define VGT_HEAP_RECORD_KINDS(X) \
    X(ACCOUNT, account, HEAP)    \
    X(BALANCE, balance, HEAP)    \
    X(SNAPSHOT, snapshot, HEAP)  \
    X(TURNOVER, turnover, HEAP)  \
    X(STACK_DEPTH, stack_depth, HEAP)

typedef enum {
    VGT_LEDGER_HEAP,
    VGT_LEDGER_MAPPED,
    VGT_LEDGER_COUNT
} VgtLedger;

typedef enum {
    VGT_MEMORY_ALLOCATED, /* by one of format/entry_points.h */
    VGT_MEMORY_ANNOUNCED, /* by a MALLOCLIKE or mempool request */
    /* The rest are mappings, or the break. */
    VGT_MEMORY_ANONYMOUS,
    VGT_MEMORY_FOR_ALLOCATOR, /* mapped during a call of an entry point */
    VGT_MEMORY_STACK,
    VGT_MEMORY_FILE,
    VGT_MEMORY_KIND_COUNT
} VgtMemoryKind;

static inline VgtLedger vgt_ledger_of(VgtMemoryKind kind)
{
    return kind < VGT_MEMORY_ANONYMOUS ? VGT_LEDGER_HEAP : VGT_LEDGER_MAPPED;
}

/* `path` ends in the entry point, or where the request or syscall was made. It is 0 for all that a
 * forked child inherits. A resized block moves to the account of the call that resized it. */
#define VGT_FIELDS_ACCOUNT(F) F(DELTA, id) F(NUMBER, kind) F(DELTA, path)

/* What an account holds from its ledger's next snapshot on. A block that lies inside another takes
 * its bytes from that one, so that none counts twice. */
#define VGT_FIELDS_BALANCE(F) F(DELTA, account) F(NUMBER, bytes) F(NUMBER, blocks)

/* The balances so far were the ledger's exact state at `time`, which never falls. Time is cut into
 * stretches that grow with the run, and each has a snapshot of its highest moment, so the largest
 * snapshot is the exact peak. There is also one of each state that lasted, that ended a phase, or
 * that ended the stream. */
#define VGT_FIELDS_SNAPSHOT(F) F(NUMBER, ledger) F(DELTA, time) F(NUMBER, phase)

enum {
    VGT_SHORT_LIFE = 10000 /* instructions */
};

/* An account's history so far, in place of any earlier record. Resizes are among the `allocs`.
 *   short_lived    blocks freed within VGT_SHORT_LIFE of their first allocation
 *   moved_bytes    what the resizes that gave a new address had to keep
 *   longest_chain  the most resizes that one block had had, here and elsewhere, on leaving here */
#define VGT_FIELDS_TURNOVER(F)       \
    F(DELTA, account)                \
    F(NUMBER, allocs)                \
    F(NUMBER, bytes)                 \
    F(NUMBER, largest_bytes)         \
    F(NUMBER, short_lived)           \
    F(NUMBER, short_lived_bytes)     \
    F(NUMBER, short_lived_lifetimes) \
    F(NUMBER, resizes)               \
    F(NUMBER, moves) F(NUMBER, moved_bytes) F(NUMBER, longest_chain)

/* The thread of `path` has ended. Its own stack was deepest on that path. */
#define VGT_FIELDS_STACK_DEPTH(F) F(DELTA, path) F(NUMBER, bytes)

#endif
