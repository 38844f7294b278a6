/* A pause lands on a call path with a chance equal to that path's share of the run. So pauses are
 * drawn from the profile, which knows every path however brief its calls. */
#include "analysis/stacks/pauses.h"

#include <math.h>

#include "model/path_walk.h"
#include "output/numbers.h"

enum {
    CYCLES_PER_NANOSECOND = 3,
    SHOWN_LINES = 12,
    SHOWN_STACKS = 8
};
/* For 95% of a normal distribution. */
#define Z 1.959964

/* A line that makes calls. Without debug information, all calls from one function to another. */
typedef struct {
    const Function *caller, *callee;
    const Function *found; /* what the pauses found it calling; NULL if that varied */
    const Location *site;
    uint64_t exact, pauses;
    guint times_on_path;
} Line;

typedef struct {
    Line *line; /* NULL for an outermost frame */
    const Function *function;
    uint64_t passed_before, drawn_before;
} Frame;

typedef struct {
    GPtrArray *names;
    uint64_t pauses;
} Stack;

typedef struct {
    const PauseQuery *query;
    const Function *entry;
    GArray *instants, *frames;
    uint64_t passed, drawn;
    GHashTable *lines, *stacks;
    GPtrArray *drawn_lines, *drawn_stacks;
} Sampler;

static guint hash_line(gconstpointer data)
{
    const Line *line = data;
    return line->caller->index * 31337 + (line->site ? line->site->line : line->callee->index);
}

static gboolean lines_are_equal(gconstpointer a, gconstpointer b)
{
    const Line *left = a, *right = b;
    if (left->caller != right->caller || !left->site != !right->site)
        return false;
    return left->site
               ? left->site->file == right->site->file && left->site->line == right->site->line
               : left->callee == right->callee;
}

static uint64_t weight_of(const PauseQuery *query, const PathStep *step)
{
    bool has_wall_time = query->in_real_time && !step->inlined && step->path;
    return step->self + (has_wall_time ? CYCLES_PER_NANOSECOND *
                                             step->image->stream->wall_nanoseconds[step->path]
                                       : 0);
}

static void add_weight(const PathStep *step, void *data)
{
    Sampler *sampler = data;
    sampler->passed += weight_of(sampler->query, step);
}

static Line *line_of(const Sampler *sampler, const PathStep *step)
{
    if (step->caller == sampler->entry)
        return NULL;
    Line key = {.caller = step->caller, .callee = step->function, .site = step->site};
    Line *line = g_hash_table_lookup(sampler->lines, &key);
    if (!line)
        g_hash_table_add(sampler->lines, line = g_memdup2(&key, sizeof key));
    return line;
}

static void count_stack(const Sampler *sampler, uint64_t pauses)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(sampler->frames->len, NULL, TRUE);
    for (guint i = 0; i < sampler->frames->len; i++)
        g_ptr_array_add(names,
                        (gpointer)function_name(g_array_index(sampler->frames, Frame, i).function));
    g_autofree char *key = g_strjoinv("\n", (char **)names->pdata);
    Stack *stack = g_hash_table_lookup(sampler->stacks, key);
    if (!stack) {
        stack = g_memdup2(&(Stack){g_steal_pointer(&names), 0}, sizeof *stack);
        g_hash_table_insert(sampler->stacks, g_steal_pointer(&key), stack);
        g_ptr_array_add(sampler->drawn_stacks, stack);
    }
    stack->pauses += pauses;
}

static void enter(const PathStep *step, void *data)
{
    Sampler *sampler = data;
    Frame frame = {line_of(sampler, step), step->function, sampler->passed, sampler->drawn};
    g_array_append_val(sampler->frames, frame);
    if (frame.line)
        frame.line->times_on_path++;
    sampler->passed += weight_of(sampler->query, step);
    while (sampler->drawn < sampler->instants->len &&
           g_array_index(sampler->instants, uint64_t, sampler->drawn) < sampler->passed)
        sampler->drawn++;
    if (sampler->drawn > frame.drawn_before)
        count_stack(sampler, sampler->drawn - frame.drawn_before);
}

