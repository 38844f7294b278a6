/* When calls ran, what had been spent by then, and what stood out. records.h explains the notation.
 *
 * Times are the instructions that the stream's image has run, in all of its threads. */
#ifndef VGT_FORMAT_SLICE_RECORDS_H
#define VGT_FORMAT_SLICE_RECORDS_H

#define VGT_SLICE_RECORD_KINDS(X)           \
    X(SLICE, slice, SLICES)                 \
    X(RESOLUTION, resolution, SLICES)       \
    X(SAMPLE, sample, SLICES)               \
    X(SLOWEST, slowest, OUTLIERS)           \
    X(SLOWEST_COST, slowest_cost, OUTLIERS) \
    X(STRIDE, stride, OUTLIERS)

enum {
    VGT_MAX_SLICE_DEPTH = 512
};

/* A frame was on its thread's running stack, with `depth` frames outside it, for the `duration`
 * instructions up to `end`. `path` gives its thread, function and call site. A thread's slices
 * nest, and each comes after those inside it. A signal handler or a switch of stacks ends all of a
 * thread's slices, and new ones begin when the stack is resumed; a switch of threads does not. */
#define VGT_FIELDS_SLICE(F) F(DELTA, path) F(NUMBER, depth) F(DELTA, end) F(NUMBER, duration)

/* Of the calls that end from `time` on, each that lasted `shortest` instructions has a slice. */
#define VGT_FIELDS_RESOLUTION(F) F(NUMBER, time) F(NUMBER, shortest)

/* What the process has spent since the previous sample. */
#define VGT_FIELDS_SAMPLE(F) F(COSTS, elapsed)

/* For each name of a region, the instance that ran the most instructions has one of these. It began
 * with the image's REGION_BEGIN number `ordinal`, from 0. The SLOWEST_COST records that follow hold
 * its share of the paths' calls and self costs. */
#define VGT_FIELDS_SLOWEST(F) F(NUMBER, ordinal)
#define VGT_FIELDS_SLOWEST_COST(F) F(DELTA, path) F(NUMBER, calls) F(COSTS, costs)

/* At least `misses` of the D1 misses of the instruction `start` bytes into a function were `bytes`
 * on from its miss before. An instruction can have several of these. */
#define VGT_FIELDS_STRIDE(F) F(DELTA, function) F(NUMBER, start) F(SIGNED, bytes) F(NUMBER, misses)

#endif
