#include "analysis/graph/calls.h"

#include "analysis/common.h"
#include "analysis/diff/comparison.h"
#include "analysis/find_function.h"
#include "analysis/graph/prune.h"
#include "analysis/signatures/classes.h"
#include "model/printable.h"
#include "model/programs.h"
#include "model/system_code.h"
#include "output/fit.h"
#include "output/numbers.h"

enum {
    NAME_WIDTH = 32,
    SCOPE_WIDTH = 40
};

typedef struct {
    const CallGraphQuery *query;
    Diagram *diagram;
    const Weights *weights;
    const char *const *classes;         /* by function; NULL unless they give the colours */
    uint64_t total;                     /* of the selection, with or without a focus */
    uint64_t largest_self, largest_arc; /* by growth */
} Drawing;

static const char *describe_calls(Diagram *diagram, uint64_t calls)
{
    return calls ? diagram_text(diagram, "\n%s call%s", spell_count(calls).text, plural(calls))
                 : "";
}

static const char *describe_change_in_calls(Diagram *diagram, const uint64_t calls[RUN_COUNT])
{
    if (!growth(calls))
        return "";
    return diagram_text(diagram, "\ncalls %s \u2192 %s", spell_count(calls[BEFORE]).text,
                        spell_count(calls[AFTER]).text);
}

static const char *describe_cost(const Drawing *drawing, const Vertex *vertex)
{
    Diagram *diagram = drawing->diagram;
    uint64_t self = vertex->self[AFTER], inclusive = vertex->inclusive[AFTER];
    const char *own =
        self == inclusive ? ", all self"
        : self ? diagram_text(diagram, ", self %s", spell_share(self, drawing->total).text)
               : "";
    return diagram_text(diagram, "%s%s\n%s", spell_share(inclusive, drawing->total).text, own,
                        spell_count(inclusive).text);
}

static const char *describe_change(const Drawing *drawing, const Vertex *vertex)
{
    Diagram *diagram = drawing->diagram;
    int64_t change = growth(vertex->inclusive), self = growth(vertex->self);
    const char *relative =
        !vertex->ran[BEFORE]  ? " (new)"
        : !vertex->ran[AFTER] ? " (gone)"
        : !vertex->inclusive[BEFORE] || !change
            ? ""
            : diagram_text(diagram, " (%s)",
                           spell_growth((double)change / vertex->inclusive[BEFORE]).text);
    return diagram_text(diagram, "%s%s%s%s", spell_change(change).text, relative,
                        self ? "\nself " : "", self ? spell_change(self).text : "");
}

static Tint tint_of(const Drawing *drawing, int64_t change)
{
    if (!change)
        return TINT_NONE;
    return !drawing->query->old_model ? TINT_COST : change > 0 ? TINT_WORSE : TINT_BETTER;
}

/* The last part of a qualified name says most, so the others get a small line of their own. */
static void name_briefly(Diagram *diagram, DiagramNode *node, const char *name)
{
    g_autofree char *bare = drop_templates(name, 0);
    g_autoptr(GString) text = g_string_new(text_width(name) > NAME_WIDTH ? bare : name);
    g_string_replace(text, "__cxx11::", "", 0);
    const char *last = text->str;
    int depth = 0;
    for (const char *at = text->str; *at && !g_str_has_prefix(last, "operator"); at++) {
        depth += (strchr("<({", *at) != NULL) - (strchr(">)}", *at) != NULL);
        if (depth == 0 && g_str_has_prefix(at, "::") && at[2])
            last = at + 2;
    }
    g_autofree char *own = fit_name(last, NAME_WIDTH);
    g_autofree char *scope = fit_name(g_string_truncate(text, last - text->str)->str, SCOPE_WIDTH);
    node->name = diagram_text(diagram, "%s", own);
    node->scope = diagram_text(diagram, "%s", scope);
}

static void show_class(Diagram *diagram, DiagramNode *node, const char *class)
{
    static const char *const names[TINT_COUNT] = {
        [TINT_LOW] = "low", [TINT_MEDIUM] = "medium", [TINT_HIGH] = "high"};
    node->tint = TINT_NONE;
    node->strength = 1;
    if (!class)
        return;
    for (Tint tint = TINT_LOW; tint <= TINT_HIGH; tint++)
        if (g_str_equal(class, names[tint]))
            node->tint = tint;
    node->figures = diagram_text(diagram, "%s\nsignature: %s", node->figures, class);
    diagram->legend[node->tint] = diagram_text(diagram, "%s signature", class);
}

