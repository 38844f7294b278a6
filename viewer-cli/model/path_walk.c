#include "model/path_walk.h"

#include "base/huge_pages.h"
#include "model/inline_shares.h"
#include "trace/costs.h"

typedef struct {
    uint32_t first_child, next_sibling;
} Links;

/* What all paths that end in one call have in common. */
typedef struct {
    const Function *function; /* NULL until the call is first met */
    const Function *caller;   /* NULL for an entry */
    const Location *site;
    const InlinedCopy *copy; /* that holds the site */
} KnownCall;

typedef struct {
    PathStep step;
    uint32_t next_child;
    bool selected;
} Frame;

typedef struct {
    const Selection *selection;
    bool all_metrics;
    PathVisitor *enter, *leave;
    void *data;
    Frame *frames; /* on the heap, because a path can be millions of calls deep */
    size_t depth, capacity;

    const Image *image;
    const Links *links;
    KnownCall *calls;
    InlineSharer *sharer;
    bool root_is_selected;
} Walk;

static Links *link_children(const TraceStream *stream)
{
    Links *links = prefer_huge_pages(g_new0(Links, (size_t)stream->paths.ids.count + 1));
    for (uint32_t index = stream->paths.ids.count; index > 0; index--) {
        Links *parent = &links[STREAM_PATH(stream, index)->parent];
        links[index].next_sibling = parent->first_child;
        parent->first_child = index;
    }
    return links;
}

/* The caller fills in the step, and then announces it. */
static inline Frame *push(Walk *walk)
{
    if (++walk->depth == walk->capacity) {
        walk->capacity *= 2;
        walk->frames = g_renew(Frame, walk->frames, walk->capacity);
    }
    return &walk->frames[walk->depth];
}

static inline void announce(const Walk *walk, Frame *frame)
{
    const bool *within = walk->selection->within_functions;
    frame->step.inclusive = frame->step.self;
    frame->selected = frame[-1].selected ||
                      (within && walk->root_is_selected && within[frame->step.function->index]);
    if (frame->selected)
        walk->enter(&frame->step, walk->data);
}

static inline void pop(Walk *walk)
{
    Frame *frame = &walk->frames[walk->depth--];
    if (walk->leave && frame->selected)
        walk->leave(&frame->step, walk->data);
    frame[-1].step.inclusive += frame->step.inclusive;
}

static Frame *push_inlined(Walk *walk, const InlinedCopy *copy)
{
    Frame *frame = push(walk);
    frame->next_child = 0;
    frame->step = (PathStep){.function = copy->function,
                             .caller = copy->site->function,
                             .site = copy->site,
                             .inlined = true,
                             .copy = copy,
                             .image = walk->image,
                             .root = frame[-1].step.root,
                             .path = frame[-1].step.path};
    return frame;
}

/* Recurses no deeper than DEBUG_MAX_INLINE_DEPTH. */
static void enter_inlined_chain(Walk *walk, const InlinedCopy *copy)
{
    if (!copy)
        return;
    enter_inlined_chain(walk, copy->site->copy);
    announce(walk, push_inlined(walk, copy));
}

static void set_self(const Walk *walk, PathStep *step, const VgtCosts *amounts)
{
    if (walk->all_metrics)
        step->costs = *amounts;
    step->self =
        walk->all_metrics ? metric_value(walk->selection->metric, amounts) : amounts->of[0];
}

/* Announces a real function, and visits the inlined code that has a share of its self cost. */
static void announce_with_shares(Walk *walk, Frame *frame, uint32_t function)
{
    const InlineShare *shares = NULL;
    VgtCosts amounts = walk->all_metrics ? frame->step.costs : (VgtCosts){{frame->step.self}};
    guint count = inline_sharer_take(walk->sharer, function, &amounts, &shares);
    /* Real time has no costs by instruction, so the real function keeps it. */
    uint64_t whole = frame->step.self;
    if (count)
        set_self(walk, &frame->step, &shares[0].amounts);
    if (walk->selection->metric == &wall_metric)
        frame->step.self = whole;
    announce(walk, frame);
    size_t base = walk->depth;
    for (guint i = 1; i < count; i++) {
        while (walk->depth >= base + shares[i].depth)
            pop(walk);
        frame = push_inlined(walk, shares[i].copy);
        set_self(walk, &frame->step, &shares[i].amounts);
        announce(walk, frame);
    }
    while (walk->depth > base)
        pop(walk);
}

