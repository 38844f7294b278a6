#include "core/slices.h"

enum {
    FIRST_SHORTEST = 16,
    FIRST_SAMPLE_INTERVAL = 500,
    SAMPLES_PER_AGE = 512
};
/* Longer than any run, and shorter than a frame that stacks.c has flagged seems to last. */
#define NEVER (UINT64_C(1) << 60)

uint64_t slices_shortest = NEVER;

static uint64_t allowance, written;
static VgtCosts sampled;

static void set_shortest(uint64_t shortest)
{
    slices_shortest = shortest;
    written = 0;
    writer_put(
        &(VgtRecord){.kind = VGT_RECORD_RESOLUTION, .resolution = {instructions_now(), shortest}});
}

void slices_start(uint64_t per_doubling)
{
    allowance = per_doubling;
    sampled = (VgtCosts){0};
    slices_shortest = NEVER;
    if (allowance)
        set_shortest(FIRST_SHORTEST);
}

void slices_add(Path *path, size_t depth, uint64_t start)
{
    if (instructions_now() - start < slices_shortest || depth >= VGT_MAX_SLICE_DEPTH)
        return;
    VgtRecord record;
    record.kind = VGT_RECORD_SLICE;
    record.slice.path = paths_define(path);
    record.slice.depth = depth;
    record.slice.end = instructions_now();
    record.slice.duration = instructions_now() - start;
    writer_put(&record);
    if (++written == allowance)
        set_shortest(2 * slices_shortest);
}

void slices_sample(void)
{
    uint64_t last = sampled.of[VGT_INSTRUCTIONS];
    if (!allowance || instructions_now() - last < FIRST_SAMPLE_INTERVAL + last / SAMPLES_PER_AGE)
        return;
    VgtRecord record;
    record.kind = VGT_RECORD_SAMPLE;
    for (int metric = 0; metric < VGT_STORED_METRIC_COUNT; metric++)
        record.sample.elapsed.of[metric] = spending.totals.of[metric] - sampled.of[metric];
    sampled = spending.totals;
    writer_put(&record);
}
