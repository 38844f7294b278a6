#include "analysis/data/sharing.h"

#include <inttypes.h>

#include "analysis/data/shared_ranges.h"
#include "analysis/data/sharing_list.h"
#include "output/fit.h"
#include "output/numbers.h"

enum {
    DETAILED_LINES = 3,
    NAMED_PARTS = 3
};

static const char *kind_of(const SharedLine *line)
{
    return line->is_true ? "true" : "false";
}

/* ---- For programs ---- */

/* Three lists: the fields, the code that reads and the code that writes. */
static void add_lists(Table *table, const GArray *code)
{
    g_autoptr(GPtrArray) fields = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    g_autoptr(GPtrArray) readers = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    g_autoptr(GPtrArray) writers = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    for (guint i = 0; i < code->len; i++) {
        const SharedRange *range = &g_array_index(code, SharedRange, i);
        add_distinct(fields, data_part_brief(range->use->object, range->use->field));
        if (range->reads || range->atomics)
            add_distinct(readers, code_place_text(range->place));
        if (range_changes(range))
            add_distinct(writers, code_place_text(range->place));
    }
    table_add(table, LIST_VALUE(fields->pdata));
    table_add(table, LIST_VALUE(readers->pdata));
    table_add(table, LIST_VALUE(writers->pdata));
}

