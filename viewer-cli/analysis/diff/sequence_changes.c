#include "analysis/diff/sequence_changes.h"

#include "analysis/common.h"
#include "analysis/diff/sequence.h"
#include "output/numbers.h"

enum {
    SPELLED_RUNS = 4
};

/* A stretch that only one run has at some place, and how often each run has such a stretch. */
typedef struct {
    size_t length;
    size_t start[SIDE_COUNT]; /* of the first in each run */
    uint64_t times[SIDE_COUNT];
} Stretch;

typedef struct {
    const char *kind;
    bool by_item; /* each item is a stretch of its own */
    Sequence *sequences[SIDE_COUNT];
} Listing;

/* Each occurs once, in one run. */
static GArray *single_stretches(const Listing *listing)
{
    GArray *stretches = g_array_new(FALSE, FALSE, sizeof(Stretch));
    g_autoptr(GArray) gaps =
        align((GArray *[]){listing->sequences[OLD]->tokens, listing->sequences[NEW]->tokens});
    for (guint i = 0; i < gaps->len; i++) {
        const Gap *gap = &g_array_index(gaps, Gap, i);
        for (Side side = OLD; side < SIDE_COUNT; side++) {
            Stretch stretch = {.length = listing->by_item ? 1 : gap->end[side] - gap->start[side]};
            stretch.times[side] = 1;
            for (stretch.start[side] = gap->start[side]; stretch.start[side] < gap->end[side];
                 stretch.start[side] += stretch.length)
                g_array_append_val(stretches, stretch);
        }
    }
    return stretches;
}

static gpointer key_of_single(const Listing *listing, const Stretch *single, bool is_strict)
{
    Side side = single->times[OLD] ? OLD : NEW;
    const Token *tokens =
        &g_array_index(listing->sequences[side]->tokens, Token, single->start[side]);
    uint64_t hash = is_strict;
    for (size_t i = 0; i < single->length; i++)
        hash = hash_more(hash, is_strict ? tokens[i].strict : tokens[i].loose);
    return GSIZE_TO_POINTER(hash);
}

/* Like stretches are one. If both runs have such, it does not matter which function made them. */
static GArray *odd_stretches(const Listing *listing)
{
    g_autoptr(GArray) singles = single_stretches(listing);
    g_autoptr(GHashTable) old = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) new = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < singles->len; i++) {
        const Stretch *single = &g_array_index(singles, Stretch, i);
        g_hash_table_add(single->times[OLD] ? old : new, key_of_single(listing, single, false));
    }
    GArray *stretches = g_array_new(FALSE, FALSE, sizeof(Stretch));
    g_autoptr(GHashTable) known = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < singles->len; i++) {
        const Stretch *single = &g_array_index(singles, Stretch, i);
        gpointer key = key_of_single(listing, single, false);
        if (!g_hash_table_contains(old, key) || !g_hash_table_contains(new, key))
            key = key_of_single(listing, single, true);
        guint number = GPOINTER_TO_UINT(g_hash_table_lookup(known, key));
        if (!number) {
            number = g_array_append_vals(stretches, &(Stretch){.length = single->length}, 1)->len;
            g_hash_table_insert(known, key, GUINT_TO_POINTER(number));
        }
        Stretch *stretch = &g_array_index(stretches, Stretch, number - 1);
        Side side = single->times[OLD] ? OLD : NEW;
        if (!stretch->times[side]++)
            stretch->start[side] = single->start[side];
    }
    return stretches;
}

/* "openat /etc/hosts, read x 3, close". The caller frees it. */
static char *spell_items(const Item *items, size_t count)
{
    GString *text = g_string_new(NULL);
    const Item *item = items, *end = items + count;
    for (int runs = 0; item < end && runs < SPELLED_RUNS; runs++) {
        const Item *first = item;
        while (item < end && item->name == first->name && item->detail == first->detail)
            item++;
        g_string_append_printf(text, "%s%s", runs ? ", " : "", first->name);
        if (first->detail)
            g_string_append_printf(text, " %s", first->detail);
        if (item - first > 1)
            g_string_append_printf(text, " x %s", spell_count(item - first).text);
    }
    return g_string_free(g_string_append(text, item < end ? ", ..." : ""), FALSE);
}

