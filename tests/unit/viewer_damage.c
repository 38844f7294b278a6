/* A trace with annexes that is cut or has a flipped bit never gives a wrong number in silence. The
 * reader sees every cut, and the commands see one for each chunk that can be lost. */
#include <unistd.h>

#include "trace/cursor.h"
#include "viewer_check.h"
#include "viewer_commands.h"

enum {
    FLIPS = 1000,
    RECORDS_PER_CHUNK = 2000
};

#define WHOLE FIXTURES "/v1-static.vgt"

static GBytes *read_fixture(const char *path)
{
    char *data;
    size_t size;
    assert_true(g_file_get_contents(path, &data, &size, NULL));
    return g_bytes_new_take(data, size);
}

/* As the recorder would have left it, without what sealing adds. */
static GBytes *unsealed(GBytes *sealed)
{
    g_autoptr(TraceFile) file = trace_file_new(sealed, NULL);
    g_autoptr(GStringChunk) bytes = g_string_chunk_new(1 << 10);
    g_autoptr(GPtrArray) run = run_decode(file, true, bytes);
    g_ptr_array_remove_index(run, run->len - 1);
    return run_encode(run, RECORDS_PER_CHUNK);
}

static int load_traces(void **state)
{
    GPtrArray *traces = *state = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_ptr_array_add(traces, read_fixture(WHOLE));
    g_ptr_array_add(traces, unsealed(traces->pdata[0]));
    g_ptr_array_add(traces, read_fixture(FIXTURES "/v1-open.vgt"));
    return 0;
}

static int free_traces(void **state)
{
    g_ptr_array_unref(*state);
    return 0;
}

/* A file that is known to be torn needs no loading. */
static bool is_noticed(GBytes *trace)
{
    g_autoptr(TraceFile) file = trace_file_new(trace, NULL);
    if (!file || trace_file_is_torn(file))
        return true;
    g_autoptr(Model) model = model_load(g_steal_pointer(&file), TRACE_DETAIL_PATH_COSTS, NULL);
    return !model || !model->complete;
}

TEST(every_truncation_is_noticed)
{
    const GPtrArray *traces = *state;
    for (guint i = 0; i < traces->len; i++) {
        assert_false(is_noticed(traces->pdata[i]));
        for (size_t size = 0; size < g_bytes_get_size(traces->pdata[i]); size++) {
            g_autoptr(GBytes) cut = g_bytes_new_from_bytes(traces->pdata[i], 0, size);
            if (!is_noticed(cut))
                fail_msg("trace %u seems whole at %zu bytes", i, size);
        }
    }
}

TEST(a_thousand_flipped_bits_are_noticed)
{
    const GPtrArray *traces = *state;
    g_autoptr(GRand) dice = g_rand_new_with_seed(1);
    for (guint i = 0; i < FLIPS * traces->len; i++) {
        GBytes *trace = traces->pdata[i % traces->len];
        g_autoptr(GBytes) flipped =
            with_flipped_bit(trace, g_rand_int(dice) % (8 * g_bytes_get_size(trace)));
        assert_true(is_noticed(flipped));
    }
}

static void assert_announced(const CommandLine *line, GBytes *trace)
{
    if (line->command == &dump_command) /* which shows records unchecked, and no figures */
        return;
    g_autofree char *path = scratch_file_new();
    scratch_file_fill(path, trace);
    g_autoptr(Reply) reply = command_line_run(line, NULL, path, WHOLE);
    unlink(path);
    /* The page always holds these words, in its code. */
    bool says_so = strstr(reply->err->str, "cut short") ||
                   (line->command != &html_command && strstr(reply->out->str, "cut short"));
    if (!says_so && !(reply->status == STATUS_CANNOT_JUDGE && reply->err->len))
        fail_msg("%s says nothing of the damage:\n%.2000s", reply->typed, reply->out->str);
}

static void assert_announced_once_sealed(GBytes *trace)
{
    g_autoptr(GBytes) sealed = seal_bytes(trace, NULL);
    assert_true(!sealed || is_noticed(sealed));
}

