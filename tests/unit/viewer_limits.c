/* A trace past a limit is refused, and every command copes with one that is at a limit or extreme
 * in another way. All of it happens under the caps of viewer_commands.c. */
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <zstd.h>

#include "trace/limits.h"
#include "trace/writer.h"
#include "viewer_check.h"
#include "viewer_commands.h"

typedef void Shape(GPtrArray *run, Script *script, uint64_t *path, guint size);

static void deep_path(GPtrArray *run G_GNUC_UNUSED, Script *script, uint64_t *path, guint size)
{
    static char names[TRACE_MAX_DEPTH + 1][sizeof "f4294967295"];
    for (guint depth = 1; depth < size; depth++) {
        snprintf(names[depth], sizeof *names, "f%u", depth);
        *path = script_call(script, *path, names[depth]);
    }
}

static void deep_regions(GPtrArray *run G_GNUC_UNUSED, Script *script, uint64_t *path, guint size)
{
    for (guint id = 1; id <= size + 1; id++) {
        script_put(script, RECORD(REGION, region, id, id - 1, BYTES("work")));
        script_event(script, *path, RECORD(REGION_BEGIN, region_begin, .region = id));
    }
}

static void deep_steps(GPtrArray *run G_GNUC_UNUSED, Script *script, uint64_t *path, guint size)
{
    for (guint parent = 0; parent <= size; parent++)
        script_put(script, RECORD(STEP, step, parent, VGT_STEP_DLOPEN, *path));
}

static void deep_signals(GPtrArray *run G_GNUC_UNUSED, Script *script, uint64_t *path, guint size)
{
    for (guint i = 0; i < size; i++)
        script_event(script, *path, RECORD(SIGNAL, signal, .number = SIGUSR1));
}

static void high_thread(GPtrArray *run G_GNUC_UNUSED, Script *script, uint64_t *path, guint size)
{
    script_event(script, *path, RECORD(THREAD_START, thread_start, .thread = size));
}

static void high_path(GPtrArray *run G_GNUC_UNUSED, Script *script, uint64_t *path, guint size)
{
    script_put(script, RECORD(PATH, path, size, size - *path, 1, 0));
}

static void long_file_name(GPtrArray *run G_GNUC_UNUSED, Script *script,
                           uint64_t *path G_GNUC_UNUSED, guint size)
{
    static uint8_t name[TRACE_MAX_FILE_NAME_BYTES + 1];
    script_put(script, RECORD(OBJECT, object, .id = 2, .file = {memset(name, 'a', size), size}));
}

static void many_threads(GPtrArray *run G_GNUC_UNUSED, Script *script, uint64_t *path, guint size)
{
    for (guint thread = 2; thread <= size; thread++) {
        script_event(script, *path, RECORD(THREAD_START, thread_start, .thread = thread));
        *path = script_call(script, script_root(script, thread, VGT_PHASE_MAIN), "main");
        script_event(script, *path, RECORD(THREAD_SWITCH, thread_switch, 0));
        script_spend(script, *path, 1, 1);
    }
}

static uint64_t enter_main(Script *script)
{
    uint64_t path = script_call(script, script_root(script, 1, VGT_PHASE_MAIN), "main");
    script_event(script, path, RECORD(PHASE, phase, 0));
    return path;
}

static void deep_forks(GPtrArray *run, Script *script, uint64_t *path, guint size)
{
    Script *parent = script;
    for (uint64_t forking = *path, name = 2; name <= size; name++) {
        script_event(parent, forking, RECORD(FORK, fork, .child_stream = name));
        if (parent != script)
            script_exit(parent, forking);
        parent = run_add_stream(run, name, VGT_ORIGIN_FORK, parent->name);
        forking = enter_main(parent);
        script_spend(parent, forking, 1, 1);
        if (name == size)
            script_exit(parent, forking);
    }
}

static GBytes *trace_of_shape(Shape *shape, guint size)
{
    g_autoptr(GPtrArray) run = run_new();
    Script *script = run_add_stream(run, VGT_FIRST_STREAM, VGT_ORIGIN_FIRST, 0);
    uint64_t path = enter_main(script);
    shape(run, script, &path, size);
    script_spend(script, path, 10, 1);
    script_syscall(script, path, SYS_getpid, 1);
    script_exit(script, path);
    return run_encode(run, 10000);
}

