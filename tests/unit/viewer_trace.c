/* Reading and sealing: damage is refused or announced, and sealed content is canonical. */
#include <sys/syscall.h>

#include "trace/canonical.h"
#include "trace/cursor.h"
#include "viewer_check.h"

static GBytes *sample_streams(guint records_per_chunk)
{
    g_autoptr(GPtrArray) run = sample_run();
    return run_encode(run, records_per_chunk);
}

static GBytes *sealed_run(const GPtrArray *run, guint records_per_chunk)
{
    g_autoptr(GBytes) streams = run_encode(run, records_per_chunk);
    GBytes *sealed = seal_bytes(streams, NULL);
    assert_non_null(sealed);
    return sealed;
}

static GBytes *sample_sealed(void)
{
    g_autoptr(GPtrArray) run = sample_run();
    return sealed_run(run, 1000);
}

static char *digest_of(GBytes *trace)
{
    g_autoptr(TraceFile) file = trace_file_new(trace, NULL);
    g_autoptr(TraceDigests) digests = trace_digests(file, NULL);
    return trace_digest_text(&digests->run);
}

static void assert_refused(GBytes *trace, const char *message)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Model) model = load_bytes(trace, TRACE_DETAIL_INSTRUCTION_COSTS, &error);
    assert_null(model);
    assert_contains(error->message, message);
}

TEST(foreign_empty_and_newer_files_are_named_as_such)
{
    g_autoptr(GBytes) empty = g_bytes_new_static("", 0);
    g_autoptr(GBytes) foreign = g_bytes_new_static("\177ELF and much more", 18);
    g_autoptr(GBytes) sealed = sample_sealed();
    g_autoptr(GBytes) newer = with_flipped_bit(sealed, 8 * offsetof(VgtFileHeader, version) + 1);
    assert_refused(empty, "empty");
    assert_refused(foreign, "not a vgtimeline trace");
    assert_refused(newer, "version 3");
}

TEST(sealing_keeps_the_digest_and_ignores_chunk_boundaries)
{
    g_autoptr(GBytes) sealed = sample_sealed();
    g_autofree char *expected = digest_of(sealed);
    for (guint records = 1; records <= 9; records += 4) {
        g_autoptr(GBytes) streams = sample_streams(records);
        g_autoptr(GBytes) resealed = seal_bytes(streams, NULL);
        g_autofree char *digest = digest_of(streams);
        assert_string_equal(digest, expected);
        assert_true(g_bytes_equal(resealed, sealed));
    }
}

/* A forked child's ids: few, large, and written in any order. */
static GBytes *seal_sparse_run(bool reversed, uint64_t first_batch, uint64_t cost)
{
    static const uint64_t ids[] = {7, 70000, VGT_MAX_ID};
    g_autoptr(GPtrArray) run = run_new();
    Script *script = run_add_stream(run, VGT_FIRST_STREAM, VGT_ORIGIN_FIRST, 0);
    script_root(script, 1, VGT_PHASE_MAIN);
    for (size_t i = 0; i < G_N_ELEMENTS(ids); i++) {
        uint64_t id = ids[reversed ? G_N_ELEMENTS(ids) - 1 - i : i];
        script_put(script, RECORD(FUNCTION, function, id, VGT_FUNCTION_UNNAMED, 1, id, 1, {0}));
        script_put(script, RECORD(CALL, call, id, VGT_CALL_ENTRY, 0, 0, id));
        script_put(script, RECORD(PATH, path, id, id - 1, id, 0));
    }
    VgtCosts totals = {0};
    for (int batch = 0; batch < 2; batch++) {
        VgtCosts costs = {.of[VGT_INSTRUCTIONS] = batch ? cost - first_batch : first_batch};
        for (size_t i = 0; i < G_N_ELEMENTS(ids); i++) {
            uint64_t id = ids[reversed ? G_N_ELEMENTS(ids) - 1 - i : i];
            script_put(script, RECORD(PATH_COST, path_cost, id, batch, costs));
            script_put(script, RECORD(INSTRUCTION_COST, instruction_cost, id, 0, costs));
            totals.of[VGT_INSTRUCTIONS] += costs.of[VGT_INSTRUCTIONS];
        }
        script_put(script, RECORD(CHECKPOINT, checkpoint, totals));
    }
    script_put(script, RECORD(EXIT, exit, .path = 7, .elapsed = totals));
    return sealed_run(run, 1000);
}

