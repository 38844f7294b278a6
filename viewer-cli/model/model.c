#include "model/model.h"

#include "model/inline_shares.h"
#include "model/printable.h"
#include "trace/costs.h"
#include "trace/walk.h"

static void free_process(gpointer data)
{
    Process *process = data;
    g_ptr_array_unref(process->images);
    g_free(process);
}

static void free_image(gpointer data)
{
    Image *image = data;
    trace_stream_free(image->stream);
    g_free(image->command);
    g_free(image->functions);
    g_free(image->threads);
    g_free(image->regions);
    g_free(image->derived->call_sites);
    inline_costs_free(image->derived->inline_costs);
    g_free(image->derived);
    g_free(image);
}

static void free_thread(gpointer data)
{
    Thread *thread = data;
    g_free(thread->name);
    g_free(thread);
}

static void free_region(gpointer data)
{
    Region *region = data;
    g_free(region->name);
    g_free(region);
}

const Process *model_process_of(const Model *model, uint64_t stream)
{
    return g_hash_table_lookup(model->process_of_stream, GSIZE_TO_POINTER(stream));
}

const Image *model_image_of(const Model *model, uint64_t stream)
{
    const Process *process = model_process_of(model, stream);
    for (guint i = 0; process && i < process->images->len; i++)
        if (((const Image *)process->images->pdata[i])->stream->name == stream)
            return process->images->pdata[i];
    return NULL;
}

const Image *process_last_image(const Process *process)
{
    return process->images->len ? process->images->pdata[process->images->len - 1] : NULL;
}

char *process_digest(const Process *process, const TraceDigests *digests)
{
    TraceDigest chain = {0};
    for (guint i = 0; i < process->images->len; i++)
        trace_digests_chain(digests, ((const Image *)process->images->pdata[i])->stream->name,
                            &chain);
    return trace_digest_text(&chain);
}

const Thread *image_thread_at(const Image *image, uint64_t path_id)
{
    return image->threads[trace_stream_root_of(image->stream, path_id)->thread];
}

VgtCosts root_costs(const TraceRoot *root)
{
    VgtCosts costs = root->placed;
    costs_add(&costs, &root->unplaced);
    return costs;
}

static Thread *add_thread(Model *model, Process *process)
{
    Thread *thread = g_new0(Thread, 1);
    thread->process = process;
    thread->number = ++process->thread_count;
    g_ptr_array_add(model->threads, thread);
    return thread;
}

/* The thread whose exec led to the process's next image, if any. */
static Thread *surviving_thread(const Process *process)
{
    const Image *image = process_last_image(process);
    if (!image)
        return NULL;
    const TraceRoot *root = trace_stream_root_of(image->stream, image->stream->end.exec.path);
    return image->threads[root->thread];
}

static Thread **add_threads(Model *model, Process *process, const TraceStream *stream)
{
    Thread **threads = g_new0(Thread *, stream->threads.ids.count + 1);
    Thread *survivor = surviving_thread(process);
    g_autofree uint32_t *order = id_map_sorted(&stream->threads.ids);
    for (const uint32_t *index = order; *index; index++) {
        Thread *thread = index == order && survivor ? survivor : add_thread(model, process);
        VgtBytes name = STREAM_THREAD(stream, *index)->name;
        if (name.size) {
            g_free(thread->name);
            thread->name = printable(name.data, name.size);
        }
        threads[*index] = thread;
    }
    return threads;
}

static const Region **add_regions(Model *model, const TraceStream *stream)
{
    const Region **regions = g_new0(const Region *, stream->regions.ids.count + 1);
    g_autofree uint32_t *order = id_map_sorted(&stream->regions.ids);
    for (const uint32_t *index = order; *index; index++) {
        const TraceRegion *source = STREAM_REGION(stream, *index);
        const Region *parent = regions[source->parent];
        g_autofree char *name = printable(source->name.data, source->name.size);
        g_autofree char *key = g_strdup_printf("%u %s", parent ? parent->index + 1 : 0, name);
        Region *region = g_hash_table_lookup(model->region_by_key, key);
        if (!region) {
            region = g_new(Region, 1);
            *region = (Region){model->regions->len, g_steal_pointer(&name), parent};
            g_ptr_array_add(model->regions, region);
            g_hash_table_insert(model->region_by_key, g_steal_pointer(&key), region);
        }
        regions[*index] = region;
    }
    return regions;
}

static Ending ending_of(const TraceStream *stream)
{
    if (!stream->whole)
        return ENDING_CUT_SHORT;
    if (stream->end.kind == VGT_RECORD_EXEC)
        return ENDING_UNTRACED; /* unless another image follows */
    return stream->end.exit.signal ? ENDING_KILLED : ENDING_EXITED;
}

