/* Call paths that work the allocator hard: with blocks that barely live, or that grow in steps. */
#include "analysis/heap/parts.h"
#include "output/numbers.h"

enum {
    ROWS_IN_OVERVIEW = 4
};

typedef struct {
    const char *key;
    uint64_t (*count)(const Account *account);
    void (*add_columns)(Table *table);
    void (*add_figures)(Table *table, const Account *account);
} Ranking;

static void merge(Account *sum, const Account *more)
{
    sum->turnover.allocs += more->turnover.allocs;
    sum->turnover.short_lived += more->turnover.short_lived;
    sum->turnover.short_lived_bytes += more->turnover.short_lived_bytes;
    sum->turnover.short_lived_lifetimes += more->turnover.short_lived_lifetimes;
    sum->turnover.resizes += more->turnover.resizes;
    sum->turnover.moves += more->turnover.moves;
    sum->turnover.moved_bytes += more->turnover.moved_bytes;
    sum->turnover.longest_chain = MAX(sum->turnover.longest_chain, more->turnover.longest_chain);
    sum->turnover.largest_bytes = MAX(sum->turnover.largest_bytes, more->turnover.largest_bytes);
}

/* Stands for a path's calls, whatever its thread, phase and region. */
static uint64_t fingerprint(const TraceStream *stream, uint32_t path_id)
{
    uint64_t hash = 0;
    for (const TracePath *path = STREAM_PATH(stream, id_map_find(&stream->paths.ids, path_id));
         path->call; path = STREAM_PATH(stream, path->parent))
        hash = ((hash ^ hash >> 32) + path->call) * UINT64_C(0x9e3779b97f4a7c15);
    return hash;
}

static int most_first(gconstpointer a, gconstpointer b, gpointer data)
{
    const Ranking *ranking = data;
    return largest_first(ranking->count(a), ranking->count(b));
}

/* An Account for each call path that counts. */
static GArray *rank_paths(const Scope *scope, const Ranking *ranking)
{
    GArray *paths = g_array_new(FALSE, FALSE, sizeof(Account));
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < scope->heap->accounts->len; i++) {
        const Account *account = HEAP_ACCOUNT(scope->heap, i);
        if (!ranking->count(account) || !scope_has(scope, i))
            continue;
        gpointer key = GSIZE_TO_POINTER(fingerprint(scope->heap->image->stream, account->path));
        guint number = GPOINTER_TO_UINT(g_hash_table_lookup(numbers, key));
        if (number) {
            merge(&g_array_index(paths, Account, number - 1), account);
        } else {
            g_array_append_vals(paths, account, 1);
            g_hash_table_insert(numbers, key, GUINT_TO_POINTER(paths->len));
        }
    }
    g_array_sort_with_data(paths, most_first, (gpointer)ranking);
    return paths;
}

/* The table's `whole` is the sum of all counts. */
static Table *add_ranking(const Scope *scope, const Ranking *ranking)
{
    g_autoptr(GArray) paths = rank_paths(scope, ranking);
    Table *table = document_add_table(scope->document, ranking->key);
    ranking->add_columns(table);
    add_account_columns(table);
    table_add_column(table, "pruned", NULL, 0);
    guint rows = scope_rows(scope, ROWS_IN_OVERVIEW);
    guint shown = rows && rows + 1 < paths->len ? rows : paths->len;
    Account rest = {0};
    for (guint i = 0; i < paths->len; i++) {
        const Account *path = &g_array_index(paths, Account, i);
        table->whole += ranking->count(path);
        if (i >= shown) {
            merge(&rest, path);
            continue;
        }
        ranking->add_figures(table, path);
        add_account(table, scope, path);
        table_add(table, NO_VALUE);
    }
    if (shown < paths->len) {
        g_autofree char *label = g_strdup_printf("(%s more)", spell_count(paths->len - shown).text);
        ranking->add_figures(table, &rest);
        add_account_label(table, label);
        table_add(table, COUNT_VALUE(paths->len - shown));
    }
    return table;
}

static uint64_t count_short_lived(const Account *account)
{
    return account->turnover.short_lived;
}

static void add_short_lived_columns(Table *table)
{
    table_add_column(table, "blocks", "blocks", 0);
    table_add_column(table, "bytes", "bytes", COLUMN_MINOR);
    table_add_column(table, "mean_lifetime", "mean life", 0);
    table_add_column(table, "allocs", NULL, 0);
}

static void add_short_lived_figures(Table *table, const Account *account)
{
    table_add(table, COUNT_VALUE(account->turnover.short_lived));
    table_add(table, COUNT_VALUE(account->turnover.short_lived_bytes));
    table_add(table, COUNT_VALUE(account->turnover.short_lived_lifetimes /
                                 MAX(account->turnover.short_lived, 1)));
    table_add(table, COUNT_VALUE(account->turnover.allocs));
}

void add_short_lived(const Scope *scope)
{
    static const Ranking ranking = {"short_lived", count_short_lived, add_short_lived_columns,
                                    add_short_lived_figures};
    Table *table = add_ranking(scope, &ranking);
    document_set(scope->document, "short_lived_blocks", COUNT_VALUE(table->whole));
    conclude_part(scope, HEAP_PART_SHORT_LIVED, table,
                  "%s short-lived block%s freed within %s instructions.",
                  spell_count(table->whole).text, table->whole == 1 ? " was" : "s were",
                  spell_count(VGT_SHORT_LIFE).text);
}

static uint64_t count_resizes(const Account *account)
{
    return account->turnover.resizes;
}

static void add_realloc_columns(Table *table)
{
    table_add_column(table, "reallocs", "reallocs", 0);
    table_add_column(table, "longest_chain", "chain", 0);
    table_add_column(table, "moved_bytes", "bytes moved", 0);
    table_add_column(table, "largest_bytes", "largest", COLUMN_MINOR);
    table_add_column(table, "moves", NULL, 0);
}

static void add_realloc_figures(Table *table, const Account *account)
{
    table_add(table, COUNT_VALUE(account->turnover.resizes));
    table_add(table, COUNT_VALUE(account->turnover.longest_chain));
    table_add(table, COUNT_VALUE(account->turnover.moved_bytes));
    table_add(table, COUNT_VALUE(account->turnover.largest_bytes));
    table_add(table, COUNT_VALUE(account->turnover.moves));
}

void add_reallocs(const Scope *scope)
{
    static const Ranking ranking = {"realloc_chains", count_resizes, add_realloc_columns,
                                    add_realloc_figures};
    Table *table = add_ranking(scope, &ranking);
    document_set(scope->document, "reallocs", COUNT_VALUE(table->whole));
    conclude_part(scope, HEAP_PART_REALLOCS, table, "Blocks were resized %s time%s.%s",
                  spell_count(table->whole).text, plural(table->whole),
                  table->whole ? " A chain is the most resizes of one block." : "");
}