static void leave(const PathStep *step G_GNUC_UNUSED, void *data)
{
    const Sampler *sampler = data;
    Frame frame = g_array_index(sampler->frames, Frame, sampler->frames->len - 1);
    g_array_set_size(sampler->frames, sampler->frames->len - 1);
    if (!frame.line || --frame.line->times_on_path)
        return;
    frame.line->exact += sampler->passed - frame.passed_before;
    if (sampler->drawn == frame.drawn_before)
        return;
    if (!frame.line->pauses)
        g_ptr_array_add(sampler->drawn_lines, frame.line);
    bool is_alike = !frame.line->pauses || frame.line->found == frame.function;
    frame.line->found = is_alike ? frame.function : NULL;
    frame.line->pauses += sampler->drawn - frame.drawn_before;
}

static GArray *draw_instants(const PauseQuery *query, uint64_t total)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(query->seed);
    GArray *instants = g_array_sized_new(FALSE, FALSE, sizeof(uint64_t), query->count);
    for (guint i = 0; i < query->count; i++) {
        uint64_t instant = (uint64_t)(g_rand_double(random) * (double)total);
        instant = MIN(instant, total - 1);
        g_array_append_val(instants, instant);
    }
    g_array_sort(instants, compare_integers);
    return instants;
}

/* Wilson's interval, which holds up for few pauses. `side` is -1 or 1. */
static double interval_end(uint64_t hits, guint count, int side)
{
    double share = (double)hits / count, spread = Z * Z / count;
    double end =
        (share + spread / 2 + side * Z * sqrt((share * (1 - share) + spread / 4) / count)) /
        (1 + spread);
    return side > 0 && hits == count ? 1 : CLAMP(end, 0, 1);
}

static int most_paused_line_first(gconstpointer a, gconstpointer b)
{
    const Line *left = *(Line *const *)a, *right = *(Line *const *)b;
    int order = largest_first(left->pauses, right->pauses);
    return order ? order : largest_first(left->exact, right->exact);
}

static int most_paused_stack_first(gconstpointer a, gconstpointer b)
{
    return largest_first((*(Stack *const *)a)->pauses, (*(Stack *const *)b)->pauses);
}

static void add_lines(Document *document, const Sampler *sampler, uint64_t total)
{
    guint count = sampler->query->count;
    Table *table = document_add_table(document, "lines");
    table->shown_rows = SHOWN_LINES;
    table_add_column(table, "pauses", "pauses", 0);
    table_add_column(table, "estimate", "share", 0);
    table_add_column(table, "low", NULL, 0);
    table_add_column(table, "high", NULL, 0);
    table_add_column(table, NULL, "95% in", 0);
    table_add_column(table, "exact", "exact", 0);
    add_line_columns(table);
    table_add_column(table, "function", NULL, COLUMN_WORDS);
    table_add_column(table, "callee", NULL, COLUMN_WORDS);
    table_add_column(table, NULL, "call", COLUMN_WORDS | COLUMN_ELASTIC | COLUMN_CALL_PATH);
    for (guint i = 0; i < sampler->drawn_lines->len; i++) {
        const Line *line = sampler->drawn_lines->pdata[i];
        double low = interval_end(line->pauses, count, -1),
               high = interval_end(line->pauses, count, 1);
        table_add(table, COUNT_VALUE(line->pauses));
        table_add(table, RATIO_VALUE(ratio_of(line->pauses, count)));
        table_add(table, RATIO_VALUE(low));
        table_add(table, RATIO_VALUE(high));
        table_add_printf(table, "%.0f-%.0f%%", floor(100 * low), ceil(100 * high));
        table_add(table, RATIO_VALUE(ratio_of(line->exact, total)));
        add_line(table, line->site);
        table_add(table, text_value(function_name(line->caller)));
        table_add(table, line->found ? text_value(function_name(line->found)) : NO_VALUE);
        table_add_printf(table, "%s > %s", function_name(line->caller),
                         line->found ? function_name(line->found) : "(several)");
    }
}

static void add_stacks(Document *document, const GPtrArray *stacks)
{
    Table *table = document_add_table(document, "stacks");
    table->shown_rows = SHOWN_STACKS;
    table_add_column(table, "pauses", "pauses", COLUMN_SUMMED);
    add_call_path_columns(table, "stack", "stack");
    for (guint i = 0; i < stacks->len; i++) {
        const Stack *stack = stacks->pdata[i];
        table_add(table, COUNT_VALUE(stack->pauses));
        add_call_path(table, stack->names);
    }
}