static KnownCall resolve_call(const Image *image, uint32_t index)
{
    const TraceCall *call = STREAM_CALL(image->stream, index);
    const Location *site = source_of_call(image, index);
    const Function *caller = call->caller ? image->functions[call->caller] : NULL;
    return (KnownCall){image->functions[call->callee], site ? site->function : caller, site,
                       site ? site->copy : NULL};
}

static void enter_path(Walk *walk, uint32_t path)
{
    const TraceStream *stream = walk->image->stream;
    const Metric *metric = walk->selection->metric;
    uint32_t index = STREAM_PATH(stream, path)->call;
    KnownCall *call = &walk->calls[index];
    if (!call->function)
        *call = resolve_call(walk->image, index);
    if (call->copy)
        enter_inlined_chain(walk, call->copy);
    Frame *frame = push(walk);
    PathStep *step = &frame->step;
    frame->next_child = walk->links[path].first_child;
    step->function = call->function;
    step->caller = call->caller ?: frame[-1].step.function;
    step->calls = cost_table_value(stream->path_costs, path, CALLS_COLUMN);
    step->self = metric == &wall_metric
                     ? stream->wall_nanoseconds[path]
                     : cost_table_weigh(stream->path_costs, path, &metric->weights);
    if (walk->all_metrics)
        cost_table_get(stream->path_costs, path, &step->costs);
    step->site = call->site;
    step->inlined = false;
    step->copy = NULL;
    step->image = walk->image;
    step->root = frame[-1].step.root;
    step->path = path;
    if (walk->sharer)
        announce_with_shares(walk, frame, STREAM_CALL(stream, index)->callee);
    else
        announce(walk, frame);
}

static void walk_root(Walk *walk, const TraceRoot *root)
{
    const Links *links = walk->links;
    const Symbols *symbols = walk->image->model->symbols;
    walk->frames[0] = (Frame){{.function = symbols->entry, .root = root},
                              links[root->path].first_child,
                              walk->root_is_selected && !walk->selection->within_functions};
    while (walk->depth > 0 || walk->frames[0].next_child) {
        uint32_t child = walk->frames[walk->depth].next_child;
        if (child) {
            walk->frames[walk->depth].next_child = links[child].next_sibling;
            enter_path(walk, child);
        } else {
            pop(walk);
        }
    }
    if (costs_are_zero(&root->unplaced))
        return;
    Frame *frame = push(walk);
    frame->step = (PathStep){.function = symbols->cut_short,
                             .caller = symbols->entry,
                             .self = metric_value(walk->selection->metric, &root->unplaced),
                             .image = walk->image,
                             .root = root,
                             .costs = root->unplaced};
    announce(walk, frame);
    pop(walk);
}

static void walk_image(Walk *walk, const Image *image)
{
    g_autofree Links *links = link_children(image->stream);
    g_autofree KnownCall *calls = g_new0(KnownCall, image->stream->calls.ids.count + 1);
    g_autoptr(InlineSharer) sharer =
        inline_sharer_new(image, walk->all_metrics ? NULL : walk->selection->metric);
    walk->image = image;
    walk->links = links;
    walk->calls = calls;
    walk->sharer = sharer;
    for (guint index = 0; index < image->stream->roots->len; index++) {
        const TraceRoot *root = STREAM_ROOT(image->stream, index);
        walk->root_is_selected = selection_has_root(walk->selection, image, root);
        /* A share depends on those before it, and must not change with the selection. */
        if (walk->root_is_selected || sharer)
            walk_root(walk, root);
    }
}

static void walk_model(const Model *model, Walk walk)
{
    walk.capacity = 1;
    walk.frames = g_new(Frame, walk.capacity);
    for (guint i = 0; i < model->images->len; i++) {
        const Image *image = model->images->pdata[i];
        if (selection_has_process(walk.selection, image->process))
            walk_image(&walk, image);
    }
    g_free(walk.frames);
}

void path_walk(const Model *model, const Selection *selection, PathVisitor *enter,
               PathVisitor *leave, void *data)
{
    walk_model(model, (Walk){.selection = selection, .enter = enter, .leave = leave, .data = data});
}

void path_walk_all_metrics(const Model *model, const Selection *selection, PathVisitor *enter,
                           PathVisitor *leave, void *data)
{
    walk_model(model, (Walk){.selection = selection,
                             .all_metrics = true,
                             .enter = enter,
                             .leave = leave,
                             .data = data});
}
