#include "cmd/options.h"
#include "export/export.h"

static int run(const Command *command, char **words)
{
    GError *error = NULL;
    const GOptionEntry *const no_options[] = {NULL};
    g_auto(Arguments) arguments = {0};
    if (!arguments_parse(&arguments, words, no_options, &error))
        return command_fail(error);
    if (arguments.wants_help)
        return print_help(command, no_options);
    const char *path = arguments_file(&arguments, command, &error);
    if (!path)
        return command_fail(error);
    g_autoptr(TraceFile) file = trace_file_open(path, &error);
    if (!file || !export_records(file, stdout, &error)) {
        blame_file(&error, path);
        return command_fail(error);
    }
    return command_finish();
}

const Command dump_command = {
    .name = "dump",
    .summary = "print a trace's raw records",
    .usage = "FILE",
    .description = "Prints each record of a trace on a line, without checking that it makes sense. "
                   "This is for work on vgtimeline itself.",
    .examples = "  vgt dump vgtimeline.out.1234 | grep ^checkpoint\n",
    .run = run,
};