static void add_node(const Drawing *drawing, const Vertex *vertex)
{
    Diagram *diagram = drawing->diagram;
    const Function *function = vertex->function;
    double size = ratio_of(magnitude(growth(vertex->self)), drawing->largest_self);
    DiagramNode node = {
        .detail = diagram_text(diagram, "%s%s", function->symbol ? function->object->name : "",
                               vertex->is_inlined ? ", inlined" : ""),
        .figures = (drawing->query->old_model ? describe_change : describe_cost)(drawing, vertex),
        .tooltip = diagram_text(
            diagram, "%s: %s inclusive, %s self, %s call%s", function_signature(function),
            spell_count(vertex->inclusive[AFTER]).text, spell_count(vertex->self[AFTER]).text,
            spell_count(vertex->calls[AFTER]).text, plural(vertex->calls[AFTER])),
        .tint = tint_of(drawing, growth(vertex->self)),
        .strength = size,
        .size = size,
        .is_focus = vertex->is_focus,
        .is_dashed = !vertex->ran[AFTER]};
    if (drawing->query->full_names)
        node.name = diagram_text(diagram, "%s", function_signature(function));
    else
        name_briefly(diagram, &node, function_name(function));
    if (drawing->query->colouring == COLOUR_BY_OBJECT) {
        node.tint =
            *function->object->name ? diagram_category(diagram, function->object->name) : TINT_NONE;
        node.strength = 1;
    }
    if (drawing->classes)
        show_class(diagram, &node, drawing->classes[function->index]);
    g_array_append_val(diagram->nodes, node);
}

static const char *label_arc(const Drawing *drawing, const Arc *arc)
{
    Diagram *diagram = drawing->diagram;
    bool compares = drawing->query->old_model;
    const char *calls = compares ? describe_change_in_calls(diagram, arc->calls)
                                 : describe_calls(diagram, arc->calls[AFTER]);
    if (arc->from == arc->to)
        return calls + (*calls != '\0');
    return diagram_text(diagram, "%s%s",
                        compares ? spell_change(growth(arc->cost)).text
                                 : spell_share(arc->cost[AFTER], drawing->total).text,
                        calls);
}

static void add_edge(const Drawing *drawing, const Arc *arc, const guint *node_of)
{
    int64_t change = arc->from == arc->to ? 0 : growth(arc->cost);
    DiagramEdge edge = {node_of[arc->from],
                        node_of[arc->to],
                        label_arc(drawing, arc),
                        drawing->query->old_model ? tint_of(drawing, change) : TINT_NONE,
                        ratio_of(magnitude(change), drawing->largest_arc),
                        !arc->is_direct};
    g_array_append_val(drawing->diagram->edges, edge);
}

static void add_captions(const Drawing *drawing, const bool *kept)
{
    const CallGraphQuery *query = drawing->query;
    const Weights *weights = drawing->weights;
    Diagram *diagram = drawing->diagram;
    const uint64_t *shown = weights->vertices[weights->root].inclusive;
    g_autofree char *where = selection_describe(&query->selection);
    const char *noun = query->selection.metric->noun;
    g_autofree char *focus = query->focus ? printable_string(query->focus) : NULL;
    const char *through = focus ? diagram_text(diagram, " on paths through %s", focus) : "";
    if (query->old_model)
        diagram_caption(diagram, "%s %s%s%s, from %s to %s.", spell_change(growth(shown)).text,
                        noun, where, through, spell_count(shown[BEFORE]).text,
                        spell_count(shown[AFTER]).text);
    else
        diagram_caption(diagram, "%s %s%s%s. Figures include callees, unless marked self.",
                        spell_count(shown[AFTER]).text, noun, where, through);

    guint hidden = 0;
    int64_t hidden_self = 0;
    for (guint i = 0; i < weights->vertex_count; i++) {
        hidden += !kept[i] && growth(weights->vertices[i].inclusive);
        hidden_self += kept[i] ? 0 : growth(weights->vertices[i].self);
    }
    if (hidden)
        diagram_caption(
            diagram,
            "Left out: %s function%s with a self cost of %s. Dashed arrows pass through some.",
            spell_count(hidden).text, plural(hidden),
            query->old_model ? spell_change(hidden_self).text
                             : spell_share(hidden_self, drawing->total).text);
    else if (query->old_model && diagram->nodes->len == 1)
        diagram_caption(diagram, "No function's cost changed.");
    if (query->old_model) {
        diagram->legend[TINT_WORSE] = "its own code costs more";
        diagram->legend[TINT_BETTER] = "its own code costs less";
    } else if (query->colouring == COLOUR_BY_COST) {
        diagram->legend[TINT_COST] = "the darker and larger, the more self cost";
    }
}

static int compare_sizes(gconstpointer a, gconstpointer b)
{
    return largest_first(magnitude(growth((*(const Vertex *const *)a)->self)),
                         magnitude(growth((*(const Vertex *const *)b)->self)));
}

