#include "model/stack.h"

enum {
    CALL_SITE_FRAMES = 3
};

static const TracePath *find_path(const Image *image, uint64_t path_id)
{
    return STREAM_PATH(image->stream, id_map_find(&image->stream->paths.ids, path_id));
}

const Function *image_function_at(const Image *image, uint64_t path_id)
{
    return image->functions[STREAM_CALL(image->stream, find_path(image, path_id)->call)->callee];
}

/* Adds a real function and what is inlined into it at `location`, innermost first. */
static void add_frames(GArray *frames, const Function *function, const Location *location)
{
    for (; location && location->inlined_at; location = location->inlined_at)
        g_array_append_vals(frames, &(StackFrame){location->function, location, true}, 1);
    g_array_append_vals(frames, &(StackFrame){function, location, false}, 1);
}

static GArray *image_frames_at(const Image *image, uint64_t path_id, const Location *innermost)
{
    const TraceStream *stream = image->stream;
    GArray *frames = g_array_new(FALSE, FALSE, sizeof(StackFrame));
    const Location *location = innermost;
    for (const TracePath *path = find_path(image, path_id); path->call;) {
        const TraceCall *call = STREAM_CALL(stream, path->call);
        add_frames(frames, image->functions[call->callee], location);
        location = source_of_call(image, path->call);
        path = STREAM_PATH(stream, path->parent);
        if (call->caller && call->caller != STREAM_CALL(stream, path->call)->callee) {
            add_frames(frames, image->functions[call->caller], g_steal_pointer(&location));
            add_frames(frames, NULL, NULL);
        }
    }
    StackFrame *frame = (StackFrame *)frames->data;
    for (guint low = 0, high = frames->len; low + 1 < high; low++, high--) {
        StackFrame inner = frame[low];
        frame[low] = frame[high - 1];
        frame[high - 1] = inner;
    }
    return frames;
}

GArray *image_frames(const Image *image, uint64_t path_id)
{
    return image_frames_at(image, path_id, NULL);
}

GArray *image_final_frames(const Image *image)
{
    const TraceStream *stream = image->stream;
    uint64_t path_id = stream->end.exit.path;
    uint32_t callee = STREAM_CALL(stream, find_path(image, path_id)->call)->callee;
    uint64_t address = STREAM_FUNCTION(stream, callee)->offset + stream->end.exit.start;
    return image_frames_at(image, path_id,
                           callee ? source_locate(image->model, image->functions[callee], address)
                                  : NULL);
}

bool image_path_has_function(const Image *image, uint64_t path_id, const bool *functions)
{
    const TraceStream *stream = image->stream;
    for (const TracePath *path = find_path(image, path_id); path->call;
         path = STREAM_PATH(stream, path->parent)) {
        const TraceCall *call = STREAM_CALL(stream, path->call);
        if (functions[image->functions[call->callee]->index] ||
            (call->caller && functions[image->functions[call->caller]->index]))
            return true;
        for (const Location *site = source_of_call(image, path->call); site;
             site = site->inlined_at)
            if (functions[site->function->index])
                return true;
    }
    return false;
}

const char *frame_name(const StackFrame *frame)
{
    return frame->function ? function_name(frame->function) : "[...]";
}

GPtrArray *image_stack(const Image *image, uint64_t path_id)
{
    g_autoptr(GArray) frames = image_frames(image, path_id);
    GPtrArray *names = g_ptr_array_new_null_terminated(frames->len + 1, NULL, TRUE);
    for (guint i = 0; i < frames->len; i++)
        g_ptr_array_add(names, (gpointer)frame_name(&g_array_index(frames, StackFrame, i)));
    return names;
}

GPtrArray *image_stack_with_lines(const Image *image, uint64_t path_id)
{
    g_autoptr(GArray) frames = image_frames(image, path_id);
    GPtrArray *names = g_ptr_array_new_null_terminated(frames->len + 1, g_free, TRUE);
    for (guint i = 0; i < frames->len; i++) {
        const StackFrame *frame = &g_array_index(frames, StackFrame, i);
        g_autofree char *line = frame->location ? location_text(frame->location) : NULL;
        g_ptr_array_add(names, line ? g_strdup_printf("%s (%s)", frame_name(frame), line)
                                    : g_strdup(frame_name(frame)));
    }
    return names;
}

/* From the innermost frame out to the program's own code, or to the root if there is none. */
static GPtrArray *innermost_frames(const Image *image, uint64_t path_id, bool *reaches_program)
{
    const TraceStream *stream = image->stream;
    GPtrArray *names = g_ptr_array_new();
    const Location *site = NULL;
    *reaches_program = false;
    for (const TracePath *path = find_path(image, path_id);
         path->call && !(*reaches_program && names->len > 1);
         path = STREAM_PATH(stream, path->parent)) {
        uint32_t callee = STREAM_CALL(stream, path->call)->callee;
        const TraceFunction *function = STREAM_FUNCTION(stream, callee);
        const Function *caller = site ? location_in_own_code(site)->function : NULL;
        site = source_of_call(image, path->call);
        if (function->kind == VGT_FUNCTION_PLT)
            continue;
        g_ptr_array_add(names, (gpointer)function_name(caller ?: image->functions[callee]));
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
