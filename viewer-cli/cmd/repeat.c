#include "analysis/repeat.h"

#include <unistd.h>

#include "cmd/capture.h"
#include "cmd/progress.h"
#include "cmd/replay.h"
#include "cmd/request.h"
#include "cmd/source.h"

enum {
    DEFAULT_RUNS = 5
};

static char *given_runs;

static const GOptionEntry options[] = {
    TEXT_OPTION("runs", 'n', &given_runs, "RUNS", "record this many runs (5)"),
    {0},
};

typedef struct {
    const Arguments *arguments;
    const Request *request;
    Repetition *repetition;
    GHashTable *outputs; /* the distinct checksums of what the runs printed */
} Series;

/* Shows what the first run printed, and what any other did if it left no trace. */
static TraceFile *record_run(const Series *series, int input, bool is_first, GError **error)
{
    int streams[] = {input, capture_open(error), -1};
    if (streams[STDOUT_FILENO] >= 0)
        streams[STDERR_FILENO] = capture_open(error);
    Launch launch = {.program = series->arguments->program,
                     .options = series->arguments->unknown_options,
                     .streams = streams};
    TraceFile *file = NULL;
    LaunchOutcome outcome = {0};
    if (streams[STDERR_FILENO] >= 0)
        file = record_temporarily(launch, &outcome, error);

    bool is_shown = is_first || !file;
    FILE *out = series->request->stdout_is_for_programs ? stderr : stdout;
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    capture_close(streams[STDOUT_FILENO], checksum, is_shown ? out : NULL);
    capture_close(streams[STDERR_FILENO], checksum, is_shown ? stderr : NULL);
    g_hash_table_add(series->outputs, g_strdup(g_checksum_get_string(checksum)));
    if (file && outcome.was_interrupted) {
        g_clear_pointer(&file, trace_file_free);
        set_error(error, "interrupted");
    }
    return file;
}

static bool record_runs(const Series *series, GError **error)
{
    uint64_t runs = DEFAULT_RUNS;
    if (!parse_number("--runs", given_runs, 2, G_MAXINT, &runs, error))
        return false;
    g_autoptr(Replay) replay = replay_new();
    for (guint number = 1; number <= runs; number++) {
        int input = replay_start(replay, error);
        TraceFile *file = input >= 0 ? record_run(series, input, number == 1, error) : NULL;
        replay_stop(replay);
        if (!file || !repetition_add(series->repetition, file, error)) {
            g_prefix_error(error, "run %u: ", number);
            return false;
        }
    }
    return true;
}

static bool read_runs(const Series *series, GError **error)
{
    const GPtrArray *paths = series->arguments->operands;
    progress_start("reading the traces");
    for (guint i = 0; i < paths->len; i++) {
        TraceFile *file = trace_file_open(paths->pdata[i], error);
        if (!file || !repetition_add(series->repetition, file, error))
            return blame_file(error, paths->pdata[i]);
    }
    return true;
}

static bool gather_runs(const Series *series, const Command *command, GError **error)
{
    const Arguments *arguments = series->arguments;
    if (arguments->program && arguments->program[0] && !arguments->operands->len)
        return refuse_shared_options(command, arguments, error) && record_runs(series, error);
    if (arguments->program || arguments->operands->len < 2 || given_runs)
        return set_error(error, "name either a program after `--`, or two or more trace files; see "
                                "`vgt repeat --help`");
    return arguments_are_known(arguments, command, error) && read_runs(series, error);
}

static void show(const Series *series)
{
    const char *option;
    g_autoptr(Document) document = analyse_repetition(series->repetition, &option);
    bool differs = repetition_differs(series->repetition);
    if (!differs && g_hash_table_size(series->outputs) > 1)
        document_remark(document, REMARK_NOTICE,
                        "The runs printed different output. A trace holds the work, not the data.");
    if (option && series->arguments->program) {
        g_autoptr(GString) example = g_string_new(option);
        g_string_replace(example, "=N", "=1", 0);
        document_suggest(document, "with that pinned", "repeat %s", example->str);
    }
    if (differs)
        document_suggest(document, "all its inputs", "events --kind=input --stacks");
    document_set_subject(document, source_subject(series->arguments));
    progress_stop();
    series->request->render(document, &series->request->style, stdout);
}

static int run(const Command *command, char **words)
{
    GError *error = NULL;
    const GOptionEntry *const tables[] = {options, format_options, name_options, NULL};
    g_auto(Arguments) arguments = {0};
    if (!arguments_parse(&arguments, words, tables, &error))
        return command_fail(error);
    if (arguments.wants_help)
        return print_help(command, (const GOptionEntry *[]){options, format_options, name_options,
                                                            pinning_options, NULL});
    Request request;
    g_autoptr(Repetition) repetition = repetition_new();
    g_autoptr(GHashTable) outputs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    Series series = {&arguments, &request, repetition, outputs};
    if (!request_parse(&request, NULL, &error) || !gather_runs(&series, command, &error))
        return command_fail(error);
    show(&series);
    int status = command_finish();
    return status == STATUS_FINE && repetition_differs(repetition) ? STATUS_FOUND_FAULT : status;
}

const Command repeat_command = {
    .name = "repeat",
    .summary = "whether runs are identical, and if not, why",
    .usage = "[-n RUNS] [OPTION...] -- PROGRAM ARG...\n[OPTION...] FILE FILE...",
    .description =
        "Records a program several times, or reads several traces. If they differ, it shows the "
        "first event at which they part, the likely input and the option that pins it, and exits "
        "with 1. Each run gets the same standard input, and only the first run's output is shown.",
    .examples = "  vgt repeat -- ./program arg\n"
                "  vgt repeat -n 20 --seed=1 -- node script.js\n"
                "  vgt repeat laptop.vgt ci.vgt\n",
    .run = run,
};
