#include "analysis/data/shared_ranges.h"

#include <string.h>

#include "model/entry_points.h"

enum {
    TELLING_DIVISOR = 50
};

static void add_number(GArray *numbers, guint number)
{
    guint at = numbers->len;
    while (at && g_array_index(numbers, guint, at - 1) > number)
        at--;
    if (!at || g_array_index(numbers, guint, at - 1) != number)
        g_array_insert_val(numbers, at, number);
}

static void clear_range(void *range)
{
    g_array_unref(((SharedRange *)range)->threads);
}

static SharedRange *range_for(GArray *ranges, const SharedUse *use, CodePlace place)
{
    for (guint i = 0; i < ranges->len; i++) {
        SharedRange *range = &g_array_index(ranges, SharedRange, i);
        if (range->use->mask == use->mask && range->use->object == use->object &&
            range->use->offset == use->offset && code_places_equal(range->place, place))
            return range;
    }
    SharedRange new = {
        .use = use, .place = place, .threads = g_array_new(FALSE, FALSE, sizeof(guint))};
    g_array_append_val(ranges, new);
    return &g_array_index(ranges, SharedRange, ranges->len - 1);
}

static int compare_ranges(gconstpointer a, gconstpointer b)
{
    const SharedRange *left = a, *right = b;
    return __builtin_ctzll(left->use->mask) - __builtin_ctzll(right->use->mask)
               ?: largest_first(right->use->mask, left->use->mask)
                      ?: largest_first(range_changes(left), range_changes(right));
}

GArray *shared_ranges_of(const Model *model, const DataProfile *profile, const SharedLine *line,
                         bool by_code)
{
    GArray *ranges = g_array_new(FALSE, FALSE, sizeof(SharedRange));
    g_array_set_clear_func(ranges, clear_range);
    for (guint i = 0; i < line->use_count; i++) {
        const SharedUse *use = &g_array_index(profile->uses, SharedUse, line->first_use + i);
        SharedRange *range =
            range_for(ranges, use,
                      by_code ? code_place_at(model, use->function, use->address) : (CodePlace){0});
        bool updates = use->kind == VGT_ACCESS_UPDATE;
        range->reads += use->kind == VGT_ACCESS_READ || updates ? use->count : 0;
        range->writes += use->kind == VGT_ACCESS_WRITE || updates ? use->count : 0;
        range->atomics += use->kind == VGT_ACCESS_ATOMIC ? use->count : 0;
        add_number(range->threads, use->thread);
    }
    g_array_sort(ranges, compare_ranges);
    return ranges;
}

GArray *shared_threads(const GArray *ranges, uint64_t least)
{
    GArray *all = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < ranges->len; i++) {
        const SharedRange *range = &g_array_index(ranges, SharedRange, i);
        for (guint j = 0; range_weight(range) >= least && j < range->threads->len; j++)
            add_number(all, g_array_index(range->threads, guint, j));
    }
    return all;
}

static GString *spell_numbers(const guint *numbers, guint count)
{
    GString *text = g_string_new(NULL);
    for (guint first = 0, last; first < count; first = last + 1) {
        for (last = first; last + 1 < count && numbers[last + 1] == numbers[last] + 1;)
            last++;
        g_string_append_printf(text, "%s%u", first ? "," : "", numbers[first]);
        if (last > first)
            g_string_append_printf(text, "-%u", numbers[last]);
    }
    return text;
}

char *spell_threads(const GArray *threads)
{
    const guint *numbers = (const guint *)threads->data;
    bool has_others = threads->len && !numbers[0];
    GString *text = spell_numbers(numbers + has_others, threads->len - has_others);
    if (has_others)
        g_string_append(text, text->len ? ",others" : "others");
    return g_string_free(text, FALSE);
}

char *spell_mask(uint64_t mask)
{
    guint bytes[VGT_SHARED_LINE_BYTES], count = 0;
    for (; mask; mask &= mask - 1)
        bytes[count++] = __builtin_ctzll(mask);
    return g_string_free(spell_numbers(bytes, count), FALSE);
}

/* ---- Advice ---- */

static const SharedRange *most_changed(const GArray *ranges)
{
    const SharedRange *best = (const SharedRange *)ranges->data;
    for (guint i = 1; i < ranges->len; i++)
        if (range_changes(&g_array_index(ranges, SharedRange, i)) > range_changes(best))
            best = &g_array_index(ranges, SharedRange, i);
    return best;
}

uint64_t ranges_least_telling(const GArray *ranges)
{
    return range_changes(most_changed(ranges)) / TELLING_DIVISOR;
}

