#include "analysis/graph/libraries.h"

#include "analysis/common.h"
#include "model/steps.h"
#include "output/numbers.h"

typedef struct {
    uint64_t startup, relocation, constructors; /* the latter two are parts of the first */
    uint64_t later;                             /* in main, as under dlopen */
} LibraryCost;

static LibraryCost *sum_steps(const Steps *steps, const Metric *metric)
{
    LibraryCost *costs = g_new0(LibraryCost, steps->libraries->len);
    for (guint i = 0; i < steps->steps->len; i++) {
        const Step *step = steps->steps->pdata[i];
        if (!step->library)
            continue;
        LibraryCost *cost = &costs[step->library->index];
        uint64_t self = metric_value(metric, &step->self_in[STAGE_STARTUP]);
        cost->startup += self;
        cost->later += metric_value(metric, &step->self_in[STAGE_MAIN]);
        if (step->kind == VGT_STEP_RELOCATION || step->kind == VGT_STEP_LOOKUP ||
            step->kind == VGT_STEP_IFUNC)
            cost->relocation += self;
        else if (step->kind == VGT_STEP_CONSTRUCTOR)
            cost->constructors += self;
    }
    return costs;
}

static void add_library(Diagram *diagram, const Library *library, const LibraryCost *cost,
                        uint64_t total, uint64_t largest)
{
    g_autoptr(GString) figures = g_string_new(NULL);
    if (cost->startup || !library->opened_by)
        g_string_printf(figures, "%s, %s", spell_share(cost->startup, total).text,
                        spell_count(cost->startup).text);
    /* Details only where they matter, since a program can have a hundred libraries. */
    const struct {
        const char *name;
        uint64_t cost;
    } parts[] = {{"relocation", cost->relocation}, {"constructors", cost->constructors}};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (parts[i].cost > total / 100)
            g_string_append_printf(figures, "\n%s %s", parts[i].name,
                                   spell_share(parts[i].cost, total).text);
    if (library->opened_by && cost->later)
        g_string_append_printf(figures, "%s%s in main", figures->len ? "\n" : "",
                               spell_count(cost->later).text);
    double size = ratio_of(cost->startup, largest);
    DiagramNode node = {.name = diagram_text(diagram, "%s", library->name),
                        .detail = library->used ? "" : "never used",
                        .figures = diagram_text(diagram, "%s", figures->str),
                        .tooltip = diagram_text(diagram, "%s", library->file),
                        .tint = TINT_COST,
                        .strength = size,
                        .size = size,
                        .is_focus = library->kind == VGT_OBJECT_PROGRAM,
                        .is_dashed = !library->used};
    g_array_append_val(diagram->nodes, node);
}

static const Library *program_of(const Steps *steps)
{
    for (guint i = 0; i < steps->libraries->len; i++)
        if (((const Library *)steps->libraries->pdata[i])->kind == VGT_OBJECT_PROGRAM)
            return steps->libraries->pdata[i];
    return NULL;
}

/* Flags what the library's needs need in turn. */
static bool *find_indirect_needs(const Steps *steps, const Library *library)
{
    bool *reached = g_new0(bool, steps->libraries->len);
    g_autoptr(GPtrArray) pending = g_ptr_array_new();
    g_ptr_array_extend(pending, library->needs, NULL, NULL);
    while (pending->len) {
        const Library *next = g_ptr_array_steal_index(pending, pending->len - 1);
        for (guint i = 0; i < next->needs->len; i++) {
            Library *needed = next->needs->pdata[i];
            if (!reached[needed->index] && needed != library) {
                reached[needed->index] = true;
                g_ptr_array_add(pending, needed);
            }
        }
    }
    return reached;
}

/* Nearly everything needs libc. Such an arrow, or one that others imply, is left out unless it is
 * why the library was loaded. Returns how many were. */