/* Each loss goes to the commands that read the lost annex, and to the others in turn. */
TEST(commands_announce_the_loss_of_any_chunk)
{
    const GPtrArray *traces = *state;
    const CommandLine *in_turn = command_lines;
    for (guint i = 0; i < traces->len; i++) {
        size_t size;
        const uint8_t *data = g_bytes_get_data(traces->pdata[i], &size);
        VgtChunkHeader chunk;
        for (size_t at = sizeof(VgtFileHeader); at < size;
             at += sizeof chunk + chunk.stored_bytes) {
            memcpy(&chunk, data + at, sizeof chunk);
            g_autoptr(GBytes) cut = g_bytes_new_from_bytes(traces->pdata[i], 0, at);
            g_autoptr(GBytes) flipped = with_flipped_bit(traces->pdata[i], 8 * (at + sizeof chunk));
            if (i > 0) {
                assert_announced_once_sealed(cut);
                assert_announced_once_sealed(flipped);
            }
            for (const CommandLine *line = command_lines; line->command; line++)
                if (line == in_turn ||
                    (chunk.stream == VGT_FIRST_STREAM && line->annexes >> chunk.section & 1))
                    assert_announced(line, i == 1 ? flipped : cut);
            in_turn = in_turn[1].command ? in_turn + 1 : command_lines;
        }
    }
}

TEST(every_command_announces_the_loss_of_the_last_byte)
{
    const GPtrArray *traces = *state;
    g_autoptr(GBytes) cut =
        g_bytes_new_from_bytes(traces->pdata[0], 0, g_bytes_get_size(traces->pdata[0]) - 1);
    for (const CommandLine *line = command_lines; line->command; line++)
        assert_announced(line, cut);
}

TEST(every_command_announces_a_missing_stream)
{
    g_autoptr(TraceFile) file = trace_file_open(WHOLE, NULL);
    g_autoptr(GStringChunk) bytes = g_string_chunk_new(1 << 10);
    for (guint lost = 0; lost < trace_file_streams(file)->len; lost++) {
        g_autoptr(GPtrArray) run = run_decode(file, false, bytes);
        g_ptr_array_remove_index(run, lost);
        g_autoptr(GBytes) trace = run_encode_as_sealed(run);
        for (const CommandLine *line = command_lines; line->command; line++)
            assert_announced(line, trace);
    }
}

TEST(no_command_complains_of_a_whole_trace)
{
    for (const CommandLine *line = command_lines; line->command; line++) {
        g_autoptr(Reply) reply =
            command_line_run(line, NULL, FIXTURES "/v1.vgt", FIXTURES "/v1.vgt");
        if (reply->status == STATUS_CANNOT_JUDGE || strstr(reply->err->str, "cut short") ||
            (line->command != &html_command && strstr(reply->out->str, "cut short")))
            fail_msg("%s: %s", reply->typed, reply->err->str);
    }
}

TEST(sealing_refuses_a_malformed_annex)
{
    const GPtrArray *traces = *state;
    size_t size = g_bytes_get_size(traces->pdata[2]), spoiled = 0;
    const uint8_t *whole = g_bytes_get_data(traces->pdata[2], NULL);
    VgtChunkHeader chunk;
    for (size_t at = sizeof(VgtFileHeader); at < size; at += sizeof chunk + chunk.stored_bytes) {
        memcpy(&chunk, whole + at, sizeof chunk);
        uint8_t *data = g_memdup2(whole, size), *payload = data + at + sizeof chunk;
        *payload = VGT_RECORD_KIND_COUNT;
        chunk.checksum = vgt_chunk_checksum(&chunk, payload);
        memcpy(data + at, &chunk, sizeof chunk);
        g_autoptr(GBytes) trace = g_bytes_new_take(data, size);
        g_autoptr(GError) error = NULL;
        assert_null(seal_bytes(trace, &error));
        assert_contains(error->message, "corrupt");
        spoiled |= 1U << chunk.section;
    }
    /* So short a run has no outliers. */
    assert_int_equal(spoiled | 1U << VGT_SECTION_OUTLIERS, (2U << VGT_SECTION_SOURCE) - 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_truncation_is_noticed),
        cmocka_unit_test(a_thousand_flipped_bits_are_noticed),
        cmocka_unit_test(commands_announce_the_loss_of_any_chunk),
        cmocka_unit_test(every_command_announces_the_loss_of_the_last_byte),
        cmocka_unit_test(every_command_announces_a_missing_stream),
        cmocka_unit_test(no_command_complains_of_a_whole_trace),
        cmocka_unit_test(sealing_refuses_a_malformed_annex),
    };
    return cmocka_run_group_tests(tests, load_traces, free_traces);
}
