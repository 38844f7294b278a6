/* What the parts of the heap's document share. */
#ifndef VGT_ANALYSIS_HEAP_PARTS_H
#define VGT_ANALYSIS_HEAP_PARTS_H

#include "analysis/heap/heap.h"
#include "model/heap_tree.h"

/* A ledger, as far as its accounts are selected. */
typedef struct {
    VgtLedger which;
    const Ledger *whole;
    GArray *snapshots; /* as many as the whole has */
    guint peak;
} Series;

#define SERIES_AT(series, index) (&g_array_index((series)->snapshots, Snapshot, index))

typedef struct {
    Document *document;
    const HeapQuery *query;
    const Heap *heap;
    bool *selected; /* by account; NULL if all are */
    Series series[VGT_LEDGER_COUNT];
} Scope;

/* scope.c */
void scope_init(Scope *scope, Document *document, const HeapQuery *query, const Heap *heap);
void scope_clear(Scope *scope);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scope, scope_clear)

bool scope_has(const Scope *scope, guint account);
GArray *scope_balances_at(const Scope *scope, const Series *series, guint snapshot);
/* How many rows a table gets, or 0 for all. `in_overview` is its share of a screen. */
guint scope_rows(const Scope *scope, guint in_overview);
/* The program's instructions. */
uint64_t scope_duration(const Scope *scope);
/* The last snapshot by that time. */
guint series_find(const Series *series, uint64_t time);

/* Sums a part up: as its table's title or, if that part alone was asked for, as the finding. */
void conclude_part(const Scope *scope, HeapPart part, Table *table, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

/* Several cells, for the call path of an account and the line at which it took memory. */
void add_account_columns(Table *table);
void add_account(Table *table, const Scope *scope, const Account *account);
void add_account_label(Table *table, const char *label);

/* programs.c: loads the heap that the query asks for, and lists the others if there are any. */
Heap *choose_heap(const Model *model, const HeapQuery *query, Table *programs, GError **error);
/* "--process=2 --program=1 ", or "" if there is no choice. The caller frees it. */
char *program_options(const Model *model, const Image *image);

/* graph.c */
void add_graph(const Scope *scope, const Series *series, guint marked);

/* turnover.c */
void add_short_lived(const Scope *scope);
void add_reallocs(const Scope *scope);

/* outside.c: memory that is not in the heap's ledger. */
void add_mappings(const Scope *scope);
void notice_own_mappings(const Scope *scope);
void notice_own_rust_allocator(const Scope *scope);
void add_stack_depths(const Scope *scope);

#endif