static void add_line_table(const Sharing *sharing)
{
    static const char *const keys[] = {
        "object",  "process", "address", "offset", "spells",  "false_bounces", "true_bounces",
        "threads", "remedy",  "advice",  "fields", "readers", "writers"};
    Table *table = document_add_table(sharing->document, "lines");
    table->is_for_programs = true;
    table_add_column(table, "kind", NULL, 0);
    table_add_column(table, "bounces", NULL, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
        table_add_column(table, keys[i], NULL, 0);
    add_data_object_columns(table);
    for (guint i = 0; i < sharing->listed->len; i++) {
        const Listed *listed = &g_array_index(sharing->listed, Listed, i);
        const SharedLine *line = listed->line;
        g_autoptr(GArray) threads = shared_threads(listed->ranges, 0);
        g_autofree char *thread_text = spell_threads(threads);
        table_add(table, text_value(kind_of(line)));
        table_add(table, COUNT_VALUE(line->bounces));
        table_add(table, text_value(listed->name));
        table_add(table, INTEGER_VALUE(line->process->number));
        table_add_printf(table, "0x%" PRIx64, line->address);
        table_add(table,
                  line->object->kind <= VGT_DATA_FRAME ? INTEGER_VALUE(line->offset) : NO_VALUE);
        table_add(table, COUNT_VALUE(line->spells));
        table_add(table, COUNT_VALUE(line->bounces - line->true_bounces));
        table_add(table, COUNT_VALUE(line->true_bounces));
        table_add(table, text_value(thread_text));
        table_add(table, text_value(listed->remedy));
        table_add(table, text_value(listed->advice));
        add_lists(table, listed->code);
        add_data_object(table, line->object);
    }
}

/* ---- Ranges, for both ---- */

static Table *add_range_table(Document *document, const char *key, bool shows_atomics)
{
    Table *table = document_add_table(document, key);
    table_add_column(table, "cache_line", NULL, 0);
    table_add_column(table, "address", NULL, COLUMN_WORDS);
    table_add_column(table, "object", NULL, COLUMN_WORDS);
    table_add_column(table, "bytes", "bytes", COLUMN_WORDS | COLUMN_ELASTIC);
    table_add_column(table, "field", "field", COLUMN_WORDS | COLUMN_ELASTIC);
    table_add_column(table, "threads", "threads", COLUMN_WORDS | COLUMN_ELASTIC);
    table_add_column(table, NULL, NULL, COLUMN_RANK);
    table_add_column(table, "reads", "reads", COLUMN_SUMMED);
    table_add_column(table, "writes", "writes", COLUMN_SUMMED);
    table_add_column(table, "atomics", shows_atomics ? "atomics" : NULL, COLUMN_SUMMED);
    add_code_columns(table);
    return table;
}

static uint64_t address_of(const SharedLine *line, const SharedRange *range)
{
    return line->address + __builtin_ctzll(range->use->mask);
}

static void add_ranges(Table *table, const Listed *listed, guint index)
{
    for (guint i = 0; i < listed->code->len; i++) {
        const SharedRange *range = &g_array_index(listed->code, SharedRange, i);
        g_autofree char *bytes = spell_mask(range->use->mask);
        g_autofree char *field = data_part_brief(range->use->object, range->use->field);
        g_autofree char *threads = spell_threads(range->threads);
        table_add(table, INTEGER_VALUE(index));
        table_add_printf(table, "0x%" PRIx64, address_of(listed->line, range));
        table_add(table, text_value(range->use->object->name));
        table_add(table, text_value(bytes));
        table_add(table, text_value(field));
        table_add(table, text_value(threads));
        table_add(table, COUNT_VALUE(range_weight(range)));
        table_add(table, COUNT_VALUE(range->reads));
        table_add(table, COUNT_VALUE(range->writes));
        table_add(table, COUNT_VALUE(range->atomics));
        add_code(table, range->place);
    }
}

/* ---- For people ---- */

/* The caller frees it. */
static char *title_of(const Listed *listed)
{
    const DataObject *object = listed->line->object;
    if (object->kind == VGT_DATA_FRAME && !g_str_equal(listed->name, object->name))
        return g_strdup_printf("%s on the %s", listed->name, object->name);
    if (object->kind != VGT_DATA_HEAP)
        return g_strdup(object->name);
    g_autofree char *type = object->type ? data_part_in_prose(object, "") : NULL;
    g_autofree char *site = drop_templates(object->name, 0);
    return type ? g_strdup_printf("%s on the %s", type, site) : g_strconcat("the ", site, NULL);
}

static bool same_story(const Listed *a, const Listed *b)
{
    return a->line->object == b->line->object && a->line->is_true == b->line->is_true &&
           g_str_equal(a->name, b->name);
}

/* Whether it is the worst line of its object and kind, which speaks for the others. */
static bool leads(const GArray *listed, guint index)
{
    for (guint i = index; i-- > 0;)
        if (same_story(&g_array_index(listed, Listed, i), &g_array_index(listed, Listed, index)))
            return false;
    return true;
}

static void add_overview(const Sharing *sharing)
{
    const GArray *all = sharing->listed;
    Table *table = document_add_table(sharing->document, NULL);
    table->shown_rows = sharing->query->shown_rows;
    table_add_column(table, NULL, "bounces", COLUMN_SUMMED);
    table_add_column(table, NULL, "lines", COLUMN_SUMMED);
    table_add_column(table, NULL, "sharing", COLUMN_WORDS);
    table_add_column(table, NULL, "object", COLUMN_WORDS | COLUMN_ELASTIC);
    for (guint i = 0; i < all->len; i++) {
        const Listed *leader = &g_array_index(all, Listed, i);
        if (!leads(all, i))
            continue;
        uint64_t lines = 0, bounces = 0;
        for (const Listed *other = leader; other < &g_array_index(all, Listed, all->len); other++) {
            lines += same_story(leader, other);
            bounces += same_story(leader, other) ? other->line->bounces : 0;
        }
        g_autofree char *title = title_of(leader);
        table_add(table, COUNT_VALUE(bounces));
        table_add(table, COUNT_VALUE(lines));
        table_add(table, text_value(kind_of(leader->line)));
        table_add(table, text_value(title));
    }
}

static void append_written_parts(GString *text, const Listed *listed)
{
    g_autoptr(GPtrArray) seen = g_ptr_array_new_with_free_func(g_free);
    uint64_t least = ranges_least_telling(listed->ranges);
    for (guint i = 0; i < listed->ranges->len; i++) {
        const SharedRange *range = &g_array_index(listed->ranges, SharedRange, i);
        if (range_changes(range) <= least)
            continue;
        guint before = seen->len;
        add_distinct(seen, data_part_in_prose(range->use->object, range->use->field));
        if (seen->len > before && before < NAMED_PARTS)
            g_string_append_printf(text, "%s%s at 0x%" PRIx64, before ? ", " : "",
                                   (const char *)seen->pdata[before],
                                   address_of(listed->line, range));
    }
    if (seen->len > NAMED_PARTS)
        g_string_append_printf(text, " and %u more", seen->len - NAMED_PARTS);
}

static void add_detail(const Sharing *sharing, const Listed *listed)
{
    const SharedLine *line = listed->line;
    g_autofree char *title = title_of(listed);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s sharing in %s: up to %s bounces of one line",
                    line->is_true ? "True" : "False", title, spell_count(line->bounces).text);
    if (line->spells > 1)
        g_string_append_printf(text, ", over %s blocks or spells of use",
                               spell_count(line->spells).text);
    if (sharing->model->processes->len > 1)
        g_string_append_printf(text, ", in process %u", line->process->number);
    g_string_append(text, ". Threads write ");
    append_written_parts(text, listed);
    g_string_append_printf(text, ". %s", listed->advice);
    guint telling = 0;
    uint64_t least = ranges_least_telling(listed->code), atomics = 0;
    for (guint i = 0; i < listed->code->len; i++) {
        telling += range_weight(&g_array_index(listed->code, SharedRange, i)) >= least;
        atomics += g_array_index(listed->code, SharedRange, i).atomics;
    }
    Table *table = add_range_table(sharing->document, NULL, atomics);
    table->title = g_string_free(text, FALSE);
    table->shown_rows = MIN(sharing->query->shown_rows, telling);
    add_ranges(table, listed, 0);
}

