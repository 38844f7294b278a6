#include "core/paths.h"

/* Only a stack with this many different call sites on it is so deep. */
enum {
    MAX_DEPTH = 16000
};

typedef struct {
    uint32_t thread, region;
    VgtPhase phase;
} Root;

typedef struct {
    Path *path;
    uint64_t calls;
    VgtCosts costs;
} Counters;

/* The paths in regions that have run since the last report, as they were before. */
static Counters *noticed;
static size_t noticed_count, noticed_capacity;

/* Stands in until the first thread has a root. */
static Path nowhere;
Spending spending = {.current = &nowhere};

PathStep paths_recent_steps[1 << PATH_STEP_BITS];

static Pool paths, roots, rare_costs;
static uint32_t path_limit = UINT32_MAX;

/* All paths but roots, by parent and call. Paths that are made together are used together, so a
 * child's bucket is one of a few that lie in order of the parent's id. Only when that is full does
 * it go to a hash table. */
enum {
    BUCKETS_PER_PATH = 2,
    NEAR_BUCKETS = 16,
    MAX_PATHS_IN_BUCKET = 3
};
static uint32_t *buckets;
static size_t bucket_capacity;
static Table far_children;

/* The ancestors of the path that was last extended, by depth. Successive new paths share most of
 * theirs, so keeping them tells in constant time whether a call is already on a path. */
static Path *chain[MAX_DEPTH + 1];
static unsigned chain_depth;

static Path *path_at(uint32_t id)
{
    return pool_at(&paths, id, sizeof(Path));
}

const Path *paths_parent(const Path *path)
{
    return path_at(path->parent);
}

void paths_set_limit(uint32_t max_paths)
{
    path_limit = max_paths;
}

static uint32_t *buckets_of(uint32_t parent)
{
    return &buckets[(size_t)BUCKETS_PER_PATH * parent];
}

static uint32_t *bucket_for(const Path *parent, uint32_t call)
{
    return buckets_of(parent->id) + hash_key(call) % NEAR_BUCKETS;
}

static void link_to_parent(Path *path, Path *parent)
{
    uint32_t *bucket = bucket_for(parent, path->call);
    unsigned length = 0;
    for (uint32_t id = *bucket; id; id = path_at(id)->next_in_bucket)
        if (++length == MAX_PATHS_IN_BUCKET) {
            parent->has_far_children = true;
            table_add(&far_children, pair_key(parent->id, path->call), path);
            return;
        }
    path->next_in_bucket = *bucket;
    *bucket = path->id;
}

static Path *add_path(void)
{
    Path *path = pool_add(&paths, sizeof *path);
    path->id = paths.last_id;
    buckets = array_reserve(buckets, &bucket_capacity,
                            (size_t)BUCKETS_PER_PATH * path->id + NEAR_BUCKETS, sizeof *buckets);
    return path;
}

Path *paths_add_root(uint32_t thread, VgtPhase phase, uint32_t region)
{
    *(Root *)pool_add(&roots, sizeof(Root)) = (Root){thread, region, phase};
    Path *root = add_path();
    root->call = roots.last_id;
    root->in_region = root->unnoticed = region != 0;
    return root;
}

static inline Path *existing_child(const Path *parent, const Call *call)
{
    for (uint32_t id = *bucket_for(parent, call->id); id;) {
        Path *path = path_at(id);
        /* A path that had to be looked for has children that will have to be. */
        __builtin_prefetch(buckets_of(id));
        __builtin_prefetch(buckets_of(id) + NEAR_BUCKETS - 1);
        __builtin_prefetch(path + 1);
        if (path->parent == parent->id && path->call == call->id)
            return path;
        id = path->next_in_bucket;
    }
    return parent->has_far_children ? table_find(&far_children, pair_key(parent->id, call->id))
                                    : NULL;
}

static Path *add_child(Path *parent, const Call *call, bool reentry)
{
    Path *path = add_path();
    path->parent = parent->id;
    path->call = call->id;
    path->depth = parent->depth + 1;
    path->reentry = reentry;
    path->in_region = path->unnoticed = parent->in_region;
    link_to_parent(path, parent);
    return path;
}

