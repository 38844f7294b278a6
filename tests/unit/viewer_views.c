/* The views, on traces whose figures are known by construction, read back through Jansson. */
#include <jansson.h>
#include <sys/syscall.h>

#include "analysis/events.h"
#include "analysis/neighbours.h"
#include "analysis/repeat.h"
#include "analysis/report.h"
#include "analysis/tree.h"
#include "trace/limits.h"
#include "viewer_check.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

static json_t *as_json(Document *document)
{
    g_autofree char *text = render_to_string(document, render_json, 0);
    json_t *json = json_loads(text, JSON_REJECT_DUPLICATES, NULL);
    assert_non_null(json);
    return json;
}

static uint64_t number(const json_t *row, const char *key)
{
    assert_true(json_is_integer(json_object_get(row, key)));
    return json_integer_value(json_object_get(row, key));
}

static uint64_t column_sum(const json_t *document, const char *table, const char *key)
{
    const json_t *rows = json_object_get(document, table);
    uint64_t sum = 0;
    for (size_t i = 0; i < json_array_size(rows); i++)
        sum += number(json_array_get(rows, i), key);
    return sum;
}

/* `keys` are separated by spaces. So are the values in `expected`, and its rows by "|". */
static void assert_rows(const json_t *document, const char *table, const char *keys,
                        const char *expected)
{
    g_auto(GStrv) columns = g_strsplit(keys, " ", 0);
    g_autoptr(GString) seen = g_string_new(NULL);
    const json_t *rows = json_object_get(document, table);
    for (size_t i = 0; i < json_array_size(rows); i++) {
        for (char **key = columns; *key; key++) {
            const json_t *value = json_object_get(json_array_get(rows, i), *key);
            g_string_append(seen, key != columns ? " " : i ? "|" : "");
            if (json_is_integer(value))
                g_string_append_printf(seen, "%lld", json_integer_value(value));
            else
                g_string_append(seen, value ? json_string_value(value) : "-");
        }
    }
    assert_string_equal(seen->str, expected);
}

static Script *start_main(GPtrArray *run, uint64_t *in_main)
{
    Script *script = run_add_stream(run, VGT_FIRST_STREAM, VGT_ORIGIN_FIRST, 0);
    *in_main = script_call(script, script_root(script, 1, VGT_PHASE_MAIN), "main");
    script_spend(script, *in_main, 1, 1);
    return script;
}

/* main > even > odd > even > odd..., folded as the recorder folds it, and main > fib > fib. */
static Model *load_recursion(void)
{
    GPtrArray *run = run_new();
    uint64_t in_main;
    Script *script = start_main(run, &in_main);
    uint64_t even = script_call(script, in_main, "even"), odd = script_call(script, even, "odd");
    uint64_t even_again = script_call(script, odd, "even");
    script_spend(script, even, 10, 1);
    script_spend(script, odd, 10, 1);
    script_spend(script, even_again, 10, 1);
    script_spend(script, script_reenter(script, even_again, "even", "odd"), 500, 50);
    script_spend(script, script_reenter(script, even_again, "odd", "even"), 400, 40);
    uint64_t fib = script_call(script, in_main, "fib"), inner = script_call(script, fib, "fib");
    script_spend(script, fib, 3, 1);
    script_spend(script, inner, 6, 2);
    script_spend(script, script_reenter(script, inner, "fib", "fib"), 60, 20);
    script_exit(script, in_main);
    return load_run(run);
}

TEST(the_report_adds_up_in_every_metric)
{
    g_autoptr(Model) model = load_run(sample_run());
    g_autoptr(json_t) report = as_json(analyse_report(model, NULL));
    const json_t *totals = json_object_get(report, "totals");
    assert_true(json_is_true(json_object_get(report, "complete")));
    assert_int_equal(number(totals, "instructions"), SAMPLE_INSTRUCTIONS);
    assert_int_equal(number(totals, "cycles"), SAMPLE_INSTRUCTIONS + 3 * 10 + 2 * 100);
    for (const Metric *metric = metrics; metric->name; metric++) {
        uint64_t total = number(totals, metric->name);
        assert_int_equal(column_sum(report, "phases", metric->name), total);
        assert_int_equal(column_sum(report, "threads", metric->name), total);
        assert_int_equal(column_sum(report, "processes", metric->name), total);
    }
    assert_int_equal(column_sum(report, "functions", "self"), SAMPLE_INSTRUCTIONS);
    assert_rows(report, "phases", "name instructions",
                "loader 100|constructors 0|main 7372|exit 30");
    assert_rows(report, "syscalls", "name calls failed vdso_calls",
                "access 1 1 0|clock_gettime 0 0 1|read 1 0 0");
}

