#include "cmd/options.h"
#include "export/export.h"

static gboolean wants_schema;

static const GOptionEntry options[] = {
    FLAG_OPTION("schema", 0, &wants_schema,
                "print the XML schema of `vgt export --to=xml` instead"),
    {0},
};

static int run(const Command *command, char **words)
{
    GError *error = NULL;
    const GOptionEntry *const tables[] = {options, NULL};
    g_auto(Arguments) arguments = {0};
    int status;
    if (!arguments_read(&arguments, command, words, tables, &status))
        return status;
    if (wants_schema) {
        export_xml_schema(stdout);
        return command_finish();
    }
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
    .usage = "FILE\n--schema",
    .description = "Prints each record of a trace on a line, without checking that it makes sense. "
                   "This is for work on vgtimeline itself.",
    .examples = "  vgt dump vgtimeline.out.1234 | grep ^checkpoint\n",
    .run = run,
};
