#include "trace/walk.h"

#include "trace/cursor.h"
#include "trace/load.h"

typedef struct {
    const TraceFile *file;
    TraceDetail detail;
    ProfileVisitor *on_side;
    StreamVisitor *visit;
    void *data;
    GHashTable *process_of_stream; /* for those visited */
    guint process_count;
    const TraceStream *on_side_stream;
    Job side_job;
} Walk;

static guint process_of(const Walk *walk, uint64_t name)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(walk->process_of_stream, GSIZE_TO_POINTER(name)));
}

static bool is_in_file(const Walk *walk, uint64_t name)
{
    return name != TRACE_WHOLE_RUN && trace_file_chunks(walk->file, name, VGT_SECTION_PROFILE);
}

static void visit_on_side(void *data)
{
    const Walk *walk = data;
    walk->on_side(walk->on_side_stream, walk->data);
}

static TraceStream *load_stream(Walk *walk, uint64_t name, GError **error)
{
    TraceStream *stream = trace_load_profile(walk->file, name, walk->detail, error);
    walk->on_side_stream = stream;
    if (stream && walk->on_side)
        job_start(&walk->side_job, visit_on_side, walk);
    if (stream && !trace_load_timeline(walk->file, stream, error)) {
        job_finish(&walk->side_job);
        g_clear_pointer(&stream, trace_stream_free);
    }
    return stream;
}

/* Visits the images of the process that starts at `place`, and collects its children. */
static bool visit_process(Walk *walk, StreamPlace place, GArray *children, GError **error)
{
    place.process = ++walk->process_count;
    place.side_job = &walk->side_job;
    for (bool continues = true; continues;) {
        if (!g_hash_table_insert(walk->process_of_stream, GSIZE_TO_POINTER(place.name),
                                 GUINT_TO_POINTER(place.process)))
            return set_corrupt_error(error, "a stream is started twice");
        if (!is_in_file(walk, place.name)) {
            place.stream = NULL;
            walk->visit(&place, walk->data);
            return true;
        }
        TraceStream *stream = load_stream(walk, place.name, error);
        if (!stream)
            return false;
        g_array_append_vals(children, stream->forks->data, stream->forks->len);
        continues = stream->has_end && stream->end.kind == VGT_RECORD_EXEC &&
                    stream->end.exec.kind == VGT_EXEC_TRACED;
        uint64_t next = continues ? stream->end.exec.next_stream : 0;
        place.stream = stream;
        walk->visit(&place, walk->data);
        place.name = next;
    }
    return true;
}

static bool visit_family(Walk *walk, uint64_t name, guint parent_process, GError **error)
{
    g_autoptr(GArray) waiting = g_array_new(FALSE, FALSE, sizeof(StreamPlace));
    StreamPlace place = {.name = name, .parent_process = parent_process};
    g_array_append_val(waiting, place);
    while (waiting->len) {
        place = g_array_index(waiting, StreamPlace, waiting->len - 1);
        g_array_set_size(waiting, waiting->len - 1);
        guint process = walk->process_count + 1;
        g_autoptr(GArray) children = g_array_new(FALSE, FALSE, sizeof(uint64_t));
        if (!visit_process(walk, place, children, error))
            return false;
        for (guint i = children->len; i-- > 0;) {
            StreamPlace child = {.name = g_array_index(children, uint64_t, i),
                                 .parent_process = process};
            g_array_append_val(waiting, child);
        }
    }
    return true;
}

static uint64_t parent_stream(const Walk *walk, uint64_t name)
{
    g_autoptr(RecordCursor) cursor = record_cursor_new(walk->file, name, VGT_SECTION_PROFILE);
    VgtRecord record;
    bool has_image = record_cursor_next(cursor, &record) && record.kind == VGT_RECORD_IMAGE;
    return has_image ? record.image.parent : 0;
}

/* A parent that is killed may never write the event that names its child. The child's own
 * ancestors go first, because they may name it. */
static bool visit_orphan(Walk *walk, uint64_t name, GError **error)
{
    g_autoptr(GArray) line = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (; is_in_file(walk, name) && !process_of(walk, name); name = parent_stream(walk, name)) {
        if (line->len == trace_file_streams(walk->file)->len)
            return set_corrupt_error(error, "a stream descends from itself");
        g_array_append_val(line, name);
    }
    for (guint i = line->len; i-- > 0;) {
        guint parent_process = process_of(walk, name);
        name = g_array_index(line, uint64_t, i);
        if (!process_of(walk, name) && !visit_family(walk, name, parent_process, error))
            return false;
    }
    return true;
}

bool trace_walk_streams(const TraceFile *file, TraceDetail detail, ProfileVisitor *on_side,
                        StreamVisitor *visit, void *data, GError **error)
{
    g_autoptr(GHashTable) process_of_stream = g_hash_table_new(NULL, NULL);
    Walk walk = {file, detail, on_side, visit, data, .process_of_stream = process_of_stream};
    bool good = visit_family(&walk, VGT_FIRST_STREAM, 0, error);
    const GArray *names = trace_file_streams(file);
    for (guint i = 0; good && i < names->len; i++)
        good = visit_orphan(&walk, g_array_index(names, uint64_t, i), error);
    return good;
}