TEST(sealing_ignores_the_order_of_definitions_and_when_checkpoints_fell)
{
    /* 70,000 outgrows a narrow row of the cost table in the first batch or in the second. */
    g_autoptr(GBytes) one = seal_sparse_run(false, 60000, 70000);
    g_autoptr(GBytes) same = seal_sparse_run(true, 66000, 70000);
    g_autoptr(GBytes) other = seal_sparse_run(false, 60000, 70001);
    assert_true(g_bytes_equal(one, same));
    g_autofree char *digest = digest_of(one);
    g_autofree char *other_digest = digest_of(other);
    assert_string_not_equal(digest, other_digest);

    g_autoptr(Model) model = load_bytes(same, TRACE_DETAIL_PATH_COSTS, NULL);
    Selection everything = selection_of_everything();
    g_autofree char *folded = folded_string(model, &everything);
    assert_string_equal(folded, "demo+0x7 70000\ndemo+0x11170 70000\ndemo+0x10000000 70000\n");
}

TEST(sealing_ignores_which_process_wrote_first)
{
    g_autoptr(GPtrArray) run = sample_run();
    g_ptr_array_add(run, g_ptr_array_steal_index(run, 0));
    g_autoptr(GBytes) raced = sealed_run(run, 3);
    g_autoptr(GBytes) sealed = sample_sealed();
    assert_true(g_bytes_equal(raced, sealed));
}

TEST(the_digest_ignores_real_time_but_sealing_keeps_it)
{
    g_autoptr(GPtrArray) run = sample_run();
    for (guint i = 0; i < run->len; i++) {
        const GArray *records = ((Script *)run->pdata[i])->records;
        VgtRecord *record = (VgtRecord *)records->data;
        record->image.wall_time = 0;
        for (guint index = 0; index < records->len; index++)
            if (record[index].kind == VGT_RECORD_SYSCALL_END)
                record[index].syscall_end.wall_nanoseconds = 0;
    }
    g_autoptr(GBytes) plain = sealed_run(run, 1000);
    g_autoptr(GBytes) timed = sample_sealed();
    g_autofree char *plain_digest = digest_of(plain);
    g_autofree char *timed_digest = digest_of(timed);
    assert_string_equal(plain_digest, timed_digest);

    Selection selection = {.metric = &wall_metric, .phase = VGT_PHASE_COUNT};
    g_autoptr(Model) without = load_bytes(plain, TRACE_DETAIL_PATH_COSTS, NULL);
    g_autoptr(Model) with = load_bytes(timed, TRACE_DETAIL_PATH_COSTS, NULL);
    assert_false(selection_check(&selection, without, NULL));
    g_autofree char *folded = folded_string(with, &selection);
    assert_string_equal(folded, "main 900\n");
}

/* Returns how many of the truncations opened. */
static size_t check_truncations(GBytes *trace)
{
    size_t opened = 0;
    for (size_t size = 0; size < g_bytes_get_size(trace); size++) {
        g_autoptr(GBytes) prefix = g_bytes_new_from_bytes(trace, 0, size);
        g_autoptr(GError) error = NULL;
        g_autoptr(Model) model = load_bytes(prefix, TRACE_DETAIL_PATH_COSTS, &error);
        if (!model) {
            assert_contains(error->message, size ? "cut short" : "empty");
            continue;
        }
        assert_false(model->complete);
        assert_in_range(model->totals.of[VGT_INSTRUCTIONS], 1, SAMPLE_INSTRUCTIONS);
        opened++;
    }
    return opened;
}

TEST(every_truncation_is_announced)
{
    g_autoptr(GBytes) streams = sample_streams(4);
    g_autoptr(GBytes) sealed = sample_sealed();
    assert_true(check_truncations(streams) > g_bytes_get_size(streams) / 2);
    assert_true(check_truncations(sealed) > g_bytes_get_size(sealed) / 2);
}

TEST(every_flipped_bit_of_a_sealed_file_is_refused)
{
    g_autoptr(GBytes) sealed = sample_sealed();
    for (size_t bit = 0; bit < 8 * g_bytes_get_size(sealed); bit++) {
        g_autoptr(GBytes) damaged = with_flipped_bit(sealed, bit);
        assert_refused(damaged, "trace");
    }
}

