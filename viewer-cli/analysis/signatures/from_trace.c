#include "analysis/signatures/from_trace.h"

#include "analysis/signatures/roles.h"
#include "model/entry_points.h"
#include "model/path_walk.h"
#include "trace/costs.h"
#include "trace/site_facts.h"

typedef struct {
    GraphFunction *function;
    const Function *part; /* the clone of it that runs */
    Edge edge;            /* that leads here */
    guint first_edge;     /* among the pending ones */
    guint outer_depth;    /* of the next frame out that has the same function, or 0 */
    guint cycle_depth;    /* of the outermost frame whose function recurs here or further in */
    bool is_counted;      /* it is the outermost call of its function that has costs of its own */
    const Object *sorter; /* the library whose qsort is running, while control is still in it */
    VgtCosts costs;
} Frame;

typedef struct {
    CostGraph *graph;
    const Model *model;
    GraphFunction **functions; /* by the model's index; filled as they are met */
    GArray *innermost;         /* by the graph's index: the depth of its innermost frame, or 0 */
    GArray *open_calls;        /* likewise: how many of its frames are real calls */
    GHashTable *facts_of_image;
    const Image *image;
    const uint8_t *facts;
    uint64_t unseen; /* metrics, in that image */
    GArray *frames;  /* the first stands for the root */
    guint depth;
    GArray *pending; /* the edges out of the open frames */
} Builder;

#define FRAME(builder, depth) (&g_array_index((builder)->frames, Frame, depth))
#define AT(array, function) g_array_index(array, guint, (function)->index)

static GraphFunction *function_for(Builder *builder, const Function *function)
{
    GraphFunction **slot = &builder->functions[function->index];
    if (!*slot) {
        *slot = cost_graph_function(builder->graph, function,
                                    source_definition(builder->model, function),
                                    function->object->name);
        (*slot)->is_subject = function->kind <= VGT_FUNCTION_UNNAMED && function->object->build_id;
        g_array_set_size(builder->innermost, builder->graph->functions->len);
        g_array_set_size(builder->open_calls, builder->graph->functions->len);
    }
    return *slot;
}

static bool is_in_loader(const TraceStream *stream, uint32_t function)
{
    return STREAM_OBJECT(stream, STREAM_FUNCTION(stream, function)->object)->kind ==
           VGT_OBJECT_LOADER;
}

/* A flag for pthread_once and the like may belong to an object, of which there can be many. So what
 * they run is one-time work only if it did run once. */
static bool is_one_time_call(const PathStep *step, const TraceCall *call, Known caller,
                             Known callee)
{
    const TraceStream *stream = step->image->stream;
    /* A loader without symbols is entered at a nameless function only to bind one. */
    bool binds = !step->function->symbol && call->caller && is_in_loader(stream, call->callee) &&
                 !is_in_loader(stream, call->caller);
    return binds || callee == KNOWN_GUARDS_STATIC ||
           (step->calls == 1 && (callee == KNOWN_RUNS_ONCE || callee == KNOWN_FILLS_CACHE ||
                                 caller == KNOWN_RUNS_ARGUMENT_ONCE));
}

static Edge edge_to(const Builder *builder, const PathStep *step, const Frame *frame)
{
    if (step->inlined)
        return (Edge){UINT64_C(1) << 63 | step->copy->index, step->site, 0, EDGE_WITHIN};
    const TraceStream *stream = step->image->stream;
    uint32_t index = STREAM_PATH(stream, step->path)->call;
    const TraceCall *call = STREAM_CALL(stream, index);
    const GraphFunction *caller = frame[-1].function;
    Known of_caller = caller ? caller->known : KNOWN_NOT, of_callee = frame->function->known;
    uint64_t address = STREAM_FUNCTION(stream, call->caller)->offset + call->site;
    Edge edge = {(uint64_t)(caller ? caller->index : 0) << 32 ^ address, step->site, 0,
                 builder->facts[index] | (facts_of_call_to(of_callee) & ~EDGE_ONCE)};
    if (is_one_time_call(step, call, of_caller, of_callee))
        edge.facts |= EDGE_ONCE;
    if (of_caller == KNOWN_ALLOCATES)
        edge.facts |= EDGE_RETURNED;
    return edge;
}

static void find_role(Frame *frame)
{
    const Frame *outer = frame - 1;
    const Object *object = frame->part->object;
    frame->sorter =
        takes_comparator(frame->function->known) || outer->sorter == object ? object : NULL;
    if (!outer->function || frame->edge.facts & EDGES_SET_ASIDE)
        return;
    if (outer->part->kind == VGT_FUNCTION_SIGNAL)
        give_role(frame->function, AS_SIGNAL_HANDLER);
    else if (outer->sorter && outer->sorter != object)
        give_role(frame->function, AS_COMPARATOR);
    else if (outer->function->host)
        give_role_of_callee(outer->function, frame->function);
    else if (outer->function != frame->function)
        frame->function->has_other_uses = true;
}

/* Without symbols or an unwind table, a whole program is one unnamed function. */
static void drop_doubtful_roles(const CostGraph *graph)
{
    for (guint i = 0; i < graph->functions->len; i++) {
        GraphFunction *function = GRAPH_FUNCTION(graph, i);
        if (function->has_other_uses && function->function->kind == VGT_FUNCTION_UNNAMED)
            function->roles = 0;
    }
}