static Reply *run_on(const CommandLine *line, GBytes *trace)
{
    g_autofree char *path = scratch_file_new();
    scratch_file_fill(path, trace);
    Reply *reply = command_line_run(line, NULL, path, path);
    unlink(path);
    return reply;
}

static void assert_refused(GBytes *trace, const char *message)
{
    g_autoptr(Reply) reply = run_on(&(CommandLine){&startup_command, "TRACE", 0}, trace);
    assert_int_equal(reply->status, STATUS_CANNOT_JUDGE);
    assert_contains(reply->err->str, message);
}

TEST(a_trace_is_read_up_to_each_limit_and_no_further)
{
    const struct {
        Shape *shape;
        guint limit;
        const char *message;
    } cases[] = {
        {deep_path, TRACE_MAX_DEPTH, "a call path is more than 20000 deep"},
        {deep_regions, TRACE_MAX_DEPTH, "regions nest more than 20000 deep"},
        {deep_steps, TRACE_MAX_DEPTH, "'step' has a bad id"},
        {high_thread, TRACE_MAX_THREADS, "more than 4194304 threads"},
        {long_file_name, TRACE_MAX_FILE_NAME_BYTES, "a file name is longer than 8192 bytes"},
        {high_path, VGT_MAX_ID, "'path' has a bad id"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GBytes) at = trace_of_shape(cases[i].shape, cases[i].limit);
        g_autoptr(GBytes) past = trace_of_shape(cases[i].shape, cases[i].limit + 1);
        g_autoptr(Reply) reply = run_on(&(CommandLine){&startup_command, "TRACE", 0}, at);
        assert_string_equal(reply->err->str, "");
        assert_refused(past, cases[i].message);
    }
}

/* Paths take two bytes each, and compress as far as is allowed. */
static GBytes *one_path_of_20_million_calls(void)
{
    enum {
        ROWS = 100000,
        RECORDS = 200
    };
    g_autoptr(GPtrArray) run = run_new();
    Script *script = run_add_stream(run, VGT_FIRST_STREAM, VGT_ORIGIN_FIRST, 0);
    uint64_t first = script_call(script, script_root(script, 1, VGT_PHASE_MAIN), "main") + 1;
    /* Each is a child of the one before, by call 1. */
    static uint8_t rows[ROWS][2] = {{2, 2}};
    for (int row = 1; row < ROWS; row++)
        rows[row][0] = 2;
    for (int i = 0; i < RECORDS; i++, first += ROWS)
        script_put(script, RECORD(PACKED_PATHS, packed_paths, first, {*rows, sizeof rows}));

    char *bytes;
    size_t size;
    FILE *memory = open_memstream(&bytes, &size);
    TraceWriter *writer = trace_writer_new(memory);
    trace_writer_start_stream(writer, VGT_FIRST_STREAM);
    for (guint i = 0; i < script->records->len; i++)
        trace_writer_add(writer, &g_array_index(script->records, VgtRecord, i));
    trace_writer_add_digest(writer, VGT_FIRST_STREAM, &(TraceDigest){0});
    trace_writer_free(writer);
    fclose(memory);
    return g_bytes_new_take(bytes, size);
}

TEST(a_small_file_that_goes_far_too_deep_is_refused_in_little_memory)
{
    g_autoptr(GBytes) trace = one_path_of_20_million_calls();
    assert_true(g_bytes_get_size(trace) < 1 << 20);
    assert_refused(trace, "a call path is more than 20000 deep");
}

static void high_root(GPtrArray *run G_GNUC_UNUSED, Script *script, uint64_t *path G_GNUC_UNUSED,
                      guint size)
{
    script_root(script, size, VGT_PHASE_MAIN);
}

