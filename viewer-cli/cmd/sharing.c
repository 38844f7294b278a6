#include "analysis/data/sharing.h"

#include "cmd/data_options.h"
#include "model/data.h"

static struct {
    char *object, *rows, *min_bounces;
    gboolean system_code;
} given;

static const GOptionEntry options[] = {
    DATA_OPTIONS(given),
    TEXT_OPTION("min-bounces", 0, &given.min_bounces, "N",
                "list lines that could bounce N times or more (100, and at least 16)"),
    FLAG_OPTION("system-code", 0, &given.system_code,
                "also list the lines of the C library and other runtimes"),
    {0},
};

static SharingQuery query = {.min_bounces = SHARING_DEFAULT_MIN_BOUNCES,
                             .shown_rows = DATA_DEFAULT_ROWS};

static bool prepare(Request *request, GError **error)
{
    query.selection = &request->selection;
    query.object = given.object;
    query.with_runtime = given.system_code;
    return parse_number("--min-bounces", given.min_bounces, VGT_FEWEST_BOUNCES, G_MAXINT64,
                        &query.min_bounces, error) &&
           parse_rows(given.rows, &query.shown_rows, error);
}

static Document *analyse(const Model *model, const Request *request G_GNUC_UNUSED, GError **error)
{
    return analyse_sharing(model, &query, error);
}

static const View view = {.options = options,
                          .takes_process = true,
                          .prepare = prepare,
                          .analyse = analyse,
                          .record_option = DATA_OPTION};

const Command sharing_command = {
    .name = "sharing",
    .summary = "false and true sharing of cache lines between threads",
    .usage = VIEW_USAGE,
    .description =
        "Finds the cache lines that one thread writes and another uses, whatever the "
        "schedule, and says what would help. A trace must have been recorded with " DATA_OPTION ".",
    .examples = "  vgt sharing -- ./program\n"
                "  vgt record --data=yes -o run.vgt -- ./program\n"
                "  vgt sharing run.vgt --object=counters\n",
    .view = &view,
};
