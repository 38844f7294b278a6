/* No command may crash, hang or exceed its caps, and its output must be well formed. Whatever opens
 * must add up, and must read the same once sealed. */
#include "trial.h"

#include <jansson.h>
#include <libxml/parser.h>
#include <string.h>

#include "analysis/repeat.h"
#include "model/line_costs.h"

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
static void check_repetition(const char *trace, const char *whole, bool goes_first)
{
    g_autoptr(Repetition) repetition = repetition_new();
    if (repetition_add(repetition, trace_file_open(goes_first ? trace : whole, NULL), NULL) &&
        repetition_add(repetition, trace_file_open(goes_first ? whole : trace, NULL), NULL))
        g_free(render_to_string(analyse_repetition(repetition, &(const char *){NULL}), render_text,
                                80));
}

static bool check_model(const Trial *trial, GBytes *trace, const char *path, const char *whole)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Model) model = load_bytes(trace, TRACE_DETAIL_INSTRUCTION_COSTS, &error);
    g_assert_true(!model != !error);
    if (!model)
        return false;
    check_sums(model);
    if (trial->choices[0] % 2)
        check_sealing(trace, model);
    else
        check_repetition(path, whole, trial->choices[1] % 2);
    return true;
}

static bool check_command_line(const Trial *trial, const char *path, const char *whole, FILE *log)
{
    const CommandLine *line = trial_command(trial);
    if (log) {
        g_autofree char *words = command_line_words(line, trial->choices, path, whole);
        fprintf(log, "vgt %s %s\n", line->command->name, words);
    }
    g_autoptr(Reply) reply = command_line_run(line, trial->choices, path, whole);
    if (!is_well_formed(reply))
        g_error("%s: malformed output, status %d\n%s", reply->typed, reply->status,
                reply->err->str);
    /* A line that has gone out of date would test nothing. */
    g_assert_null(strstr(reply->err->str, "unknown option"));
    return !strstr(reply->err->str, "is corrupt") && !strstr(reply->err->str, "past a limit");
}

guint trial_command_count(void)
{
    guint count = 1;
    while (command_lines[count - 1].command)
        count++;
    return count;
}

const CommandLine *trial_command(const Trial *trial)
{
    const CommandLine *line = &command_lines[trial->command % trial_command_count()];
    return line->command ? line : NULL;
}

bool trial_reads(const Trial *trial, VgtSection section)
{
    const CommandLine *line = trial_command(trial);
    return section <= VGT_SECTION_TIMELINE ||
           (line ? line->annexes >> section & 1 : section == VGT_SECTION_SOURCE);
}

bool trial_run(const Trial *trial, const char *path, FILE *log)
{
    const Original *original = original_restored(trial->original);
    g_autoptr(GBytes) trace = edited_trace(original, trial);
    if (!trace)
        return false;
    scratch_file_fill(path, trace);
    if (log && !trial_command(trial))
        fputs("vgt (no command, but the checks of trial.c)\n", log);
    const char *whole = original_at(trial->original + trial->partner)->path;
    return trial_command(trial) ? check_command_line(trial, path, whole, log)
                                : check_model(trial, trace, path, whole);
}