static guint add_needs(Diagram *diagram, const Steps *steps, const Library *library)
{
    bool *is_implied = find_indirect_needs(steps, library);
    guint left_out = 0;
    for (guint i = 0; i < library->needs->len; i++) {
        const Library *needed = library->needs->pdata[i];
        const DiagramNode *node = &g_array_index(diagram->nodes, DiagramNode, needed->index);
        DiagramEdge edge = {library->index,
                            needed->index,
                            "",
                            TINT_NONE,
                            needed->needed_by == library ? node->size : 0,
                            false};
        bool is_obvious = is_implied[needed->index] || g_str_has_prefix(needed->name, "libc.so");
        if (needed->needed_by == library || !is_obvious)
            g_array_append_val(diagram->edges, edge);
        else
            left_out++;
    }
    g_free(is_implied);
    return left_out;
}

static void add_other_reason(Diagram *diagram, const Library *library, const Library *program)
{
    if (library->needed_by || library->kind != VGT_OBJECT_LIBRARY || library->inherited || !program)
        return;
    const Step *outer = library->opened_by ? library->opened_by->parent : NULL;
    const Library *from = outer && outer->library ? outer->library : program;
    DiagramEdge edge = {
        from->index, library->index, library->opened_by ? "dlopen" : "preloaded", TINT_NONE, 0,
        true};
    g_array_append_val(diagram->edges, edge);
}

static Diagram *draw(const Steps *steps, const Metric *metric)
{
    Diagram *diagram = diagram_new(steps->image->command);
    diagram->is_sideways = true;
    diagram->legend[TINT_COST] = "the darker and larger, the more cost before main";

    g_autofree LibraryCost *costs = sum_steps(steps, metric);
    uint64_t total = 0, rest, largest = 0;
    for (guint i = 0; i < steps->steps->len; i++)
        total +=
            metric_value(metric, &((const Step *)steps->steps->pdata[i])->self_in[STAGE_STARTUP]);
    for (VgtPhase phase = 0; phase < VGT_PHASE_COUNT; phase++)
        total += metric_value(metric, &steps->rest[STAGE_STARTUP][phase]);
    rest = total;
    for (guint i = 0; i < steps->libraries->len; i++) {
        largest = MAX(largest, costs[i].startup);
        rest -= costs[i].startup;
    }
    for (guint i = 0; i < steps->libraries->len; i++)
        add_library(diagram, steps->libraries->pdata[i], &costs[i], total, largest);
    guint implied = 0;
    for (guint i = 0; i < steps->libraries->len; i++) {
        implied += add_needs(diagram, steps, steps->libraries->pdata[i]);
        add_other_reason(diagram, steps->libraries->pdata[i], program_of(steps));
    }
    diagram_caption(diagram, "%s %s before main, of which %s (%s) for no one library.",
                    spell_count(total).text, metric->noun, spell_count(rest).text,
                    spell_share(rest, total).text);
    if (implied)
        diagram_caption(diagram,
                        "Arrows point to what a library needs. Left out: %u that lead to libc or "
                        "that others imply.",
                        implied);
    return diagram;
}

Diagram *analyse_library_graph(const Model *model, const Selection *selection, GError **error)
{
    const Process *process =
        model->processes->pdata[selection->process ? selection->process - 1 : 0];
    const Image *image = process_last_image(process);
    if (!image) {
        set_error(error,
                  "the trace is cut short, and lacks process %u; choose another with --process",
                  process->number);
        return NULL;
    }
    g_autoptr(Steps) steps = steps_load(model, image, NULL, error);
    if (!steps)
        return NULL;
    if (image->stream->image.image.origin == VGT_ORIGIN_FORK || !steps->libraries->len) {
        set_error(error, "process %u did not start a program; choose another with --process",
                  process->number);
        return NULL;
    }
    Diagram *diagram = draw(steps, selection->metric);
    if (!selection->process && model->processes->len > 1)
        diagram_caption(diagram, "This is process 1 of %u; --process chooses another.",
                        model->processes->len);
    return diagram;
}