TEST(nothing_is_read_after_the_record_that_passes_a_limit)
{
    const struct {
        Shape *shape;
        guint limit;
    } cases[] = {{deep_path, TRACE_MAX_DEPTH},
                 {deep_regions, TRACE_MAX_DEPTH},
                 {high_root, TRACE_MAX_THREADS},
                 {long_file_name, TRACE_MAX_FILE_NAME_BYTES}};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(cases); i++) {
        bool is_past = i % 2;
        g_autoptr(GPtrArray) run = run_new();
        Script *script = run_add_stream(run, VGT_FIRST_STREAM, VGT_ORIGIN_FIRST, 0);
        uint64_t path = enter_main(script);
        cases[i / 2].shape(run, script, &path, cases[i / 2].limit + is_past);
        script_put(script, RECORD(CALL, call, .id = 0));
        g_autoptr(GBytes) trace = run_encode(run, 10000);
        assert_refused(trace, is_past ? "past a limit" : "'call' has a bad id");
    }
}

/* A whole open trace, and then `count` chunks that each decompress to `raw_bytes` of zeros. */
static GBytes *bomb(uint32_t raw_bytes, guint count)
{
    g_autoptr(GPtrArray) run = sample_run();
    GByteArray *file = g_bytes_unref_to_array(run_encode(run, 1000));
    g_autofree uint8_t *zeros = g_malloc0(raw_bytes), *payload = g_malloc(raw_bytes);
    VgtChunkHeader header = {.magic = VGT_CHUNK_MAGIC,
                             .encoding = VGT_ENCODING_ZSTD,
                             .raw_bytes = raw_bytes,
                             .stream = 2};
    header.stored_bytes = ZSTD_compress(payload, raw_bytes, zeros, raw_bytes, 1);
    for (; header.sequence < count; header.sequence++) {
        header.checksum = vgt_chunk_checksum(&header, payload);
        g_byte_array_append(file, (const uint8_t *)&header, sizeof header);
        g_byte_array_append(file, payload, header.stored_bytes);
    }
    return g_byte_array_free_to_bytes(file);
}

TEST(a_small_file_that_decompresses_to_16_gib_is_refused)
{
    g_autoptr(GBytes) trace = bomb(VGT_MAX_CHUNK_BYTES, 1024);
    assert_true(g_bytes_get_size(trace) < 1 << 20);
    assert_refused(trace, "would decompress to more than 100 times");
}

TEST(a_chunk_that_is_too_large_is_refused)
{
    g_autoptr(GBytes) trace = bomb(VGT_MAX_CHUNK_BYTES + 1, 1);
    assert_refused(trace, "a chunk is larger than 16 MiB");
}

TEST(sealing_keeps_a_repetitive_trace_within_the_limit_on_growth)
{
    g_autoptr(GBytes) trace = trace_of_shape(deep_signals, 100000);
    g_autoptr(GBytes) sealed = seal_bytes(trace, NULL);
    g_autoptr(Model) model = load_bytes(sealed, TRACE_DETAIL_PATH_COSTS, NULL);
    assert_non_null(model);
    assert_true(model->complete);
    assert_true(g_bytes_get_size(sealed) < g_bytes_get_size(trace) / (TRACE_MAX_GROWTH / 2));
}

TEST(every_command_copes_with_extreme_traces)
{
    const struct {
        Shape *shape;
        guint size;
    } cases[] = {{deep_path, TRACE_MAX_DEPTH},  {deep_regions, TRACE_MAX_DEPTH},
                 {deep_steps, TRACE_MAX_DEPTH}, {deep_signals, TRACE_MAX_DEPTH},
                 {many_threads, 2000},          {deep_forks, 500}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GBytes) trace = trace_of_shape(cases[i].shape, cases[i].size);
        for (const CommandLine *line = command_lines; line->command; line++) {
            g_autoptr(Reply) reply = run_on(line, trace);
            if (strstr(reply->err->str, "the trace is"))
                fail_msg("%s: %s", reply->typed, reply->err->str);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_trace_is_read_up_to_each_limit_and_no_further),
        cmocka_unit_test(a_small_file_that_goes_far_too_deep_is_refused_in_little_memory),
        cmocka_unit_test(nothing_is_read_after_the_record_that_passes_a_limit),
        cmocka_unit_test(a_small_file_that_decompresses_to_16_gib_is_refused),
        cmocka_unit_test(a_chunk_that_is_too_large_is_refused),
        cmocka_unit_test(sealing_keeps_a_repetitive_trace_within_the_limit_on_growth),
        cmocka_unit_test(every_command_copes_with_extreme_traces),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