TEST(processes_are_numbered_by_fork_and_threads_survive_exec)
{
    g_autoptr(Model) model = load_run(sample_run());
    g_autoptr(json_t) report = as_json(analyse_report(model, NULL));
    assert_rows(report, "processes", "process parent ending status signal instructions",
                "1 - exited 0 - 1497|2 1 killed - SIGSEGV 6000|3 1 untraced - - 5");
    assert_rows(report, "threads", "process thread name instructions",
                "1 1 - 1457|1 2 pool\\x1b[0m 40|2 1 - 6000|3 1 - 5");
    assert_rows(report, "gaps", "process program", "3 /bin/su");
    g_autofree char *text = render_to_string(analyse_report(model, NULL), render_text, 80);
    assert_contains(text, "SIGSEGV killed process 2");
    assert_contains(text, "crash + 0x8\n    1  main\n");
}

TEST(recursion_counts_each_path_once)
{
    g_autoptr(Model) model = load_recursion();
    Selection selection = selection_of_everything();
    TopQuery query = {&selection, true, 0};
    g_autoptr(json_t) top = as_json(analyse_top_functions(model, &query));
    assert_rows(top, "functions", "function self inclusive calls",
                "main 1 1000 1|even 420 930 42|odd 510 920 51|fib 69 69 23");
    g_autoptr(json_t) objects = as_json(analyse_top_objects(model, &query));
    assert_rows(objects, "objects", "object self inclusive calls", "demo 1000 1000 1");
}

TEST(callers_are_the_true_ones_rather_than_the_step_before)
{
    g_autoptr(Model) model = load_recursion();
    Selection selection = selection_of_everything();
    TopQuery query = {&selection, false, 0};
    g_autoptr(json_t) even = as_json(analyse_neighbours(model, &query, "even", NULL));
    assert_rows(even, "callers", "function calls inclusive", "main 1 930|odd 41 910");
    assert_rows(even, "callees", "function calls inclusive", "odd 51 920");
}

