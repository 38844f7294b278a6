#include "analysis/data/numa.h"

#include "analysis/data/data_views.h"
#include "output/numbers.h"

enum {
    DEFAULT_NODES = 2
};

typedef struct {
    const DataObject *object;
    uint64_t misses, remote;
} Row;

static uint64_t node_of(Placement placement, uint64_t thread, uint64_t thread_count)
{
    uint64_t per_node = (thread_count + placement.nodes - 1) / placement.nodes;
    return placement.is_packed ? (thread - 1) / per_node : (thread - 1) % placement.nodes;
}

static int compare_rows(gconstpointer a, gconstpointer b)
{
    const Row *left = a, *right = b;
    return largest_first(left->remote, right->remote) ?: largest_first(left->misses, right->misses);
}

static GArray *sum_by_object(const DataProfile *profile, const bool *chosen, Placement placement,
                             Row *total)
{
    GArray *rows = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Row)), profile->objects->len);
    for (guint i = 0; i < profile->homes->len; i++) {
        const DataHome *home = &g_array_index(profile->homes, DataHome, i);
        if (!chosen[home->object->index])
            continue;
        bool is_remote = node_of(placement, home->thread, home->thread_count) !=
                         node_of(placement, home->home, home->thread_count);
        Row *row = &g_array_index(rows, Row, home->object->index);
        row->object = home->object;
        row->misses += home->misses;
        total->misses += home->misses;
        row->remote += is_remote ? home->misses : 0;
        total->remote += is_remote ? home->misses : 0;
    }
    g_array_sort(rows, compare_rows);
    return rows;
}

void add_numa_table(Document *document, const DataProfile *profile, const bool *chosen,
                    Placement placement, guint shown_rows)
{
    placement.nodes = placement.nodes ?: DEFAULT_NODES;
    Row total = {0};
    g_autoptr(GArray) rows = sum_by_object(profile, chosen, placement, &total);
    document_set(document, "nodes", COUNT_VALUE(placement.nodes));
    document_set(document, "placement", text_value(placement.is_packed ? "packed" : "spread"));
    document_set(document, "remote_misses", COUNT_VALUE(total.remote));
    Table *table = document_add_table(document, "numa");
    table->title = g_strdup_printf(
        "On %u NUMA node%s, with threads %s and each page where it was first touched, %s of the %s "
        "LL misses would be remote:",
        placement.nodes, plural(placement.nodes),
        placement.is_packed ? "filling one node after another" : "dealt out in turn",
        spell_share(total.remote, total.misses).text, spell_count(total.misses).text);
    table->shown_rows = shown_rows;
    table_add_column(table, "remote_misses", "remote", COLUMN_SUMMED);
    table_add_column(table, "ll_misses", "ll_misses", COLUMN_SUMMED);
    table_add_column(table, "remote_share", "share", 0);
    table_add_column(table, "object", NULL, COLUMN_WORDS);
    table_add_column(table, NULL, "object", COLUMN_WORDS | COLUMN_ELASTIC);
    for (guint i = 0; i < rows->len && g_array_index(rows, Row, i).misses; i++) {
        const Row *row = &g_array_index(rows, Row, i);
        table_add(table, COUNT_VALUE(row->remote));
        table_add(table, COUNT_VALUE(row->misses));
        table_add(table, RATIO_VALUE(ratio_of(row->remote, row->misses)));
        table_add(table, text_value(row->object->name));
        g_autofree char *name = data_part_name(row->object, "");
        table_add(table, text_value(name));
    }
}
