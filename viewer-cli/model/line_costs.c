#include "model/line_costs.h"

#include "model/instructions.h"
#include "model/path_walk.h"
#include "trace/costs.h"

typedef struct {
    LineCost cost;
    guint times_on_path;
} Line;

/* The instructions that one body has on one line. */
typedef struct {
    Line *line;
    uint64_t weight;
    uint64_t covered; /* the body's self cost on paths that have this line among their calls */
} Part;

/* A real function without what is inlined into it, or one inlined copy. */
typedef struct {
    const Function *function;
    GArray *parts;
    uint64_t weight, self;
} Body;

typedef struct {
    const Model *model;
    const bool *focus;
    GPtrArray *lines, *bodies;
    GHashTable *by_key;          /* file and line, or a Function, to its Line */
    GPtrArray *line_of_location; /* by index */
    GPtrArray *body_of_owner;    /* functions by index, and then inlined copies */
} Tally;

static gpointer *slot_at(GPtrArray *array, guint index)
{
    if (index >= array->len)
        g_ptr_array_set_size(array, (int)(2 * index + 1));
    return &array->pdata[index];
}

static Line *intern_line(Tally *tally, const Location *location, const Function *function)
{
    uint64_t key =
        location ? (uint64_t)(location->file->index + 1) << 32 | location->line : function->index;
    Line *line = g_hash_table_lookup(tally->by_key, GSIZE_TO_POINTER(key));
    if (!line) {
        line =
            g_memdup2(&(Line){.cost = {.location = location, .function = function}}, sizeof *line);
        g_ptr_array_add(tally->lines, line);
        g_hash_table_insert(tally->by_key, GSIZE_TO_POINTER(key), line);
    }
    return line;
}

static bool is_in_focus(const Tally *tally, const Function *function)
{
    return !tally->focus || tally->focus[function->index];
}

/* NULL without a location, and outside the focus. */
static Line *line_at(Tally *tally, const Location *location)
{
    if (!location || !is_in_focus(tally, location->function))
        return NULL;
    gpointer *line = slot_at(tally->line_of_location, location->index);
    if (!*line)
        *line = intern_line(tally, location, location->function);
    return *line;
}

static Body *body_of(Tally *tally, const Function *function, const InlinedCopy *copy)
{
    gpointer *body =
        slot_at(tally->body_of_owner,
                copy ? tally->model->symbols->functions->len + copy->index : function->index);
    if (!*body) {
        *body = g_memdup2(
            &(Body){.function = function, .parts = g_array_new(FALSE, FALSE, sizeof(Part))},
            sizeof(Body));
        g_ptr_array_add(tally->bodies, *body);
    }
    return *body;
}

static void free_body(gpointer body)
{
    g_array_unref(((Body *)body)->parts);
    g_free(body);
}

static void add_instruction(Tally *tally, const InstructionCost *instruction)
{
    const Function *function = instruction->function;
    uint64_t weight = instruction->cost;
    if (!is_in_focus(tally, function) && !source_has_inlining(tally->model, function->object))
        return;
    const Location *location = source_locate(tally->model, function, instruction->address);
    function = location ? location->function : function;
    if (!is_in_focus(tally, function))
        return;
    Body *body = body_of(tally, function, location ? location->copy : NULL);
    Line *line = location ? line_at(tally, location) : intern_line(tally, NULL, function);
    Part *last = body->parts->len ? &g_array_index(body->parts, Part, body->parts->len - 1) : NULL;
    if (last && last->line == line)
        last->weight += weight;
    else
        g_array_append_vals(body->parts, &(Part){.line = line, .weight = weight}, 1);
    body->weight += weight;
}

static int compare_lines(const LineCost *left, const LineCost *right)
{
    if (!left->location || !right->location)
        return (!left->location - !right->location)
                   ?: largest_first(right->function->index, left->function->index);
    return g_strcmp0(left->location->file->path, right->location->file->path)
               ?: largest_first(right->location->line, left->location->line);
}

static int compare_parts(gconstpointer a, gconstpointer b)
{
    const Line *left = ((const Part *)a)->line, *right = ((const Part *)b)->line;
    return left == right ? 0 : compare_lines(&left->cost, &right->cost);
}

