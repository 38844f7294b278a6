/* Feeds damaged traces, with checksums that hold, through the reader, sealing and every command.
 * None may crash, hang or exceed the caps of viewer_commands.c. Their output must be well formed.
 * Whatever opens must add up, and must read the same once sealed.
 *
 *     tests/fuzz/viewer [ROUNDS [SEED [TRACE...]]]
 *     tests/fuzz/viewer sweep [SEED]
 *
 * The traces are damaged in addition to the fixtures. A finding leaves its file behind.
 */
#include <jansson.h>
#include <libxml/parser.h>
#include <string.h>
#include <unistd.h>

#include "analysis/repeat.h"
#include "analysis/report.h"
#include "model/line_costs.h"
#include "mutate.h"
#include "viewer_commands.h"

enum {
    DEFAULT_ROUNDS = 125,
    COMMANDS_PER_ROUND = 3,
    ROUNDS_PER_ORIGINAL = 25
};

static bool is_json(const GString *text)
{
    json_t *json = json_loadb(text->str, text->len, JSON_DECODE_INT_AS_REAL, NULL);
    bool is_valid = json != NULL;
    json_decref(json);
    return is_valid;
}

static bool is_xml(const GString *text)
{
    xmlDoc *document =
        xmlReadMemory(text->str, (int)text->len, NULL, NULL, XML_PARSE_HUGE | XML_PARSE_NONET);
    bool is_valid = document != NULL;
    xmlFreeDoc(document);
    return is_valid;
}

static bool is_plain_text(const GString *text)
{
    for (const char *at = text->str; *at; at++)
        if (g_ascii_iscntrl(*at) && *at != '\n' && *at != '\t')
            return false;
    return g_utf8_validate_len(text->str, text->len, NULL);
}

static bool is_well_formed(const Reply *reply)
{
    if (!is_plain_text(reply->err))
        return false;
    if (reply->status == STATUS_CANNOT_JUDGE && reply->err->len)
        return g_str_has_prefix(reply->err->str, "vgt: ");
    if (g_regex_match_simple("^vgt baseline|=pprof", reply->typed, 0, 0))
        return reply->status == STATUS_FINE;
    if (!is_plain_text(reply->out))
        return false;
    if (g_regex_match_simple("=(json|sarif|chrome|speedscope)", reply->typed, 0, 0))
        return is_json(reply->out);
    if (g_regex_match_simple("=(xml|junit)", reply->typed, 0, 0))
        return is_xml(reply->out);
    return !g_str_has_prefix(reply->typed, "vgt html") ||
           g_str_has_suffix(reply->out->str, "</html>\n");
}

static bool reads(const CommandLine *line, VgtSection section)
{
    return section <= VGT_SECTION_TIMELINE || line->annexes >> section & 1;
}

/* Mostly one that reads the damaged section. */
static const CommandLine *pick_command(VgtSection section)
{
    guint count = 0;
    while (command_lines[count].command)
        count++;
    for (;;) {
        const CommandLine *line = &command_lines[roll(count)];
        if (reads(line, section) || roll(count) == 0)
            return line;
    }
}

static void check_sums(const Model *model)
{
    Selection all = selection_of_everything();
    g_autofree char *folded = folded_string(model, &all);
    uint64_t total = model->totals.of[VGT_INSTRUCTIONS], of_stacks = 0, of_lines = 0;
    for (const char *line = folded, *end; (end = strchr(line, '\n')); line = end + 1)
        of_stacks += g_ascii_strtoull(memrchr(line, ' ', end - line), NULL, 10);
    g_assert_cmpuint(of_stacks, ==, total);

    g_autoptr(GArray) lines = line_costs(model, &all, NULL);
    for (guint i = 0; i < lines->len; i++) {
        of_lines += g_array_index(lines, LineCost, i).self;
        g_assert_cmpuint(g_array_index(lines, LineCost, i).inclusive, <=, total);
    }
    g_assert_cmpuint(of_lines, ==, total);
}

static void check_sealing(GBytes *trace, const Model *model)
{
    g_autoptr(GBytes) sealed = seal_bytes(trace, NULL);
    if (!sealed)
        return;
    g_autoptr(Model) sealed_model = load_bytes(sealed, TRACE_DETAIL_PATH_COSTS, NULL);
    g_assert_nonnull(sealed_model);
    g_assert_cmpmem(&model->phases, sizeof model->phases, &sealed_model->phases,
                    sizeof model->phases);
    g_assert_cmpuint(model->threads->len, ==, sealed_model->threads->len);
    g_assert_true(model->complete == sealed_model->complete || trace_file_is_torn(model->file));
}

/* What `vgt repeat` does with two recordings, in either order. */
static void check_repetition(const char *trace, const char *whole)
{
    g_autoptr(Repetition) repetition = repetition_new();
    bool goes_first = roll(2);
    if (repetition_add(repetition, trace_file_open(goes_first ? trace : whole, NULL), NULL) &&
        repetition_add(repetition, trace_file_open(goes_first ? whole : trace, NULL), NULL))
        g_free(render_to_string(analyse_repetition(repetition, &(const char *){NULL}), render_text,
                                80));
}

