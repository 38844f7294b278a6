#include "tool/timeline.h"

#include "core/runs.h"
#include "core/slices.h"
#include "repeat/clock.h"
#include "tool/caches.h"
#include "tool/observers.h"
#include "tool/options.h"
#include "tool/system.h"

enum {
    /* Work is instructions, iterations and accesses, which bound every 32-bit counter. */
    MAX_WORK_BETWEEN_CHECKPOINTS = 1 << 30,
    WORK_BETWEEN_CLOCK_READS = 1 << 20,
    MAX_DISCARDED_RUNS = 1 << 18,
    /* Events can fill a small disk long before a checkpoint is due. */
    EVENTS_BEFORE_FIRST_CHECKPOINT = 1000,
    /* Checkpoints take at most this small a part of the time. */
    TIME_PER_CHECKPOINT_TIME = 50,
    /* They grow rarer as a run goes on, since each makes the unsealed file longer. */
    RUN_TIME_PER_INTERVAL = 32,
    /* This many waits in quick succession each get one. */
    BURST = 16
};
#define SHORTEST_INTERVAL (250 * MILLISECOND)
#define LONGEST_INTERVAL (2000 * MILLISECOND)

static VgtCosts at_last_event;
static uint64_t event_count, unseen_metrics;
static uint64_t work_at_checkpoint, work_at_clock_read;
static uint64_t start_time, checkpoint_time, checkpoint_duration;
/* When the checkpoints so far would have been due at the steady rate. */
static uint64_t paid_until;

void timeline_start(uint64_t stream, const VgtRecord *image)
{
    paths_drop_costs();
    runs_drop_costs();
    at_last_event = (VgtCosts){0};
    event_count = work_at_checkpoint = work_at_clock_read = checkpoint_duration = 0;
    start_time = checkpoint_time = paid_until = system_now();
    writer_start(stream);
    writer_put(image);
    slices_start(options.slices);
}

void timeline_add(VgtRecord *event, Path *path)
{
    caches_settle();
    event->event.path = paths_define(path);
#pragma GCC unroll 32
    for (int metric = 0; metric < VGT_STORED_METRIC_COUNT; metric++) {
        uint64_t total = spending.totals.of[metric];
        event->event.elapsed.of[metric] = total - at_last_event.of[metric];
        at_last_event.of[metric] = total;
    }
    writer_put(event);
    if (++event_count == EVENTS_BEFORE_FIRST_CHECKPOINT && !work_at_checkpoint)
        timeline_checkpoint();
}

void timeline_count(VgtMetric metric, uint64_t address)
{
    paths_spend(spending.current, metric, 1);
    runs_spend_at(host_function_at(address), address, metric, 1);
}

void timeline_set_seen(VgtMetric metric, bool seen)
{
    unseen_metrics = (unseen_metrics & ~(UINT64_C(1) << metric)) | (uint64_t)!seen << metric;
}

static uint64_t work(void)
{
    const uint64_t *totals = spending.totals.of;
    return totals[VGT_INSTRUCTIONS] + totals[VGT_REP_ITERATIONS] + totals[VGT_READS] +
           totals[VGT_WRITES] + totals[VGT_SIGNALS];
}

static uint64_t interval(uint64_t now)
{
    uint64_t by_age = VG_MIN((now - start_time) / RUN_TIME_PER_INTERVAL, LONGEST_INTERVAL);
    uint64_t by_cost = checkpoint_duration * TIME_PER_CHECKPOINT_TIME;
    return VG_MAX(SHORTEST_INTERVAL, VG_MAX(by_age, by_cost));
}

void timeline_checkpoint(void)
{
    uint64_t began = system_now();
    paths_write_costs();
    runs_write_costs();
    writer_put(&(VgtRecord){.kind = VGT_RECORD_CHECKPOINT,
                            .checkpoint = {spending.totals, unseen_metrics}});
    writer_flush();
    work_at_checkpoint = work();
    checkpoint_time = system_now();
    checkpoint_duration = checkpoint_time - began;
}

void timeline_time_passes(void)
{
    caches_settle();
    slices_sample();
    OBSERVERS_TELL(time_passes);

    if (work() - work_at_clock_read < WORK_BETWEEN_CLOCK_READS)
        return;
    work_at_clock_read = work();
    uint64_t now = system_now();
    if (now - checkpoint_time >= interval(now) ||
        work() - work_at_checkpoint >= MAX_WORK_BETWEEN_CHECKPOINTS ||
        runs_awaiting_release() >= MAX_DISCARDED_RUNS)
        timeline_checkpoint();
}

void timeline_before_waiting(void)
{
    uint64_t now = system_now();
    bool affordable = paid_until < now + BURST * SHORTEST_INTERVAL;
    if (work() != work_at_checkpoint && (affordable || now - checkpoint_time >= interval(now))) {
        timeline_checkpoint();
        paid_until = VG_MAX(paid_until, now) + interval(now);
    } else {
        writer_flush();
    }
}