static bool is_programs_own(const Line *line)
{
    return line->site && !line->site->file->is_system;
}

/* The innermost call that is on most stacks, the program's own first; or else the commonest. */
static void find_leader(Document *document, const Sampler *sampler, uint64_t total)
{
    guint count = sampler->query->count;
    const Line *leader = NULL;
    for (guint i = 0; i < sampler->drawn_lines->len; i++) {
        const Line *line = sampler->drawn_lines->pdata[i];
        if (!leader ||
            (2 * line->pauses > count && is_programs_own(line) >= is_programs_own(leader)))
            leader = line;
    }
    if (!leader) {
        document_remark(document, REMARK_FINDING, "None of the pauses was inside a call.");
        return;
    }
    g_autofree char *caller = function_in_prose(leader->caller),
                    *callee = leader->found ? function_in_prose(leader->found)
                                            : g_strdup("several functions");
    g_autofree char *where =
        leader->site ? g_strdup_printf(" at %s:%u", leader->site->file->name, leader->site->line)
                     : g_strdup("");
    document_remark(document, REMARK_FINDING,
                    "%s of %s pauses found %s calling %s%s; its exact share is %s.",
                    spell_count(leader->pauses).text, spell_count(count).text, caller, callee,
                    where, spell_share(leader->exact, total).text);
}

static void free_stack(gpointer data)
{
    g_ptr_array_unref(((Stack *)data)->names);
    g_free(data);
}

Document *analyse_pauses(const Model *model, const PauseQuery *query, GError **error)
{
    Selection selection = *query->selection;
    if (query->in_real_time)
        selection.metric = metric_find("cycles", NULL);
    Sampler sampler = {.query = query, .entry = model->symbols->entry};
    path_walk(model, &selection, add_weight, NULL, &sampler);
    uint64_t total = sampler.passed;
    if (!total) {
        g_autofree char *where = selection_describe(&selection);
        set_error(error, "there were no %s%s to pause at", selection.metric->noun, where);
        return NULL;
    }
    g_autoptr(GArray) instants = draw_instants(query, total),
                      frames = g_array_new(FALSE, FALSE, sizeof(Frame));
    g_autoptr(GHashTable) lines = g_hash_table_new_full(hash_line, lines_are_equal, g_free, NULL);
    g_autoptr(GHashTable) stacks =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_stack);
    g_autoptr(GPtrArray) drawn_lines = g_ptr_array_new(), drawn_stacks = g_ptr_array_new();
    sampler = (Sampler){query,  model->symbols->entry, instants,    frames, 0, 0, lines,
                        stacks, drawn_lines,           drawn_stacks};
    path_walk(model, &selection, enter, leave, &sampler);
    g_ptr_array_sort(drawn_lines, most_paused_line_first);
    g_ptr_array_sort(drawn_stacks, most_paused_stack_first);

    Document *document = cost_document_new("stacks", model, &selection);
    document_set(document, "pauses", COUNT_VALUE(query->count));
    document_set(document, "seed", COUNT_VALUE(query->seed));
    document_set(document, "real_time", FLAG_VALUE(query->in_real_time));
    find_leader(document, &sampler, total);
    add_lines(document, &sampler, total);
    add_stacks(document, drawn_stacks);
    if (query->in_real_time)
        document_remark(document, REMARK_NOTE,
                        "Pauses fall in each thread's time: real time in syscalls and waits, and "
                        "estimated cycles at %d GHz. Resolution: 1 ns.",
                        CYCLES_PER_NANOSECOND);
    else
        document_remark(
            document, REMARK_NOTE, "Resolution: a pause can fall on any one of the %s %s.%s",
            spell_count(total).text, selection.metric->noun,
            model->has_wall_time
                ? ""
                : " Blocked time counts only in a run recorded with " WALL_TIME_OPTION ".");
    g_autofree char *options = selection_options(query->selection);
    document_suggest(document, "all lines, exactly", "top --by=line %s", options);
    return document;
}
