#include <inttypes.h>

#include "trace/costs.h"
#include "trace/cursor.h"
#include "trace/limits.h"
#include "trace/load.h"

enum {
    MAX_SIGNAL = 64
};

static bool is_signal(uint64_t number)
{
    return number >= 1 && number <= MAX_SIGNAL;
}

static bool add_wall_time(TraceStream *stream, TraceRoot *root, const VgtRecord *end)
{
    uint64_t nanoseconds = end->syscall_end.wall_nanoseconds;
    if (!nanoseconds)
        return true;
    uint32_t path = id_map_find(&stream->paths.ids, end->syscall_end.path);
    if (!stream->wall_nanoseconds || path == root->path)
        return false;
    stream->wall_nanoseconds[path] += nanoseconds;
    root->wall_nanoseconds += nanoseconds;
    return add_checked(&stream->total_wall_nanoseconds, nanoseconds);
}

static bool is_wait(const TraceStream *stream, const VgtRecord *record)
{
    return record->wait.reason < VGT_WAIT_REASON_COUNT && record->wait.woken < VGT_WOKEN_COUNT &&
           (!record->wait.waker || trace_stream_root_of(stream, record->wait.waker));
}

/* False if the event makes no sense. */
static bool add_event(TraceStream *stream, TraceRoot *root, const VgtRecord *record)
{
    switch (record->kind) {
    case VGT_RECORD_SYSCALL:
        return record->syscall.vdso <= 1;
    case VGT_RECORD_SYSCALL_END:
        return record->syscall_end.outcome <= VGT_SYSCALL_NO_RETURN &&
               add_wall_time(stream, root, record);
    case VGT_RECORD_WAIT:
        return is_wait(stream, record);
    case VGT_RECORD_INPUT:
        stream->input_count++;
        return record->input.kind < VGT_INPUT_KIND_COUNT;
    case VGT_RECORD_SIGNAL:
        return is_signal(record->signal.number) && record->signal.alternate_stack <= 1;
    case VGT_RECORD_SIGNAL_END:
        return is_signal(record->signal_end.number) && record->signal_end.returned <= 1;
    case VGT_RECORD_THREAD_START:
        return trace_stream_mention_thread(stream, record->thread_start.thread) != 0;
    case VGT_RECORD_THREAD_NAME:
        STREAM_THREAD(stream, root->thread)->name =
            trace_stream_keep(stream, record->thread_name.name);
        return true;
    case VGT_RECORD_REGION_BEGIN:
        return id_map_find(&stream->regions.ids, record->region_begin.region) &&
               record->region_begin.has_request <= 1;
    case VGT_RECORD_FORK:
        g_array_append_vals(stream->forks, &record->fork.child_stream, 1);
        return true;
    case VGT_RECORD_EXEC:
        stream->has_end = true;
        stream->end = *record;
        stream->end.exec.program = trace_stream_keep(stream, record->exec.program);
        return record->exec.kind <= VGT_EXEC_CONFINED;
    case VGT_RECORD_EXIT:
        stream->has_end = true;
        stream->end = *record;
        return record->exit.signal == 0 || is_signal(record->exit.signal);
    default:
        return true;
    }
}

typedef struct {
    VgtCosts covered; /* what is left of the checkpoint */
    VgtCosts excess;
} Clock;

/* Gives `root` what the checkpoint no longer covers. False if that is too large to be true. */
static bool advance(Clock *clock, const VgtCosts *elapsed, TraceRoot *root)
{
    bool fits = true;
#pragma GCC unroll 32
    for (int metric = 0; metric < VGT_STORED_METRIC_COUNT; metric++) {
        uint64_t amount = elapsed->of[metric];
        if (!amount || G_LIKELY(!__builtin_sub_overflow(clock->covered.of[metric], amount,
                                                        &clock->covered.of[metric])))
            continue;
        uint64_t excess = -clock->covered.of[metric];
        clock->covered.of[metric] = 0;
        root->unplaced.of[metric] += excess;
        fits &= add_checked(&clock->excess.of[metric], excess);
    }
    return fits;
}

static bool hands_over(VgtRecordKind kind)
{
    return kind == VGT_RECORD_THREAD_SWITCH || kind == VGT_RECORD_PHASE ||
           kind == VGT_RECORD_REGION_BEGIN || kind == VGT_RECORD_REGION_END;
}

bool trace_load_timeline(const TraceFile *file, TraceStream *stream, GError **error)
{
    g_autoptr(RecordCursor) cursor = record_cursor_new(file, stream->name, VGT_SECTION_TIMELINE);
    Clock clock = {.covered = stream->checkpoint};
    TraceRoot *running = NULL;
    if (stream->image.image.wall_time)
        stream->wall_nanoseconds = g_new0(uint64_t, (size_t)stream->paths.ids.count + 1);
    VgtRecord record;
    while (record_cursor_next(cursor, &record)) {
        if (stream->has_end)
            return set_corrupt_error(error, "an event of kind '%s' follows the end of its stream",
                                     record_kind_name(record.kind));
        if (record.kind == VGT_RECORD_THREAD_START && !record_check_limits(&record, error))
            return false;
        TraceRoot *root = trace_stream_root_of(stream, record.event.path);
        if (!root || !add_event(stream, root, &record) ||
            !advance(&clock, &record.event.elapsed,
                     running && hands_over(record.kind) ? running : root))
            return set_corrupt_error(error, "an event of kind '%s' has a bad id or value",
                                     record_kind_name(record.kind));
        running = root;
    }
    if (!record_cursor_check(cursor, error))
        return false;
    for (int metric = 0; stream->has_end && metric < VGT_STORED_METRIC_COUNT; metric++)
        if (clock.covered.of[metric])
            return set_corrupt_error(error, "its events miss %" PRIu64 " of its %" PRIu64 " %s",
                                     clock.covered.of[metric], stream->checkpoint.of[metric],
                                     stored_metric_name(metric));
    stream->whole = stream->has_end && costs_are_zero(&clock.excess);
    return true;
}