static void make_chain_end_at(Path *end)
{
    for (Path *path = end; path->depth > chain_depth || chain[path->depth] != path;
         path = path_at(path->parent)) {
        chain[path->depth] = path;
        if (!path->parent)
            break;
        if (!path->reentry)
            code_call_by_id(path->call)->depth_on_chain = path->depth;
    }
    chain_depth = end->depth;
}

static bool is_on_chain(const Call *call)
{
    unsigned depth = call->depth_on_chain;
    return depth && depth <= chain_depth && chain[depth]->call == call->id;
}

static Path *child_past_limit(Path *parent, const Call *call)
{
    Path *path = existing_child(parent, call);
    return path ? path : add_child(parent, call, false);
}

static OUT_OF_LINE Path *new_or_folded_child(Path *from, Call *call)
{
    make_chain_end_at(from);
    bool reentry = is_on_chain(call);
    if (reentry && from->reentry) {
        from = path_at(from->parent);
        if (from->call == call->id)
            return from;
        Path *path = existing_child(from, call);
        if (path)
            return path;
    }
    if (!from->parent || (paths.last_id < path_limit && from->depth < MAX_DEPTH))
        return add_child(from, call, reentry);

    Call *marker = code_marker(VGT_FUNCTION_PATH_LIMIT, 0);
    return child_past_limit(child_past_limit(chain[0], marker), call);
}

Path *paths_find_child(Path *from, Call *call)
{
    Path *to = from->call == call->id && from->parent ? from : existing_child(from, call) ?: new_or_folded_child(from, call);
    uint32_t hash = (uint32_t)((uintptr_t)from + 8 * (uintptr_t)call) * PATH_STEP_HASH;
    paths_recent_steps[hash >> (32 - PATH_STEP_BITS)] = (PathStep){from, call, to};
    return to;
}

/* Fills a scratch array with `path` and its ancestors, by depth. */
static Path **ancestors_of(Path *path)
{
    static Path *ancestors[MAX_DEPTH + 1];
    for (; path->parent; path = path_at(path->parent))
        ancestors[path->depth] = path;
    ancestors[0] = path;
    return ancestors;
}

Path *paths_under_root(Path *path, Path *root)
{
    Path **ancestors = ancestors_of(path);
    for (unsigned depth = 1; depth <= path->depth; depth++)
        root = paths_child(root, code_call_by_id(ancestors[depth]->call));
    return root;
}

static VgtCosts *rare_costs_of(const Path *path)
{
    return pool_at(&rare_costs, path->rare_costs, sizeof(VgtCosts));
}

static uint64_t *counter_for(Path *path, VgtMetric metric)
{
    if (!path->rare_costs) {
        pool_add(&rare_costs, sizeof(VgtCosts));
        path->rare_costs = rare_costs.last_id;
    }
    return &rare_costs_of(path)->of[metric];
}

static inline void read_costs(const Path *path, VgtCosts *costs)
{
    *costs = path->rare_costs ? *rare_costs_of(path) : (VgtCosts){0};
    costs->of[VGT_INSTRUCTIONS] += path->instructions;
    costs->of[VGT_READS] += path->reads;
    costs->of[VGT_WRITES] += path->writes;
    costs->of[VGT_I1_MISSES] += path->i1_misses;
    costs->of[VGT_D1_MISSES] += path->d1_misses;
    costs->of[VGT_LL_MISSES] += path->ll_misses;
}

static OUT_OF_LINE void notice(Path *path)
{
    path->unnoticed = false;
    noticed = array_reserve(noticed, &noticed_capacity, noticed_count + 1, sizeof *noticed);
    Counters *before = &noticed[noticed_count++];
    before->path = path;
    before->calls = path->calls;
    read_costs(path, &before->costs);
}

void paths_spend(Path *path, VgtMetric metric, uint64_t amount)
{
    if (path->unnoticed)
        notice(path);
    spending.totals.of[metric] += amount;
    *counter_for(path, metric) += amount;
}

