#include "analysis/stacks/instant.h"
#include "analysis/stacks/pauses.h"
#include "cmd/view.h"

enum {
    DEFAULT_PAUSES = 20,
    MAX_PAUSES = 10000000
};

static struct {
    char *at, *pauses, *seed;
} given;

static const GOptionEntry options[] = {
    TEXT_OPTION("at", 0, &given.at, "N",
                "the stack at instruction N of the process, or at N% of them"),
    TEXT_OPTION("pauses", 'n', &given.pauses, "N", "pause N times at random (20)"),
    TEXT_OPTION("seed", 0, &given.seed, "N", "choose other pauses (1); it also seeds a recording"),
    {0},
};

static double share;
static uint64_t instruction, pauses = DEFAULT_PAUSES, seed = 1;

static bool prepare(Request *request, GError **error)
{
    bool is_share = given.at && g_str_has_suffix(given.at, "%");
    if (!(is_share ? parse_share("--at", given.at, &share, error)
                   : parse_number("--at", given.at, 1, UINT64_MAX, &instruction, error)) ||
        !parse_number("--pauses", given.pauses, 1, MAX_PAUSES, &pauses, error) ||
        !parse_number("--seed", given.seed, 0, UINT32_MAX, &seed, error))
        return false;
    const Selection *selection = &request->selection;
    if (given.at && (given.pauses || request->has_metric || selection->within ||
                     selection->phase != VGT_PHASE_COUNT))
        return set_error(
            error,
            "--at names one instant, so --pauses, --metric, --phase and --within do not apply");
    if (given.seed)
        request->run_option = g_strdup_printf("--seed=%" G_GUINT64_FORMAT, seed);
    return true;
}

static Document *analyse(const Model *model, const Request *request, GError **error)
{
    if (given.at) {
        const Process *process = model->processes->pdata[MAX(request->selection.process, 1) - 1];
        uint64_t by_share = (uint64_t)(share * (double)process->costs.of[VGT_INSTRUCTIONS]);
        return analyse_instant(model, &request->selection, instruction ?: MAX(by_share, 1), error);
    }
    PauseQuery query = {&request->selection, pauses, seed,
                        model->has_wall_time && !request->has_metric};
    return analyse_pauses(model, &query, error);
}

static const View view = {.options = options,
                          .takes_metric = true,
                          .takes_selection = true,
                          .prepare = prepare,
                          .analyse = analyse};

const Command stacks_command = {
    .name = "stacks",
    .summary = "the stack at one instruction, or at random pauses",
    .usage = VIEW_USAGE,
    .description = "Pauses the run at random, and shows the lines that were on the stack, with "
                   "each one's estimated share beside the exact one. If the run was recorded with "
                   "--wall-time=yes and no --metric is given, blocked time counts too.",
    .examples = "  vgt stacks run.vgt --pauses=10\n"
                "  vgt stacks run.vgt --at=1,250,000\n"
                "  vgt stacks --wall-time=yes -- ./client\n",
    .view = &view,
};