/* The busiest range that lies beside `writer` and that some other thread uses. May be `writer`. */
static const SharedRange *victim_of(const GArray *ranges, const SharedRange *writer)
{
    const SharedRange *best = writer;
    uint64_t most = 0;
    for (guint i = 0; i < ranges->len; i++) {
        const SharedRange *range = &g_array_index(ranges, SharedRange, i);
        uint64_t weight = MIN(range->reads, range_changes(writer)) + 2 * range_changes(range);
        bool same_thread = range->threads->len == 1 && writer->threads->len == 1 &&
                           *(guint *)range->threads->data == *(guint *)writer->threads->data;
        if (!(range->use->mask & writer->use->mask) && !same_thread && weight > most) {
            best = range;
            most = weight;
        }
    }
    return best;
}

/* The bracket, dot or plus that opens the first part in which two fields differ, or else 0. */
static char parting_of(const char *one, const char *other)
{
    char opener = 0;
    for (bool in_index = false; *one; one++, other++) {
        if (!in_index && strchr("[.+", *one))
            opener = *one;
        in_index = *one == '[' || (in_index && *one != ']');
        if (*one != *other)
            break;
    }
    return opener;
}

static char *advise_on_false(const GArray *ranges, const char **remedy)
{
    const SharedRange *writer = most_changed(ranges), *victim = victim_of(ranges, writer);
    const SharedUse *one = writer->use, *other = victim->use;
    if (one->mask > other->mask) {
        one = victim->use;
        other = writer->use;
    }
    char parting = parting_of(one->field, other->field);
    bool is_one_place = one->object == other->object && one->offset == other->offset;
    *remedy = "pad";
    if (!is_one_place && one->object->kind == VGT_DATA_HEAP)
        return g_strdup("Separate blocks share the line: allocate each with 64-byte alignment and "
                        "size, as aligned_alloc(64, ...) or alignas(64) does.");
    if (is_one_place && parting == '[')
        return g_strdup("Pad each thread's element to a line of its own with alignas(64), or let "
                        "each thread work in a local variable and store the result once.");
    if (is_one_place && parting != '.' && (parting || one->object->kind != VGT_DATA_FRAME))
        return g_strdup("Pad each thread's part to a 64-byte line of its own.");
    *remedy = "split";
    g_autofree char *first = data_part_in_prose(one->object, one->field);
    g_autofree char *second = data_part_in_prose(other->object, other->field);
    return g_strdup_printf("Split %s and %s onto separate lines, as with alignas(64) on both.",
                           first, second);
}

static bool speaks_of_lock(const char *name)
{
    g_autofree char *lower = g_ascii_strdown(name, -1);
    return g_regex_match_simple("(?<![bc])lock|mutex|spin|sem_", lower, 0, 0);
}

static bool holds_lock(const GArray *code)
{
    for (guint i = 0; i < code->len; i++) {
        const SharedRange *range = &g_array_index(code, SharedRange, i);
        const SharedUse *use = range->use;
        if (range->atomics &&
            ((use->function && function_role(use->function) == ROLE_LOCKS) ||
             (range->place.function && speaks_of_lock(function_name(range->place.function))) ||
             speaks_of_lock(use->object->name) || speaks_of_lock(use->field)))
            return true;
    }
    return false;
}

static bool have_common_thread(const SharedRange *one, const SharedRange *other)
{
    for (guint i = 0; i < one->threads->len; i++)
        for (guint j = 0; j < other->threads->len; j++)
            if (g_array_index(one->threads, guint, i) == g_array_index(other->threads, guint, j))
                return true;
    return false;
}

/* Two teams, each with its own bytes, could bounce the line as often within a team as between them.
 */
bool sharing_is_partly_false(const SharedLine *line, const GArray *ranges)
{
    const SharedRange *writer = most_changed(ranges), *victim = victim_of(ranges, writer);
    return line->true_bounces < line->bounces - line->bounces / 4 ||
           (!have_common_thread(writer, victim) &&
            range_weight(victim) >= range_changes(writer) / 4);
}

char *sharing_advice(const SharedLine *line, const GArray *ranges, const GArray *code,
                     const char **remedy)
{
    if (!line->is_true)
        return advise_on_false(ranges, remedy);
    bool is_lock = holds_lock(code);
    *remedy = is_lock ? "finer_lock" : "per_thread";
    return g_strconcat(
        is_lock ? "They take the same lock, so padding will not end it: use a finer lock, one for "
                  "each part of the data, or take it less often."
                : "They use the same bytes, so padding will not end it: give each thread its own "
                  "copy and combine them at the end, or write less often.",
        sharing_is_partly_false(line, ranges)
            ? " Part of it is false sharing, which moving the other fields away would end."
            : "",
        NULL);
}