static void add_row(Table *table, const Listing *listing, const Stretch *stretch, Side side,
                    const char *change, uint64_t times)
{
    if (!times)
        return;
    const Item *first = &g_array_index(listing->sequences[side]->items, Item, stretch->start[side]);
    g_autofree char *text = spell_items(first, stretch->length);
    g_autofree char *site = first->path ? image_call_site(first->image, first->path) : NULL;
    table_add(table, text_value(listing->kind));
    table_add(table, text_value(change));
    table_add(table, COUNT_VALUE(times * stretch->length));
    table_add(table, COUNT_VALUE(times));
    table_add(table, COUNT_VALUE(stretch->start[side]));
    table_add(table, text_value(first->name));
    table_add(table, text_value(text));
    table_add(table, text_value(site));
    table_add(table, INTEGER_VALUE(first->image->process->number));
    add_thread_and_stack(table, first->image, first->path);
}

static void add_rows(Table *table, const Listing *listing)
{
    g_autoptr(GArray) stretches = odd_stretches(listing);
    for (guint i = 0; i < stretches->len; i++) {
        const Stretch *stretch = &g_array_index(stretches, Stretch, i);
        uint64_t moved = MIN(stretch->times[OLD], stretch->times[NEW]);
        add_row(table, listing, stretch, OLD, "removed", stretch->times[OLD] - moved);
        add_row(table, listing, stretch, NEW, "added", stretch->times[NEW] - moved);
        add_row(table, listing, stretch, NEW, "reordered", moved);
    }
}

static Table *add_sequence_table(Document *document, guint shown_rows)
{
    Table *table = document_add_table(document, "sequences");
    table->shown_rows = shown_rows;
    table_add_column(table, "kind", "sequence", COLUMN_WORDS);
    table_add_column(table, "change", "change", COLUMN_WORDS);
    table_add_column(table, "count", "count", COLUMN_SUMMED);
    table_add_column(table, "places", NULL, 0);
    table_add_column(table, "position", NULL, 0);
    table_add_column(table, "name", NULL, COLUMN_WORDS);
    table_add_column(table, "text", "what", COLUMN_WORDS | COLUMN_ELASTIC);
    table_add_column(table, NULL, "where", COLUMN_WORDS | COLUMN_ELASTIC | COLUMN_OPTIONAL);
    table_add_column(table, "process", NULL, 0);
    table_add_column(table, "thread", NULL, 0);
    table_add_column(table, "stack", NULL, COLUMN_CALL_STACK);
    return table;
}

bool add_sequence_changes(Document *document, const Scope *scope, guint shown_rows, GError **error)
{
    const Model *const *models = scope->comparison->models;
    Listing libraries = {"library", true, {sequence_new(), sequence_new()}};
    Listing constructors = {"constructor", true, {sequence_new(), sequence_new()}};
    Listing syscalls = {"syscall", false, {sequence_new(), sequence_new()}};
    bool good = true;
    for (Side side = OLD; good && side < SIDE_COUNT; side++) {
        good = list_startup(scope, side, libraries.sequences[side], constructors.sequences[side],
                            error);
        if (!models[OLD]->is_baseline && !models[NEW]->is_baseline)
            list_syscalls(scope, side, syscalls.sequences[side]);
    }
    Table *table = add_sequence_table(document, shown_rows);
    const Listing *listings[] = {&libraries, &constructors, &syscalls};
    for (size_t i = 0; i < G_N_ELEMENTS(listings); i++) {
        add_rows(table, listings[i]);
        sequence_free(listings[i]->sequences[OLD]);
        sequence_free(listings[i]->sequences[NEW]);
    }
    return good;
}