/* The costliest come first, so that they get the colours if those run out. */
static Diagram *draw(const CallGraphQuery *query, const Weights *weights, const bool *kept,
                     const char *const *classes)
{
    Diagram *diagram = diagram_new(selection_command(&query->selection, query->model));
    g_autoptr(GPtrArray) order = g_ptr_array_new();
    for (guint i = 0; i < weights->vertex_count; i++)
        if (kept[i])
            g_ptr_array_add(order, &weights->vertices[i]);
    g_ptr_array_sort(order, compare_sizes);
    Drawing drawing = {
        query, diagram, weights, classes, selection_total(&query->selection, query->model), 0, 0};
    if (weights->arcs->len)
        drawing.largest_arc = magnitude(growth(g_array_index(weights->arcs, Arc, 0).cost));
    guint *node_of = g_new0(guint, weights->vertex_count + 1);
    for (guint i = 0; i < order->len; i++) {
        const Vertex *vertex = order->pdata[i];
        drawing.largest_self = MAX(drawing.largest_self, magnitude(growth(vertex->self)));
        node_of[vertex - weights->vertices] = i;
        add_node(&drawing, vertex);
    }
    for (guint i = 0; i < weights->arcs->len; i++)
        add_edge(&drawing, &g_array_index(weights->arcs, Arc, i), node_of);
    g_free(node_of);
    add_captions(&drawing, kept);
    return diagram;
}

/* Names that start with an underscore belong to the compiler and its runtime. */
static bool *find_own_code(const WeighedRun runs[RUN_COUNT], const Weights *weights)
{
    bool *is_own = g_new0(bool, weights->vertex_count + 1);
    for (const WeighedRun *run = runs[BEFORE].model ? runs : runs + AFTER; run < runs + RUN_COUNT;
         run++) {
        const GPtrArray *functions = run->model->symbols->functions;
        g_autofree bool *is_program = find_programs(run->model, &run->selection);
        for (guint i = 0; i < functions->len; i++) {
            const Function *function = functions->pdata[i];
            if (is_program[function->object->index] && function->kind != VGT_FUNCTION_PLT)
                is_own[run->vertex_of[i]] = function_name(function)[0] != '_' &&
                                            !is_standard_library_name(function_name(function));
        }
    }
    return is_own;
}

static Diagram *prune_and_draw(const CallGraphQuery *query, const WeighedRun runs[RUN_COUNT],
                               guint vertex_count, GError **error)
{
    g_autofree const char **classes = NULL;
    if (query->colouring == COLOUR_BY_SIGNATURE &&
        !(classes = model_class_names(query->model, &query->selection, error)))
        return NULL;
    g_auto(Weights) all = weigh_calls(runs, vertex_count, NULL);
    bool *is_own = find_own_code(runs, &all);
    g_autofree bool *kept = choose_vertices(&all, is_own, query->most_nodes);
    g_free(is_own);
    g_auto(Weights) weights = weigh_calls(runs, vertex_count, kept);
    prune_arcs(&weights, query->most_nodes == 0);
    return draw(query, &weights, kept, classes);
}

/* Without a comparison, each function is a vertex. */
static GArray *number_vertices(const Model *model, const Comparison *comparison, Side side)
{
    const GPtrArray *functions = model->symbols->functions;
    GArray *vertices = g_array_sized_new(FALSE, FALSE, sizeof(guint), functions->len);
    for (guint i = 0; i < functions->len; i++) {
        guint vertex = comparison ? match_of(comparison, side, functions->pdata[i])->index : i;
        g_array_append_val(vertices, vertex);
    }
    return vertices;
}

/* A flag for each vertex. A name that either run has stands for that function in both, even if it
 * was renamed. */
static GArray *find_focus(const char *name, const WeighedRun runs[RUN_COUNT], guint vertex_count,
                          GError **error)
{
    g_autoptr(GArray) focus =
        g_array_set_size(g_array_new(FALSE, TRUE, sizeof(bool)), vertex_count);
    bool found = false;
    for (int side = runs[BEFORE].model ? BEFORE : AFTER; side < RUN_COUNT; side++) {
        g_autoptr(GArray) named =
            find_functions(runs[side].model, name, side == AFTER && !found ? error : NULL);
        found |= named != NULL;
        for (guint i = 0; named && i < named->len; i++)
            g_array_index(focus, bool, runs[side].vertex_of[i]) |= g_array_index(named, bool, i);
    }
    return found ? g_steal_pointer(&focus) : NULL;
}

Diagram *analyse_call_graph(const CallGraphQuery *query, GError **error)
{
    const Model *old = query->old_model;
    g_autoptr(Comparison) comparison = old ? comparison_new(old, query->model) : NULL;
    g_autoptr(GArray) old_vertices = old ? number_vertices(old, comparison, OLD) : NULL;
    g_autoptr(GArray) vertices = number_vertices(query->model, comparison, NEW);
    guint count = comparison ? comparison->matches->len : vertices->len;
    WeighedRun runs[RUN_COUNT] = {
        {old, query->old_selection, NULL, old ? (const guint *)old_vertices->data : NULL},
        {query->model, query->selection, NULL, (const guint *)vertices->data}};
    g_autoptr(GArray) focus = query->focus ? find_focus(query->focus, runs, count, error) : NULL;
    if (query->focus && !focus)
        return NULL;
    runs[BEFORE].focus = runs[AFTER].focus = focus ? (const bool *)focus->data : NULL;
    return prune_and_draw(query, runs, count, error);
}
