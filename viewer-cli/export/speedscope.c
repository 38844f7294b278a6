/* speedscope's JSON: one "sampled" profile whose samples are the stacks and whose weights are their
 * exact costs, or an "evented" profile for each thread, on that thread's own clock. */
#include "export/common.h"
#include "export/lanes.h"
#include "export/stacks.h"

typedef struct {
    const Export *job;
    FrameTable frames;
    const char *separator; /* comes before the next member of the innermost list */
    GArray *weights;
    guint profile_count;
} Writer;

static void begin_member(Writer *writer)
{
    fputs_unlocked(writer->separator, writer->job->out);
    writer->separator = ",\n";
}

static void begin_list(Writer *writer, const char *before)
{
    fputs(before, writer->job->out);
    writer->separator = "\n";
}

static Writer begin_file(const Export *job)
{
    fputs("{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\"", job->out);
    put_json_string(job->out, ",\"exporter\":", EXPORTER_NAME);
    put_json_string(job->out, ",\"name\":", selection_command(&job->selection, job->model));
    fputs(",\"profiles\":[", job->out);
    return (Writer){.job = job, .frames = frame_table_new(job->model)};
}

static void end_file(Writer *writer)
{
    FILE *out = writer->job->out;
    begin_list(writer, "],\n\"shared\":{\"frames\":[");
    for (guint i = 0; i < writer->frames.frames->len; i++) {
        const Function *frame = writer->frames.frames->pdata[i];
        const Location *definition = frame ? source_definition(writer->job->model, frame) : NULL;
        begin_member(writer);
        put_json_string(out, "{\"name\":", stack_frame_name(writer->job, frame));
        if (frame)
            put_json_string(
                out, ",\"file\":", definition ? definition->file->path : frame->object->file);
        if (definition)
            put_number(out, ",\"line\":", definition->line);
        fputc('}', out);
    }
    fputs("]}}\n", out);
    frame_table_clear(&writer->frames);
}

static void begin_profile(Writer *writer, const char *type, const char *name, uint64_t total)
{
    FILE *out = writer->job->out;
    put_json_string(out, writer->profile_count++ ? ",\n{\"type\":" : "\n{\"type\":", type);
    put_json_string(out, ",\"name\":", name);
    put_json_string(out, ",\"unit\":", unit_of(writer->job->selection.metric, "none"));
    put_number(out, ",\"startValue\":0,\"endValue\":", total);
}

static void write_sample(const Stack *stack, void *data)
{
    Writer *writer = data;
    begin_member(writer);
    for (guint i = 0; i < stack->depth; i++)
        put_number(writer->job->out, i ? "," : "[",
                   frame_table_number(&writer->frames, stack->frames[i]));
    putc_unlocked(']', writer->job->out);
    g_array_append_vals(writer->weights, &stack->self, 1);
}

bool export_speedscope(const Export *job, GError **error G_GNUC_UNUSED)
{
    g_autoptr(GArray) weights = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    g_autofree char *where = selection_describe(&job->selection);
    g_autofree char *name =
        g_strdup_printf("%s: %s%s", selection_command(&job->selection, job->model),
                        job->selection.metric->noun, where);
    Writer writer = begin_file(job);
    writer.weights = weights;
    begin_profile(&writer, "sampled", name, selection_total(&job->selection, job->model));
    begin_list(&writer, ",\"samples\":[");
    stack_walk(job, false, write_sample, &writer);
    fputs("],\n\"weights\":[", job->out);
    for (guint i = 0; i < weights->len; i++)
        put_number(job->out, i ? "," : "", g_array_index(weights, uint64_t, i));
    fputs("]}", job->out);
    end_file(&writer);
    return true;
}

static void write_event(Writer *writer, const char *type, const Function *function, uint64_t time)
{
    FILE *out = writer->job->out;
    begin_member(writer);
    put_json_string(out, "{\"type\":", type);
    put_number(out, ",\"frame\":", frame_table_number(&writer->frames, function));
    put_number(out, ",\"at\":", time);
    putc_unlocked('}', out);
}

static const LaneCall *innermost(const GArray *open)
{
    return &g_array_index(open, LaneCall, open->len - 1);
}

static void open_call(Writer *writer, GArray *open, LaneCall call)
{
    write_event(writer, "O", call.function, call.start);
    g_array_append_val(open, call);
}

static void close_call(Writer *writer, GArray *open)
{
    write_event(writer, "C", innermost(open)->function, innermost(open)->end);
    g_array_set_size(open, open->len - 1);
}

/* [entry] lies under all else, so that calls too short for a slice still count. */
static void write_lane(Writer *writer, const Lane *lane)
{
    uint64_t total = lane_own_time(lane, UINT64_MAX);
    g_autofree char *thread = describe_thread(lane->thread);
    g_autofree char *name =
        g_strdup_printf("process %u, %s", lane->thread->process->number, thread);
    begin_profile(writer, "evented", name, total);
    begin_list(writer, ",\"events\":[");
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(LaneCall));
    open_call(writer, open,
              (LaneCall){.end = total, .function = writer->job->model->symbols->entry});
    for (guint i = 0; i < lane->calls->len; i++) {
        LaneCall call = g_array_index(lane->calls, LaneCall, i);
        call.start = lane_own_time(lane, call.start);
        while (open->len > 1 && innermost(open)->end <= call.start)
            close_call(writer, open);
        call.end = MIN(lane_own_time(lane, call.end), innermost(open)->end);
        if (call.start < call.end)
            open_call(writer, open, call);
    }
    while (open->len)
        close_call(writer, open);
    fputs("]}", writer->job->out);
}

static void write_process(const Process *process G_GNUC_UNUSED, const Lanes *lanes, void *data)
{
    Writer *writer = data;
    for (guint i = 0; i < lanes->lanes->len; i++)
        if (lane_is_selected(&g_array_index(lanes->lanes, Lane, i), &writer->job->selection))
            write_lane(writer, &g_array_index(lanes->lanes, Lane, i));
}

bool export_speedscope_timeline(const Export *job, GError **error)
{
    Writer writer = begin_file(job);
    bool loaded = lanes_walk(job, write_process, &writer, error);
    end_file(&writer);
    return loaded;
}
