#include "analysis/report.h"

#include "cmd/view.h"

static Document *analyse(const Model *model, const Request *request G_GNUC_UNUSED, GError **error)
{
    return analyse_report(model, error);
}

static const View view = {.takes_baseline = true, .analyse = analyse};

const Command report_command = {
    .name = "report",
    .summary = "the whole run on one screen",
    .usage = VIEW_USAGE,
    .description =
        "Shows how a run ended, its totals and miss rates, how they divide among phases, "
        "processes and threads, what each thread waited for, its top functions and syscalls, and "
        "the outside inputs that it took.",
    .examples = "  vgt report vgtimeline.out.1234\n"
                "  vgt report -- python3 -c pass\n"
                "  vgt report run.vgt --format=json | jq .totals.instructions\n",
    .view = &view,
};