static void enter(const PathStep *step, void *data)
{
    Builder *builder = data;
    if (step->image != builder->image) {
        builder->image = step->image;
        builder->unseen = step->image->stream->unseen_metrics |
                          (image_has_own_rust_allocator(step->image) ? ALLOCATION_METRICS : 0);
        builder->facts = g_hash_table_lookup(builder->facts_of_image, step->image);
    }
    guint depth = ++builder->depth;
    if (depth == builder->frames->len)
        g_array_set_size(builder->frames, 2 * depth);
    Frame *frame = FRAME(builder, depth);
    GraphFunction *function = frame->function = function_for(builder, step->function);
    frame->part = step->function;
    frame->edge = edge_to(builder, step, frame);
    frame->first_edge = builder->pending->len;
    frame->outer_depth = AT(builder->innermost, function);
    frame->cycle_depth = frame->outer_depth ?: depth;
    frame->is_counted = !step->inlined && AT(builder->open_calls, function)++ == 0;
    frame->costs = step->costs;
    AT(builder->innermost, function) = depth;
    function->unseen |= builder->unseen;
    if (frame[-1].function != function || frame[-1].part == frame->part)
        function->calls += step->calls;
    find_role(frame);
}

/* Keeps only the paths that lead to something that counts. */
static void add_node(Builder *builder, const PathStep *step, Frame *frame)
{
    const uint64_t *own = step->costs.of;
    guint edge_count = builder->pending->len - frame->first_edge;
    if (!edge_count && !frame->function->declared &&
        !(own[VGT_ALLOCS] | own[VGT_LOCKS] | own[VGT_SYSCALLS]))
        return;
    Node node = {.function = frame->function->index,
                 .depth = builder->depth,
                 .calls = step->calls,
                 .own = {own[VGT_ALLOCS], own[VGT_LOCKS], own[VGT_SYSCALLS]}};
    frame->edge.callee = cost_graph_add_node(builder->graph, node);
    cost_graph_set_edges(builder->graph, frame->edge.callee,
                         &g_array_index(builder->pending, Edge, frame->first_edge), edge_count);
    g_array_set_size(builder->pending, frame->first_edge);
    if (builder->depth > 1)
        g_array_append_val(builder->pending, frame->edge);
}

static void leave(const PathStep *step, void *data)
{
    Builder *builder = data;
    Frame *frame = FRAME(builder, builder->depth), *outer = frame - 1;
    GraphFunction *function = frame->function;
    add_node(builder, step, frame);
    if (frame->is_counted)
        costs_add(&function->costs, &frame->costs);
    if (!(frame->edge.facts & builder->graph->set_aside & (EDGE_ONCE | EDGE_FAILING)))
        costs_add(&outer->costs, &frame->costs);
    if (frame->cycle_depth < builder->depth) {
        if (function->cycle != outer->function->cycle)
            cost_graph_join(builder->graph, GROUP_CYCLE, function->index, outer->function->index);
        outer->cycle_depth = MIN(outer->cycle_depth, frame->cycle_depth);
    }
    AT(builder->innermost, function) = frame->outer_depth;
    AT(builder->open_calls, function) -= !step->inlined;
    builder->depth--;
}

/* Methods of one name that one instruction calls implement one virtual method. */
static void join_families(const Builder *builder, const Image *image)
{
    const TraceStream *stream = image->stream;
    g_autoptr(GHashTable) first_callee = g_hash_table_new(NULL, NULL);
    for (uint32_t index = 1; index <= stream->calls.ids.count; index++) {
        const TraceCall *call = STREAM_CALL(stream, index);
        const GraphFunction *callee = builder->functions[image->functions[call->callee]->index];
        if (!call->caller || !callee || !strstr(callee->plain_names[0], "::"))
            continue;
        gpointer site = GSIZE_TO_POINTER((uint64_t)call->caller << 32 ^ call->site);
        const GraphFunction *first = g_hash_table_lookup(first_callee, site);
        if (first && method_of(first) && g_strcmp0(method_of(first), method_of(callee)) == 0)
            cost_graph_join(builder->graph, GROUP_FAMILY, first->index, callee->index);
        else if (!first || !method_of(first))
            g_hash_table_insert(first_callee, site, (gpointer)callee);
    }
}

bool cost_graph_add_trace(CostGraph *graph, const Model *model, const Selection *selection,
                          GError **error)
{
    g_autoptr(SiteFinder) finder = site_finder_new(model->file);
    g_autoptr(GHashTable) facts_of_image = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (guint i = 0; i < model->images->len; i++) {
        const Image *image = model->images->pdata[i];
        uint8_t *facts = trace_load_site_facts(model->file, image->stream, finder, error);
        if (!facts)
            return false;
        g_hash_table_insert(facts_of_image, (gpointer)image, facts);
    }
    g_autofree GraphFunction **functions = g_new0(GraphFunction *, model->symbols->functions->len);
    g_autoptr(GArray) innermost = g_array_new(FALSE, TRUE, sizeof(guint));
    g_autoptr(GArray) open_calls = g_array_new(FALSE, TRUE, sizeof(guint));
    g_autoptr(GArray) frames = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Frame)), 1);
    g_autoptr(GArray) pending = g_array_sized_new(FALSE, FALSE, sizeof(Edge), 1);
    Builder builder = {graph,      model,          functions,        innermost,
                       open_calls, facts_of_image, .frames = frames, .pending = pending};
    g_ptr_array_add(graph->models, (gpointer)model);
    path_walk_all_metrics(model, selection, enter, leave, &builder);
    drop_doubtful_roles(graph);
    for (guint i = 0; i < model->images->len; i++)
        join_families(&builder, model->images->pdata[i]);
    return true;
}
