#include "analysis/diff/lines.h"

#include <string.h>

#include "analysis/diff/align.h"
#include "model/instructions.h"
#include "model/merge.h"
#include "output/numbers.h"

/* One line of one run. */
typedef struct {
    const Match *match;
    const Location *location;
    uint64_t cost, executed;
    uint64_t instructions; /* that it was compiled to, and that ran */
} Line;

typedef struct {
    const Comparison *comparison;
    const Metric *metric;
    Side side;
    GArray *lines; /* by the index of their location */
} Collector;

/* The lines of one function in one run. */
typedef struct {
    const Line *first;
    guint count;
} Listing;

static void collect(const Function *function, uint64_t address, const VgtCosts *costs, void *data)
{
    const Collector *collector = data;
    const Comparison *comparison = collector->comparison;
    const Module *module = comparison->module_of[collector->side][function->object->index];
    if (!module->has_lines[OLD] || !module->has_lines[NEW])
        return;
    const Location *location =
        source_locate(comparison->models[collector->side], function, address);
    if (!location)
        return;
    if (location->index >= collector->lines->len)
        g_array_set_size(collector->lines, location->index + 1);
    Line *line = &g_array_index(collector->lines, Line, location->index);
    line->match = match_of(comparison, collector->side, location->function);
    line->location = location;
    line->cost += metric_value(collector->metric, costs);
    line->executed += costs->of[VGT_INSTRUCTIONS];
    line->instructions += costs->of[VGT_INSTRUCTIONS] != 0;
}

static int compare_lines(gconstpointer a, gconstpointer b)
{
    const Line *left = a, *right = b;
    g_assert(left->match && right->match);
    if (left->match != right->match)
        return largest_first(right->match->index, left->match->index);
    int order = strcmp(left->location->file->name, right->location->file->name);
    return order ? order : largest_first(right->location->line, left->location->line);
}

/* In order of function and line, with a line's columns and inlined copies as one. */
static void add_to_line(void *sum, const void *more)
{
    Line *line = sum;
    const Line *other = more;
    line->cost += other->cost;
    line->executed += other->executed;
    line->instructions += other->instructions;
}

static GArray *lines_of(const Scope *scope, const Metric *metric, Side side)
{
    GArray *lines = g_array_new(FALSE, TRUE, sizeof(Line));
    Collector collector = {scope->comparison, metric, side, lines};
    instruction_walk(scope->comparison->models[side], &scope->selections[side], collect,
                     &collector);
    Line *line = (Line *)lines->data;
    guint kept = 0;
    for (guint i = 0; i < lines->len; i++)
        if (line[i].match)
            line[kept++] = line[i];
    sort_and_merge(g_array_set_size(lines, kept), compare_lines, add_to_line);
    return lines;
}

/* Either may be NULL. */
static void add_pair(GArray *changes, const Line *old, const Line *new)
{
    PairedLine pair = {.match = old ? old->match : new->match,
                       .locations = {old ? old->location : NULL, new ? new->location : NULL},
                       .costs = {old ? old->cost : 0, new ? new->cost : 0}};
    if (change_of(pair.costs))
        g_array_append_val(changes, pair);
}

/* Pairs lines one to one for as long as both runs have any, and leaves the rest single. */
static void pair_in_order(GArray *changes, const Listing listings[SIDE_COUNT], const Gap *stretch)
{
    for (size_t old = stretch->start[OLD], new = stretch->start[NEW];
         old < stretch->end[OLD] || new < stretch->end[NEW]; old++, new ++)
        add_pair(changes, old < stretch->end[OLD] ? &listings[OLD].first[old] : NULL,
                 new < stretch->end[NEW] ? &listings[NEW].first[new] : NULL);
}

static bool is_only_shifted(const Listing listings[SIDE_COUNT])
{
    const Line *old = listings[OLD].first, *new = listings[NEW].first;
    bool same = listings[OLD].count == listings[NEW].count;
    for (guint i = 1; same && i < listings[OLD].count; i++)
        same = old[i].location->line - old->location->line ==
               new[i].location->line - new->location->line;
    return same;
}

static GArray *tokens_of(const Listing *listing)
{
    GArray *tokens = g_array_sized_new(FALSE, FALSE, sizeof(Token), listing->count);
    for (const Line *line = listing->first; line < listing->first + listing->count; line++) {
        Token token = {.loose = hash_more(line->instructions, line->location->column)};
        token.strict = hash_more(token.loose, line->executed);
        g_array_append_val(tokens, token);
    }
    return tokens;
}

static void pair_listings(GArray *changes, const Listing listings[SIDE_COUNT])
{
    Gap alike = {0};
    if (listings[OLD].count && listings[NEW].count && !is_only_shifted(listings)) {
        g_autoptr(GArray) old = tokens_of(&listings[OLD]);
        g_autoptr(GArray) new = tokens_of(&listings[NEW]);
        g_autoptr(GArray) gaps = align((GArray *[]){old, new});
        for (guint i = 0; i < gaps->len; i++) {
            const Gap *gap = &g_array_index(gaps, Gap, i);
            memcpy(alike.end, gap->start, sizeof alike.end);
            pair_in_order(changes, listings, &alike);
            pair_in_order(changes, listings, gap);
            memcpy(alike.start, gap->end, sizeof alike.start);
        }
    }
    for (Side side = OLD; side < SIDE_COUNT; side++)
        alike.end[side] = listings[side].count;
    pair_in_order(changes, listings, &alike);
}

static int by_size(gconstpointer a, gconstpointer b)
{
    return largest_first(magnitude(change_of(((const PairedLine *)a)->costs)),
                         magnitude(change_of(((const PairedLine *)b)->costs)));
}

GArray *changed_lines(const Scope *scope, const Metric *metric)
{
    GArray *changes = g_array_new(FALSE, FALSE, sizeof(PairedLine));
    g_autoptr(GArray) old = lines_of(scope, metric, OLD);
    g_autoptr(GArray) new = lines_of(scope, metric, NEW);
    const GArray *lines[SIDE_COUNT] = {old, new};
    guint next[SIDE_COUNT] = {0};
    for (guint match = 0; match < scope->comparison->matches->len; match++) {
        Listing listings[SIDE_COUNT] = {0};
        for (Side side = OLD; side < SIDE_COUNT; side++) {
            for (; next[side] < lines[side]->len; next[side]++) {
                const Line *line = &g_array_index(lines[side], Line, next[side]);
                if (line->match->index != match)
                    break;
                if (!listings[side].count++)
                    listings[side].first = line;
            }
        }
        pair_listings(changes, listings);
    }
    g_array_sort(changes, by_size);
    return changes;
}

const Location *line_location(const PairedLine *line)
{
    return line->locations[line->locations[NEW] ? NEW : OLD];
}
