#include "analysis/data/memory.h"

#include <string.h>

#include "model/printable.h"
#include "output/numbers.h"

enum {
    /* The lesser tables show this much less than the main ones. */
    MINOR_TABLE_DIVISOR = 2
};

static const struct {
    const char *name, *noun;
} memory_metrics[] = {[MEMORY_D1_MISSES] = {"d1_misses", "D1 misses"},
                      [MEMORY_LL_MISSES] = {"ll_misses", "LL misses of data"},
                      [MEMORY_ACCESSES] = {"accesses", "data accesses"}};

static const struct {
    const char *name, *d1_key, *ll_key, *advice;
} miss_kinds[MISS_KINDS] = {
    {"cold", "d1_cold", "ll_cold", "first uses of a line, which only less data would avoid"},
    {"capacity", "d1_capacity", "ll_capacity",
     "too much else is used before a line is used again, so work in smaller blocks or in the order "
     "of memory"},
    {"conflict", "d1_conflict", "ll_conflict",
     "the lines would fit, but crowd into few sets, so pad the rows or change the stride"}};

/* The accesses that have an object in common, and perhaps a field or a line of code. */
typedef struct {
    const DataAccess *leader; /* the costliest */
    CodePlace place;
    DataCosts costs;
    uint64_t cost;
} Row;

typedef enum {
    BY_OBJECT,
    BY_FIELD,
    BY_CODE
} Grouping;

typedef struct {
    const Model *model;
    const MemoryQuery *query;
    const DataProfile *profile;
    const bool *chosen;
    Document *document;
    uint64_t total;
} Memory;

static uint64_t all_kinds(const uint64_t misses[MISS_KINDS])
{
    return misses[MISSES_COLD] + misses[MISSES_CAPACITY] + misses[MISSES_CONFLICT];
}

static uint64_t cost_of(const DataCosts *costs, MemoryMetric metric)
{
    if (metric == MEMORY_ACCESSES)
        return costs->reads + costs->writes;
    return all_kinds(metric == MEMORY_LL_MISSES ? costs->ll_misses : costs->d1_misses);
}

static void add_costs(DataCosts *sum, const DataCosts *more)
{
    sum->reads += more->reads;
    sum->writes += more->writes;
    for (int kind = 0; kind < MISS_KINDS; kind++) {
        sum->d1_misses[kind] += more->d1_misses[kind];
        sum->ll_misses[kind] += more->ll_misses[kind];
    }
}

static int compare_rows(gconstpointer a, gconstpointer b)
{
    const Row *left = *(Row *const *)a, *right = *(Row *const *)b;
    return largest_first(left->cost, right->cost)
               ?: largest_first(cost_of(&left->costs, MEMORY_ACCESSES),
                                cost_of(&right->costs, MEMORY_ACCESSES));
}

static guint hash_row(gconstpointer key)
{
    const Row *row = key;
    return row->leader->object->index * 31 + g_direct_hash(row->place.function) +
           (row->place.location ? row->place.location->line : 0);
}

static gboolean same_object(gconstpointer a, gconstpointer b)
{
    return ((const Row *)a)->leader->object == ((const Row *)b)->leader->object;
}

static gboolean same_part_and_line(gconstpointer a, gconstpointer b)
{
    const Row *left = a, *right = b;
    return same_object(a, b) && g_str_equal(left->leader->field, right->leader->field) &&
           code_places_equal(left->place, right->place);
}

/* The Rows, costliest first. */
static GPtrArray *group(const Memory *memory, Grouping grouping)
{
    MemoryMetric metric = memory->query->metric;
    GPtrArray *rows = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) known =
        g_hash_table_new(hash_row, grouping == BY_OBJECT ? same_object : same_part_and_line);
    for (guint i = 0; i < memory->profile->accesses->len; i++) {
        const DataAccess *access = &g_array_index(memory->profile->accesses, DataAccess, i);
        Row new = {.leader = access};
        if (!memory->chosen[access->object->index] ||
            (grouping == BY_FIELD && !strchr(access->field, '.')) ||
            (grouping == BY_CODE && !cost_of(&access->costs, metric)))
            continue;
        if (grouping == BY_CODE)
            new.place = code_place_at(memory->model, access->function, access->address);
        Row *row = g_hash_table_lookup(known, &new);
        if (!row) {
            g_ptr_array_add(rows, row = g_memdup2(&new, sizeof new));
            g_hash_table_add(known, row);
        }
        add_costs(&row->costs, &access->costs);
        row->cost = cost_of(&row->costs, metric);
        if (cost_of(&access->costs, metric) > cost_of(&row->leader->costs, metric))
            row->leader = access;
    }
    g_ptr_array_sort(rows, compare_rows);
    return rows;
}