static void merge_parts(gpointer data, gpointer unused G_GNUC_UNUSED)
{
    GArray *parts = ((Body *)data)->parts;
    g_array_sort(parts, compare_parts);
    Part *part = (Part *)parts->data;
    guint kept = 0;
    for (guint i = 0; i < parts->len; i++) {
        if (kept && part[kept - 1].line == part[i].line)
            part[kept - 1].weight += part[i].weight;
        else
            part[kept++] = part[i];
    }
    g_array_set_size(parts, kept);
}

static void enter(const PathStep *step, void *data)
{
    Tally *tally = data;
    Line *site = line_at(tally, step->site);
    if (site) {
        site->times_on_path++;
        /* A call through a PLT goes on as a second call from the same site. */
        site->cost.calls += step->function->kind == VGT_FUNCTION_PLT ? 0 : step->calls;
    }
    if (!step->self || !is_in_focus(tally, step->function))
        return;
    Body *body = body_of(tally, step->function, step->copy);
    body->self += step->self;
    for (guint i = 0; i < body->parts->len; i++) {
        Part *part = &g_array_index(body->parts, Part, i);
        part->covered += part->line->times_on_path ? step->self : 0;
    }
}

static void leave(const PathStep *step, void *data)
{
    Line *site = line_at(data, step->site);
    if (site && --site->times_on_path == 0)
        site->cost.inclusive += step->inclusive;
}

static void share_out(gpointer data, gpointer tally)
{
    const Body *body = data;
    if (!body->weight) {
        Line *line = intern_line(tally, NULL, body->function);
        line->cost.self += body->self;
        line->cost.inclusive += body->self;
        return;
    }
    uint64_t passed = 0, given = 0;
    for (guint i = 0; body->self && i < body->parts->len; i++) {
        const Part *part = &g_array_index(body->parts, Part, i);
        passed += part->weight;
        uint64_t self = scaled(passed, body->self, body->weight) - given;
        given += self;
        part->line->cost.self += self;
        part->line->cost.inclusive += self - scaled(self, part->covered, body->self);
    }
}

GArray *line_costs(const Model *model, const Selection *selection, const bool *focus)
{
    static const Metric syscalls = {.weights.of[VGT_SYSCALLS] = 1};
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GPtrArray) bodies = g_ptr_array_new_with_free_func(free_body);
    g_autoptr(GHashTable) by_key = g_hash_table_new(hash_packed_pair, NULL);
    g_autoptr(GPtrArray) line_of_location = g_ptr_array_new();
    g_autoptr(GPtrArray) body_of_owner = g_ptr_array_new();
    Tally tally = {model, focus, lines, bodies, by_key, line_of_location, body_of_owner};
    if (!focus)
        source_expect_all_lines(model);
    Selection weighed = *selection;
    weighed.metric = selection->metric == &wall_metric ? &syscalls : selection->metric;
    g_autoptr(GArray) instructions = instruction_sums(model, &weighed);
    for (guint i = 0; i < instructions->len; i++)
        add_instruction(&tally, &g_array_index(instructions, InstructionCost, i));
    g_ptr_array_foreach(bodies, merge_parts, NULL);
    path_walk(model, selection, enter, leave, &tally);
    g_ptr_array_foreach(bodies, share_out, &tally);

    GArray *rows = g_array_new(FALSE, FALSE, sizeof(LineCost));
    for (guint i = 0; i < lines->len; i++) {
        const LineCost *cost = &((const Line *)lines->pdata[i])->cost;
        if (cost->self || cost->inclusive || cost->calls)
            g_array_append_vals(rows, cost, 1);
    }
    return rows;
}

bool line_is_own(const LineCost *line)
{
    return line->location && !line->location->file->is_system;
}

static int compare_self(gconstpointer a, gconstpointer b)
{
    const LineCost *left = a, *right = b;
    return largest_first(left->self, right->self)
               ?: largest_first(left->inclusive, right->inclusive) ?: compare_lines(left, right);
}

static int compare_inclusive(gconstpointer a, gconstpointer b)
{
    return largest_first(((const LineCost *)a)->inclusive, ((const LineCost *)b)->inclusive)
               ?: compare_self(a, b);
}

static int compare_positions(gconstpointer a, gconstpointer b)
{
    return compare_lines(a, b);
}

void line_costs_sort_by_self(GArray *lines)
{
    g_array_sort(lines, compare_self);
}

void line_costs_sort_by_inclusive(GArray *lines)
{
    g_array_sort(lines, compare_inclusive);
}

void line_costs_sort_by_position(GArray *lines)
{
    g_array_sort(lines, compare_positions);
}
