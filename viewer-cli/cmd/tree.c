#include "analysis/tree.h"

#include "cmd/view.h"

static struct {
    char *threshold, *depth;
    gboolean bottom_up;
} given;

static const GOptionEntry options[] = {
    FLAG_OPTION("bottom-up", 'b', &given.bottom_up,
                "start from the functions that did the work, and branch to their callers"),
    TEXT_OPTION("threshold", 't', &given.threshold, "PERCENT",
                "prune rows below this share of the total, rather than to fit a screen"),
    TEXT_OPTION("depth", 'd', &given.depth, "N", "show at most N levels"),
    {0},
};

static TreeQuery query;

static bool prepare(Request *request, GError **error)
{
    uint64_t depth = 0;
    if (!parse_number("--depth", given.depth, 1, G_MAXUINT, &depth, error))
        return false;
    query = (TreeQuery){&request->selection, given.bottom_up, -1, depth};
    return !given.threshold || parse_share("--threshold", given.threshold, &query.threshold, error);
}

static Document *analyse(const Model *model, const Request *request G_GNUC_UNUSED,
                         GError **error G_GNUC_UNUSED)
{
    return analyse_tree(model, &query);
}

static const View view = {.options = options,
                          .takes_metric = true,
                          .takes_selection = true,
                          .takes_baseline = true,
                          .prepare = prepare,
                          .analyse = analyse};

const Command tree_command = {
    .name = "tree",
    .summary = "the call tree, top-down or bottom-up",
    .usage = VIEW_USAGE,
    .description = "Shows who called whom and what that cost, costliest first. A function that "
                   "calls itself is one row.",
    .examples = "  vgt tree run.vgt --phase=main --threshold=0.5\n"
                "  vgt tree run.vgt --bottom-up --depth=3\n"
                "  vgt tree --metric=syscalls -- git status\n",
    .view = &view,
};
