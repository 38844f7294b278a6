/* Accesses by data object, for an image whose `data` is 1. records.h explains the notation.
 *
 * The recorder writes them when the image ends, so a killed one has none. An instruction is named
 * by `function` and `start`, as in a RUN. */
#ifndef VGT_FORMAT_DATA_RECORDS_H
#define VGT_FORMAT_DATA_RECORDS_H

#define VGT_DATA_RECORD_KINDS(X)       \
    X(DATA_OBJECT, data_object, DATA)  \
    X(DATA_ACCESS, data_access, DATA)  \
    X(DATA_HOME, data_home, DATA)      \
    X(SHARED_LINE, shared_line, DATA)  \
    X(SHARED_USE, shared_use, DATA)    \
    X(SHARED_REST, shared_rest, DATA)  \
    X(DATA_END, data_end, DATA)        \
    X(DATA_TYPE, data_type, VARIABLES) \
    X(DATA_FIELD, data_field, VARIABLES)

/* Each lists the fields that it uses, and says what offsets into it count from. */
typedef enum {
    /* `name`, and `bytes` from `offset` in `object`. From its start. */
    VGT_DATA_VARIABLE,
    VGT_DATA_SECTION, /* what no variable covers */
    /* `count` blocks of at most `bytes`, whose sizes are multiples of `unit_bytes`, all from one
     * call in the program's own code. That call ends `site_path`, and `path` goes on from there to
     * the allocator; both are those of the first block. From each block's start. */
    VGT_DATA_HEAP,
    /* The locals of `function`, whose frame has `bytes`, or 0 if that is unknown. From the stack
     * pointer before its call. Only shared lines name frames. */
    VGT_DATA_FRAME,
    /* Offsets into the rest mean nothing. */
    VGT_DATA_MAIN_STACK,
    VGT_DATA_THREAD_STACKS,
    VGT_DATA_FILE,      /* `name` */
    VGT_DATA_MAPPING,   /* anonymous memory; like a heap object, but `path` may be 0 */
    VGT_DATA_ALLOCATOR, /* what the allocator touches outside live blocks */
    VGT_DATA_KIND_COUNT
} VgtDataKind;

#define VGT_FIELDS_DATA_OBJECT(F) \
    F(DELTA, id)                  \
    F(NUMBER, kind)               \
    F(BYTES, name)                \
    F(NUMBER, object)             \
    F(NUMBER, function)           \
    F(NUMBER, offset)             \
    F(NUMBER, bytes)              \
    F(NUMBER, unit_bytes)         \
    F(NUMBER, count)              \
    F(NUMBER, path)               \
    F(NUMBER, site_path)

/* As in the metrics, an update and an atomic update each count as one read. */
typedef enum {
    VGT_ACCESS_READ,
    VGT_ACCESS_WRITE,
    VGT_ACCESS_UPDATE,
    VGT_ACCESS_ATOMIC,
    VGT_ACCESS_KIND_COUNT
} VgtAccessKind;

/* All accesses of one instruction to one object. Each took `bytes` at an offset from `lowest` to
 * `lowest + span`, and any two offsets differ by a multiple of `period`. `stride` is the most
 * common step between successive addresses if any has a majority, and was taken at least
 * `stride_count` times.
 *
 * A miss is cold if its cache never held the line, a conflict if a fully associative cache of the
 * same size would have hit, and otherwise one of capacity. */
#define VGT_FIELDS_DATA_ACCESS(F) \
    F(DELTA, object)              \
    F(DELTA, function)            \
    F(DELTA, start)               \
    F(NUMBER, kind)               \
    F(NUMBER, bytes)              \
    F(NUMBER, count)              \
    F(NUMBER, lowest)             \
    F(NUMBER, span)               \
    F(NUMBER, period)             \
    F(SIGNED, stride)             \
    F(NUMBER, stride_count)       \
    F(NUMBER, d1_cold)            \
    F(NUMBER, d1_capacity)        \
    F(NUMBER, d1_conflict)        \
    F(NUMBER, ll_cold)            \
    F(NUMBER, ll_capacity)        \
    F(NUMBER, ll_conflict)

/* The last-level misses of `thread` in those of an object's pages that `home` touched first. */
#define VGT_FIELDS_DATA_HOME(F) F(DELTA, object) F(NUMBER, thread) F(NUMBER, home) F(NUMBER, misses)

enum {
    VGT_SHARED_LINE_BYTES = 64,
    /* A line with fewer bounces in one spell of use is not recorded. */
    VGT_FEWEST_BOUNCES = 16
};

/* A line that could move `bounces` times between the caches of threads that creation and joining
 * do not put in order; `true_bounces` of those are over bytes that they have in common. It starts
 * `offset` bytes into the object that it is mostly about. This sums `spells` of use, as of several
 * blocks or generations of threads, and `address` is that of the first. Its SHARED_USEs follow. */
#define VGT_FIELDS_SHARED_LINE(F) \
    F(NUMBER, object)             \
    F(SIGNED, offset)             \
    F(NUMBER, address)            \
    F(NUMBER, is_true)            \
    F(NUMBER, bounces)            \
    F(NUMBER, true_bounces)       \
    F(NUMBER, spells)

/* An instruction's accesses to the bytes that have a bit in `mask`. The line starts `offset` bytes
 * into `object`. Where there were too many to keep apart, `thread` or `function` is 0. */
#define VGT_FIELDS_SHARED_USE(F) \
    F(NUMBER, object)            \
    F(SIGNED, offset)            \
    F(NUMBER, mask)              \
    F(NUMBER, thread)            \
    F(NUMBER, function)          \
    F(NUMBER, start)             \
    F(NUMBER, kind)              \
    F(NUMBER, count)

/* The sum of an object's lesser shared lines, which have no record of their own. */
#define VGT_FIELDS_SHARED_REST(F) \
    F(NUMBER, object) F(NUMBER, is_true) F(NUMBER, spells) F(NUMBER, bounces)

/* The section's last record. */
#define VGT_FIELDS_DATA_END(F) F(NUMBER, threads)

/* ---- Added by sealing, from DWARF ---- */

/* The type of the elements of heap blocks, where it can be told. */
#define VGT_FIELDS_DATA_TYPE(F) F(DELTA, object) F(BYTES, name)

/* What the DATA section's record number `ordinal`, from 0, accesses in its object: `[2].count`, or
 * for a frame `slots[2].count`. A DATA_ACCESS's indexes are left empty. */
#define VGT_FIELDS_DATA_FIELD(F) F(DELTA, ordinal) F(BYTES, name)

#endif