void paths_make_current(Path *next)
{
    Path *path = spending.current;
    uint64_t iterations = spending.totals.of[VGT_REP_ITERATIONS];
    if (UNLIKELY(iterations != spending.charged_iterations))
        *counter_for(path, VGT_REP_ITERATIONS) += iterations - spending.charged_iterations;
    spending.charged_iterations = iterations;

    Progress now = progress_of(&spending.totals);
    uint64_t accesses = now.accesses - spending.charged.accesses;
    path->instructions += (uint32_t)(now.instructions - spending.charged.instructions);
    path->reads += (uint32_t)accesses;
    path->writes += (uint32_t)(accesses >> 32);
    spending.charged = now;
    spending.current = next;
    if (UNLIKELY(next->unnoticed))
        notice(next);
}

static void write_definition(Path *path)
{
    if (!writer_claim(&path->written))
        return;
    VgtRecord record;
    if (path->parent) {
        record.kind = VGT_RECORD_PATH;
        record.path.id = path->id;
        record.path.parent_distance = path->id - path->parent;
        record.path.call = code_define_call(code_call_by_id(path->call));
        record.path.reentry = path->reentry;
    } else {
        record.kind = VGT_RECORD_ROOT;
        record.root.id = path->id;
        const Root *root = pool_at(&roots, path->call, sizeof *root);
        record.root.thread = root->thread;
        record.root.phase = root->phase;
        record.root.region = root->region;
    }
    writer_put(&record);
}

uint32_t paths_define(Path *path)
{
    if (path->written == writer_generation)
        return path->id;
    if (path->parent && path_at(path->parent)->written != writer_generation) {
        Path **ancestors = ancestors_of(path);
        for (unsigned depth = 0; depth < path->depth; depth++)
            write_definition(ancestors[depth]);
    }
    write_definition(path);
    return path->id;
}

/* Leaves even the current path unnoticed. */
static void report_noticed(void)
{
    paths_make_current(spending.current);
    for (const Counters *before = noticed; before < noticed + noticed_count; before++) {
        VgtCosts gain;
        read_costs(before->path, &gain);
        uint64_t calls = before->path->calls - before->calls, any = calls;
        for (int metric = 0; metric < VGT_STORED_METRIC_COUNT; metric++)
            any |= gain.of[metric] -= before->costs.of[metric];
        if (any)
            host_path_gained(before->path, calls, &gain);
        before->path->unnoticed = true;
    }
    noticed_count = 0;
}

void paths_report_gains(void)
{
    if (!noticed_count)
        return;
    report_noticed();
    paths_make_current(spending.current);
}

/* Moves the path's counters into a record. False if all were zero. */
static bool take_costs(Path *path, VgtRecord *record)
{
    uint64_t any = path->calls | path->instructions | path->reads | path->writes | path->i1_misses |
                   path->d1_misses | path->ll_misses;
    for (int metric = 0; path->rare_costs && metric < VGT_STORED_METRIC_COUNT; metric++)
        any |= rare_costs_of(path)->of[metric];
    if (!any)
        return false;
    record->path_cost.calls = path->calls;
    read_costs(path, &record->path_cost.costs);
    if (path->rare_costs)
        *rare_costs_of(path) = (VgtCosts){0};
    path->calls = path->instructions = path->reads = path->writes = 0;
    path->i1_misses = path->d1_misses = path->ll_misses = 0;
    return true;
}

static void empty_counters(bool write)
{
    report_noticed();
    VgtRecord record = {.kind = VGT_RECORD_PATH_COST};
    for (uint32_t id = 1; id <= paths.last_id; id++)
        if (take_costs(path_at(id), &record) && write) {
            record.path_cost.path = paths_define(path_at(id));
            writer_put(&record);
        }
    paths_make_current(spending.current);
}

void paths_write_costs(void)
{
    empty_counters(true);
}

void paths_drop_costs(void)
{
    empty_counters(false);
    spending = (Spending){.current = spending.current};
}
