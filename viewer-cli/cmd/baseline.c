#include "export/baseline.h"

#include "analysis/sound_run.h"
#include "cmd/destination.h"
#include "cmd/view.h"

static char *output;

static const GOptionEntry options[] = {
    OUTPUT_OPTION(&output),
    {0},
};

static bool prepare(Request *request, GError **error)
{
    if (!destination_check_place(&output, true, error))
        return false;
    request->stdout_is_for_programs = !output;
    request->detail = TRACE_DETAIL_INSTRUCTION_COSTS;
    return true;
}

static bool write_output(const Model *model, const Request *request G_GNUC_UNUSED, GError **error)
{
    if (!check_run_is_sound(model, "the run", error)) {
        g_prefix_error(error, "nothing could be judged against this baseline, because ");
        return false;
    }
    /* All is read before anything is written, since the output may be the trace itself. */
    g_autoptr(GBytes) baseline = make_baseline(model, error);
    return baseline && destination_write(output, g_bytes_get_data(baseline, NULL),
                                         g_bytes_get_size(baseline), error);
}

static const View view = {
    .options = options, .takes_baseline = true, .prepare = prepare, .write = write_output};

const Command baseline_command = {
    .name = "baseline",
    .summary = "cut a trace down to commit it, for later diffs",
    .usage = "FILE -o BASELINE\n-o BASELINE [OPTION...] -- PROGRAM ARG...",
    .description =
        "Keeps a run's costs, call paths, source lines and steps of start-up, and drops "
        "its timeline. `vgt diff`, `vgt top` and `vgt tree` read the result like a trace.",
    .examples = "  vgt baseline run.vgt -o baselines/parse.vgt\n"
                "  vgt baseline -o baselines/parse.vgt --env=clean --seed=1 -- ./parse input\n",
    .view = &view,
};