TEST(an_unknown_function_gets_near_names)
{
    g_autoptr(Model) model = load_run(sample_run());
    Selection selection = selection_of_everything();
    TopQuery query = {&selection, false, 0};
    const char *const cases[][2] = {
        {"wroker", "worker"}, {"guard", "Guard::~Guard"}, {"zzzzzz", "inlined"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(analyse_neighbours(model, &query, cases[i][0], &error));
        assert_contains(error->message, cases[i][1]);
    }
    const char *const names[] = {"Guard::~Guard", "Guard::~Guard()", "_ZN5GuardD1Ev"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autoptr(json_t) found = as_json(analyse_neighbours(model, &query, names[i], NULL));
        assert_int_equal(number(found, "calls"), 10);
    }
}

TEST(folded_paths_collapse_direct_recursion)
{
    g_autoptr(Model) model = load_recursion();
    Selection everything = selection_of_everything();
    g_autofree char *folded = folded_string(model, &everything);
    assert_string_equal(folded, "main 1\nmain;even 10\nmain;even;odd 10\nmain;even;odd;even 410\n"
                                "main;even;odd;even;odd 500\nmain;fib 69\n");
}

TEST(trees_keep_what_they_prune)
{
    g_autoptr(Model) model = load_recursion();
    Selection selection = selection_of_everything();
    TreeQuery query = {&selection, false, 0.1, 3};
    g_autoptr(json_t) down = as_json(analyse_tree(model, &query));
    assert_rows(down, "nodes", "depth function inclusive",
                "0 main 1000|1 even 930|2 odd 920|1 fib 69");
    query = (TreeQuery){&selection, true, 0.05, 2};
    g_autoptr(json_t) up = as_json(analyse_tree(model, &query));
    assert_rows(up, "nodes", "depth function self",
                "0 odd 510|1 even 510|0 even 420|1 odd 410|1 main 10|0 fib 69|1 main 69|"
                "0 main 1");
    query.threshold = 0.5;
    g_autoptr(json_t) pruned = as_json(analyse_tree(model, &query));
    assert_rows(pruned, "nodes", "depth function self", "0 odd 510|1 even 510|0 (3 more) 490");
}

TEST(selections_narrow_paths)
{
    g_autoptr(Model) model = load_run(sample_run());
    const struct {
        Selection selection;
        const char *folded;
    } cases[] = {
        {{.metric = metrics, .process = 2, .phase = VGT_PHASE_COUNT},
         "main 2000\nmain;crash 4000\n"},
        {{.metric = metrics, .thread = 2, .phase = VGT_PHASE_COUNT}, "worker 40\n"},
        {{.metric = metrics, .phase = VGT_PHASE_EXIT}, "exit 30\n"},
        {{.metric = metric_find("cycles", NULL),
          .process = 1,
          .thread = 1,
          .phase = VGT_PHASE_LOADER},
         "_dl_start 330\n"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *folded = folded_string(model, &cases[i].selection);
        assert_string_equal(folded, cases[i].folded);
        assert_true(selection_check(&cases[i].selection, model, NULL));
    }
    assert_false(selection_check(
        &(Selection){.metric = metrics, .process = 2, .thread = 2, .phase = VGT_PHASE_COUNT}, model,
        NULL));
}

TEST(runs_are_spread_over_their_instructions)
{
    g_autoptr(Model) model = load_run(sample_run());
    Selection selection = selection_of_everything();
    TopQuery query = {&selection, false, 0};
    g_autoptr(json_t) all = as_json(analyse_top_instructions(model, &query));
    assert_int_equal(column_sum(all, "instructions", "self"), SAMPLE_INSTRUCTIONS);
    selection.metric = metric_find("writes", NULL);
    g_autoptr(json_t) writes = as_json(analyse_top_instructions(model, &query));
    assert_rows(writes, "instructions", "function offset self", "loop 19 100");
}

TEST(the_path_limit_is_announced_with_its_cost)
{
    GPtrArray *run = run_new();
    uint64_t in_main;
    Script *script = start_main(run, &in_main);
    uint64_t limit = script_call(script, 1, "[path limit]");
    script_spend(script, script_reenter(script, limit, "main", "deep"), 3, 1);
    script_exit(script, in_main);
    g_autoptr(Model) model = load_run(run);
    g_autofree char *text = render_to_string(analyse_report(model, NULL), render_text, 1000);
    assert_contains(text, "3 instructions (75.0%) lost their callers");
    assert_contains(text, "lower bounds. Record with a larger --max-paths");
}

TEST(events_pair_syscalls_and_obey_filters)
{
    g_autoptr(Model) model = load_run(sample_run());
    Selection selection = selection_of_everything();
    EventQuery query = {.selection = &selection, .to = UINT64_MAX};
    assert_true(event_kinds_parse((const char *[]){"syscall", "exit", NULL}, &query.kinds, NULL));
    g_autoptr(json_t) all = as_json(analyse_events(model, &query, NULL));
    assert_rows(all, "events", "process instructions kind name result error",
                "1 100 syscall access -2 ENOENT|1 1420 syscall clock_gettime 0 -|"
                "1 1420 syscall read 1 -|1 1460 syscall_end read 1 -|1 1497 exit - - -|"
                "2 6000 exit SIGSEGV - -");
    query.from = 1421;
    query.to = 1497;
    g_autoptr(json_t) range = as_json(analyse_events(model, &query, NULL));
    assert_rows(range, "events", "kind function", "syscall_end main|exit exit");
    query.only_failed = true;
    assert_null(analyse_events(model, &query, NULL));
    assert_false(event_kinds_parse((const char *[]){"sys", NULL}, &query.kinds, NULL));
}

TEST(very_deep_and_very_wide_trees_fit)
{
    enum {
        DEPTH = TRACE_MAX_DEPTH - 2,
        WIDTH = 100
    };
    GPtrArray *run = run_new();
    uint64_t path;
    Script *script = start_main(run, &path);
    for (int i = 0; i < 2 * WIDTH; i++) {
        g_autofree char *name = g_strdup_printf("f%d", i % WIDTH);
        script_spend(script, script_call(script, path, g_intern_string(name)), 1, 1);
    }
    for (int i = 0; i < DEPTH; i++)
        path = script_call(script, path, i % 2 ? "odd" : "even");
    script_spend(script, path, 7, 1);
    script_exit(script, path);
    g_autoptr(Model) model = load_run(run);

    Selection selection = selection_of_everything();
    TreeQuery query = {&selection, false, 0, 0};
    g_autoptr(Document) tree = analyse_tree(model, &query);
    Table *rows = tree->tables->pdata[0];
    assert_non_null(table_row(rows, DEPTH + WIDTH));
    assert_null(table_row(rows, DEPTH + WIDTH + 1));
    g_autofree char *folded = folded_string(model, &selection);
    assert_contains(folded, "\nmain;f99 2\n");
    assert_contains(folded, ";even;odd 7\n");
}

TEST(waits_and_inputs_are_events_and_sum_by_thread)
{
    g_autoptr(Model) model = load_run(sample_run());
    Selection selection = selection_of_everything();
    EventQuery query = {.selection = &selection, .to = UINT64_MAX, .stacks = true};
    assert_true(event_kinds_parse((const char *[]){"wait", "input", NULL}, &query.kinds, NULL));
    g_autoptr(json_t) events = as_json(analyse_events(model, &query, NULL));
    assert_rows(events, "events", "kind name syscall option nanoseconds ended_by waker_thread",
                "input date clock_gettime --seed=N - - -|wait read read - 40 thread 2");
    g_autofree char *text = render_to_string(analyse_events(model, &query, NULL), render_text, 100);
    assert_contains(text, "read wait of 40 ns, ended by thread 2 in worker\n        at main\n      "
                          "ended\n        at worker\n");

    g_autoptr(json_t) report = as_json(analyse_report(model, NULL));
    assert_rows(report, "waits",
                "process thread reason count nanoseconds wall_nanoseconds waker_thread",
                "1 1 read 1 40 900 2");
    assert_rows(report, "inputs", "kind option instructions", "date --seed=N 1420");
    assert_rows(report, "build_ids", "file build_id", "/bin/demo 1234");
}

TEST(a_call_that_waits_often_counts_its_real_time_once)
{
    GPtrArray *run = run_new();
    uint64_t in_main;
    Script *script = start_main(run, &in_main);
    for (int call = 0; call < 2; call++) {
        script_start_syscall(script, in_main, SYS_write);
        for (int wait = 0; wait < 3; wait++)
            script_event(script, in_main,
                         RECORD(WAIT, wait, .reason = VGT_WAIT_WRITE, .nanoseconds = 5,
                                .woken = wait ? VGT_WOKEN_BY_OUTSIDE : VGT_WOKEN_BY_SIGNAL));
        script_event(script, in_main, RECORD(SYSCALL_END, syscall_end, .wall_nanoseconds = 100));
    }
    script_exit(script, in_main);
    g_autoptr(Model) model = load_run(run);
    g_autoptr(json_t) report = as_json(analyse_report(model, NULL));
    assert_rows(report, "waits", "count nanoseconds wall_nanoseconds ended_by ended_count",
                "6 30 200 outside 4");
}

/* Takes over both runs. */
static json_t *compare_runs(GPtrArray *one, GPtrArray *other)
{
    g_autoptr(Repetition) repetition = repetition_new();
    GPtrArray *runs[] = {one, other};
    for (size_t i = 0; i < G_N_ELEMENTS(runs); i++) {
        g_autoptr(GBytes) trace = run_encode(runs[i], 1000);
        assert_true(repetition_add(repetition, trace_file_new(trace, NULL), NULL));
        g_ptr_array_unref(runs[i]);
    }
    return as_json(analyse_repetition(repetition, &(const char *){NULL}));
}

static void take_input(Script *script, uint64_t path, uint64_t number, VgtInputKind kind)
{
    script_start_syscall(script, path, number);
    script_event(script, path, RECORD(INPUT, input, .kind = kind));
    script_event(script, path, RECORD(SYSCALL_END, syscall_end, 0));
}

/* Takes entropy, the date, entropy again and writes; works in `left` and `right`; takes its pid. */
static GPtrArray *run_with_work(uint64_t left, uint64_t right)
{
    GPtrArray *run = run_new();
    uint64_t in_main;
    Script *script = start_main(run, &in_main);
    uint64_t dice = script_call(script, in_main, "dice");
    take_input(script, dice, SYS_getrandom, VGT_INPUT_ENTROPY);
    take_input(script, script_call(script, in_main, "today"), SYS_time, VGT_INPUT_DATE);
    script_syscall(script, dice, SYS_getrandom, 0);
    take_input(script, script_call(script, in_main, "say"), SYS_write, VGT_INPUT_OUTSIDE_IO);
    script_spend(script, script_call(script, in_main, "left"), left, 1);
    script_spend(script, script_call(script, in_main, "right"), right, 1);
    take_input(script, script_call(script, in_main, "who"), SYS_getpid, VGT_INPUT_PID);
    script_exit(script, in_main);
    return run;
}

TEST(runs_part_at_an_event_and_the_nearest_input_before_it_comes_first)
{
    g_autoptr(json_t) same = compare_runs(run_with_work(10, 20), run_with_work(10, 20));
    assert_true(json_is_true(json_object_get(same, "identical")));
    g_autoptr(json_t) parted = compare_runs(run_with_work(10, 20), run_with_work(10, 25));
    assert_true(json_is_false(json_object_get(parted, "identical")));
    assert_int_equal(number(json_object_get(parted, "parting"), "equal_events"), 3 + 3 + 2 + 3);
    assert_rows(parted, "versions", "run instructions name", "1 31 getpid|2 36 getpid");
    assert_rows(parted, "likely_inputs", "kind option", "entropy --seed=N|date --seed=N|data -");
}

TEST(runs_with_equal_events_part_at_a_path)
{
    g_autoptr(json_t) parted = compare_runs(run_with_work(10, 20), run_with_work(20, 10));
    assert_rows(parted, "versions", "run calls instructions", "1 1 10|2 1 20");
    const json_t *stack =
        json_object_get(json_array_get(json_object_get(parted, "versions"), 0), "stack");
    assert_string_equal(json_string_value(json_array_get(stack, 1)), "left");
}

TEST(a_child_inherits_the_inputs_before_its_fork_and_a_rebuild_comes_first)
{
    GPtrArray *crashes_later = sample_run(), *rebuilt = sample_run();
    const GArray *records = ((Script *)crashes_later->pdata[3])->records;
    g_array_index(records, VgtRecord, records->len - 1).exit.start++;
    g_autoptr(json_t) child = compare_runs(sample_run(), crashes_later);
    assert_rows(child, "differing_processes", "process", "2");
    assert_rows(child, "likely_inputs", "kind process", "date 1|data -");

    g_array_index(((Script *)rebuilt->pdata[0])->records, VgtRecord, 1).object.build_id =
        BYTES("\xff");
    g_autoptr(json_t) build = compare_runs(sample_run(), rebuilt);
    assert_rows(build, "setup_differences", "name first other", "build-id of demo 1234 ff");
    assert_rows(build, "likely_inputs", "kind", "build|date|data");
}

/* Thread 1 enters flock, and is marked only after the runs have parted in thread 2. */
static GPtrArray *run_with_race(uint64_t work)
{
    GPtrArray *run = run_new();
    uint64_t in_main;
    Script *script = start_main(run, &in_main);
    script_start_syscall(script, in_main, SYS_flock);
    uint64_t worker = script_call(script, script_root(script, 2, VGT_PHASE_MAIN), "worker");
    script_event(script, worker, RECORD(THREAD_SWITCH, thread_switch, 0));
    script_spend(script, worker, work, 1);
    script_event(script, in_main, RECORD(THREAD_SWITCH, thread_switch, 0));
    script_event(script, in_main, RECORD(INPUT, input, .kind = VGT_INPUT_UNMODELLED_WAIT));
    script_event(script, in_main, RECORD(SYSCALL_END, syscall_end, 0));
    script_exit(script, in_main);
    return run;
}

TEST(a_wait_that_is_still_open_is_suspected)
{
    g_autoptr(json_t) parted = compare_runs(run_with_race(5), run_with_race(6));
    assert_rows(parted, "likely_inputs", "kind", "unmodelled_wait|data");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_report_adds_up_in_every_metric),
        cmocka_unit_test(processes_are_numbered_by_fork_and_threads_survive_exec),
        cmocka_unit_test(recursion_counts_each_path_once),
        cmocka_unit_test(callers_are_the_true_ones_rather_than_the_step_before),
        cmocka_unit_test(an_unknown_function_gets_near_names),
        cmocka_unit_test(folded_paths_collapse_direct_recursion),
        cmocka_unit_test(trees_keep_what_they_prune),
        cmocka_unit_test(selections_narrow_paths),
        cmocka_unit_test(runs_are_spread_over_their_instructions),
        cmocka_unit_test(the_path_limit_is_announced_with_its_cost),
        cmocka_unit_test(events_pair_syscalls_and_obey_filters),
        cmocka_unit_test(waits_and_inputs_are_events_and_sum_by_thread),
        cmocka_unit_test(a_call_that_waits_often_counts_its_real_time_once),
        cmocka_unit_test(runs_part_at_an_event_and_the_nearest_input_before_it_comes_first),
        cmocka_unit_test(runs_with_equal_events_part_at_a_path),
        cmocka_unit_test(a_child_inherits_the_inputs_before_its_fork_and_a_rebuild_comes_first),
        cmocka_unit_test(a_wait_that_is_still_open_is_suspected),
        cmocka_unit_test(very_deep_and_very_wide_trees_fit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