/* Returns false if it refuses the trace as corrupt. */
static bool check_reply(const CommandLine *line, const char *path, const char *whole)
{
    g_autoptr(Reply) reply = command_line_run(line, dice, path, whole);
    if (!is_well_formed(reply))
        g_error("%s: malformed output, status %d\n%s", reply->typed, reply->status,
                reply->err->str);
    return !strstr(reply->err->str, "is corrupt");
}

static bool check_commands(VgtSection section, const char *path, const char *whole)
{
    bool accepted = true;
    for (int i = 0; i < COMMANDS_PER_ROUND; i++)
        accepted &= check_reply(pick_command(section), path, whole);
    return accepted;
}

static void check_model(GBytes *trace, const char *path, const char *whole)
{
    g_autoptr(Model) model = load_bytes(trace, TRACE_DETAIL_INSTRUCTION_COSTS, NULL);
    if (!model)
        return;
    check_sums(model);
    check_sealing(trace, model);
    check_repetition(path, whole);
}

/* Damage that goes unnoticed stays, so that later rounds test it too. Returns how many opened. */
static guint fuzz(const char *whole, const char *path)
{
    GError *error = NULL;
    g_autoptr(TraceFile) file = trace_file_open(whole, &error);
    g_assert_no_error(error);
    g_autoptr(GStringChunk) bytes = kept_bytes = g_string_chunk_new(1 << 10);
    g_autoptr(GPtrArray) run = run_decode(file, roll(3), bytes);
    guint opened = 0;
    for (int round = 0; round < ROUNDS_PER_ORIGINAL; round++) {
        Damage damage = damage_run(run);
        scratch_file_fill(path, damage.trace);
        g_autoptr(Model) model =
            load_bytes(damage.trace, roll(TRACE_DETAIL_INSTRUCTION_COSTS + 1), &error);
        g_assert_true(!model != !error);
        g_clear_error(&error);
        bool stays = model && check_commands(damage.section, path, whole) &&
                     (model->complete || roll(4) == 0);
        if (model && roll(4) == 0)
            check_model(damage.trace, path, whole);
        opened += model != NULL;
        damage_finish(&damage, stays);
    }
    return opened;
}

static void sweep_field(const GPtrArray *run, VgtRecordKind kind, const Field *field,
                        const char *whole, const char *path)
{
    const uint64_t values[] = {0, 1, UINT32_MAX, UINT64_C(1) << 48, UINT64_C(1) << 63, UINT64_MAX};
    for (size_t i = 0; i < G_N_ELEMENTS(values); i++) {
        Damage damage = damage_field(run, kind, field, values[i]);
        if (!damage.trace)
            return;
        scratch_file_fill(path, damage.trace);
        g_autoptr(Model) model = load_bytes(damage.trace, TRACE_DETAIL_PATH_COSTS, NULL);
        for (const CommandLine *line = command_lines; model && line->command; line++)
            if (reads(line, damage.section) && !check_reply(line, path, whole))
                break;
        damage_finish(&damage, false);
    }
}

/* Chance seldom brings one field, one extreme value and one command together. This tries all. */
static void sweep(const char *whole, const char *path)
{
    g_autoptr(TraceFile) file = trace_file_open(whole, NULL);
    g_autoptr(GStringChunk) bytes = g_string_chunk_new(1 << 10);
    g_autoptr(GPtrArray) run = run_decode(file, false, bytes);
    for (VgtRecordKind kind = 0; kind < VGT_RECORD_KIND_COUNT; kind++)
        for (const Field *field = record_fields(kind); field->name; field++)
            if (field->type != FIELD_BYTES)
                sweep_field(run, kind, field, whole, path);
}

int main(int argc, char **argv)
{
    guint64 wanted = argc > 1 ? g_ascii_strtoull(argv[1], NULL, 10) : DEFAULT_ROUNDS;
    dice = g_rand_new_with_seed(argc > 2 ? g_ascii_strtoull(argv[2], NULL, 10) : 1);
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    g_autofree char *damaged = scratch_file_new(), *sample = scratch_file_new();
    g_autoptr(GPtrArray) run = sample_run();
    g_autoptr(GBytes) sample_trace = run_encode(run, 1000);
    scratch_file_fill(sample, sample_trace);

    /* The small fixture comes up most often, since it has nearly everything and is quick. */
    const char *small = FIXTURES "/v1-static.vgt", *large = FIXTURES "/v1.vgt";
    const char *built_in[] = {small, sample, small, large, small};
    g_autoptr(GPtrArray) originals = g_ptr_array_new();
    for (size_t i = 0; i < G_N_ELEMENTS(built_in); i++)
        g_ptr_array_add(originals, (gpointer)built_in[i]);
    for (int i = 3; i < argc; i++)
        g_ptr_array_add(originals, argv[i]);

    printf("the trace under test is %s\n", damaged);
    if (argc > 1 && g_str_equal(argv[1], "sweep"))
        sweep(small, damaged);
    guint64 rounds = 0, opened = 0;
    for (guint next = 0; rounds < wanted; rounds += ROUNDS_PER_ORIGINAL)
        opened += fuzz(originals->pdata[next++ % originals->len], damaged);
    printf("%" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT " traces opened\n", opened, rounds);
    unlink(damaged);
    unlink(sample);
    /* A run in which most are refused has not tested the views. */
    return opened < rounds / 4;
}
