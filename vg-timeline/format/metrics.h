/* The metrics and phases, under the names that every output uses. A row's position is its number
 * in the trace, so rows are only ever appended. */
#ifndef VGT_FORMAT_METRICS_H
#define VGT_FORMAT_METRICS_H

#include <stdint.h>

/* X(identifier, name). `cycles` is derived from these by the viewer, and is not stored. */
#define VGT_STORED_METRICS(X)                                                        \
    X(INSTRUCTIONS, "instructions")                                                  \
    X(READS, "reads")                                                                \
    X(WRITES, "writes")                                                              \
    X(I1_MISSES, "i1_misses")                                                        \
    X(D1_MISSES, "d1_misses")                                                        \
    X(LL_MISSES, "ll_misses")                                                        \
    X(SYSCALLS, "syscalls")                                                          \
    X(PAGES, "pages")                                                                \
    X(REP_ITERATIONS, "rep_iterations")                                              \
    X(SIGNALS, "signals")                                                            \
    X(FILE_PAGES, "file_pages") /* the part of `pages` that maps a file */           \
    X(ALLOCS, "allocs")                                                              \
    X(ALLOC_BYTES, "alloc_bytes")                                                    \
    X(LOCKS, "locks")                                                                \
    X(CONTENDED_LOCKS, "contended_locks") /* the part of `locks` that had to wait */ \
    X(BRANCHES, "branches")                                                          \
    X(MISPREDICTIONS, "mispredictions")

typedef enum {
#define X(identifier, name) VGT_##identifier,
    VGT_STORED_METRICS(X)
#undef X
    VGT_STORED_METRIC_COUNT
} VgtMetric;

typedef struct {
    uint64_t of[VGT_STORED_METRIC_COUNT];
} VgtCosts;

typedef enum {
    VGT_PHASE_LOADER,
    VGT_PHASE_CONSTRUCTORS,
    VGT_PHASE_MAIN,
    VGT_PHASE_EXIT,
    VGT_PHASE_COUNT
} VgtPhase;

#endif