static Table *add_cost_table(const Memory *memory, const char *key, const char *title,
                             bool with_kinds)
{
    MemoryMetric ranked = memory->query->metric;
    Table *table = document_add_table(memory->document, key);
    table->title = g_strdup(title);
    table->whole = memory->total;
    table->shown_rows = memory->query->shown_rows;
    table_add_column(table, memory_metrics[ranked].name, memory_metrics[ranked].name,
                     COLUMN_SUMMED | COLUMN_SHARE);
    for (int kind = 0; kind < MISS_KINDS; kind++) {
        const char *name = with_kinds ? miss_kinds[kind].name : NULL;
        table_add_column(table, miss_kinds[kind].d1_key, ranked == MEMORY_D1_MISSES ? name : NULL,
                         COLUMN_SUMMED);
        table_add_column(table, miss_kinds[kind].ll_key, ranked == MEMORY_LL_MISSES ? name : NULL,
                         COLUMN_SUMMED);
    }
    for (MemoryMetric metric = G_N_ELEMENTS(memory_metrics); metric-- > 0;)
        if (metric != ranked)
            table_add_column(table, memory_metrics[metric].name, memory_metrics[metric].name,
                             COLUMN_SUMMED | COLUMN_MINOR);
    table_add_column(table, "reads", NULL, COLUMN_SUMMED);
    table_add_column(table, "writes", NULL, COLUMN_SUMMED);
    return table;
}

static void add_cost_cells(Table *table, const Row *row, MemoryMetric ranked)
{
    table_add(table, COUNT_VALUE(row->cost));
    for (int kind = 0; kind < MISS_KINDS; kind++) {
        table_add(table, COUNT_VALUE(row->costs.d1_misses[kind]));
        table_add(table, COUNT_VALUE(row->costs.ll_misses[kind]));
    }
    for (MemoryMetric metric = G_N_ELEMENTS(memory_metrics); metric-- > 0;)
        if (metric != ranked)
            table_add(table, COUNT_VALUE(cost_of(&row->costs, metric)));
    table_add(table, COUNT_VALUE(row->costs.reads));
    table_add(table, COUNT_VALUE(row->costs.writes));
}

static void add_objects(const Memory *memory, const GPtrArray *rows)
{
    Table *table = add_cost_table(memory, "objects", NULL, true);
    table_add_column(table, "object", NULL, COLUMN_WORDS);
    table_add_column(table, NULL, "object", COLUMN_WORDS | COLUMN_ELASTIC);
    add_data_object_columns(table);
    for (guint i = 0; i < rows->len; i++) {
        const Row *row = rows->pdata[i];
        g_autofree char *name = data_part_name(row->leader->object, "");
        add_cost_cells(table, row, memory->query->metric);
        table_add(table, text_value(row->leader->object->name));
        table_add(table, text_value(name));
        add_data_object(table, row->leader->object);
    }
}

static void add_part_columns(Table *table)
{
    table_add_column(table, "object", NULL, COLUMN_WORDS);
    table_add_column(table, "field", NULL, COLUMN_WORDS);
    table_add_column(table, NULL, "data", COLUMN_WORDS | COLUMN_ELASTIC);
}

static void add_part(Table *table, const DataAccess *access)
{
    g_autofree char *name = data_part_name(access->object, access->field);
    table_add(table, text_value(access->object->name));
    table_add(table, text_value(*access->field ? access->field : NULL));
    table_add(table, text_value(name));
}

static guint minor_rows(const Memory *memory)
{
    return (memory->query->shown_rows + MINOR_TABLE_DIVISOR - 1) / MINOR_TABLE_DIVISOR;
}

static void add_fields(const Memory *memory)
{
    g_autoptr(GPtrArray) rows = group(memory, BY_FIELD);
    Table *table = add_cost_table(memory, "fields", "By field of a structure:", false);
    table->shown_rows = memory->query->object ? table->shown_rows : minor_rows(memory);
    add_part_columns(table);
    for (guint i = 0; i < rows->len; i++) {
        add_cost_cells(table, rows->pdata[i], memory->query->metric);
        add_part(table, ((const Row *)rows->pdata[i])->leader);
    }
}

static void add_code_lines(const Memory *memory, const GPtrArray *rows)
{
    Table *table =
        add_cost_table(memory, "code", "By line of code, with its usual step in bytes:", false);
    table_add_column(table, "stride", "stride", 0);
    add_part_columns(table);
    add_code_columns(table);
    for (guint i = 0; i < rows->len; i++) {
        const Row *row = rows->pdata[i];
        add_cost_cells(table, row, memory->query->metric);
        table_add(table, row->leader->has_stride ? INTEGER_VALUE(row->leader->stride) : NO_VALUE);
        add_part(table, row->leader);
        add_code(table, row->place);
    }
}