TEST(flipped_bits_of_streams_are_announced)
{
    g_autoptr(GBytes) streams = sample_streams(4);
    for (size_t bit = 0; bit < 8 * g_bytes_get_size(streams); bit += 29) {
        g_autoptr(GBytes) damaged = with_flipped_bit(streams, bit);
        g_autoptr(Model) model = load_bytes(damaged, TRACE_DETAIL_PATH_COSTS, NULL);
        assert_true(!model || !model->complete);
    }
}

TEST(a_torn_chunk_ends_only_its_own_stream)
{
    g_autoptr(GBytes) streams = sample_streams(1000);
    const char *data = g_bytes_get_data(streams, NULL);
    const char *in_last_event = memmem(data, g_bytes_get_size(streams), "/bin/su", 7);
    g_autoptr(GBytes) torn = with_flipped_bit(streams, 8 * (in_last_event - data));
    g_autoptr(Model) model = load_bytes(torn, TRACE_DETAIL_PATH_COSTS, NULL);
    const Ending expected[] = {ENDING_EXITED, ENDING_KILLED, ENDING_CUT_SHORT};
    assert_int_equal(model->processes->len, G_N_ELEMENTS(expected));
    for (guint i = 0; i < G_N_ELEMENTS(expected); i++)
        assert_int_equal(((Process *)model->processes->pdata[i])->ending, expected[i]);
}

TEST(what_follows_the_last_checkpoint_stands_under_cut_short)
{
    GPtrArray *run = run_new();
    Script *script = run_add_stream(run, VGT_FIRST_STREAM, VGT_ORIGIN_FIRST, 0);
    uint64_t loader = script_call(script, script_root(script, 1, VGT_PHASE_LOADER), "ld");
    script_event(script, loader, RECORD(PHASE, phase, 0));
    script_spend(script, loader, 100, 1);
    script_checkpoint(script);
    script_spend(script, loader, 20, 0);
    uint64_t in_main = script_call(script, script_root(script, 1, VGT_PHASE_MAIN), "main");
    script_event(script, in_main, RECORD(PHASE, phase, 0));
    script_spend(script, in_main, 3, 1);
    script_syscall(script, in_main, SYS_getpid, 1);
    script_spend(script, in_main, 5000, 0); /* which no event shows */

    g_autoptr(Model) model = load_run(run);
    assert_false(model->complete);
    assert_int_equal(model->totals.of[VGT_SYSCALLS], 1);
    assert_int_equal(model->phases[VGT_PHASE_LOADER].of[VGT_INSTRUCTIONS], 120);
    assert_int_equal(model->phases[VGT_PHASE_MAIN].of[VGT_INSTRUCTIONS], 3);
    Selection everything = selection_of_everything();
    g_autofree char *folded = folded_string(model, &everything);
    assert_string_equal(folded, "ld 100\n[cut short] 23\n");
}

TEST(missing_and_unnamed_streams_keep_their_rows)
{
    GPtrArray *run = sample_run();
    g_ptr_array_remove_index(run, 2); /* process 2 before its exec */
    g_autoptr(Model) model = load_run(run);
    assert_false(model->complete);
    assert_int_equal(model->totals.of[VGT_INSTRUCTIONS], SAMPLE_INSTRUCTIONS - 2000);
    assert_int_equal(model->processes->len, 4);
    assert_int_equal(((Process *)model->processes->pdata[1])->ending, ENDING_MISSING);
    assert_int_equal(((Process *)model->processes->pdata[3])->costs.of[VGT_INSTRUCTIONS], 4000);
}