static void add_details(const Sharing *sharing)
{
    const GArray *all = sharing->listed;
    guint left = sharing->query->shown_rows ? DETAILED_LINES : G_MAXUINT;
    bool has_true = false;
    for (guint i = 0; i < all->len; i++) {
        const Listed *listed = &g_array_index(all, Listed, i);
        /* However much false sharing there is, the worst true sharing is shown too. */
        bool is_first_true = listed->line->is_true && !has_true;
        has_true |= listed->line->is_true;
        if (is_first_true || (left && (sharing->query->object || leads(all, i)))) {
            add_detail(sharing, listed);
            left -= left > 0;
        }
    }
}

static void find_worst(const Sharing *sharing, bool is_true)
{
    bool has_false_part = false;
    for (guint i = 0; i < sharing->listed->len; i++) {
        const Listed *listed = &g_array_index(sharing->listed, Listed, i);
        has_false_part |= sharing_is_partly_false(listed->line, listed->ranges);
        if (listed->line->is_true != is_true)
            continue;
        g_autofree char *title = title_of(listed);
        g_autoptr(GArray) threads =
            shared_threads(listed->ranges, ranges_least_telling(listed->ranges));
        g_autofree char *thread_text = spell_threads(threads);
        document_remark(sharing->document, REMARK_FINDING,
                        "%s sharing in %s: threads %s use %s bytes of a cache line, which could "
                        "bounce %s times.",
                        is_true ? "True" : "False", title, thread_text,
                        is_true ? "the same" : "different",
                        spell_count(listed->line->bounces).text);
        return;
    }
    if (!is_true)
        document_remark(sharing->document, REMARK_FINDING,
                        has_false_part
                            ? "False sharing was found only in lines that are truly shared too."
                            : "No false sharing was found.");
}

static void find_nothing(const Sharing *sharing)
{
    if (sharing->profile->most_threads < 2)
        document_remark(sharing->document, REMARK_FINDING,
                        "No sharing: no process had more than one thread.");
    else
        document_remark(
            sharing->document, REMARK_FINDING,
            "No sharing was found: none of the program's cache lines could bounce between "
            "threads %s times or more.",
            spell_count(sharing->query->min_bounces).text);
}

static void account_for(const Sharing *sharing, const char *key, LeftOut left_out, const char *what)
{
    document_set(sharing->document, key, COUNT_VALUE(left_out.bounces));
    if (left_out.spells)
        document_remark(sharing->document, REMARK_NOTE, "Not listed: %s bounces in %s line%s %s.",
                        spell_count(left_out.bounces).text, spell_count(left_out.spells).text,
                        plural(left_out.spells), what);
}

static void add_remarks(const Sharing *sharing)
{
    if (sharing->listed->len) {
        find_worst(sharing, false);
        find_worst(sharing, true);
        document_remark(sharing->document, REMARK_NOTE,
                        "Bounces are for the worst schedule that thread creation and join allow. "
                        "Locks, barriers and queues may allow fewer.");
    } else {
        find_nothing(sharing);
    }
    account_for(sharing, "lesser_bounces", sharing->lesser, "that each bounce less");
    account_for(sharing, "runtime_bounces", sharing->of_runtime,
                "of the C library and other runtimes, which --system-code shows");
    g_autofree char *options = selection_options(sharing->query->selection);
    document_suggest(sharing->document, "misses by object, and NUMA", "memory %s", options);
}

Document *analyse_sharing(const Model *model, const SharingQuery *query, GError **error)
{
    g_autoptr(DataProfile) profile = data_profile_load(model, query->selection, error);
    if (!profile)
        return NULL;
    Sharing sharing = {.model = model, .query = query, .profile = profile};
    sharing_list_lines(&sharing);
    g_autoptr(GArray) listed = sharing.listed;
    if (query->object && !sharing.any_matches) {
        no_such_data_object(query->object, error);
        return NULL;
    }
    sharing.document = data_document_new("sharing", model, profile);
    add_remarks(&sharing);
    add_overview(&sharing);
    add_details(&sharing);
    add_line_table(&sharing);
    Table *ranges = add_range_table(sharing.document, "ranges", true);
    ranges->is_for_programs = true;
    for (guint i = 0; i < listed->len; i++)
        add_ranges(ranges, &g_array_index(listed, Listed, i), i);
    return sharing.document;
}