static void find_leader(const Memory *memory, const Row *object, const GPtrArray *code)
{
    const Row *line = NULL;
    for (guint i = 0; !line; i++)
        if (same_object(code->pdata[i], object))
            line = code->pdata[i];
    g_autofree char *name = data_part_name(object->leader->object, "");
    g_autofree char *place = code_place_in_prose(line->place);
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s has %s of the %s %s. %s of those are in %s", name,
                    spell_share(object->cost, memory->total).text, spell_count(memory->total).text,
                    memory_metrics[memory->query->metric].noun,
                    spell_share(line->cost, object->cost).text, place);
    if (line->leader->has_stride && line->leader->stride)
        g_string_append_printf(text, ", at a stride of %s%s bytes",
                               line->leader->stride < 0 ? "-" : "",
                               spell_count(magnitude(line->leader->stride)).text);
    document_remark(memory->document, REMARK_FINDING, "%s.", text->str);
    const uint64_t *misses =
        memory->query->metric == MEMORY_LL_MISSES ? line->costs.ll_misses : line->costs.d1_misses;
    for (int kind = 0; memory->query->metric != MEMORY_ACCESSES && kind < MISS_KINDS; kind++)
        if (misses[kind] > line->cost / 2)
            document_remark(memory->document, REMARK_FINDING, "Those are mostly %s misses: %s.",
                            miss_kinds[kind].name, miss_kinds[kind].advice);
}

static void suggest_next(const Memory *memory, const DataObject *leader)
{
    const MemoryQuery *query = memory->query;
    g_autofree char *options = selection_options(query->selection);
    g_autofree char *line = leader->site.location ? location_text(leader->site.location) : NULL;
    g_autofree char *word = shell_word(line ?: leader->name);
    if (!query->object)
        document_suggest(memory->document, "only that object", "memory %s--object=%s", options,
                         word);
    if (query->metric != MEMORY_LL_MISSES)
        document_suggest(memory->document, "what goes to main memory",
                         "memory %s--metric=ll_misses", options);
    if (memory->profile->most_threads > 1)
        document_suggest(memory->document, "lines that threads fight over", "sharing %s", options);
}

static void set_totals(Memory *memory)
{
    DataCosts totals = {0};
    for (guint i = 0; i < memory->profile->accesses->len; i++)
        add_costs(&totals, &g_array_index(memory->profile->accesses, DataAccess, i).costs);
    memory->total = cost_of(&totals, memory->query->metric);
    document_set(memory->document, "metric",
                 text_value(memory_metrics[memory->query->metric].name));
    for (MemoryMetric metric = 0; metric < G_N_ELEMENTS(memory_metrics); metric++)
        document_set(memory->document, memory_metrics[metric].name,
                     COUNT_VALUE(cost_of(&totals, metric)));
}

/* Sets a flag for each object. False if `pattern` matches none. */
static bool choose_objects(const DataProfile *profile, const char *pattern, bool *chosen)
{
    bool any = !pattern;
    for (guint i = 0; i < profile->accesses->len; i++) {
        const DataObject *object = g_array_index(profile->accesses, DataAccess, i).object;
        any |= chosen[object->index] = !pattern || data_name_matches(object, object->name, pattern);
    }
    return any;
}

Document *analyse_memory(const Model *model, const MemoryQuery *query, GError **error)
{
    g_autoptr(DataProfile) profile = data_profile_load(model, query->selection, error);
    if (!profile)
        return NULL;
    g_autoptr(GArray) flags =
        g_array_set_size(g_array_new(FALSE, TRUE, sizeof(bool)), profile->objects->len);
    bool *chosen = (bool *)flags->data;
    if (!choose_objects(profile, query->object, chosen)) {
        no_such_data_object(query->object, error);
        return NULL;
    }
    Memory memory = {model, query, profile, chosen, data_document_new("memory", model, profile), 0};
    set_totals(&memory);
    g_autoptr(GPtrArray) objects = group(&memory, BY_OBJECT);
    g_autoptr(GPtrArray) code = group(&memory, BY_CODE);
    add_objects(&memory, objects);
    add_code_lines(&memory, code);
    add_fields(&memory);
    if (profile->most_threads > 1 || query->placement.nodes)
        add_numa_table(memory.document, profile, chosen, query->placement, minor_rows(&memory));
    if (!code->len) {
        document_remark(memory.document, REMARK_FINDING, "There were no %s%s.",
                        memory_metrics[query->metric].noun, query->object ? " in that object" : "");
        return memory.document;
    }
    find_leader(&memory, objects->pdata[0], code);
    suggest_next(&memory, ((const Row *)objects->pdata[0])->leader->object);
    return memory.document;
}
