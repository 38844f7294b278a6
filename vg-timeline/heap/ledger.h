/* How much memory each call path holds, and the snapshots of that. format/heap_records.h says what
 * is written. Nothing here depends on real time, so every run writes the same. */
#ifndef VGT_HEAP_LEDGER_H
#define VGT_HEAP_LEDGER_H

#include "core/paths.h"

typedef struct {
    uint64_t bytes, blocks;
} Balance;

typedef struct Account {
    /* These belong to ledger.c. */
    struct Account *next_changed;
    Balance live, at_high, written;
    uint64_t high_number; /* the high for which `at_high` was saved */
    uint32_t id;
    uint8_t kind;
    bool changed, has_new_turnover, defined;

    Path *path;
    /* As in a TURNOVER record. */
    uint64_t allocs, bytes, largest_bytes;
    uint64_t short_lived, short_lived_bytes, short_lived_lifetimes;
    uint64_t resizes, moves, moved_bytes;
    uint32_t longest_chain;
} Account;

Account *ledger_account(Path *path, VgtMemoryKind kind);
/* The account with this id, or the one for inherited memory if it was a parent process's. */
Account *ledger_account_by_id(uint32_t id);

/* One event is any number of changes between these two, and no snapshot falls inside it. */
void ledger_begin(VgtLedger which, VgtPhase phase);
void ledger_change(Account *account, int64_t bytes, int64_t blocks);
void ledger_end(VgtLedger which);

/* Writes what is due although nothing changes, so that a killed run has it. */
void ledger_tick(void);
void ledger_finish(void);
/* In a forked child. */
void ledger_inherit(VgtPhase phase);

#endif
