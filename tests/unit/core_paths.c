/* Holds the tree of folded paths, as its records describe it, to the real stack of random calls. */
#include <string.h>

#include "core/paths.h"
#include "core_host.h"

enum {
    MAX_CALLS = 64, /* so that a set of them is a word */
    MAX_IDS = 1 << 18,
    MAX_STACK = 60,
    STEPS = 30000
};

/* What a reader learns about a path from the stream. */
typedef struct {
    bool defined, reentry, past_limit;
    uint64_t call, call_set;
    VgtCosts costs;
} ReadPath;

static ReadPath read_paths[MAX_IDS];
static VgtCosts expected_costs[MAX_IDS];
static uint64_t bit_of_call[MAX_IDS];
static Call *calls[MAX_CALLS];

static Call *numbered_call(uint64_t number)
{
    Function *caller = test_function(0);
    return code_call(code_site(caller, caller->address + number, 1, VGT_CALL_PLAIN),
                     test_function(1));
}

static void read_record(const VgtRecord *record)
{
    if (record->kind == VGT_RECORD_ROOT) {
        read_paths[record->root.id].defined = true;
    } else if (record->kind == VGT_RECORD_PATH) {
        uint64_t parent_id = record->path.id - record->path.parent_distance;
        const ReadPath *parent = &read_paths[parent_id];
        uint64_t bit = bit_of_call[record->path.call];
        assert_true(parent->defined && !read_paths[record->path.id].defined);
        assert_int_equal(record->path.reentry, !!(parent->call_set & bit));
        assert_false(parent->reentry && record->path.reentry);
        read_paths[record->path.id] = (ReadPath){
            .defined = true,
            .reentry = record->path.reentry,
            .past_limit = parent->past_limit ||
                          record->path.call == code_marker(VGT_FUNCTION_PATH_LIMIT, 0)->id,
            .call = record->path.call,
            .call_set = parent->call_set | bit};
    } else if (record->kind == VGT_RECORD_PATH_COST) {
        ReadPath *path = &read_paths[record->path_cost.path];
        assert_true(path->defined);
        for (int metric = 0; metric < VGT_STORED_METRIC_COUNT; metric++)
            path->costs.of[metric] += record->path_cost.costs.of[metric];
    }
}

static const ReadPath *read_back(Path *path)
{
    uint32_t id = paths_define(path);
    test_read_records(read_record);
    return &read_paths[id];
}

static int start_stream(void **state)
{
    (void)state;
    for (int i = 0; i < MAX_CALLS; i++) {
        calls[i] = numbered_call(i);
        bit_of_call[calls[i]->id] = UINT64_C(1) << i;
    }
    memset(read_paths, 0, sizeof read_paths);
    memset(expected_costs, 0, sizeof expected_costs);
    paths_set_limit(UINT32_MAX);
    paths_drop_costs();
    test_start_stream();
    return 0;
}

static void spend_on(Path *path)
{
    paths_make_current(path);
    VgtMetric metric = random_below(VGT_STORED_METRIC_COUNT);
    uint32_t amount = (uint32_t)random_below(1000);
    if (metric == VGT_INSTRUCTIONS || metric == VGT_READS || metric == VGT_WRITES ||
        metric == VGT_REP_ITERATIONS)
        spending.totals.of[metric] += amount; /* as generated code does */
    else
        paths_spend(spending.current, metric, amount);
    expected_costs[path->id].of[metric] += amount;
}

static void assert_costs_are_exact(void)
{
    paths_write_costs();
    test_read_records(read_record);
    VgtCosts sum = {0};
    for (size_t id = 0; id < MAX_IDS; id++) {
        assert_false(memcmp(&read_paths[id].costs, &expected_costs[id], sizeof sum));
        for (int metric = 0; read_paths[id].defined && metric < VGT_STORED_METRIC_COUNT; metric++)
            sum.of[metric] += read_paths[id].costs.of[metric];
    }
    assert_memory_equal(&sum, &spending.totals, sizeof sum);
}

/* Calls and returns at random under a new root. Returns how many steps ended past the limit. */
static unsigned walk(uint64_t call_count)
{
    Path *paths[MAX_STACK] = {paths_add_root(1, VGT_PHASE_MAIN, 0)};
    uint64_t call_sets[MAX_STACK] = {0};
    unsigned depth = 0, steps_past_limit = 0;
    for (int step = 0; step < STEPS; step++) {
        if (depth == MAX_STACK - 1 || (depth && random_below(2))) {
            depth -= random_below(30) ? 1 : 1 + (unsigned)random_below(depth);
        } else {
            uint64_t index = random_below(call_count);
            Path *path = paths_child(paths[depth], calls[index]);
            assert_ptr_equal(paths_find_child(paths[depth], calls[index]), path);
            call_sets[depth + 1] = call_sets[depth] | UINT64_C(1) << index;
            paths[++depth] = path;

            const ReadPath *read = read_back(path);
            assert_int_equal(read->call, calls[index]->id);
            if (read->past_limit)
                steps_past_limit++;
            else
                assert_int_equal(read->call_set, call_sets[depth]);
        }
        spend_on(paths[depth]);
        if (!random_below(5000))
            paths_write_costs();
    }
    return steps_past_limit;
}

static void paths_hold_the_calls_on_the_stack_and_their_costs(void **state)
{
    (void)state;
    static const uint64_t call_counts[] = {1, 2, 3, 6, MAX_CALLS};
    for (size_t i = 0; i < COUNT_OF(call_counts); i++)
        assert_int_equal(walk(call_counts[i]), 0);
    assert_costs_are_exact();
}

static uint32_t next_id(void)
{
    return paths_add_root(1, VGT_PHASE_MAIN, 0)->id + 1;
}

static void limit_bounds_the_paths_and_keeps_the_totals(void **state)
{
    (void)state;
    uint32_t limit = next_id() + 500;
    paths_set_limit(limit);
    assert_int_not_equal(walk(MAX_CALLS), 0);
    /* Past the limit come only the marker, and each call under that and under the root. */
    assert_in_range(next_id() - 2, limit, limit + 1 + 2 * MAX_CALLS);
    assert_costs_are_exact();
}

static void endless_depth_meets_the_limit(void **state)
{
    (void)state;
    Path *path = paths_add_root(1, VGT_PHASE_MAIN, 0);
    Call *call = NULL;
    for (uint64_t number = MAX_CALLS; number < 20000; number++)
        path = paths_child(path, call = numbered_call(number));
    assert_true(read_back(path)->past_limit);
    assert_int_equal(read_back(path)->call, call->id);
}

static void path_moves_to_another_root_with_its_calls(void **state)
{
    (void)state;
    Path *old_root = paths_add_root(1, VGT_PHASE_MAIN, 0),
         *new_root = paths_add_root(2, VGT_PHASE_EXIT, 0);
    for (int round = 0; round < 300; round++) {
        Path *old = old_root, *expected = new_root;
        for (uint64_t depth = random_below(20); depth; depth--) {
            Call *call = calls[random_below(6)];
            old = paths_child(old, call);
            expected = paths_child(expected, call);
        }
        assert_ptr_equal(paths_under_root(old, new_root), expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(paths_hold_the_calls_on_the_stack_and_their_costs, start_stream),
        cmocka_unit_test_setup(limit_bounds_the_paths_and_keeps_the_totals, start_stream),
        cmocka_unit_test_setup(endless_depth_meets_the_limit, start_stream),
        cmocka_unit_test_setup(path_moves_to_another_root_with_its_calls, start_stream),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
