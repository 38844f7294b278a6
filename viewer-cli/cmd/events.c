#include "analysis/events.h"

#include "cmd/view.h"

static struct {
    char *kinds, *names, *from, *to;
    gboolean failed, stacks;
} given;

static const GOptionEntry options[] = {
    TEXT_OPTION("kind", 'k', &given.kinds, "KIND,...",
                "only syscall, wait, input, signal, thread, phase, mark, region, fork, exec or "
                "exit events"),
    TEXT_OPTION("name", 0, &given.names, "NAME,...",
                "only these syscalls, signals, reasons to wait or kinds of input"),
    FLAG_OPTION("failed", 0, &given.failed, "only syscalls that failed"),
    TEXT_OPTION("from", 0, &given.from, "N", "only from instruction N of each process"),
    TEXT_OPTION("up-to", 0, &given.to, "N", "only up to instruction N"),
    FORMER_OPTION("to", &given.to),
    FLAG_OPTION("stacks", 's', &given.stacks, "show each event's call stack"),
    {0},
};

static EventQuery query = {.kinds = UINT64_MAX, .to = UINT64_MAX};

static bool prepare(Request *request, GError **error)
{
    request->detail = TRACE_DETAIL_DEFINITIONS;
    query.selection = &request->selection;
    query.only_failed = given.failed;
    query.stacks = given.stacks;
    if (given.names)
        query.names = (const char *const *)g_strsplit(given.names, ",", 0);
    g_auto(GStrv) kinds = given.kinds ? g_strsplit(given.kinds, ",", 0) : NULL;
    return (!kinds || event_kinds_parse((const char *const *)kinds, &query.kinds, error)) &&
           parse_number("--from", given.from, 0, UINT64_MAX, &query.from, error) &&
           parse_number("--up-to", given.to, query.from, UINT64_MAX, &query.to, error);
}

static Document *analyse(const Model *model, const Request *request G_GNUC_UNUSED, GError **error)
{
    return analyse_events(model, &query, error);
}

static const View view = {
    .options = options, .takes_selection = true, .prepare = prepare, .analyse = analyse};

const Command events_command = {
    .name = "events",
    .summary = "syscalls, waits, signals, threads and phases, in order",
    .usage = VIEW_USAGE,
    .description = "Lists what happened, each with the number of instructions that its process had "
                   "run by then.",
    .examples = "  vgt events run.vgt --phase=main\n"
                "  vgt events run.vgt --name=openat --failed --stacks\n"
                "  vgt events run.vgt --kind=wait,input --stacks\n"
                "  vgt events run.vgt --thread=2 --from=1,000,000 --up-to=2,000,000\n"
                "  vgt events --kind=fork,exec,exit -- sh -c 'ls | wc -l'\n",
    .view = &view,
};
