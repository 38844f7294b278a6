#include "analysis/regions/regions.h"

#include "cmd/view.h"

static char *region;

static const GOptionEntry options[] = {
    TEXT_OPTION("region", 'r', &region, "NAME", "only this region, in detail"),
    {0},
};

static Document *analyse(const Model *model, const Request *request, GError **error)
{
    return analyse_regions(model, &request->selection, region, error);
}

static const View view = {
    .options = options, .takes_metric = true, .takes_selection = true, .analyse = analyse};

const Command regions_command = {
    .name = "regions",
    .summary = "the program's own regions: their spread, and the slowest of each",
    .usage = VIEW_USAGE,
    .description = "Sums up the regions and marks that the program made with <vgtimeline.h> or "
                   "with Callgrind's client requests, and says what the slowest instance of a "
                   "region did that the others did not.",
    .examples = "  vgt regions run.vgt\n"
                "  vgt regions run.vgt --region=request --metric=allocs\n"
                "  vgt tree run.vgt --within=request\n",
    .view = &view,
};
