#include "analysis/graph/weights.h"

#include "model/path_walk.h"

#define NO_ARC G_MAXUINT

typedef struct {
    guint nearest; /* the innermost vertex that is kept */
    guint arc;
    bool is_nearest; /* nothing but stubs lies between that vertex and here */
    bool in_focus;
    uint64_t total_before;
} Frame;

typedef struct {
    Weights *weights;
    const bool *kept;
    GHashTable *arc_of_pair;
    GArray *frames;
    const WeighedRun *run;
    int side;
    uint64_t total;
} Scales;

static guint find_arc(const Scales *scales, guint from, guint to)
{
    gpointer pair = pair_key(from, to);
    guint known = GPOINTER_TO_UINT(g_hash_table_lookup(scales->arc_of_pair, pair));
    if (!known) {
        known = g_array_append_vals(scales->weights->arcs, &(Arc){.from = from, .to = to}, 1)->len;
        g_hash_table_insert(scales->arc_of_pair, pair, GUINT_TO_POINTER(known));
    }
    return known - 1;
}

static bool is_kept(const Scales *scales, const Function *function)
{
    return function->kind != VGT_FUNCTION_PLT &&
           (!scales->kept || scales->kept[scales->run->vertex_of[function->index]]);
}

/* Where recursion is folded, the true caller need not be the frame before. */
static void enter_arc(const Scales *scales, const PathStep *step, Frame *frame, guint to)
{
    bool has_caller =
        scales->frames->len > 1 && is_kept(scales, step->caller) &&
        scales->weights->vertices[scales->run->vertex_of[step->caller->index]].times_on_path;
    bool is_direct =
        has_caller ||
        (frame->is_nearest && (step->caller->kind == VGT_FUNCTION_PLT || scales->frames->len == 1));
    frame->arc = find_arc(
        scales, has_caller ? scales->run->vertex_of[step->caller->index] : frame->nearest, to);
    Arc *arc = &g_array_index(scales->weights->arcs, Arc, frame->arc);
    arc->times_on_path++;
    arc->is_direct |= is_direct;
    if (is_direct && frame->in_focus)
        arc->calls[scales->side] += step->calls;
}

static void enter(const PathStep *step, void *data)
{
    Scales *scales = data;
    guint index = scales->run->vertex_of[step->function->index];
    Vertex *vertex = &scales->weights->vertices[index];
    bool is_focus = scales->run->focus && scales->run->focus[index];
    Frame frame = g_array_index(scales->frames, Frame, scales->frames->len - 1);
    frame.in_focus |= is_focus;
    frame.total_before = scales->total;
    frame.arc = NO_ARC;
    if (is_kept(scales, step->function)) {
        enter_arc(scales, step, &frame, index);
        frame.nearest = index;
        frame.is_nearest = true;
    } else if (step->function->kind != VGT_FUNCTION_PLT) {
        frame.is_nearest = false;
    }
    g_array_append_val(scales->frames, frame);

    vertex->function = step->function;
    vertex->ran[scales->side] = true;
    vertex->is_focus |= is_focus;
    vertex->is_inlined |= step->inlined;
    vertex->times_on_path++;
    if (frame.in_focus) {
        vertex->self[scales->side] += step->self;
        vertex->calls[scales->side] += step->calls;
        scales->total += step->self;
    }
}

static void leave(const PathStep *step, void *data)
{
    Scales *scales = data;
    const Frame *frame = &g_array_index(scales->frames, Frame, scales->frames->len - 1);
    uint64_t inclusive = scales->total - frame->total_before;
    Vertex *vertex = &scales->weights->vertices[scales->run->vertex_of[step->function->index]];
    if (--vertex->times_on_path == 0)
        vertex->inclusive[scales->side] += inclusive;
    if (frame->arc != NO_ARC) {
        Arc *arc = &g_array_index(scales->weights->arcs, Arc, frame->arc);
        if (--arc->times_on_path == 0)
            arc->cost[scales->side] += inclusive;
    }
    g_array_set_size(scales->frames, scales->frames->len - 1);
}

Weights weigh_calls(const WeighedRun runs[RUN_COUNT], guint vertex_count, const bool *kept)
{
    const Function *entry = runs[AFTER].model->symbols->entry;
    Weights weights = {g_new0(Vertex, vertex_count), vertex_count,
                       runs[AFTER].vertex_of[entry->index], g_array_new(FALSE, FALSE, sizeof(Arc))};
    g_autoptr(GHashTable) arc_of_pair = g_hash_table_new(hash_packed_pair, NULL);
    Vertex *root = &weights.vertices[weights.root];
    root->function = entry;
    for (int side = runs[BEFORE].model ? BEFORE : AFTER; side < RUN_COUNT; side++) {
        g_autoptr(GArray) frames = g_array_new(FALSE, FALSE, sizeof(Frame));
        Frame outermost = {
            .nearest = weights.root, .is_nearest = true, .in_focus = !runs[side].focus};
        g_array_append_val(frames, outermost);
        Scales scales = {&weights, kept, arc_of_pair, frames, &runs[side], side, 0};
        path_walk(runs[side].model, &runs[side].selection, enter, leave, &scales);
        root->inclusive[side] = scales.total;
        root->ran[side] = true;
    }
    return weights;
}

void weights_clear(Weights *weights)
{
    g_free(weights->vertices);
    g_array_unref(weights->arcs);
}
