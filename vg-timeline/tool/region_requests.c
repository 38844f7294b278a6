#include "tool/region_requests.h"

#include "include/vgtimeline.h"
#include "tool/observers.h"
#include "tool/system.h"
#include "tool/timeline.h"

#include <callgrind.h>

enum {
    MAX_NAME_BYTES = 255
};

/* What Callgrind would count now. A dump names it afterwards, so each period has new names. */
static struct {
    RegionName *instrumented, *collected;
    bool is_on;         /* for all threads */
    bool has_own_start; /* the program starts or toggles, rather than only zeroing and dumping */
} callgrind;

void host_path_gained(Path *path, uint64_t calls, const VgtCosts *costs)
{
    if (threads_active())
        regions_gain(&threads_active()->regions, path, calls, costs);
}

static void mark(VgtBytes name)
{
    timeline_add(&(VgtRecord){.kind = VGT_RECORD_MARK, .mark.name = name}, spending.current);
}

static void begin(RegionLabel label)
{
    VgtRecord event;
    paths_report_gains();
    regions_begin(&threads_active()->regions, label, &event);
    threads_follow_regions();
    timeline_add(&event, spending.current);
}

static RegionLabel end(void)
{
    paths_report_gains();
    RegionLabel label = regions_end(&threads_active()->regions);
    threads_follow_regions();
    timeline_add(&(VgtRecord){.kind = VGT_RECORD_REGION_END}, spending.current);
    return label;
}

/* Instances must nest, so any inside it end too, and begin again. */
static void end_at(size_t depth)
{
    size_t inner_count = threads_active()->regions.count - depth - 1;
    RegionLabel *inner = inner_count ? host_alloc(inner_count * sizeof *inner) : NULL;
    for (size_t i = inner_count; i-- > 0;)
        inner[i] = end();
    end();
    for (size_t i = 0; i < inner_count; i++)
        begin(inner[i]);
    host_free(inner, inner_count * sizeof *inner);
}

/* Makes `*open`, one of the active thread's two regions from Callgrind, be `wanted` or NULL. */
static void set_open(RegionName **open, RegionName *wanted)
{
    if (*open == wanted)
        return;
    const OpenRegions *regions = &threads_active()->regions;
    for (size_t depth = regions->count; *open && depth-- > 0;)
        if (regions_label_at(regions, depth).name == *open) {
            end_at(depth);
            break;
        }
    *open = wanted;
    if (wanted)
        begin((RegionLabel){.name = wanted});
}

static RegionName *period_name(RegionName **name, const char *text)
{
    return *name ?: (*name = regions_provisional_name(bytes_of_text(text)));
}

static void set_callgrind_regions(bool collects)
{
    Thread *thread = threads_active();
    RegionName *outer =
        callgrind.is_on ? period_name(&callgrind.instrumented, "instrumented") : NULL;
    if (thread->instrumented != outer)
        set_open(&thread->collected, NULL);
    set_open(&thread->instrumented, outer);
    set_open(&thread->collected, collects ? period_name(&callgrind.collected, "collected") : NULL);
}

void region_requests_catch_up(void)
{
    set_callgrind_regions(threads_active()->collected != NULL);
}

static void end_period(VgtBytes name)
{
    RegionName *counted = callgrind.collected ?: callgrind.instrumented;
    if (counted)
        regions_rename(counted, name);
    callgrind.instrumented = callgrind.collected = NULL;
    callgrind.is_on |= !callgrind.has_own_start;
}

static bool handle_callgrind_request(const UWord *arguments)
{
    bool collects = threads_active()->collected != NULL;
    VgtBytes name = bytes_of_text("dump");
    switch (arguments[0]) {
    case VG_USERREQ__START_INSTRUMENTATION:
    case VG_USERREQ__STOP_INSTRUMENTATION:
        callgrind.is_on = arguments[0] == VG_USERREQ__START_INSTRUMENTATION;
        callgrind.has_own_start = true;
        break;
    case VG_USERREQ__TOGGLE_COLLECT:
        collects = !collects;
        callgrind.is_on &= callgrind.has_own_start;
        callgrind.has_own_start = true;
        break;
    case VG_USERREQ__ZERO_STATS:
        end_period(bytes_of_text("zeroed"));
        break;
    case VG_USERREQ__DUMP_STATS_AT:
    case VG_USERREQ__DUMP_STATS:
        if (arguments[0] == VG_USERREQ__DUMP_STATS_AT)
            name = program_string(arguments[1], MAX_NAME_BYTES);
        mark(name);
        end_period(name);
        break;
    default:
        return false;
    }
    set_callgrind_regions(collects);
    return true;
}

static void end_own_region(void)
{
    static bool has_strayed;
    const Thread *thread = threads_active();
    for (size_t depth = thread->regions.count; depth-- > 0;) {
        const RegionName *name = regions_label_at(&thread->regions, depth).name;
        if (name != thread->instrumented && name != thread->collected) {
            end_at(depth);
            return;
        }
    }
    if (!has_strayed)
        mark(bytes_of_text(VGT_STRAY_END_MARK));
    has_strayed = true;
}

static bool handle_request(const UWord *arguments, UWord *result)
{
    switch (arguments[0]) {
    case VGT_REQUEST_MARK:
        mark(program_string(arguments[1], MAX_NAME_BYTES));
        break;
    case VGT_REQUEST_REGION_BEGIN:
    case VGT_REQUEST_REGION_BEGIN_ID:
        begin((RegionLabel){regions_name(program_string(arguments[1], MAX_NAME_BYTES)),
                            arguments[0] == VGT_REQUEST_REGION_BEGIN_ID, arguments[2]});
        break;
    case VGT_REQUEST_REGION_END:
        end_own_region();
        break;
    default:
        if (!handle_callgrind_request(arguments))
            return false;
    }
    *result = 0;
    return true;
}

static void begin_stream(bool forked)
{
    if (forked)
        regions_restart();
}

/* A forked child is in the regions that its parent's thread was in, but as new instances. */
static void begin_thread(const Thread *parent, const Thread *thread)
{
    if (parent)
        return;
    OpenRegions inherited = thread->regions;
    threads_active()->regions = (OpenRegions){0};
    for (size_t depth = 0; depth < inherited.count; depth++)
        begin(regions_label_at(&inherited, depth));
    regions_drop(&inherited);
}

static void end_thread(Thread *thread)
{
    paths_report_gains();
    while (thread->regions.count) {
        regions_end(&thread->regions);
        timeline_add(&(VgtRecord){.kind = VGT_RECORD_REGION_END, .region_end.unfinished = true},
                     stacks_path_of(&thread->stacks));
    }
}

const Observer regions_observer = {.stream_begins = begin_stream,
                                   .stream_ends = regions_write_slowest,
                                   .thread_begins = begin_thread,
                                   .thread_ends = end_thread,
                                   .request = handle_request};
