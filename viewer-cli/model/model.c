#include "model/model.h"

#include "model/printable.h"
#include "trace/costs.h"
#include "trace/walk.h"

enum {
    CALL_SITE_FRAMES = 3
};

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
    g_free(image);
}

static void free_thread(gpointer data)
{
    Thread *thread = data;
    g_free(thread->name);
    g_free(thread);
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
    *image =
        (Image){process, stream, printable_command(command.data, command.size),
                symbols_add_stream(model->symbols, stream), add_threads(model, process, stream)};
    g_ptr_array_add(model->images, image);
    g_ptr_array_add(process->images, image);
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
    model->has_wall_time = true;
    model->complete = !trace_file_is_torn(file);
    if (!trace_walk_streams(file, detail, add_stream, model, error) || !sum_totals(model, error))
        return NULL;
    if (!model->complete && costs_are_zero(&model->totals)) {
        set_error(error, "the trace is cut short before its first counts");
        return NULL;
    }
    return g_steal_pointer(&model);
}

void model_free(Model *model)
{
    if (!model)
        return;
    g_hash_table_unref(model->process_of_stream);
    g_ptr_array_unref(model->threads);
    g_ptr_array_unref(model->images);
    g_ptr_array_unref(model->processes);
    symbols_free(model->symbols);
    trace_file_free(model->file);
    g_free(model);
}

static const TracePath *find_path(const Image *image, uint64_t path_id)
{
    return STREAM_PATH(image->stream, id_map_find(&image->stream->paths.ids, path_id));
}

const Function *image_function_at(const Image *image, uint64_t path_id)
{
    return image->functions[STREAM_CALL(image->stream, find_path(image, path_id)->call)->callee];
}

GPtrArray *image_stack(const Image *image, uint64_t path_id)
{
    const TraceStream *stream = image->stream;
    GPtrArray *names = g_ptr_array_new_null_terminated(1, NULL, TRUE);
    for (const TracePath *path = find_path(image, path_id); path->call;) {
        const TraceCall *call = STREAM_CALL(stream, path->call);
        g_ptr_array_add(names, (gpointer)function_name(image->functions[call->callee]));
        path = STREAM_PATH(stream, path->parent);
        if (call->caller && call->caller != STREAM_CALL(stream, path->call)->callee) {
            g_ptr_array_add(names, (gpointer)function_name(image->functions[call->caller]));
            g_ptr_array_add(names, "[...]");
        }
    }
    for (guint low = 0, high = names->len; low + 1 < high; low++, high--) {
        gpointer name = names->pdata[low];
        names->pdata[low] = names->pdata[high - 1];
        names->pdata[high - 1] = name;
    }
    return names;
}

/* From the innermost frame out to the program's own code, or to the root if there is none. */
static GPtrArray *innermost_frames(const Image *image, uint64_t path_id, bool *reaches_program)
{
    const TraceStream *stream = image->stream;
    GPtrArray *names = g_ptr_array_new();
    *reaches_program = false;
    for (const TracePath *path = find_path(image, path_id);
         path->call && !(*reaches_program && names->len > 1);
         path = STREAM_PATH(stream, path->parent)) {
        uint32_t callee = STREAM_CALL(stream, path->call)->callee;
        const TraceFunction *function = STREAM_FUNCTION(stream, callee);
        if (function->kind == VGT_FUNCTION_PLT)
            continue;
        g_ptr_array_add(names, (gpointer)function_name(image->functions[callee]));
        *reaches_program |= STREAM_OBJECT(stream, function->object)->kind == VGT_OBJECT_PROGRAM;
    }
    return names;
}

char *image_call_site(const Image *image, uint64_t path_id)
{
    bool reaches_program;
    g_autoptr(GPtrArray) names = innermost_frames(image, path_id, &reaches_program);
    if (!reaches_program)
        g_ptr_array_set_size(names, MIN(names->len, CALL_SITE_FRAMES));
    if (names->len > CALL_SITE_FRAMES) {
        names->pdata[1] = "...";
        g_ptr_array_remove_range(names, 2, names->len - CALL_SITE_FRAMES - 1);
    }
    GString *text = g_string_new(names->len ? NULL : "[entry]");
    for (guint i = names->len; i-- > 0;)
        g_string_append_printf(text, "%s%s", (const char *)names->pdata[i], i ? " > " : "");
    return g_string_free(text, FALSE);
}

bool image_paths_match(const Image *image, uint64_t path, const Image *twin, uint64_t twin_path)
{
    if (!path || !twin_path)
        return path == twin_path;
    if (image_thread_at(image, path)->number != image_thread_at(twin, twin_path)->number)
        return false;
    const Function *ours = image_function_at(image, path);
    const Function *theirs = image_function_at(twin, twin_path);
    if (path == twin_path && ours && theirs)
        return g_str_equal(function_name(ours), function_name(theirs));
    g_autoptr(GPtrArray) stack = image_stack(image, path);
    g_autoptr(GPtrArray) twin_stack = image_stack(twin, twin_path);
    return g_strv_equal((const char *const *)stack->pdata, (const char *const *)twin_stack->pdata);
}

uint64_t image_path_costs(const Image *image, uint64_t path_id, VgtCosts *costs)
{
    return cost_table_get(image->stream->path_costs,
                          id_map_find(&image->stream->paths.ids, path_id), costs);
}
