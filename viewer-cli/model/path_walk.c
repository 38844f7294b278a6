#include "model/path_walk.h"

#include "trace/costs.h"

typedef struct {
    uint32_t first_child, next_sibling;
} Links;

typedef struct {
    PathStep step;
    uint32_t next_child;
    bool selected;
} Frame;

typedef struct {
    const Symbols *symbols;
    const Metric *metric;
    const bool *within;
    PathVisitor *enter, *leave;
    void *data;
    GArray *frames; /* on the heap, because a path can be millions of calls deep */
} Walk;

static Links *link_children(const TraceStream *stream)
{
    Links *links = g_new0(Links, (size_t)stream->paths.ids.count + 1);
    for (uint32_t index = stream->paths.ids.count; index > 0; index--) {
        Links *parent = &links[STREAM_PATH(stream, index)->parent];
        links[index].next_sibling = parent->first_child;
        parent->first_child = index;
    }
    return links;
}

static PathStep step_of(const Walk *walk, const Image *image, uint32_t path, const Function *outer)
{
    const TraceStream *stream = image->stream;
    const TraceCall *call = STREAM_CALL(stream, STREAM_PATH(stream, path)->call);
    VgtCosts costs;
    uint64_t calls = cost_table_get(stream->path_costs, path, &costs);
    uint64_t self = walk->metric == &wall_metric ? stream->wall_nanoseconds[path]
                                                 : metric_value(walk->metric, &costs);
    return (PathStep){.function = image->functions[call->callee],
                      .caller = call->caller ? image->functions[call->caller] : outer,
                      .calls = calls,
                      .self = self,
                      .inclusive = self,
                      .image = image,
                      .root = STREAM_ROOT(stream, STREAM_PATH(stream, path)->root),
                      .path = path,
                      .costs = costs};
}

static void walk_root(const Walk *walk, const Image *image, const Links *links, uint32_t root)
{
    Frame *frames = (Frame *)walk->frames->data;
    frames[0] = (Frame){{.function = walk->symbols->entry}, links[root].first_child, !walk->within};
    for (guint depth = 0; depth > 0 || frames[0].next_child;) {
        uint32_t child = frames[depth].next_child;
        if (!child) {
            if (walk->leave && frames[depth].selected)
                walk->leave(&frames[depth].step, walk->data);
            frames[depth - 1].step.inclusive += frames[depth].step.inclusive;
            depth--;
            continue;
        }
        frames[depth].next_child = links[child].next_sibling;
        if (++depth == walk->frames->len)
            frames = (Frame *)g_array_set_size(walk->frames, 2 * depth)->data;
        frames[depth] = (Frame){step_of(walk, image, child, frames[depth - 1].step.function),
                                links[child].first_child, frames[depth - 1].selected};
        frames[depth].selected |= walk->within && walk->within[frames[depth].step.function->index];
        if (frames[depth].selected)
            walk->enter(&frames[depth].step, walk->data);
    }
}

static void visit_unplaced(const Walk *walk, const Image *image, const TraceRoot *root)
{
    uint64_t cost = metric_value(walk->metric, &root->unplaced);
    PathStep step = {.function = walk->symbols->cut_short,
                     .caller = walk->symbols->entry,
                     .self = cost,
                     .inclusive = cost,
                     .image = image,
                     .root = root,
                     .costs = root->unplaced};
    walk->enter(&step, walk->data);
    if (walk->leave)
        walk->leave(&step, walk->data);
}

void path_walk(const Model *model, const Selection *selection, PathVisitor *enter,
               PathVisitor *leave, void *data)
{
    g_autoptr(GArray) frames = g_array_set_size(g_array_new(FALSE, FALSE, sizeof(Frame)), 1);
    Walk walk = {model->symbols, selection->metric, selection->within_functions, enter, leave, data,
                 frames};
    for (guint i = 0; i < model->images->len; i++) {
        const Image *image = model->images->pdata[i];
        if (!selection_has_process(selection, image->process))
            continue;
        Links *links = link_children(image->stream);
        for (guint index = 0; index < image->stream->roots->len; index++) {
            const TraceRoot *root = STREAM_ROOT(image->stream, index);
            if (!selection_has_root(selection, image, root))
                continue;
            walk_root(&walk, image, links, root->path);
            if (!costs_are_zero(&root->unplaced) && !walk.within)
                visit_unplaced(&walk, image, root);
        }
        g_free(links);
    }
}

void path_walk_all_metrics(const Model *model, const Selection *selection, PathVisitor *enter,
                           PathVisitor *leave, void *data)
{
    path_walk(model, selection, enter, leave, data);
}