static void add_image(Model *model, Process *process, TraceStream *stream)
{
    VgtBytes command = stream->image.image.command;
    Image *image = g_new(Image, 1);
    *image = (Image){process,
                     stream,
                     printable_command(command.data, command.size),
                     symbols_add_stream(model->symbols, stream),
                     add_threads(model, process, stream),
                     add_regions(model, stream),
                     model,
                     g_new0(Derived, 1)};
    g_ptr_array_add(model->images, image);
    g_ptr_array_add(process->images, image);
    model->input_count += stream->input_count;
    model->partly_unseen |= stream->unseen_metrics;
    model->wholly_unseen &= stream->unseen_metrics;
    model->is_baseline |= stream->image.image.baseline != 0;
    model->has_wall_time &= stream->wall_nanoseconds != NULL;
    for (guint index = 0; index < stream->roots->len; index++) {
        const TraceRoot *root = STREAM_ROOT(stream, index);
        VgtCosts costs = root_costs(root);
        costs_add(&image->threads[root->thread]->costs, &costs);
        costs_add(&process->costs, &costs);
        costs_add(&model->phases[root->phase], &costs);
        costs_add(&model->unplaced, &root->unplaced);
    }
}

static void add_stream(const StreamPlace *place, void *data)
{
    Model *model = data;
    if (place->process > model->processes->len) {
        Process *process = g_new(Process, 1);
        *process = (Process){
            .number = place->process, .parent = place->parent_process, .images = g_ptr_array_new()};
        g_ptr_array_add(model->processes, process);
    }
    Process *process = model->processes->pdata[place->process - 1];
    g_hash_table_insert(model->process_of_stream, GSIZE_TO_POINTER(place->name), process);
    if (place->stream)
        add_image(model, process, place->stream);
    process->ending = place->stream ? ending_of(place->stream) : ENDING_MISSING;
    model->complete &= place->stream && place->stream->whole;
}

static bool sum_totals(Model *model, GError **error)
{
    for (guint i = 0; i < model->images->len; i++) {
        const TraceStream *stream = ((const Image *)model->images->pdata[i])->stream;
        bool fits = costs_add_checked(&model->totals, &stream->checkpoint);
        fits &= add_checked(&model->wall_nanoseconds, stream->total_wall_nanoseconds);
        for (guint root = 0; root < stream->roots->len; root++)
            fits &= costs_add_checked(&model->totals, &STREAM_ROOT(stream, root)->unplaced);
        if (!fits)
            return set_corrupt_error(error, "its totals are too large");
    }
    return true;
}

Model *model_load(TraceFile *file, TraceDetail detail, GError **error)
{
    g_autoptr(Model) model = g_new0(Model, 1);
    model->file = file;
    model->symbols = symbols_new();
    model->processes = g_ptr_array_new_with_free_func(free_process);
    model->images = g_ptr_array_new_with_free_func(free_image);
    model->threads = g_ptr_array_new_with_free_func(free_thread);
    model->process_of_stream = g_hash_table_new(NULL, NULL);
    model->regions = g_ptr_array_new_with_free_func(free_region);
    model->region_by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    model->wholly_unseen = UINT64_MAX;
    model->has_wall_time = true;
    model->complete = !trace_file_is_torn(file);
    TraceSource *source = trace_load_source(file, error);
    if (!source)
        return NULL;
    model->sources = sources_new(source);
    /* An inlined function's cost is that of its instructions. */
    if (source->has_inlining && detail == TRACE_DETAIL_PATH_COSTS)
        detail = TRACE_DETAIL_INSTRUCTION_COSTS;
    if (!trace_walk_streams(file, detail, NULL, add_stream, model, error) ||
        !sum_totals(model, error))
        return NULL;
    if (!model->complete && costs_are_zero(&model->totals)) {
        set_error(error, "the trace is cut short before its first counts");
        return NULL;
    }
    sources_bind(model);
    return g_steal_pointer(&model);
}

void model_free(Model *model)
{
    if (!model)
        return;
    g_hash_table_unref(model->process_of_stream);
    g_hash_table_unref(model->region_by_key);
    g_ptr_array_unref(model->regions);
    g_ptr_array_unref(model->threads);
    g_ptr_array_unref(model->images);
    g_ptr_array_unref(model->processes);
    g_clear_pointer(&model->sources, sources_free);
    symbols_free(model->symbols);
    trace_file_free(model->file);
    g_free(model);
}
