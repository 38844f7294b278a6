#include "model/regions.h"

#include "model/timeline.h"
#include "trace/costs.h"
#include "trace/cursor.h"

typedef struct {
    VgtCosts costs;
    uint64_t waited_nanoseconds, wall_nanoseconds;
} Spent;

typedef struct {
    RegionInstance instance;
    Spent before;
    bool selected;
} OpenInstance;

typedef struct {
    Spent spent;
    GArray *open; /* NULL until it has had any */
} Lane;

typedef struct {
    const Selection *selection;
    InstanceVisitor *visit;
    void *data;
    const Image *image;
    Lane *lanes, *running; /* by the image's thread index */
    uint64_t begun;
} Walk;

static void end_instance(const Walk *walk, const Lane *lane, bool unfinished)
{
    OpenInstance open = g_array_index(lane->open, OpenInstance, lane->open->len - 1);
    g_array_set_size(lane->open, lane->open->len - 1);
    VgtCosts costs;
    for (int metric = 0; metric < VGT_STORED_METRIC_COUNT; metric++)
        costs.of[metric] = lane->spent.costs.of[metric] - open.before.costs.of[metric];
    const Metric *metric = walk->selection->metric;
    open.instance.cost = metric == &wall_metric
                             ? lane->spent.wall_nanoseconds - open.before.wall_nanoseconds
                             : metric_value(metric, &costs);
    open.instance.waited_nanoseconds =
        lane->spent.waited_nanoseconds - open.before.waited_nanoseconds;
    open.instance.unfinished = unfinished;
    if (open.selected)
        walk->visit(&open.instance, &costs, walk->data);
}

static void leave_image(Walk *walk)
{
    for (uint32_t index = 1; walk->lanes && index <= walk->image->stream->threads.ids.count;
         index++) {
        Lane *lane = &walk->lanes[index];
        while (lane->open && lane->open->len)
            end_instance(walk, lane, true);
        g_clear_pointer(&lane->open, g_array_unref);
    }
    g_clear_pointer(&walk->lanes, g_free);
}

/* Looks no further out than a name's first repeat, so deep recursion takes no longer. */
static bool is_open(const GArray *open, const char *name)
{
    enum {
        MAX_LOOK_BACK = 256
    };
    for (guint depth = open->len; depth-- > 0 && open->len - depth <= MAX_LOOK_BACK;)
        if (g_str_equal(g_array_index(open, OpenInstance, depth).instance.name, name))
            return true;
    return false;
}

static void begin_instance(Walk *walk, Lane *lane, const Event *event)
{
    const VgtRecord *record = &event->record;
    const Image *image = event->image;
    const char *name =
        image->regions[id_map_find(&image->stream->regions.ids, record->region_begin.region)]->name;
    if (!lane->open)
        lane->open = g_array_new(FALSE, FALSE, sizeof(OpenInstance));
    OpenInstance open = {{.name = name,
                          .image = image,
                          .thread = event->thread,
                          .ordinal = walk->begun++,
                          .start = event->time.of[VGT_INSTRUCTIONS],
                          .request = record->region_begin.request,
                          .has_request = record->region_begin.has_request,
                          .is_inner = is_open(lane->open, name)},
                         lane->spent,
                         selection_has_path(walk->selection, image, record->event.path)};
    g_array_append_val(lane->open, open);
}

static void follow(Walk *walk, const Event *event)
{
    const VgtRecord *record = &event->record;
    const TraceStream *stream = event->image->stream;
    if (!walk->lanes || event->image != walk->image) {
        leave_image(walk);
        *walk = (Walk){walk->selection,
                       walk->visit,
                       walk->data,
                       event->image,
                       g_new0(Lane, stream->threads.ids.count + 1),
                       NULL,
                       0};
    }
    Lane *lane = &walk->lanes[trace_stream_root_of(stream, record->event.path)->thread];
    if (walk->running)
        costs_add(&walk->running->spent.costs, &record->event.elapsed);
    if (!walk->running || record->kind == VGT_RECORD_THREAD_SWITCH)
        walk->running = lane;

    if (record->kind == VGT_RECORD_WAIT)
        lane->spent.waited_nanoseconds += record->wait.nanoseconds;
    else if (record->kind == VGT_RECORD_SYSCALL_END)
        lane->spent.wall_nanoseconds += record->syscall_end.wall_nanoseconds;
    else if (record->kind == VGT_RECORD_REGION_BEGIN)
        begin_instance(walk, lane, event);
    else if (record->kind == VGT_RECORD_REGION_END && lane->open && lane->open->len)
        end_instance(walk, lane, record->region_end.unfinished);
}

void region_instances_walk(const Model *model, const Selection *selection, InstanceVisitor *visit,
                           void *data)
{
    Selection processes = selection_of_everything();
    processes.process = selection->process;
    g_autoptr(Timeline) timeline = timeline_new(model, &processes);
    Walk walk = {.selection = selection, .visit = visit, .data = data};
    for (const Event *event; (event = timeline_next(timeline));)
        follow(&walk, event);
    leave_image(&walk);
}

GHashTable *region_instance_paths(const Model *model, const RegionInstance *instance,
                                  GError **error)
{
    const TraceStream *stream = instance->image->stream;
    g_autoptr(GHashTable) shares = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(RecordCursor) cursor =
        record_cursor_new(model->file, stream->name, VGT_SECTION_OUTLIERS);
    bool is_wanted = false;
    VgtCosts sum = {0};
    for (VgtRecord record; record_cursor_next(cursor, &record);) {
        if (record.kind == VGT_RECORD_SLOWEST)
            is_wanted = record.slowest.ordinal == instance->ordinal;
        if (record.kind != VGT_RECORD_SLOWEST_COST || !is_wanted)
            continue;
        uint32_t path = id_map_find(&stream->paths.ids, record.slowest_cost.path);
        if (!path || !costs_add_checked(&sum, &record.slowest_cost.costs)) {
            set_corrupt_error(error, "a region's slowest instance has a bad id or value");
            return NULL;
        }
        PathShare share = {record.slowest_cost.costs, record.slowest_cost.calls};
        g_hash_table_insert(shares, GUINT_TO_POINTER(path), g_memdup2(&share, sizeof share));
    }
    return record_cursor_check(cursor, error) ? g_steal_pointer(&shares) : NULL;
}
