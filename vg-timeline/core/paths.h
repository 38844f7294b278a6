/* The tree of call paths, and what has been spent on each.
 *
 * Generated code adds instructions, reads, writes and rep iterations to the process's totals only.
 * They are charged to the current path when it changes. Rarer costs go to both at once.
 *
 * The common counters have 32 bits, to keep millions of paths small. paths_write_costs empties
 * them, and must run before any could overflow. */
#ifndef VGT_CORE_PATHS_H
#define VGT_CORE_PATHS_H

#include "core/code.h"

typedef struct Path {
    /* Generated code adds a Progress to these four as one vector, which leaves `id` as it is. */
    uint32_t instructions, id, reads, writes;
    uint32_t calls, i1_misses, d1_misses, ll_misses;
    uint32_t rare_costs : 30; /* id of the other metrics' counters, or 0 */
    uint32_t in_region : 1;
    uint32_t unnoticed : 1; /* in a region, and has gained nothing since the last report */
    uint32_t parent;        /* 0 for a root */
    uint32_t call;          /* for a root: the id of its thread, phase and region */
    uint32_t next_in_bucket;
    uint16_t depth : 14;
    uint16_t has_far_children : 1;
    uint16_t reentry : 1;
    WrittenMark written;
} Path;

/* The commonest costs, in the size of a vector register. */
typedef struct {
    uint64_t instructions;
    uint64_t accesses; /* reads + (writes << 32), so only short differences can be taken apart */
} Progress;

static inline Progress progress_of(const VgtCosts *costs)
{
    return (Progress){costs->of[VGT_INSTRUCTIONS],
                      costs->of[VGT_READS] + (costs->of[VGT_WRITES] << 32)};
}

typedef struct {
    Progress charged;
    uint64_t charged_iterations;
    Path *current;
    VgtCosts totals;
} Spending;

extern Spending spending;

/* The trace's clock. */
static inline uint64_t instructions_now(void)
{
    return spending.totals.of[VGT_INSTRUCTIONS];
}

/* Past `max_paths`, new calls hang under their root's path-limit marker. */
void paths_set_limit(uint32_t max_paths);

/* `region` is the id of a REGION record, or 0. */
Path *paths_add_root(uint32_t thread, VgtPhase phase, uint32_t region);

/* Not for a root. */
const Path *paths_parent(const Path *path);

Path *paths_find_child(Path *from, Call *call);

/* Recent results of paths_find_child, for calls that are made from several paths in turn. They are
 * kept here for direct/routines.S, which reads them. */
typedef struct {
    _Alignas(32) const Path *from;
    const Call *call;
    Path *to;
} PathStep;

enum {
    PATH_STEP_BITS = 11,
    PATH_STEP_HASH = 0x61c88647
};

extern PathStep paths_recent_steps[1 << PATH_STEP_BITS];

/* Where `call` leads from `from`. records.h says how cycles fold. */
static inline Path *paths_child(Path *from, Call *call)
{
    if (UNLIKELY(call->last_from != from)) {
        call->last_to = paths_find_child(from, call);
        call->last_from = from;
    }
    return call->last_to;
}

/* The same calls under another root. */
Path *paths_under_root(Path *path, Path *root);

/* Charges a path with a metric that generated code does not count. */
void paths_spend(Path *path, VgtMetric metric, uint64_t amount);

/* Provided by the host: what a path in a region has gained since the last report. */
void host_path_gained(Path *path, uint64_t calls, const VgtCosts *costs);
/* Takes time only for the paths that have run. */
void paths_report_gains(void);

/* A path's counters may change only after it has been through here. */
void paths_make_current(Path *next);

/* Makes sure that the stream has the definition, and returns its id. */
uint32_t paths_define(Path *path);

/* Writes what each path has gained since the last time. */
void paths_write_costs(void);
/* Starts again from zero: a forked child must not repeat its parent's costs. */
void paths_drop_costs(void);

#endif