TEST(records_that_break_the_rules_are_refused)
{
    const VgtCosts one = {.of[VGT_READS] = 1}, huge = {.of[VGT_READS] = UINT64_MAX};
    const struct {
        VgtRecord record;
        const char *message;
    } cases[] = {
        {RECORD(IMAGE, image, 0), "'image'"},
        {RECORD(OBJECT, object, .id = 1), "'object'"},
        {RECORD(OBJECT, object, .id = VGT_MAX_ID + 1), "'object'"},
        {RECORD(FUNCTION, function, .id = 9, .object = 9), "'function'"},
        {RECORD(CALL, call, .id = 9, .caller = 1, .callee = 9), "'call'"},
        {RECORD(ROOT, root, 9, 1, VGT_PHASE_COUNT), "'root'"},
        {RECORD(PATH, path, .id = 9, .parent_distance = 0, .call = 1), "'path'"},
        {RECORD(RUN, run, 9, 1, 0, BYTES("\1\1")), "'run'"},
        {RECORD(RUN_COUNT, run_count, 9, 1), "'run_count'"},
        {RECORD(PATH_COST, path_cost, 1, 0, one), "'path_cost'"},
        {RECORD(PATH_COST, path_cost, 2, 0, huge), "'path_cost'"},
        {RECORD(PATH_COST, path_cost, 2, 0, one), "call paths add up to 1 reads"},
        {RECORD(INSTRUCTION_COST, instruction_cost, 1, 0, one), "by instruction add up to 1 reads"},
        {RECORD(SYSCALL, syscall, .path = 9), "'syscall'"},
        {RECORD(SIGNAL, signal, .path = 2, .number = 65), "'signal'"},
        {RECORD(WAIT, wait, .path = 2, .reason = VGT_WAIT_REASON_COUNT), "'wait'"},
        {RECORD(WAIT, wait, .path = 2, .woken = VGT_WOKEN_COUNT), "'wait'"},
        {RECORD(WAIT, wait, .path = 2, .waker = 9), "'wait'"},
        {RECORD(INPUT, input, .path = 2, .kind = VGT_INPUT_KIND_COUNT), "'input'"},
        {RECORD(SYSCALL_END, syscall_end, .path = 2, .wall_nanoseconds = UINT64_MAX),
         "'syscall_end'"},
        {RECORD(EXIT, exit, .path = 2), "follows the end"},
        {RECORD(FORK, fork, .path = 2, .child_stream = VGT_FIRST_STREAM), "started twice"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GPtrArray) run = run_new();
        Script *script = run_add_stream(run, VGT_FIRST_STREAM, VGT_ORIGIN_FIRST, 0);
        uint64_t path = script_call(script, script_root(script, 1, VGT_PHASE_MAIN), "main");
        script_spend(script, path, 1, 1);
        script_put(script, cases[i].record);
        script_exit(script, path);
        g_autoptr(GBytes) trace = run_encode(run, 1000);
        assert_refused(trace, cases[i].message);
    }
}

TEST(the_frozen_fixtures_hold_every_kind_of_record)
{
    /* Version 1's kinds end here. Later ones are appended, and need a fixture of their own. */
    bool is_held[VGT_RECORD_SITE + 1] = {0};
    const char *const paths[] = {FIXTURES "/v1.vgt", FIXTURES "/v1-open.vgt"};
    for (size_t i = 0; i < G_N_ELEMENTS(paths); i++) {
        g_autoptr(TraceFile) file = trace_file_open(paths[i], NULL);
        assert_non_null(file);
        g_autoptr(GStringChunk) bytes = g_string_chunk_new(1 << 10);
        g_autoptr(GPtrArray) run = run_decode(file, false, bytes);
        for (guint stream = 0; stream < run->len; stream++) {
            const GArray *records = ((const Script *)run->pdata[stream])->records;
            for (guint index = 0; index < records->len; index++)
                is_held[g_array_index(records, VgtRecord, index).kind] = true;
        }
    }
    for (VgtRecordKind kind = 0; kind < G_N_ELEMENTS(is_held); kind++)
        if (!is_held[kind])
            fail_msg("no record of kind '%s'", record_kind_name(kind));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(foreign_empty_and_newer_files_are_named_as_such),
        cmocka_unit_test(sealing_keeps_the_digest_and_ignores_chunk_boundaries),
        cmocka_unit_test(sealing_ignores_the_order_of_definitions_and_when_checkpoints_fell),
        cmocka_unit_test(sealing_ignores_which_process_wrote_first),
        cmocka_unit_test(the_digest_ignores_real_time_but_sealing_keeps_it),
        cmocka_unit_test(every_truncation_is_announced),
        cmocka_unit_test(every_flipped_bit_of_a_sealed_file_is_refused),
        cmocka_unit_test(flipped_bits_of_streams_are_announced),
        cmocka_unit_test(a_torn_chunk_ends_only_its_own_stream),
        cmocka_unit_test(what_follows_the_last_checkpoint_stands_under_cut_short),
        cmocka_unit_test(missing_and_unnamed_streams_keep_their_rows),
        cmocka_unit_test(records_that_break_the_rules_are_refused),
        cmocka_unit_test(the_frozen_fixtures_hold_every_kind_of_record),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
